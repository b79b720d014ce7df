"""Measures repldrive beside real tmux, in one run, at 200x50. `bench.py NAME...` runs only those parts."""

import contextlib
import itertools
import json
import os
import random
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import bootstrap

ROWS, COLS = 50, 200
FLOOD_BYTES = 20 * 10**6
RECORDING_BYTES = 200 * 10**6
PYTHON = [sys.executable, "-q"]


class Tmux:
    """A server of our own, on a private socket."""

    def __init__(self, folder):
        (folder / "tmux.conf").write_text("set -g history-limit 10000\nset -g exit-empty off\nset -g status off\n")
        self.command = [shutil.which("tmux"), "-u", "-f", str(folder / "tmux.conf"), "-S", str(folder / "socket")]

    def __call__(self, *arguments):
        return subprocess.check_output([*self.command, *arguments], text=True)

    @contextlib.contextmanager
    def session(self, command):
        self("new-session", "-d", "-s", "s", "-x", str(COLS), "-y", str(ROWS), command)
        yield
        self("kill-session", "-t", "s")

    def wait_for(self, text):
        while text not in self("capture-pane", "-p", "-t", "s"):
            pass


def side_by_side(ours, theirs, rounds, repeat=1):
    """The median seconds of each. They take turns, so that a noisy moment costs both alike."""
    times, numbers = {ours: [], theirs: []}, itertools.count()
    for _, action, _ in itertools.product(range(rounds), times, range(repeat)):
        began = time.perf_counter()
        action(next(numbers))
        times[action].append(time.perf_counter() - began)
    return map(statistics.median, times.values())


def report(work, ours, theirs="", ratio=None):
    print(f"| {work} | {ours} | {theirs} | {'' if ratio is None else f'{ratio:.1f}x'} |", flush=True)


def workloads():
    """About a megabyte of each, the same in every run."""
    pick = random.Random(1)
    words = ["".join(pick.choices("abcdefghijklmnopqrstuvwxyz", k=pick.randint(2, 10))) for _ in range(500)]
    ideographs = [chr(code) for code in range(0x4E00, 0x5600)]

    def sentence():
        return " ".join(pick.choices(words, k=pick.randint(3, 18)))

    lines = {
        "short lines": (str(number) for number in range(130_000)),
        "plain log": (sentence() for _ in range(14_000)),
        "coloured log": (f"\x1b[2m{n}\x1b[0m \x1b[3{n % 6 + 1}mINFO\x1b[0m {sentence()}" for n in range(10_000)),
        "log with tabs": (f"{n}\tINFO\t{sentence()}" for n in range(12_000)),
        "CJK": ("".join(pick.choices(ideographs, k=pick.randint(5, 60))) for _ in range(10_000)),
    }
    return {name: "".join(line + "\r\n" for line in made) for name, made in lines.items()}


def round_trip(folder, tmux):
    def ours(number):
        py.send_command(f"{number} + 1000000")
        py.wait_for(str(number + 1000000))

    def theirs(number):
        tmux("send-keys", "-t", "s", f"{number} + 1000000", "Enter")
        tmux.wait_for(f"\n{number + 1000000}")

    with rd.new("py", PYTHON) as py, tmux.session(shlex.join(PYTHON)):
        py.wait_for_ready()
        tmux.wait_for(">>>")
        a, b = side_by_side(ours, theirs, 10, repeat=50)
    report("Send a line to python3 and see its answer", f"{a * 1e3:.2f} ms", f"{b * 1e3:.2f} ms", b / a)


