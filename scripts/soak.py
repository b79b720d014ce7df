"""Works repldrive hard in one process, checks every result, and then checks that nothing is left.

In full: 10,000 cycles of start, run and kill; 1 GB of output; 2,000 random mishaps; and 300 hostile children.

Memory must end within 8 MB of where it stood in the first half. Sizes are resident memory without what is
already freed: glibc is made to use one heap, which is trimmed before each reading.
"""

import argparse
import asyncio
import contextlib
import ctypes
import faulthandler
import gc
import os
import platform
import random
import re
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import bootstrap

WORKERS = 16
ROUNDS = 10
#: Live objects that a round may add. Noise puts 2,000 into the emulator's table of widths, until that is full.
OBJECT_SLACK = 4000
#: Resident bytes that it may add to the first half's. One live object keeps a megabyte of Python's own heap.
MEMORY_SLACK = 8 * 10**6
ENV = {"PS1": "$ ", "HISTFILE": "", "PYTHON_BASIC_REPL": "1", "PYTHONSTARTUP": None}
SHELLS = [["sh"], ["sh"], ["bash", "--norc"]]
GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
M_ARENA_MAX = -8  # from malloc.h


def cycles(count, pick):
    jobs = [(f"c{number}", pick.choice(SHELLS), pick.randrange(10**9), pick.randrange(4)) for number in range(count)]

    def check(result, number, code):
        assert (result.output, result.exit_code) == (str(number + 1), code), result

    def in_thread(job):
        name, argv, number, code = job
        with rd.new(name, argv, env=ENV) as session:
            check(session.run(f"echo $(({number} + 1)); (exit {code})"), number, code)

    async def in_task(queue):
        for name, argv, number, code in queue:
            async with aio.new(name, argv, env=ENV) as session:
                check(await session.run(f"echo $(({number} + 1)); (exit {code})"), number, code)

    async def in_tasks(queue):
        await asyncio.gather(*(in_task(queue) for _ in range(WORKERS)))

    with ThreadPoolExecutor(WORKERS) as pool:
        list(pool.map(in_thread, jobs[::2]))
    asyncio.run(in_tasks(iter(jobs[1::2])))


