"""Threads, event loops, cancellation, Ctrl-C and forks."""

import asyncio
import inspect
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import repldrive as rd
from repldrive import aio
from tests.support import BASH, PLAIN_ENV, child, program, python


def test_aio_has_the_same_names_and_signatures():
    assert aio.__all__ == rd.__all__
    for blocking, awaitable in ((rd.Session, aio.Session), (rd.Table, aio.Table)):
        names = [name for name in dir(blocking) if not name.startswith("_")]
        assert names == [name for name in dir(awaitable) if not name.startswith("_")]
        for name in filter(lambda name: callable(getattr(blocking, name)), names):
            ours, theirs = getattr(blocking, name), getattr(awaitable, name)
            assert inspect.signature(ours).parameters == inspect.signature(theirs).parameters
            assert ours.__doc__, name


def test_threads_each_drive_their_own_session(repldrive):
    def drive(n):
        with repldrive.new(f"t{n}", BASH, env=PLAIN_ENV) as bash:
            for turn in range(5):
                bash.send_command(f"echo $(({n}000 + {turn}))")
                bash.wait_for(f"{n}00{turn}")
            return bash.capture().count("echo")

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(drive, range(1, 17))) == [5] * 16


def test_tasks_each_drive_their_own_session():
    async def drive(table, n):
        async with table.new(f"t{n}", BASH, env=PLAIN_ENV) as bash:
            await table.send_command(f"t{n}", f"echo $(({n} * 111))")
            assert await bash.dialog is None
            return (await bash.wait_for(str(n * 111))).text

    async def main():
        async with aio.Table() as table:
            return await asyncio.gather(*(drive(table, n) for n in (2, 3, 4)))

    assert asyncio.run(main()) == ["222", "333", "444"]


def test_blocking_calls_work_inside_a_running_loop_and_share_the_default_table():
    async def main():
        session = await asyncio.create_task(aio.new("shared", ["cat"]))
        rd.send_text("shared", "hi\n")
        await session.wait_for("hi")
        await aio.kill("shared")
        return rd.has("shared")

    assert asyncio.run(main()) is False


def test_a_cancelled_wait_leaves_the_session_usable():
    async def main():
        async with aio.Table() as table:
            bash = await table.new("s", BASH, env=PLAIN_ENV)
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(bash.wait_for("never"), 0.05)
            await bash.send_command("echo $((6 * 7))")
            return (await bash.wait_for("42")).text

    assert asyncio.run(main()) == "42"


def test_a_cancelled_submission_is_all_or_nothing(gate):
    async def main():
        async with aio.Table() as table:
            chat = await table.new("s", ["bash", "-c", f'{gate.wait}; exec "$@"', "_", *program("slow_chat", "❯ ")])
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(chat.send_command("unwritten"), 0.05)
            await chat.has()  # the cancellation has arrived by now
            gate.open()
            begun = asyncio.create_task(chat.send_command("begun"))
            await chat.wait_for("begun", anywhere=True)
            begun.cancel()
            await chat.send_command("next")
            await chat.wait_for("submitted")
            return [line for line in (await chat.capture()).split("\n") if line.startswith("submitted")]

    assert asyncio.run(main()) == ["submitted b'begun'", "submitted b'next'"]


def test_a_cancelled_start_or_kill_leaves_nothing_running():
    async def main():
        async with aio.Table() as table:
            for n in range(20):
                starting = asyncio.create_task(table.new(f"s{n}", ["sleep", "81"]))
                await asyncio.wait([starting], timeout=n / 4000)
                starting.cancel()
            stubborn = await table.new("stubborn", child("trap '' HUP TERM; echo up; sleep 81"))
            await stubborn.wait_for("up")
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(stubborn.kill(), 0.05)
            assert await stubborn.wait_for_exit() == -9

    asyncio.run(main())
    assert not [p for p in psutil.Process().children(recursive=True) if p.cmdline() == ["sleep", "81"]]


def test_ctrl_c_in_a_blocking_call_leaves_the_session_usable(start):
    host = start(
        python("""
            import repldrive as rd
            cat = rd.new("cat", ["cat"])
            try:
                print("waiting")
                cat.wait_for("never", timeout=None)
            except KeyboardInterrupt:
                cat.send_text("usable\\n")
                print(cat.wait_for("usable").text)
        """)
    )
    host.wait_for("waiting")
    host.wait_for_quiet(0.1)
    host.send_keys("C-c")
    host.wait_for("usable")
    assert host.wait_for_exit() == 0


def test_a_forked_worker_has_a_table_of_its_own():
    source = """
        import multiprocessing, repldrive as rd

        def work(n):
            assert rd.list_sessions() == []
            parents.kill()
            try:
                parents.capture()
            except rd.NoSuchSessionError as error:
                with rd.new("job", ["echo", str(n)]) as job:
                    job.wait_for_exit()
                    return job.capture(), "another process" in str(error)

        parents = rd.new("job", ["cat"])
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map(work, range(3)))
        parents.send_text("mine\\n")
        print(parents.wait_for("mine").text)
    """
    assert subprocess.check_output(python(source), text=True) == "[('0', True), ('1', True), ('2', True)]\nmine\n"
