"""Runs the tests in a virtual environment of their own. Other arguments go to pytest.

A test that needs an outside program skips and names it, unless `equip.py` has installed those programs.
--all (Linux) installs them, and adds the long suites: the agents, Wine, the browser, Ray and the soak.
With --lowest, each package that pyproject.toml gives a floor is installed at that floor. Use Python 3.11 for it.
--quick runs only a few tests, which between them use every such package.
"""

import os
import re
import subprocess
import sys
import tomllib

import bootstrap
import equip

#: The tests mostly wait, so there can be more workers than cores.
WORKERS = 6
#: An agent or a browser keeps a core busy.
WORKERS_FOR_ALL = 4
QUICK = [
    "tests/vt/test_screen.py",  # pyte, wcwidth, regex
    "tests/formats/test_snapshots.py",  # msgspec
    "tests/process/test_life_cycle.py::test_a_kill_ends_the_whole_tree_and_nothing_else",  # pexpect, psutil
    "tests/contract/test_server.py::test_a_session_outlives_the_command_that_made_it",  # filelock
    "tests/cli/test_mini_term_run.py::test_watch_runs_again_on_each_change",  # watchdog
    "tests/tools/test_mcp.py::test_a_model_works_in_the_background_server",
    "tests/web/test_guard.py::test_the_printed_address_is_let_in_also_through_a_forwarded_port",
    "tests/test_pytest_plugin.py::test_a_failure_shows_every_screen_and_nothing_is_left_running",
]


def floors():
    project = tomllib.loads((bootstrap.ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    needs = project["dependencies"] + project["optional-dependencies"]["test"]
    return [re.sub(r">=([^;,]+)[^;]*", r"==\1", need) for need in needs if ">=" in need]


def main(arguments):
    everything, lowest = "--all" in arguments, "--lowest" in arguments
    if everything and lowest:
        sys.exit("--all and --lowest do not go together")
    is_equipped = everything or (equip.STAMP.exists() and not lowest)
    if lowest:
        python = bootstrap.environment("lowest", "test", "--no-compile", *floors())
    elif everything:
        python = bootstrap.environment("all", "test", bootstrap.ASCIINEMA, bootstrap.IPYTHON, bootstrap.RAY)
    else:
        python = bootstrap.environment("test", "test", bootstrap.ASCIINEMA, bootstrap.IPYTHON)
    env = os.environ | (equip.install(everything=everything) if is_equipped else {})
    env["PATH"] = f"{python.parent}{os.pathsep}{env.get('PATH', os.defpath)}"
    env.pop("PYTHONDONTWRITEBYTECODE", None)  # the tests start Python some thousand times
    command = [python, "-m", "pytest", "-q", "--dist=loadgroup"]
    command += [f"-n{WORKERS_FOR_ALL}"] if everything else [f"-n{WORKERS}", "-m", "not long"]
    command += [argument for argument in arguments if argument not in ("--all", "--lowest", "--quick")]
    command += QUICK * ("--quick" in arguments)
    if is_equipped:
        command = bootstrap.offline(command)
    return subprocess.run(command, cwd=bootstrap.ROOT, env=env).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
