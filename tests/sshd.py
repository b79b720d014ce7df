"""A real sshd of our own, on loopback."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, missing, need

SSHD = "/usr/sbin/sshd"


@pytest.fixture
def ssh(servers, tmp_path):
    """The command that logs in. There, the folder is tmp_path/far, and WHERE is set."""
    if not os.path.exists(SSHD):
        missing("sshd")
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    for key in ("host", "user"):
        subprocess.run([need("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (tmp_path / "far").mkdir()
    settings = [f"WHERE=far HOME={tmp_path} REPLDRIVE_DIR={servers} PYTHONPATH={ROOT}"]
    settings += [f"PATH={Path(sys.executable).parent}:/usr/bin:/bin"]
    (tmp_path / "sshd_config").write_text(f"""
        ListenAddress 127.0.0.1:{port}
        HostKey {tmp_path}/host
        AuthorizedKeysFile {tmp_path}/user.pub
        PidFile none
        StrictModes no
        PermitUserRC no
        PasswordAuthentication no
        SetEnv {" ".join(settings)}
        ForceCommand echo Welcome; printf 'no newline'; cd {tmp_path}/far && eval "$SSH_ORIGINAL_COMMAND"
    """)
    (tmp_path / "known").write_text(f"[127.0.0.1]:{port} {(tmp_path / 'host.pub').read_text()}")
    with subprocess.Popen([SSHD, "-D", "-e", "-f", tmp_path / "sshd_config"], stderr=subprocess.PIPE) as daemon:
        assert b"listening" in daemon.stderr.readline()
        options = [f"-oUserKnownHostsFile={tmp_path}/known", "-oBatchMode=yes", "-oIdentityAgent=none"]
        yield [need("ssh"), "-F", os.devnull, "-i", str(tmp_path / "user"), "-p", str(port), *options, "127.0.0.1"]
        daemon.terminate()
