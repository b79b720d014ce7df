"""Runs each script of `scripts/` on real tmux and on ours, and compares all that every call prints and returns."""

import contextlib
import os
import random
import re
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest

from tests.support import missing, need
from tests.tmux import random_steps

HERE = Path(__file__).parent
#: What differs between any two runs: the time; and what each counts as memory.
VARYING = [(r"\w{3} \w{3} [ \d]\d \d\d:\d\d:\d\d \d{4}", "DATE"), (r"\d+ bytes\]", "N bytes]")]


def remind_of_children(path):
    """Real tmux now and then misses a pane's exit, and notices it only at the next SIGCHLD."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as peer:
            peer.connect(path)
            os.kill(
                int.from_bytes(peer.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 4), sys.byteorder), signal.SIGCHLD
            )


def transcript(program, script, servers):
    with tempfile.TemporaryDirectory(prefix="rd-") as name:
        folder = Path(name).resolve()
        (folder / "bin").mkdir()
        wrapper = folder / "bin" / "tmux"
        wrapper.write_text(f'#!/bin/sh\nexec {shlex.quote(str(program))} -S {servers}/socket -f /dev/null "$@"\n')
        wrapper.chmod(0o755)
        path = f"{folder}/bin:{os.defpath}"
        (folder / ".bash_profile").write_text(f"PS1='$ '; HISTFILE=; PATH={path}\n")
        env = {"PATH": path, "HOME": folder, "SHELL": "/bin/bash", "LANG": "C.UTF-8", "TERM": "xterm-256color"}
        env |= {"REPLDRIVE_DIR": servers, "PROGRAMS": HERE.parent / "programs", "PYTHON": sys.executable}
        argv = ["bash", "-c", 'source "$1"; source "$2"; echo finished', "-", HERE / "recording.bash", script]
        try:
            with ThreadPoolExecutor(1) as pool:
                running = pool.submit(
                    subprocess.run, argv, cwd=folder, env=env, input=b"", capture_output=True, timeout=120
                )
                while not wait([running], timeout=1).done:
                    remind_of_children(f"{servers}/socket")
            done = running.result()
        finally:
            subprocess.run([wrapper, "kill-server"], env=env, capture_output=True)
    text = (done.stdout + done.stderr).decode(errors="backslashreplace").replace(str(folder), "HOME")
    for pattern, name in VARYING:
        text = re.sub(pattern, name, text)
    return text.splitlines()


@pytest.fixture
def compare(shared_servers, shim_folder):
    real = need("tmux")
    if not subprocess.run([real, "-V"], capture_output=True).stdout.startswith(b"tmux 3.3a"):
        missing("tmux 3.3a")

    def compare(script):
        expected = transcript(real, script, shared_servers)
        assert expected[-1] == "finished"
        assert not [line for line in expected if line.startswith("never:")]
        assert transcript(shim_folder / "tmux", script, shared_servers) == expected

    return compare


@pytest.mark.parametrize("script", sorted((HERE / "scripts").glob("*.bash")), ids=lambda path: path.stem)
def test_a_script_gives_what_it_gives_on_real_tmux(script, compare):
    compare(script)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("steps", [random_steps.on_layouts, random_steps.in_copy_mode])
def test_random_steps_give_what_they_give_on_real_tmux(steps, seed, compare, tmp_path):
    (tmp_path / "steps.bash").write_text("\n".join(steps(random.Random(seed))))
    compare(tmp_path / "steps.bash")
