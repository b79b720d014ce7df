"""What the background server and its clients cost."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import repldrive as rd
from benchmarks.comparing import PYTHON, side_by_side

REPLDRIVE = str(Path(sys.executable).with_name("repldrive"))


def command(*argv):
    return lambda _: subprocess.run(argv, check=True)


def server(bench):
    def ours(number):
        assert py.run(f"{number} + 1000000").output == str(number + 1000000)

    def theirs(number):
        libtmux.turn(f"{number} + 1000000", str(number + 1000000))

    def client(number):
        with rd.connect() as own, own.new(f"s{number}", ["sh"]) as shell:
            return all(shell.run(f"echo {number} {turn}").output == f"{number} {turn}" for turn in range(20))

    libtmux = next(peer for peer in bench.peers if peer.name == "libtmux")
    with rd.connect() as connection, connection.new("py", PYTHON) as py, libtmux.session(PYTHON):
        libtmux.until(">>>")
        a, b = side_by_side({"ours": ours, "theirs": theirs}, 10, repeat=30).values()
        bench.note("`run` through `connect()`", f"{a * 1e3:.2f} ms, {b / a:.1f} times faster than libtmux")
        calls = {"ours": command(REPLDRIVE, "has", "py"), "bare": command(sys.executable, "-c", "pass")}
        a, b = side_by_side(calls, 100).values()
        bench.note("`repldrive has`", f"{a * 1e3:.1f} ms, {a / b:.1f} times `python -c pass`")
        began = time.perf_counter()
        with ThreadPoolExecutor(50) as pool:
            right = sum(pool.map(client, range(50)))
        taken = time.perf_counter() - began
        bench.note("50 clients at once, each with a shell and 20 turns", f"{right} right, in {taken:.1f} s")
    subprocess.run([REPLDRIVE, "server", "stop"], check=True)
