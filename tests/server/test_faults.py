import contextlib
import os
import re
import shlex
import shutil
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import repldrive as rd
from repldrive.transport import frames
from tests.servers import REPLDRIVE, cli, server_process, suspend, wait_until_ended
from tests.support import BASH, PLAIN_ENV, child, linux_only, missing, need, python

NOBODY = 65534
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")


@contextlib.contextmanager
def raw_client(servers, greeting=b"repldrive 2 agent -\n"):
    with socket.socket(socket.AF_UNIX) as line:
        line.settimeout(60)
        line.connect(str(servers / "default.sock"))
        line.sendall(greeting)
        with line.makefile("rb") as replies:
            yield line, replies


def until_queued(person, count=1):
    while len(person.queued()) != count:
        pass


def test_a_client_that_is_killed_in_mid_turn(server, gate):
    session = server.new("sh", BASH, env=PLAIN_ENV)
    with subprocess.Popen([*REPLDRIVE, "run", "sh", f"echo be''gun; {gate.wait}; echo ended"]) as client:
        session.wait_for("begun", anywhere=True)
        client.kill()
    gate.open()
    assert session.finish().output == "begun\nended"
    assert session.run("echo next").output == "next"


def test_a_client_that_is_killed_before_its_write_writes_nothing(server):
    session = server.new("cat", ["cat"])
    person = session.human()
    person.take_over(lease=600)
    with subprocess.Popen([*REPLDRIVE, "send", "cat", "ghost"]) as client:
        until_queued(person)
        client.kill()
    until_queued(person, 0)
    person.hand_back()
    session.send_command("alive")
    session.wait_for("alive")
    assert "ghost" not in session.capture()


@pytest.mark.parametrize("left", ["socket", "file"])
def test_a_stale_socket(servers, left):
    if left == "file":
        (servers / "default.sock").write_text("rubbish")
    else:
        with socket.socket(socket.AF_UNIX) as stale:
            stale.bind(str(servers / "default.sock"))
    assert (cli("has", "s").returncode, cli("new", "s", "--", "cat").returncode, cli("has", "s").returncode) == (
        1,
        0,
        0,
    )


def test_a_stopped_server_is_unreachable_and_its_sessions_are_not_said_to_have_exited(server):
    session, process = server.new("cat", ["cat"]), server_process()
    done = session.session_done()
    suspend(process)
    try:
        with ThreadPoolExecutor() as pool:
            command, fresh = pool.submit(cli, "has", "cat"), pool.submit(rd.connect)
            with pytest.raises(rd.ServerError, match="is unreachable") as caught:
                session.send_command("late")
            assert (caught.value.reason, fresh.exception().reason) == ("unreachable", "unreachable")
            assert (command.result().returncode, "is unreachable" in command.result().stderr) == (125, True)
    finally:
        process.resume()
    session.send_command("again")
    session.wait_for("again")
    assert (session.capture(), done.is_set(), server_process()) == ("again\nagain", False, process)
    session.kill()
    assert done.wait(60)


def test_a_wait_outlasts_the_limit_on_silence(server, monkeypatch, gate):
    monkeypatch.setattr(frames, "SILENCE_LIMIT", 3)
    with rd.connect() as connection, pytest.raises(rd.WaitTimeoutError):
        connection.new("cat", ["cat"]).wait_for("never", timeout=4)


def test_a_server_that_is_killed_in_mid_request(server):
    session = server.new("tree", child("setsid sleep 600 & nohup sleep 600 >/dev/null & echo started; wait"))
    session.wait_for("started")
    process = server_process()
    descendants = process.children(recursive=True)
    session.human().take_over(lease=600)
    with ThreadPoolExecutor() as pool:
        call, command = pool.submit(session.send_enter), pool.submit(cli, "keys", "tree", "Enter")
        until_queued(session.human(), 2)
        process.kill()
        assert (call.exception().reason, command.result().returncode) == ("gone", 125)
        assert "has gone" in command.result().stderr
    assert len(descendants) == 4
    for descendant in descendants:
        wait_until_ended(descendant)


def test_a_client_of_another_version_is_told_ours(server, servers):
    with raw_client(servers, b"repldrive 99 agent - and more\n") as (_, replies):
        assert replies.read() == f"repldrive 2 {server_process().pid} -\n".encode()


def test_a_server_of_another_version_is_named_and_left_alone(servers):
    def answer():
        for _ in range(2):
            with listener.accept()[0] as peer:
                peer.recv(100)
                peer.sendall(b"repldrive 99 1234 -\n")

    with socket.create_server(str(servers / "default.sock"), family=socket.AF_UNIX) as listener:
        threading.Thread(target=answer, daemon=True).start()
        with pytest.raises(rd.ServerError, match=r"pid 1234\) speaks version 99 .* version 2"):
            rd.connect()
        assert "speaks version 99" in cli("new", "s").stderr


@pytest.mark.parametrize(
    "data",
    [
        b"GET / HTTP/1.1\r\n\r\n",
        b"Q\xff\xff\xff\xff",
        frames.frame(b"Q", b"{not json"),
        frames.frame(b"Q", b"[" * 100_000),
        frames.frame(b"Q", b'["one",{}]'),
        frames.frame(b"Q", b"\xff"),
        frames.frame(b"X", b"x"),
        frames.frame(b"O", b""),
        frames.frame(b"S", b"0"),
        frames.frame(b"C", b"repldrive"),
    ],
    ids=range(10),
)
def test_a_malformed_or_oversized_frame_closes_that_connection_alone(repldrive, servers, data):
    with rd.serve(table=repldrive), rd.connect() as other, raw_client(servers) as (line, replies):
        replies.readline()
        line.sendall(data)
        with contextlib.suppress(ConnectionResetError):
            assert replies.read() == b""
        assert other.list_sessions() == []


