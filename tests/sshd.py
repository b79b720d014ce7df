"""A real sshd of our own, on loopback."""

import contextlib
import os
import shlex
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.shells import fresh_home
from tests.support import ROOT, missing, need

SSHD = "/usr/sbin/sshd"


@contextlib.contextmanager
def sshd(home, command, **variables):
    """Yields the command that logs in. Whatever that asks for, `command` is run, with `home` for its home."""
    if not os.path.exists(SSHD):
        missing("sshd")
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    for key in ("host", "user"):
        subprocess.run([need("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", home / key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    variables |= {"HOME": home, "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin"}
    (home / "sshd_config").write_text(f"""
        ListenAddress 127.0.0.1:{port}
        HostKey {home}/host
        AuthorizedKeysFile {home}/user.pub
        PidFile none
        StrictModes no
        PermitUserRC no
        PrintLastLog no
        PasswordAuthentication no
        SetEnv {" ".join(f"{name}={value}" for name, value in variables.items())}
        ForceCommand {command}
    """)
    (home / "known").write_text(f"[127.0.0.1]:{port} {(home / 'host.pub').read_text()}")
    with subprocess.Popen([SSHD, "-D", "-e", "-f", home / "sshd_config"], stderr=subprocess.PIPE) as daemon:
        try:
            assert b"listening" in daemon.stderr.readline()
            options = [f"-oUserKnownHostsFile={home}/known", "-oBatchMode=yes", "-oIdentityAgent=none"]
            yield [need("ssh"), "-F", os.devnull, "-i", str(home / "user"), "-p", str(port), *options, "127.0.0.1"]
        finally:
            daemon.terminate()


@pytest.fixture
def ssh(servers, tmp_path):
    """The command that logs in. There, the folder is tmp_path/far, and WHERE is set."""
    (tmp_path / "far").mkdir()
    command = f"""echo Welcome; printf 'no newline'; cd {tmp_path}/far && eval "$SSH_ORIGINAL_COMMAND" """
    with sshd(tmp_path, command, WHERE="far", REPLDRIVE_DIR=servers, PYTHONPATH=ROOT) as login:
        yield login


@contextlib.contextmanager
def account(home):
    """Yields a function that makes a command the account's shell, and returns the command that logs in to it."""
    with sshd(home, 'cd && eval "${SSH_ORIGINAL_COMMAND:-exec $(cat login)}"', LANG="C.UTF-8") as login:

        def with_shell(argv):
            (home / "login").write_text(shlex.join(map(str, argv)))
            return login

        yield with_shell


@pytest.fixture
def ssh_to(tmp_path):
    """The far side has tmp_path/far for its home."""
    with account(fresh_home(tmp_path / "far")) as with_shell:
        yield with_shell
