"""Runs the tests in a virtual environment of their own. Other arguments go to pytest.

A test that needs an outside program skips and names it. With --all (Linux) those programs are installed first,
the agents and Wine among them, no such skip is allowed, and everything runs in a network namespace with only loopback.
"""

import os
import subprocess
import sys

import bootstrap
import wine

#: The tests mostly wait, so there can be more workers than cores.
WORKERS = 4


def main(arguments):
    everything = "--all" in arguments
    python = (
        bootstrap.environment("all", "test", bootstrap.ASCIINEMA, bootstrap.IPYTHON)
        if everything
        else bootstrap.environment("test", "test")
    )
    env = {**os.environ, "PATH": f"{python.parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}"}
    command = [python, "-m", "pytest", "-q", f"-n{WORKERS}", "--dist=loadgroup"]
    command += [argument for argument in arguments if argument != "--all"]
    if everything:
        bootstrap.install_programs()
        env |= {"REPLDRIVE_TEST_ALL": "1", "REPLDRIVE_TEST_AGENTS": str(bootstrap.install_agents())}
        wine.install()
        env["PATH"] += f"{os.pathsep}{bootstrap.install_from_conda_forge()}"
        command = bootstrap.offline(command)
    return subprocess.run(command, cwd=bootstrap.ROOT, env=env).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