@pytest.mark.parametrize("greeting", [b"\n", b"x" * 600, b"repldrive 2 root -\n"], ids=range(3))
def test_a_bad_greeting(repldrive, servers, greeting):
    with rd.serve(table=repldrive), raw_client(servers, greeting) as (_, replies):
        assert replies.read() == b"repldrive 2 refused that was no greeting\n"


def test_a_request_that_is_unknown_or_ill_typed_gets_an_error(repldrive, servers):
    with rd.serve(table=repldrive), raw_client(servers) as (line, replies):
        replies.readline()
        for request, cause in (('{"type":"Later"}', b"no operation"), ('{"type":"Find","session":1}', b"$.session")):
            line.sendall(frames.frame(b"Q", f"[{len(cause)},{request}]".encode()))
            kind, size = replies.read(1), int.from_bytes(replies.read(4))
            assert (kind, cause in replies.read(size)) == (b"E", True)


def test_a_request_over_the_limit_is_refused_before_it_is_sent(server, monkeypatch):
    session = server.new("cat", ["cat"])
    monkeypatch.setattr(frames, "MAX_FRAME", 1000)
    with pytest.raises(rd.InputError, match="a server takes 1,000"):
        session.send_text("x" * 1000)
    assert session.capture() == ""


@as_root
def test_another_users_connection_is_refused(server, servers):
    for path in (servers, servers / "default.sock"):  # so that only the server's own check is left
        path.chmod(0o777)
    source = f"""
        import os, socket
        line = socket.socket(socket.AF_UNIX)
        os.setuid({NOBODY})
        line.connect({str(servers / "default.sock")!r})
        line.sendall(b"repldrive 2 agent -\\n")
        print(line.recv(100).decode(), line.recv(100))
    """
    said = subprocess.check_output(python(source), text=True)
    assert said == "repldrive 2 refused it serves only the user who started it\n b''\n"


@pytest.mark.parametrize(
    "fault", ["open to other users", "is a link", pytest.param("belongs to the user", marks=as_root)]
)
def test_a_folder_that_is_not_private_is_not_used(servers, monkeypatch, fault):
    folder = servers / "inner"
    folder.symlink_to(servers) if "link" in fault else folder.mkdir(0o700)
    if "open" in fault:
        folder.chmod(0o750)
    if "belongs" in fault:
        os.chown(folder, NOBODY, NOBODY)
    monkeypatch.setenv("REPLDRIVE_DIR", str(folder))
    with pytest.raises(rd.ServerError, match=fault):
        rd.connect()
    assert fault in cli("ls").stderr
    assert not list(folder.glob("default*"))


def test_a_server_that_cannot_start_says_why(servers):
    (servers / "default.sock").mkdir()
    with pytest.raises(rd.ServerError, match=r"did not start.*cannot listen"):
        rd.connect()
    (servers / "default.sock").rmdir()


def test_a_client_that_does_not_read_holds_nobody_up(server, tmp_path):
    session = server.new("big", child("seq -f %0190g 9000; echo end; cat"))
    session.wait_for("end")
    with subprocess.Popen([*REPLDRIVE, "capture", "big", "--history"], stdout=subprocess.PIPE) as client:
        first = client.stdout.readline()
        suspend(psutil.Process(client.pid))
        assert session.capture().endswith("end")
        psutil.Process(client.pid).resume()
        assert len((first + client.stdout.read()).splitlines()) == 9001


@linux_only
@pytest.mark.parametrize("kind", ["background", "served"])
def test_sessions_stay_in_reach_when_the_folder_is_deleted(servers, kind):
    with contextlib.ExitStack() as stack:
        table = stack.enter_context(rd.connect() if kind == "background" else rd.Table())
        if kind == "served":
            stack.enter_context(rd.serve(table=table))
        table.new("sh", ["sh"])
        shutil.rmtree(servers)
        assert cli("new", "other", "--", "cat").returncode == 0
        assert (cli("run", "sh", "echo on").stdout, table.has("other")) == ("on\n", True)


@linux_only
def test_a_full_disk_is_named_and_live_sessions_go_on(tmp_path):
    script = f"""
        set -e; mount -t tmpfs -o size=64k,nr_inodes=16 full {tmp_path}; cd {tmp_path}; export REPLDRIVE_DIR=$PWD/r
        rd() {{ {shlex.join(REPLDRIVE)} "$@" 2>&1 | head -1; }}
        rd new sh --record cast -- sh; trap 'rm -f f*; rd server stop >/dev/null' EXIT
        cat /dev/zero > fill 2>/dev/null || :
        rd run sh 'seq 9000 | tail -1; seq 9000 >&2'
        rm -r r; for n in $(seq 20); do touch f$n 2>/dev/null || :; done
        rd run sh 'echo on'
        rd -L another new cat -- cat
        rm f*
        rd run sh 'echo on'
    """
    private = [need("unshare"), *["--user", "--map-root-user"] * bool(os.geteuid()), "--mount", "sh", "-c"]
    if subprocess.run([*private, "true"], capture_output=True).returncode:
        missing("a mount namespace")
    *_, whole, unreachable, unstarted, mended = subprocess.check_output([*private, script], text=True).splitlines()
    assert (whole, mended) == ("9000", "on")
    assert re.search("so are its sessions.*No space left", unreachable)
    assert "No space left" in unstarted
