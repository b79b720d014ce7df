"""Installs the outside programs that the tests drive, the agents and Wine among them. Linux only.

From then on, `test.py` runs in a network namespace that has only loopback, and a test may not skip for lack of one.
"""

import json
import os
import sys

import bootstrap
import wine

STAMP = bootstrap.ROOT / ".tools" / "equipped"


def install(*, everything=False):
    """Returns the variables by which the tests find it all. Only the long suites need a browser and every agent."""
    if sys.platform != "linux":
        sys.exit("Only on Linux can the tests' programs be installed for you")
    bootstrap.install_programs(browser=everything)
    wine.install()
    agents = {name: str(bootstrap.install_agent(name)) for name in (bootstrap.AGENTS if everything else ["claude"])}
    variables = {
        "REPLDRIVE_TEST_ALL": "1",
        "REPLDRIVE_TEST_AGENTS": json.dumps(agents),
        "REPLDRIVE_TEST_LIBTMUX": str(bootstrap.install_libtmux()),
        "REPLDRIVE_TEST_EMULATORS": str(bootstrap.install_emulators()),
        "PATH": f"{os.environ.get('PATH', os.defpath)}{os.pathsep}{bootstrap.install_from_conda_forge()}",
    }
    STAMP.touch()
    return variables


if __name__ == "__main__":
    install()
