import itertools

import pytest
from hypothesis import settings

from tests.servers import server, servers  # noqa: F401 (fixtures)
from tests.sshd import ssh, ssh_to  # noqa: F401 (fixtures)
from tests.support import BASH, PLAIN_ENV, Gate, need, program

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
    """Also where the kernel shows nothing, and as behind ssh, where it shows only the relay."""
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


@pytest.fixture
def start_shell(start, tmp_path):
    """Starts a shell that makes no use of the network or of the user's own configuration."""

    def start_shell(argv, env=None, **options):
        need(argv[0])
        # Without this folder, fish starts to parse every manual page in the background.
        (tmp_path / ".local/share/fish/generated_completions").mkdir(parents=True, exist_ok=True)
        offline = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
        own = dict.fromkeys(["XDG_CONFIG_HOME", "XDG_DATA_HOME", "ZDOTDIR"])
        return start(argv, env=offline | own | (env or {}), **options)

    return start_shell
