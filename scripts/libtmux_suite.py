"""Runs libtmux's own test suite on real tmux and on ours, and compares. Other arguments go to pytest.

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
from collections import Counter, defaultdict
from pathlib import Path
from xml.etree import ElementTree

import bootstrap

LIBTMUX = f"libtmux=={bootstrap.LIBTMUX[0]}"
#: The share of the tests in scope that must pass.
BAR = 0.95

#: What we do not claim. A test is put aside for its file, or for a call that it makes of real tmux; never for its
#: outcome on ours.
OUT_OF_SCOPE = {
    "hooks": r"tests/test_hooks\.py",
    "typed option table": r"tests/test_options\.py",
    "control mode or an attached client": r"\t(?:.* )?-C (?:-\S+ )*attach",
    "copy mode and other modes": r"\t(?:-\S+ )*(?:copy-mode|clock-mode|customize-mode|choose-\w+|find-window)\b",
    "pane layout": r"\t(?:-\S+ )*(?:resize-pane|\w+-layout|split-window.* -[lpZ]|select-pane.* -[UDLR]\b)",
}


def fetch(folder):
    pip = [sys.executable, "-m", "pip", "download", "-q", "--disable-pip-version-check", "--no-deps"]
    bootstrap.check(*pip, "--no-binary", "libtmux", "--dest", folder, LIBTMUX)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        archive.extractall(folder, filter="data")


def run(source, program, arguments):
    """Each test's outcome, and its calls of tmux. Every socket is in a folder of this run's own."""
    with tempfile.TemporaryDirectory(prefix="rd-") as name:
        folder = Path(name)
        # The suite empties the environment, so the wrapper is what keeps our servers private.
        (folder / "tmux").write_text(
            f'#!/bin/sh\nprintf "%s\\t%s\\n" "$PYTEST_CURRENT_TEST" "$*" >>{folder}/calls\n'
            f'REPLDRIVE_DIR={folder} exec {shlex.quote(str(program))} "$@"\n'
        )
        (folder / "tmux").chmod(0o755)
        env = {"PATH": f"{folder}:{os.defpath}", "HOME": name, "TMUX_TMPDIR": name, "SHELL": "/bin/bash"}
        env |= {"LANG": "C.UTF-8", "TERM": "xterm-256color"}
        pytest = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-o", "addopts=", "-p", "no:repldrive"]
        pytest += ["-p", "no:cacheprovider", "--timeout=60", f"--junitxml={folder}/report.xml", "tests", *arguments]
        with open(source.parent / f"{Path(program).parent.name}.log", "w") as log:
            suite = subprocess.Popen(pytest, cwd=source, env=env, stdout=log)
            while True:
                try:
                    suite.wait(2)
                    break
                except subprocess.TimeoutExpired:
                    stop_servers(folder, only_idle=True)
        stop_servers(folder, only_idle=False)
        calls = defaultdict(list)
        for line in (folder / "calls").read_text(errors="replace").splitlines():
            calls[line.partition("\t")[0].rpartition(" (")[0]].append(line)
        cases = ElementTree.parse(folder / "report.xml").iter("testcase")
        return {
            node_id(case): not {"failure", "error", "skipped"} & {part.tag for part in case} for case in cases
        }, calls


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


def main(arguments):
    from repldrive.tmux import shim

    tools = bootstrap.tool("libtmux-source", [LIBTMUX], fetch)
    source = next(tools.glob("libtmux-*/"))
    real, calls = run(source, shutil.which("tmux") or sys.exit("tmux is needed, and is not installed"), arguments)
    ours, _ = run(source, shim.write(tools / "shim")[0], arguments)
    totals, passes = Counter(), Counter()
    for test in (test for test, has_passed in real.items() if has_passed):
        evidence = "\n".join([test, *calls[test]])
        group = next((name for name, sign in OUT_OF_SCOPE.items() if re.search(sign, evidence)), None)
        group = group or ("in scope" if calls[test] else "never runs tmux")
        totals[group] += 1
        passes[group] += ours.get(test, False)
        if group == "in scope" and not ours.get(test):
            print("fails:", test)
    print(f"{len(real)} tests, of which {totals.total()} pass on real tmux, and {passes.total()} of those on ours")
    for group, total in totals.most_common():
        print(f"{group:36} {passes[group]:4} of {total:4}  {passes[group] / total:6.1%}")
    print(f"pytest's output is in {tools}")
    return passes["in scope"] < BAR * totals["in scope"]


if __name__ == "__main__":
    bootstrap.enter("libtmux", "test", LIBTMUX, "pytest-mock")
    sys.exit(main(sys.argv[1:]))
