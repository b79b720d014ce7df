"""`connect(via=...)`, with a real sshd of our own on loopback."""

import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import repldrive as rd
from tests.servers import REPLDRIVE, server_process, wait_until_ended
from tests.support import BASH, PLAIN_ENV, child


def carriers(ssh):
    return [process for process in psutil.Process().children() if process.cmdline()[: len(ssh)] == ssh]


def test_the_far_sides_folder_and_environment_apply(ssh, tmp_path, monkeypatch):
    monkeypatch.setenv("NEAR", "1")
    with rd.connect("named", via=ssh) as far:
        session = far.new("sh", shlex.join(BASH), env=PLAIN_ENV | {"GIVEN": "é"}, record="a.cast")
        assert session.run('echo $WHERE "[$NEAR]" $GIVEN; pwd').output == f"far [] é\n{tmp_path / 'far'}"
        assert session.human().run("seq 5000").output.split() == [str(n) for n in range(1, 5001)]
        with pytest.raises(rd.SpawnError, match="not on PATH"):
            far.new("x", ["no-such-program"])
    assert (carriers(ssh), (tmp_path / "far" / "a.cast").exists()) == ([], True)
    assert rd.connect("named").has("sh")


def test_after_a_dropped_connection_the_session_is_still_there(ssh, gate):
    with rd.connect(via=ssh) as far, ThreadPoolExecutor() as pool:
        session = far.new("sh", BASH, env=PLAIN_ENV)
        done = session.session_done()
        turn = pool.submit(session.run, f"echo be''gun; {gate.wait}; echo once >> {gate.path}.log; echo ended")
        session.wait_for("begun", anywhere=True)
        carriers(ssh)[0].kill()
        assert (type(turn.exception()), turn.exception().reason) == (rd.ServerError, "unreachable")
        gate.open()
        assert (session.finish().output, done.is_set()) == ("begun\nended", False)
        assert Path(f"{gate.path}.log").read_text() == "once\n"


def test_sshs_own_prompt_and_one_behind_it_need_a_person(ssh, tmp_path, start):
    subprocess.run(["ssh-keygen", "-q", "-p", "-N", "first secret", "-f", tmp_path / "user"], check=True)
    script = "read -sp 'Password: ' p; echo got ${#p}"
    session = start([ssh[0], "-t", "-oBatchMode=no", *ssh[1:], shlex.join(child(script))])
    for prompt, secret in (("passphrase", "first secret"), ("Password:", "hunter2")):
        session.wait_for(prompt)
        with pytest.raises(rd.HumanRequiredError):
            session.send_command("echo no")
        session.human().send_text(secret + "\r")
        session.human().hand_back()
    session.wait_for("got 7")


def test_a_far_server_that_has_gone_is_not_replaced_in_silence(servers):
    with rd.connect(via=["env"], remote_command=REPLDRIVE) as far:
        far.new("cat", ["cat"])
        (process := server_process()).kill()
        wait_until_ended(process)
        for _ in range(2):
            with pytest.raises(rd.ServerError) as caught:
                far.has("cat")
        assert (caught.value.reason, server_process()) == ("gone", None)


@pytest.mark.parametrize(
    ("via", "cause"),
    [
        (["no-such-program"], "cannot run 'no-such-program'"),
        (child("echo 'Permission denied' >&2; exit 255"), "bash ended, saying: Permission denied"),
        (["env", "PATH=/nowhere"], "repldrive.: No such file"),
        (child("echo repldrive 99 1 -"), "speaks version 99"),
        (["yes"], "cannot reach"),
    ],
)
def test_a_command_that_does_not_get_there(via, cause):
    with pytest.raises(rd.ServerError, match=cause):
        rd.connect(via=via)
