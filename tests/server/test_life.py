import asyncio
import gc
import json
import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import repldrive as rd
from repldrive import aio
from tests.servers import REPLDRIVE, cli, server_facts, server_process, wait_until_ended
from tests.support import BASH, PLAIN_ENV, child, is_alive, python


def test_clients_that_race_start_one_server(servers):
    racers = [subprocess.Popen([*REPLDRIVE, "new", f"s{n}", "--", "cat"]) for n in range(8)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: rd.connect().new(f"t{n}", ["cat"]), range(4)))
    assert [racer.wait() for racer in racers] == [0] * 8
    assert (server_facts()["sessions"], (servers / "default.log").read_text().count(" listens ")) == (12, 1)


def test_only_new_starts_a_server(servers):
    outcomes = [cli(*words).returncode for words in (["ls"], ["has", "x"], ["kill", "x"], ["capture", "x"])]
    outcomes += [cli("server", action).returncode for action in ("status", "stop")]
    assert (outcomes, list(servers.iterdir())) == ([0, 1, 0, 125, 1, 0], [])


def test_it_leaves_when_it_has_been_empty_for_a_while(servers):
    starter = python("""
        import sys
        from repldrive.transport import address, launching
        held = launching.dial_or_start(address.Address(), "agent", {"linger": 0.05})
        print(flush=True), sys.stdin.read()
    """)
    with subprocess.Popen(starter, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as client:
        client.stdout.readline()
        assert cli("new", "s", "--", "true").returncode == 0
    process = server_process()
    assert cli("wait", "s", "--exit").stdout == "0\n"  # a session that has exited is still there to be read
    cli("kill", "s")
    wait_until_ended(process)
    assert not (servers / "default.sock").exists()


def test_each_session_gets_its_callers_folder_environment_and_umask(servers, tmp_path):
    for name, mask in (("first", 0o027), ("second", 0o002)):
        (tmp_path / name).mkdir()
        env = os.environ | {f"ONLY_{name}": "\udcff"}
        script = "echo ${!ONLY_*} $(pwd) $(umask); printf %s $ONLY_first$ONLY_second | od -An -tx1"
        cli("new", name, "--", *child(script), cwd=tmp_path / name, env=env, umask=mask)
        cli("wait", name, "--exit")
        assert cli("capture", name).stdout == f"ONLY_{name} {tmp_path / name} {mask:04o}\n ff\n"
    with rd.connect() as connection:
        session = connection.new(
            "third", child('echo "[${!ONLY_*}]" $(pwd); printf %s $A | od -An -tx1'), env={"A": "\udcfe"}
        )
        session.wait_for_exit()
        assert session.capture() == f"[] {os.getcwd()}\n fe"


def test_a_socket_that_is_deleted_is_made_again(server, servers):
    server.new("cat", ["cat"])
    (servers / "default.sock").unlink()
    while cli("has", "cat").returncode:
        assert server.has("cat")


def test_the_session_limit(servers):
    cli("server", "start", "--max-sessions", 1)
    cli("new", "a", "--", "cat")
    refused = cli("new", "b", "--", "cat")
    assert (refused.returncode, "limit of 1 running" in refused.stderr) == (125, True)
    assert "settings cannot change" in cli("server", "start", "--max-sessions", 2).stderr


def test_idle_sessions_are_cleaned_up_but_not_those_at_work(servers, gate):
    cli("server", "start", "--idle-timeout", 3)
    with rd.connect() as connection:
        working = connection.new("working", BASH, env=PLAIN_ENV)
        working.send_command("sleep 600")
        assert connection.new("idle", ["cat"]).session_done().wait(60)
        assert working.has()
    cli("server", "stop")  # which has the log written out
    assert "'idle': killed after 3 s unused" in (servers / "default.log").read_text()


def test_a_server_in_the_foreground_ends_its_sessions_at_a_signal(servers):
    holder = python("""
        import sys
        from repldrive.cli.main import main
        from repldrive.server.listener import Server
        bind = Server.bind
        Server.bind = lambda self: (bind(self), print(flush=True))
        sys.exit(main(["server", "start", "--foreground"]))
    """)
    with subprocess.Popen(holder, stdout=subprocess.PIPE) as foreground:
        foreground.stdout.readline()
        program = psutil.Process(json.loads(cli("new", "s", "--json", "--", "cat").stdout)["pid"])
        foreground.send_signal(signal.SIGTERM)
    assert (foreground.returncode, is_alive(program), (servers / "default.sock").exists()) == (0, False, False)


def test_many_requests_share_one_connection(servers):
    async def main():
        async with aio.connect() as connection:
            session = await connection.new("cat", ["cat"])
            waits = [asyncio.create_task(session.wait_for(f"<{n}>", anywhere=True)) for n in range(40)]
            never = asyncio.create_task(session.wait_for("never"))
            await session.send_command(" ".join(f"<{n}>" for n in range(40)))
            found = [match.text for match in await asyncio.gather(*waits)]
            never.cancel()
            return found, await session.has()

    assert asyncio.run(main()) == ([f"<{n}>" for n in range(40)], True)


def test_a_cancelled_write_is_never_made(server):
    async def main():
        session = await (await aio.connect()).get("cat")
        person = session.human()
        await person.take_over(lease=600)
        write = asyncio.create_task(session.send_command("cancelled"))
        while not await person.queued():
            pass
        write.cancel()
        while await person.queued():
            pass
        await person.hand_back()

    session = server.new("cat", ["cat"])
    asyncio.run(main())
    session.send_command("after")
    session.wait_for("after")
    assert session.capture() == "after\nafter"


def test_closing_leaves_the_sessions_and_does_not_say_that_they_ended(server):
    with rd.connect() as other:
        session = other.new("cat", ["cat"])
        done = session.session_done()
    with pytest.raises(rd.ServerError, match="has been closed"):
        session.capture()
    assert (server.has("cat"), done.is_set()) == (True, False)


def test_a_killed_session_is_freed_with_its_last_handle(repldrive, servers):
    engine = repldrive._aio._call.client.engine
    with rd.serve(table=repldrive), rd.connect() as connection:
        session = connection.new("cat", ["cat"])
        session.kill()
        gc.collect()
        assert len(engine.table._sessions) == 1
        del session
        gc.collect()
        connection.list_sessions()
        gc.collect()
        assert len(engine.table._sessions) == 0


def test_a_forked_child_has_a_connection_of_its_own(server):
    source = """
        import os, warnings, repldrive as rd
        warnings.simplefilter("ignore", DeprecationWarning)
        connection = rd.connect()
        session = connection.new("cat", ["cat"])
        if os.fork() == 0:
            session.send_command("child")
            os._exit(0)
        os.wait()
        session.send_command("parent")
        session.wait_for("parent")
        print(*sorted(set(session.capture().split())))
    """
    assert subprocess.check_output(python(source), text=True) == "child parent\n"


def test_serving_refuses_a_name_that_is_taken(server):
    with pytest.raises(rd.ServerError, match="running already"):
        rd.serve()
    with pytest.raises(rd.InputError, match="of this process"):
        rd.serve("other", table=server)


def test_stopping_a_served_table_ends_no_session(repldrive, servers):
    repldrive.new("cat", ["cat"])
    with rd.serve(table=repldrive):
        assert "keeps its sessions" in cli("server", "stop").stderr
        assert (repldrive.has("cat"), server_process()) == (True, None)


def test_fifty_clients_at_once(server):
    start = threading.Barrier(50)

    def work(n):
        start.wait()
        with rd.connect() as connection, connection.new(f"s{n}", ["sh"], env=PLAIN_ENV) as session:
            return session.run(f"echo $(({n} * 2))").output

    with ThreadPoolExecutor(50) as pool:
        assert list(pool.map(work, range(50))) == [str(2 * n) for n in range(50)]


@pytest.mark.parametrize("name", ["", "a/b", "../x", "-x", "a b", "é", "x" * 65, 7])
def test_a_bad_name(name):
    with pytest.raises(rd.InputError, match="server's name"):
        rd.connect(name)
