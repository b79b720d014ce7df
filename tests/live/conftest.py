import contextlib
import functools
import json
import os

import pytest

from tests.live.mock_model import MockModel
from tests.live.sandbox import AGENTS, has_only_loopback
from tests.support import missing


@pytest.fixture(scope="session")
def installations():
    """Gives an agent's installation by its name."""
    with contextlib.ExitStack() as stack:

        @functools.cache
        def installed(name):
            folder = json.loads(os.environ.get("REPLDRIVE_TEST_AGENTS", "{}")).get(name)
            if not (folder and has_only_loopback()):
                missing(f"{name}, as scripts/test.py --all installs it")
            return stack.enter_context(AGENTS[name](folder))

        yield installed


@pytest.fixture
def model():
    with MockModel() as mock:
        yield mock
