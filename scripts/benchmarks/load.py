"""What repldrive alone is measured on: fairness, memory, idleness, and how its costs grow."""

import asyncio
import contextlib
import gc
import json
import multiprocessing
import re
import resource
import statistics
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import psutil

import repldrive as rd
from benchmarks import workloads
from benchmarks.comparing import PYTHON
from repldrive import aio

RECORDING_BYTES = 200 * 10**6


def _in_new_process(job, *arguments):
    """Memory that earlier work has freed would hide what this takes."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def _resident():
    gc.collect()
    return psutil.Process().memory_info().rss


def _allow_many_files():
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(4096, most), most))


def fairness(bench):
    for kind in ("a coloured log", "full-screen repaints"):
        (bench.folder / "flood").write_text(workloads.floods(bench.seed)[kind], newline="")
        with rd.Table() as table:
            py, times = table.new("py", PYTHON), []
            py.wait_for_ready()
            for number in range(8):
                table.new(f"f{number}", ["bash", "-c", f"stty raw; while cat {bench.folder}/flood; do :; done"])
            for number in range(400):
                time.sleep(0.005)
                began = time.perf_counter()
                assert py.run(f"{number} + 0").output == str(number)
                times.append(time.perf_counter() - began)
        figure = (
            f"{statistics.quantiles(times, n=20)[-1] * 1e3:.1f} ms; the median is {statistics.median(times) * 1e3:.1f}"
        )
        bench.note(f"A quiet session's `run` beside 8 floods of {kind}, 95th percentile", figure)


def _idle(count):
    _allow_many_files()
    with rd.Table() as table:
        first = table.new("first", ["sh"])
        first.run("true")
        warden = psutil.Process(first.pid).parent()
        before = _resident() + warden.memory_info().rss
        for session in [table.new(f"s{number}", ["sh"]) for number in range(count)]:
            session.run("echo hello")
        each = (_resident() + warden.memory_info().rss - before) / count
        began = time.process_time() + sum(warden.cpu_times()[:2])
        time.sleep(5)
        return each, time.process_time() + sum(warden.cpu_times()[:2]) - began


def idle(bench):
    each, used = _in_new_process(_idle, 1000)
    bench.note(
        "1,000 idle shells: host and helper process", f"{each / 1e3:.0f} KB each; {used * 1e3:.1f} ms of CPU in 5 s"
    )


def _history(path):
    with rd.Table() as table:

        def fill(name):
            session = table.new(name, ["bash", "-c", f"stty raw; cat {path}; echo END; sleep 600"])
            session.wait_for("END")

        fill("first")
        before = _resident()
        for number in range(20):
            fill(f"s{number}")
        return (_resident() - before) / 20


def _under_yes():
    sizes = []
    with rd.new("yes", ["yes"]) as session:
        for seconds in (2, 8):
            with contextlib.suppress(rd.WaitTimeoutError):
                session.wait_for(re.compile("no+"), timeout=seconds)
            sizes.append(_resident())
    return sizes


def memory(bench):
    (path := bench.folder / "flood").write_text(workloads.floods(bench.seed)["a coloured log"] * 2, newline="")
    bench.note("A session with 10,000 lines of a coloured log", f"{_in_new_process(_history, path) / 1e6:.1f} MB")
    sizes = " and ".join(f"{size / 1e6:.0f} MB" for size in _in_new_process(_under_yes))
    bench.note("The host under `yes`, after 2 s and 10 s", sizes)


def _timed(job, *arguments):
    began = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - began


def _sessions(count):
    def job():
        with rd.Table() as table:
            for session in [table.new(f"s{number}", ["sh"]) for number in range(count)]:
                session.run("echo hello")
            table.list_sessions()

    return _timed(job)


def _history_lines(count):
    with rd.new("sh", ["sh"], history=count) as shell:
        shell.run(f"seq {count}")
        return _timed(lambda: (shell.run(f"seq {count}"), shell.capture(history=True), shell.resize(rows=40, cols=90)))


def _line_length(count):
    with rd.new("sh", ["sh"]) as shell:
        shell.wait_for_ready()
        return _timed(shell.run, f"printf %0{count}d 0")


def _prompt_size(count):
    with rd.new("sh", ["bash", "--norc"]) as shell:
        shell.wait_for_ready()
        return _timed(shell.run, "wc -c <<END\n" + f"{'x' * 99}\n" * (count // 100) + "END")


def _pending_waits(count):
    async def job():
        async with aio.Table() as table:
            session = await table.new("cat", ["cat"])
            waits = [asyncio.create_task(session.wait_for([f"<{number}>", "END"])) for number in range(count)]
            for number in range(20):
                await session.send_command(f"line {number}")
            await session.send_command("END")
            await asyncio.gather(*waits)

    return _timed(asyncio.run, job())


def _writers(count):
    async def job():
        async with aio.Table() as table:
            session = await table.new("cat", ["cat"])
            await asyncio.gather(*(session.send_command(f"line {number}") for number in range(count)))

    return _timed(asyncio.run, job())


def growth(bench):
    _allow_many_files()
    for what, measure, usual in (
        ("sessions, each started, used and killed", _sessions, 100),
        ("lines of history, filled, captured and resized", _history_lines, 10_000),
        ("characters in one line of output", _line_length, 200_000),
        ("characters in one command to bash", _prompt_size, 10_000),
        ("pending waits on one session", _pending_waits, 50),
        ("writers at once to one session", _writers, 100),
    ):
        small, large = (statistics.median(measure(count) for _ in range(3)) for count in (usual, 10 * usual))
        figure = f"{large / small:.1f} times the time: {small * 1e3:,.0f} and {large * 1e3:,.0f} ms"
        bench.note(f"From {usual:,} to {10 * usual:,} {what}", figure)


def replay(bench):
    text = workloads.floods(bench.seed)["a coloured log"]
    events = "".join(json.dumps([0.0, "o", text[at : at + 1000]]) + "\n" for at in range(0, len(text), 1000))
    header = json.dumps({"version": 2, "width": workloads.COLS, "height": workloads.ROWS}) + "\n"
    mini_term = [sys.executable, "-m", "repldrive.cli.mini_term"]
    for words, start, block in ((["feed"], "", text), (["replay", "-"], header, events)):
        results = []
        for size in (RECORDING_BYTES // 10, RECORDING_BYTES):
            with (bench.folder / "input").open("w", newline="") as file:
                file.writelines([start, *[block] * (size // len(block))])
            with (bench.folder / "input").open("rb") as file:
                began, peak = time.perf_counter(), 0
                child = psutil.Popen([*mini_term, *words], stdin=file, stdout=subprocess.DEVNULL)
                while child.poll() is None:
                    peak = max(peak, child.memory_info().rss)
                    time.sleep(0.02)
            assert child.returncode == 0
            results.append(f"{time.perf_counter() - began:.1f} s in {peak / 1e6:.0f} MB")
        bench.note(f"`mini-term {words[0]}` of a coloured log, 20 MB and 200 MB", ", ".join(results))