def output(size, pick):
    """Each line must be accounted for: kept and right, or counted as dropped."""
    lines = [f"{n} {'é中' * pick.randrange(3)}{'x' * pick.choice((5, 60, 150, 450))}" for n in range(5000)]
    data = "".join(f"\x1b[3{n % 8}m{line}\x1b[m\r\n" for n, line in enumerate(lines)).encode()
    times = max(size // len(data) // 4, 1)

    def flood(name):
        script = f"stty raw; for n in $(seq {times}); do cat {file.name}; done"
        with rd.new(name, ["sh", "-c", script]) as session:
            assert session.wait_for_exit(timeout=600) == 0
            chunk = session.read()
        kept = chunk.text.splitlines()
        assert (chunk.dropped + len(kept), kept[-len(lines) :]) == (times * len(lines), lines)

    with tempfile.NamedTemporaryFile() as file, ThreadPoolExecutor(4) as pool:
        file.write(data)
        file.flush()
        list(pool.map(flood, "abcd"))


def mishaps(count, pick):
    """A turn may fail in the ways that its mishap explains. It may never be wrong, or spoil the next one."""

    async def suffer(session, pick):
        number, pause = pick.randrange(10**6), pick.choice((0, 0.001, 0.005, 0.02))
        command = f"sleep 0.0{pick.randrange(3)}; seq {number} {number + 80}"
        expected = "\n".join(map(str, range(number, number + 81)))
        mishap = pick.choice(("kill", "resize", "cancel", "timeout"))
        turn = asyncio.create_task(session.run(command, timeout=pause if mishap == "timeout" else 60))
        await asyncio.sleep(pause)
        if mishap == "kill":
            await session.kill()
        elif mishap == "resize":
            await session.resize(rows=pick.randint(5, 60), cols=pick.randint(60, 200))
        elif mishap == "cancel":
            turn.cancel()
        allowed = {"kill": rd.ExitedError, "cancel": asyncio.CancelledError, "timeout": rd.WaitTimeoutError}
        with contextlib.suppress(allowed.get(mishap, ())):
            result = await turn
            was_hit = mishap == "kill" and (not result.ok or result.output == f"Hangup\n{expected}")
            assert result.output == expected or was_hit, (mishap, result, result.pane)
        if mishap != "kill":
            result = await session.run(f"echo {number}")
            assert result.output == str(number), (mishap, result, result.pane)

    async def worker(name, pick):
        session = None
        for _ in range(max(count // WORKERS, 1)):
            if not (session and await session.has()):
                session = await aio.new(name, pick.choice(SHELLS), env=ENV)
            await suffer(session, pick)
            starting = asyncio.ensure_future(aio.new(f"{name}-unwanted", ["sleep", "600"]))
            await asyncio.sleep(pick.random() / 200)
            starting.cancel()
            await asyncio.wait([starting])
            await aio.kill(f"{name}-unwanted")
        await session.kill()

    async def main():
        await asyncio.gather(*(worker(f"m{n}", random.Random(pick.random())) for n in range(WORKERS)))

    asyncio.run(main())


def hostile(count, pick):
    def ignores_signals(session):
        pids = session.wait_for(re.compile(r"(\d+) (\d+) end")).groups
        processes = [psutil.Process(int(pid)) for pid in pids]
        session.kill()
        assert not any(process.is_running() for process in processes)

    def stops_reading(session):
        session.wait_for("deaf")
        try:
            session.send_text("x" * 10**6, timeout=0.05)
        except rd.WaitTimeoutError as error:
            assert 0 < error.written < 10**6
        else:
            raise AssertionError("a megabyte went to a program that does not read")

    def prints_noise(session):
        assert session.wait_for_exit(timeout=120) == 7
        assert session.snapshot().render("json")

    def noise():
        source = f"import random, sys; sys.stdout.buffer.write(random.Random({pick.random()}).randbytes(30000))"
        return [sys.executable, "-SIc", f"{source}; sys.exit(7)"]

    kinds = {
        ignores_signals: lambda: ["sh", "-c", "trap '' HUP TERM INT; setsid sleep 600 & echo $$ $! end; sleep 600"],
        stops_reading: lambda: ["sh", "-c", "stty raw -echo; echo deaf; sleep 600"],
        prints_noise: noise,
    }

    def meet(number, check, argv):
        with rd.new(f"h{number}", argv) as session:
            check(session)

    checks = [list(kinds)[number % len(kinds)] for number in range(max(count, len(kinds)))]
    with ThreadPoolExecutor(WORKERS) as pool:
        list(pool.map(meet, range(len(checks)), checks, [kinds[check]() for check in checks]))


def holdings(scratch):
    rd.list_sessions()  # so that what the last calls left to the loop is done
    while gc.collect():  # a session goes only after its handle has
        pass
    if GLIBC:
        GLIBC.malloc_trim(0)  # freed memory is not held
    me = psutil.Process()
    (warden,) = me.children()
    things = {
        "sessions": [info.name for info in rd.list_sessions()],
        "screens": sum(type(thing).__name__ == "Screen" for thing in gc.get_objects()),
        "processes": [child.cmdline() for child in warden.children(recursive=True)],
        "descriptors": (me.num_fds(), warden.num_fds()),
        "threads": sorted(thread.name for thread in threading.enumerate()),
        "temporary files": [path.name for path in Path(scratch).iterdir()],
    }
    return things, me.memory_info().rss + warden.memory_info().rss


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=1, help="of the full work, such as 0.02 or 3")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--limit", type=float, default=1800, metavar="S", help="fail after so long; default: 1800")
    arguments = parser.parse_args()
    if GLIBC:
        # Otherwise each thread gets a heap whose freed end cannot be trimmed, and the size tells which threads ran.
        GLIBC.mallopt(M_ARENA_MAX, 1)
    faulthandler.dump_traceback_later(arguments.limit, exit=True)
    pick, began, sizes = random.Random(arguments.seed), time.monotonic(), []
    rounds, counts = round(ROUNDS * max(arguments.share, 1)) if arguments.share >= 0.1 else 3, []
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TMPDIR"] = os.environ["HOME"] = tempfile.tempdir = scratch
        cycles(2, pick)
        at_first = holdings(scratch)[0]
        for number in range(1, rounds + 1):
            for part, amount in ((cycles, 10_000), (output, 10**9), (mishaps, 2000), (hostile, 300)):
                part(round(amount * arguments.share / rounds), pick)
            things, size = holdings(scratch)
            sizes.append(size)
            counts.append(objects := sys.getallocatedblocks())
            print(
                f"round {number}: {time.monotonic() - began:.0f} s, {size / 1e6:.1f} MB, {objects:,} objects",
                flush=True,
            )
            assert things == at_first, f"left behind: {things}, where there was {at_first}"
    settled = max(rounds // 2, 2)  # the table's bounded log of events fills up during the first rounds
    assert counts[-1] - max(counts[:settled]) < OBJECT_SLACK * max(rounds, ROUNDS), f"objects have piled up: {counts}"
    assert sizes[-1] - max(sizes[:settled]) < MEMORY_SLACK, f"memory has grown: {sizes}"
    print("Every result was right; no process, descriptor, thread or file is left; memory is flat.")


if __name__ == "__main__":
    try:
        import psutil

        import repldrive as rd
        from repldrive import aio
    except ImportError:
        bootstrap.enter("test", "test", bootstrap.ASCIINEMA, bootstrap.IPYTHON)
        raise
    main()