def floods(folder, tmux):
    def measure(name, source, size):
        # The final query is answered only when all before it is drawn, so the child's signal means the same for both.
        script = f"{source}; stty raw -echo; printf 'END\\e[5n'; read -rd n"

        def ours(_):
            with rd.new("flood", ["bash", "-c", script + "; sleep 60"]) as session:
                session.wait_for("END", timeout=300)

        def theirs(_):
            signal = shlex.join([*tmux.command, "wait", "-S", "done"])
            with tmux.session(shlex.join(["bash", "-c", f"{script}; {signal}; sleep 60"])):
                tmux("wait", "done")

        a, b = side_by_side(ours, theirs, 7)
        report(f"Take in a flood: {name}", f"{size / a / 1e6:.0f} MB/s", f"{size / b / 1e6:.0f} MB/s", b / a)

    measure("`seq`, default terminal modes", "seq 1000000", len(subprocess.check_output(["seq", "1000000"])))
    for name, text in workloads().items():
        data = text.encode()
        size = (folder / "flood").write_bytes(data * (FLOOD_BYTES // len(data)))
        measure(name, f"stty raw; cat {folder}/flood", size)


def idle(folder, tmux):
    with rd.Table() as table:
        sessions = [table.new(f"s{number}", ["cat"]) for number in range(100)]
        for session in sessions:
            session.wait_for_ready()
        processes = [psutil.Process(), psutil.Process(sessions[0].pid).parent()]
        before = time.process_time(), sum(processes[1].cpu_times()[:2])
        time.sleep(5)
        used = time.process_time() - before[0] + sum(processes[1].cpu_times()[:2]) - before[1]
    report("CPU time of host and warden, 100 idle sessions, 5 s", f"{used * 1e3:.1f} ms")


def memory(folder, tmux):
    sizes = []
    with rd.new("yes", ["yes"]) as session:
        for seconds in (2, 18):
            with contextlib.suppress(rd.WaitTimeoutError):
                session.wait_for(re.compile("no+"), timeout=seconds)
            sizes.append(f"{psutil.Process().memory_info().rss / 1e6:.0f} MB")
    report("Host's memory under `yes`, after 2 s and 20 s", ", ".join(sizes))


def replay(folder, tmux):
    text = workloads()["coloured log"]
    events = "".join(json.dumps([0.0, "o", text[at : at + 1000]]) + "\n" for at in range(0, len(text), 1000))
    header = json.dumps({"version": 2, "width": COLS, "height": ROWS}) + "\n"
    mini_term = [sys.executable, "-m", "repldrive.cli.mini_term"]
    for command, start, block in ((["feed"], "", text), (["replay", "-"], header, events)):
        results = []
        for size in (RECORDING_BYTES // 10, RECORDING_BYTES):
            with (folder / "input").open("w", newline="") as file:
                file.writelines([start, *[block] * (size // len(block))])
            with (folder / "input").open("rb") as file:
                began, peak = time.perf_counter(), 0
                child = psutil.Popen([*mini_term, *command], stdin=file, stdout=subprocess.DEVNULL)
                while child.poll() is None:
                    peak = max(peak, child.memory_info().rss)
                    time.sleep(0.02)
            assert child.returncode == 0
            results.append(f"{time.perf_counter() - began:.1f} s in {peak / 1e6:.0f} MB")
        report(f"`mini-term {command[0]}` of a coloured log, 20 MB and 200 MB", ", ".join(results))


PARTS = {part.__name__: part for part in (round_trip, floods, idle, memory, replay)}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= PARTS.keys():
        sys.exit(f"{__doc__}\nThe parts are: {', '.join(PARTS)}")
    if not shutil.which("tmux"):
        sys.exit("The benchmark needs tmux on PATH.")
    bootstrap.enter("bench")
    import psutil

    import repldrive as rd

    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        os.environ.update(HOME=scratch, PYTHON_BASIC_REPL="1", LC_ALL="C.UTF-8")
        server = Tmux(Path(scratch))
        print(f"Python {sys.version.split()[0]}, {server('-V').strip()}, {os.cpu_count()} cores\n")
        print("| Work | repldrive | tmux | Ratio |\n|---|---|---|---|")
        server("start-server")
        try:
            for name in sys.argv[1:] or PARTS:
                PARTS[name](Path(scratch), server)
        finally:
            server("kill-server")
