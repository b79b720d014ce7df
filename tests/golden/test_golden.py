"""Recordings of real programs, each with the screen that it must give.

UPDATE_GOLDEN=1 rewrites the screens, and records any case whose recording has been deleted.
"""

import os
from pathlib import Path

import pytest

from tests.golden.programs import CASES, record
from tests.support import mini_term

FOLDER = Path(__file__).parent


@pytest.mark.parametrize("name", sorted({*CASES, *(path.stem for path in FOLDER.glob("*.cast"))}))
def test_a_recording_gives_its_screen_whole_or_bytewise(name, repldrive, tmp_path):
    recording, screen = FOLDER / f"{name}.cast", FOLDER / f"{name}.json"
    if os.environ.get("UPDATE_GOLDEN"):
        if not recording.exists():
            record(name, repldrive, tmp_path, recording)
        screen.write_bytes(mini_term("replay", "--format=json", recording).stdout.encode())
    assert mini_term("replay", "--format=json", recording).stdout == screen.read_bytes().decode()
    whole = mini_term("replay", "--format=debug", recording).stdout
    assert whole.startswith("=== TERMINAL")
    assert mini_term("replay", "--format=debug", "--bytewise", recording).stdout == whole
