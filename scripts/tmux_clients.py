"""Usage: tmux_clients.py libtmux|tmuxp [arguments for pytest]

Runs that client's own test suite on real tmux and on ours, and compares.
The suite is fetched into `.tools`. It needs tmux 3.3a, and takes about ten minutes.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import bootstrap

CLIENTS = {"libtmux": bootstrap.LIBTMUX[0], "tmuxp": "1.76.0"}
#: The share of its tests that may fail here. docs/tmux.md says which do.
TOLERATED = 0.012
RELEASES = {name: f"{name}=={version}" for name, version in CLIENTS.items()}


def fetch(name, folder):
    pip = [sys.executable, "-m", "pip", "download", "-q", "--disable-pip-version-check", "--no-deps"]
    bootstrap.check(*pip, "--no-binary", name, "--dest", folder, RELEASES[name])
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        archive.extractall(folder, filter="data")


def run(source, program, arguments):
    """The tests that pass. Every socket is in a folder of this run's own."""
    with tempfile.TemporaryDirectory(prefix="rd-") as name:
        folder = Path(name)
        # The suite empties the environment, so the wrapper is what keeps our servers private.
        (folder / "tmux").write_text(f'#!/bin/sh\nREPLDRIVE_DIR={folder} exec {shlex.quote(str(program))} "$@"\n')
        (folder / "tmux").chmod(0o755)
        env = {"PATH": f"{folder}:{os.defpath}", "HOME": name, "TMUX_TMPDIR": name, "SHELL": "/bin/bash"}
        env |= {"LANG": "C.UTF-8", "TERM": "xterm-256color"}
        pytest = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-o", "addopts=", "-p", "no:repldrive"]
        pytest += [
            "-p",
            "no:cacheprovider",
            "--timeout=60",
            "--continue-on-collection-errors",
            f"--junitxml={folder}/report.xml",
            "tests",
            *arguments,
        ]
        with open(source.parent / f"{Path(program).parent.name}.log", "w") as log:
            suite = subprocess.Popen(pytest, cwd=source, env=env, stdout=log)
            while True:
                try:
                    suite.wait(2)
                    break
                except subprocess.TimeoutExpired:
                    stop_servers(folder, only_idle=True)
        stop_servers(folder, only_idle=False)
        cases = ElementTree.parse(folder / "report.xml").iter("testcase")
        return {node_id(case) for case in cases if not {"failure", "error", "skipped"} & {part.tag for part in case}}


def node_id(case):
    module, _, kind = re.sub(r"\.(?=[A-Z])", "::", case.get("classname")).partition("::")
    return "::".join(filter(None, [module.replace(".", "/") + ".py", kind, case.get("name")]))


def stop_servers(folder, *, only_idle):
    """Each test starts one, which would stay for half a minute after it."""
    import psutil

    from repldrive.transport.address import Address
    from repldrive.transport.dialing import dial

    sockets = sorted(folder.glob("*.sock"), key=lambda path: path.stat().st_mtime if path.exists() else 0)
    for path in sockets[:-KEPT_SERVERS] if only_idle else sockets:
        if dialed := dial(Address(path.stem, str(folder)), "agent"):
            dialed.socket.close()
            psutil.Process(dialed.pid).terminate()


#: More than the tests that are running can be using.
KEPT_SERVERS = 10


def main(name, *arguments):
    from repldrive.tmux import shim

    tools = bootstrap.tool(f"{name}-source", [RELEASES[name]], partial(fetch, name))
    source = next(tools.glob(f"{name}-*/"))
    real = run(source, shutil.which("tmux") or sys.exit("tmux is needed, and is not installed"), arguments)
    ours = run(source, shim.write(tools / "shim")[0], arguments)
    failures = sorted(real - ours)
    print(*(f"fails: {test}\n" for test in failures), sep="", end="")
    print(f"{len(real)} tests pass on real tmux, and {len(real & ours)} of those on ours. The logs are in {tools}")
    return len(failures) > TOLERATED * len(real)


if __name__ == "__main__":
    if not CLIENTS.keys() & sys.argv[1:2]:
        sys.exit(__doc__)
    bootstrap.enter("tmux-clients", "test", *RELEASES.values(), "pytest-mock")
    sys.exit(main(*sys.argv[1:]))
