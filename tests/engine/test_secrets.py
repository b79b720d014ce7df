"""A secret goes to a reader of hidden input, or nowhere."""

import os
import shlex
import subprocess
import sys
from importlib.util import find_spec

import pytest

import repldrive as rd
from tests.support import BASH, linux_only, missing, need, program, python

SECRET = "hunter2"
NOT_READING = "stty -echo; printf 'Password: '; {}; stty echo"


@pytest.fixture(params=["kernel", "no-kernel", "ssh"])
def shell(request, start, monkeypatch, tmp_path):
    """Afterwards it must still work, and the secret must be nowhere."""
    monkeypatch.setenv("REPLDRIVE_KERNEL_VIEW", "0" if request.param == "no-kernel" else "1")
    argv = BASH
    if request.param == "ssh":
        client, *options = request.getfixturevalue("ssh")
        argv = [client, "-tt", *options, f"echo; PS1='$ ' HISTFILE= {shlex.join(BASH)}"]
    session = start(argv, record=tmp_path / "cast")
    yield session
    assert session.run("stty echo; history; echo on").output.endswith("on")
    assert SECRET not in session.read().text + (tmp_path / "cast").read_text()


def test_a_reader_gets_it(shell):
    shell.send_command("read -sp 'Password: ' x; echo; echo ${x^^}")
    shell.send_secret(SECRET)
    shell.wait_for(SECRET.upper())


def test_a_prompt_that_passes_with_nothing_reading_gets_nothing(shell):
    shell.send_command(NOT_READING.format("sleep 1.5"))
    with pytest.raises(rd.InputError, match="Nothing was written") as caught:
        shell.send_secret(SECRET)
    assert SECRET not in str(caught.value)


def test_one_that_stands_with_nothing_reading_leaves_nothing_for_the_shell(shell, tmp_path):
    shell.send_command(NOT_READING.format(f"until [ -e {tmp_path}/over ]; do sleep 0.1; done"))
    shell.wait_for("Password: ")
    with pytest.raises((rd.NotSubmittedError, rd.WaitTimeoutError)) as caught:
        shell.send_secret(SECRET, timeout=1)
    assert SECRET not in str(caught.value)
    (tmp_path / "over").touch()
    shell.wait_for("$ ")


def test_a_prompt_that_would_show_it_gets_nothing(shell):
    shell.send_command("read -p 'Password: ' x; echo [$x]")
    with pytest.raises((rd.InputError, rd.NotSubmittedError)) as caught:
        shell.send_secret(SECRET)
    assert SECRET not in str(caught.value)
    shell.send_enter()
    shell.wait_for("[]")


@linux_only
def test_a_reader_that_comes_late_is_waited_for(bash):
    bash.send_command("stty -echo; printf 'Password: '; sleep 0.5; read x; stty echo; echo ${x^^}")
    bash.send_secret(SECRET)
    bash.wait_for(SECRET.upper())


def test_a_reader_that_masks_gets_it(start_anyhow):
    source = """
        import os, tty
        tty.setcbreak(0)
        os.write(1, b"Password: ")
        secret = b""
        while (key := os.read(0, 1)) not in b"\\r\\n":
            secret += key
            os.write(1, b"*")
        print("", secret.decode().upper())
    """
    session = start_anyhow(python(source))
    session.send_secret(SECRET)
    session.wait_for(f"******* {SECRET.upper()}", anywhere=True)


@linux_only
def test_a_reader_of_so_many_keys_gets_no_enter(bash):
    bash.send_command("read -sn4 -p 'PIN: ' x; echo; echo $((x + 1))")
    bash.send_secret("1234")
    assert bash.finish().output == "PIN: \n1235"
    assert bash.capture().endswith("1235\n$")


@linux_only
def test_a_line_that_a_person_types_is_dropped_if_nothing_reads(bash, gate):
    bash.send_command(NOT_READING.format(gate.wait))
    bash.wait_for("Password: ")
    with pytest.raises(rd.NotSubmittedError, match="nothing is reading"):
        bash.human().send_text(SECRET + "\r")
    bash.human().hand_back()
    gate.open()
    bash.wait_for("$ ")
    assert (bash.run("echo on").output, SECRET in bash.capture()) == ("on", False)


@pytest.mark.parametrize("argv", [BASH, ["dash"]], ids=["bash", "dash"])
@pytest.mark.parametrize("relay", [[], program("relay")], ids=["no-kernel", "relayed"])
def test_if_the_prompt_ends_just_as_it_is_entered_it_is_masked_and_said(start, monkeypatch, tmp_path, relay, argv):
    """The program leaves as soon as the line is there, without reading it."""
    monkeypatch.setenv("REPLDRIVE_KERNEL_VIEW", "0")
    shell = start([*relay, *argv], record=tmp_path / "cast")
    shell.send_command(shlex.join(["bash", "-c", NOT_READING.format("until read -t 0; do :; done")]))
    with pytest.raises(rd.NotSubmittedError, match=r"Change the secret|taken back") as caught:
        shell.send_secret(SECRET)
    shell.wait_for("$ ")
    assert SECRET not in str(caught.value) + shell.read().text + (tmp_path / "cast").read_text()


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="it takes root to run another user's program")
def test_a_reader_that_may_not_be_looked_into_is_seen_all_the_same():
    """As for sudo. The wait for a reader that cannot be seen is made too long to pass."""
    source = """
        import repldrive as rd
        from repldrive.engine.operations import secrets
        secrets.STANDING_TIME = 600
        nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
        session = rd.new("s", [*nobody, "bash", "-c", "read -sp 'Password: ' x; echo ${x^^}"], cwd="/")
        session.send_secret("hunter2")
        session.wait_for("HUNTER2")
    """
    subprocess.run([need("setpriv"), "--bounding-set=-sys_ptrace", *python(source)], check=True, timeout=60)


def test_one_whose_echo_comes_late_and_in_pieces_is_masked(start):
    source = """
        import os, time, tty
        tty.setcbreak(0)
        os.write(1, b"Token: ")
        text = os.read(0, 99)
        for piece in (text[:4], text[4:]):
            time.sleep(0.3)
            os.write(1, piece)
        os.write(1, b" then %r" % os.read(0, 99))
    """
    session = start(python(source))
    with pytest.raises(rd.NotSubmittedError, match="does not hide it"):
        session.send_secret("hunter22")
    assert session.capture().strip() == r"Token: ******** then b'\x15'"


def test_a_long_one_that_an_editor_echoes_over_several_rows_is_masked(start, tmp_path):
    find_spec("prompt_toolkit") or missing("prompt_toolkit")
    secret = "".join(f"{number}zq" for number in range(100, 125))
    session = start(python("from prompt_toolkit import prompt; prompt('Token: ')"), cols=80, trace=tmp_path / "trace")
    with pytest.raises(rd.NotSubmittedError, match="does not hide it"):
        session.send_secret(secret)
    assert "zq" not in session.capture() + (tmp_path / "trace").read_text()
