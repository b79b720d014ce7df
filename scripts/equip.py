"""Installs the outside programs that the tests drive, the agents and Wine among them. Linux only.

From then on, `test.py` runs in a network namespace that has only loopback, and a test may not skip for lack of one.
"""

import os
import sys

import bootstrap
import wine

STAMP = bootstrap.ROOT / ".tools" / "equipped"


def install(*, browser=False):
    """Returns the variables by which the tests find it all."""
    if sys.platform != "linux":
        sys.exit("Only on Linux can the tests' programs be installed for you")
    bootstrap.install_programs(browser=browser)
    wine.install()
    variables = {
        "REPLDRIVE_TEST_ALL": "1",
        "REPLDRIVE_TEST_AGENTS": str(bootstrap.install_agents()),
        "REPLDRIVE_TEST_LIBTMUX": str(bootstrap.install_libtmux()),
        "PATH": f"{os.environ.get('PATH', os.defpath)}{os.pathsep}{bootstrap.install_from_conda_forge()}",
    }
    STAMP.touch()
    return variables


if __name__ == "__main__":
    install()
