"""What a short-lived program waits for."""

import statistics
import subprocess
import sys
import time

from benchmarks.comparing import side_by_side
from benchmarks.serving import REPLDRIVE, command

ONE_COMMAND = """
import repldrive as rd
with rd.new("sh", ["bash"]) as sh:
    assert sh.run("echo hi").output == "hi"
"""


def starting(bench):
    sources = {"package": "import repldrive", "engine": "from repldrive import new", "all": ONE_COMMAND, "bare": "pass"}
    times = side_by_side({name: command(sys.executable, "-c", source) for name, source in sources.items()}, 30)
    figure = f"{times['package'] / times['bare']:.2f} times `python -c pass`; the first call imports for"
    bench.note("`import repldrive`", f"{figure} {(times['engine'] - times['bare']) * 1e3:.0f} ms more")
    bench.note("A new Python process starts bash, runs one command and exits", f"{times['all'] * 1e3:.0f} ms")
    firsts = []
    for _ in range(15):
        began = time.perf_counter()
        subprocess.run([REPLDRIVE, "new", "first", "--", "bash"], check=True, stdout=subprocess.DEVNULL)
        firsts.append(time.perf_counter() - began)
        subprocess.run([REPLDRIVE, "server", "stop"], check=True)
        time.sleep(0.2)  # for the last server to leave the cores
    bench.note("`repldrive new`, when it has to start the server", f"{statistics.median(firsts) * 1e3:.0f} ms")
