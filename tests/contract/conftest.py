"""What holds on every platform. These tests need nothing from the folders above, since Wine's Python runs them too."""

import itertools

import pytest


@pytest.fixture
def start(repldrive, tmp_path):
    numbers = itertools.count()

    def start(argv, *, env=None, **options):
        # Wine's console garbles the REPL of Python 3.13.
        env = {"HOME": tmp_path, "PYTHON_BASIC_REPL": "1", "PYTHONSTARTUP": None, "HISTFILE": "", **(env or {})}
        return repldrive.new(f"s{next(numbers)}", argv, env=env, **{"cwd": tmp_path, **options})

    return start
