"""Measures repldrive beside its peers, in one run, at 200x50. It prints the tables of docs/performance.md."""

import argparse
import compileall
import contextlib
import os
import shutil
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import bootstrap

PEERS = ["libtmux==0.62.0", "tui-test==0.1.1", "matplotlib"]


class Bench:
    def __init__(self, folder, seed, peers):
        self.folder, self.seed, self.peers = folder, seed, peers
        #: For each work, each peer's seconds.
        self.compared = {}
        self._table = None

    def _row(self, header, *cells):
        if header != self._table:
            self._table = header
            print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
        print(f"| {' | '.join(cells)} |", flush=True)

    def compare(self, work, seconds, is_rate=False):
        def cell(name):
            if name not in seconds:
                return ""
            figure = f"{1e-6 / seconds[name]:.3g} MB/s" if is_rate else f"{seconds[name] * 1e3:.3g} ms"
            ratio = seconds[name] / seconds["repldrive"]
            return (
                figure
                if name == "repldrive"
                else f"{figure} ({ratio:.{0 if ratio >= 10 else 1 if ratio > 0.1 else 2}f}x)"
            )

        self.compared[work] = seconds
        names = [peer.name for peer in self.peers]
        self._row(["Work", *names], work, *map(cell, names))

    def note(self, work, figure):
        self._row(["Work", "repldrive"], work, figure)


def main():
    from benchmarks import comparing, load, panel, peers, serving, spinners, starting, tmux_client

    import repldrive

    parts = [comparing.round_trip, comparing.capture, comparing.start_and_kill, comparing.floods]
    parts += [comparing.recordings, load.fairness, spinners.spinners, load.idle, load.memory, load.growth, load.replay]
    parts += [starting.starting, serving.server, tmux_client.tmux_client]
    parts += [panel.panel] * bool(shutil.which("chromium"))
    parts = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"default: all of {', '.join(parts)}")
    parser.add_argument("--seed", type=int, default=1, help="of the workloads; default: %(default)s")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg", help="also draw the comparison")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - parts.keys():
        parser.error(f"there is no part {min(unknown)}; there are {', '.join(parts)}")
    compileall.compile_dir(Path(repldrive.__file__).parent, quiet=1)  # as an installation would
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch, contextlib.chdir(scratch):
        os.environ.update(HOME=scratch, PYTHON_BASIC_REPL="1", LC_ALL="C.UTF-8", REPLDRIVE_DIR=scratch, TMPDIR=scratch)
        tmux = peers.Tmux(Path(scratch))
        everyone = [peers.Ours(), tmux, peers.Libtmux(tmux), peers.PexpectPyte(), peers.TuiTest(), peers.BarePty()]
        bench = Bench(Path(scratch), arguments.seed, everyone)
        libraries = ", ".join(f"{name} {version(name)}" for name in ("libtmux", "pexpect", "pyte", "tui-test"))
        print(f"Python {sys.version.split()[0]}, {tmux('-V').strip()}, {libraries}; {os.cpu_count()} cores")
        tmux("start-server")
        try:
            for name in arguments.parts or parts:
                parts[name](bench)
        finally:
            tmux("kill-server")
    if arguments.chart:
        from benchmarks import chart

        chart.draw(bench.compared, arguments.chart)


if __name__ == "__main__":
    if absent := [program for program in ("tmux", "vim", "htop") if not shutil.which(program)]:
        sys.exit(f"The benchmark needs {' and '.join(absent)} on PATH; scripts/equip.py installs them.")
    bootstrap.enter("bench", "test", *PEERS)
    main()
