import itertools

import pytest
from hypothesis import settings

from tests.servers import server, servers  # noqa: F401 (fixtures)
from tests.support import BASH, PLAIN_ENV, Gate, program

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture
def start(repldrive, tmp_path):
    """Starts a program in the test's own folder, which is also its home."""
    numbers = itertools.count()

    def start(argv, *, env=None, **options):
        env = {**PLAIN_ENV, "HOME": tmp_path, **(env or {})}
        return repldrive.new(f"s{next(numbers)}", argv, env=env, **{"cwd": tmp_path, **options})

    return start


@pytest.fixture(params=["kernel", "no-kernel", "relayed"])
def start_anyhow(request, start, monkeypatch):
    """Also as on macOS, where the kernel shows less, and as behind ssh, where it shows only the relay."""
    if request.param == "no-kernel":
        monkeypatch.setenv("REPLDRIVE_KERNEL_VIEW", "0")
    if request.param == "relayed":
        return lambda argv, **options: start(program("relay", *argv), **options)
    return start


@pytest.fixture
def bash(start):
    session = start(BASH)
    session.wait_for_ready()
    return session


@pytest.fixture
def gate(tmp_path):
    return Gate(tmp_path / "gate")
