"""Where xterm.js and libvterm agree on the text, the styles and the cursor, ours must be the same."""

import os
import random
import re

import pytest

from repldrive.formats.asciicast import Recording
from tests.support import ROOT, missing
from tests.vt import peers, random_text

GOLDEN = ROOT / "tests" / "golden"
#: Places in each recording at which the screens are compared.
STOPS = 24


@pytest.fixture(scope="module")
def check():
    folder = os.environ.get("REPLDRIVE_TEST_EMULATORS") or missing("the emulators that scripts/equip.py installs")
    libvterm = peers.libvterm(folder)
    with peers.xterm_js(folder) as xterm_js:

        def check(text, rows, cols):
            """Returns whether the two agree."""
            if (theirs := xterm_js(text, rows, cols)) != libvterm(text, rows, cols):
                return False
            ours = peers.ours(text, rows, cols)
            assert (ours.lines, ours.cursor) == (theirs.lines, theirs.cursor), ascii(text[-300:])
            assert ours == theirs, ascii(text[-300:])
            return True

        yield check


def test_random_sequences(check):
    def text(seed):
        pick = random.Random(seed)
        return "".join(random_text.pieces(pick, pick.randint(2, 30)))

    assert sum(check(text(seed), random_text.ROWS, random_text.COLS) for seed in range(2000)) > 1000


@pytest.mark.parametrize("name", sorted({path.stem for path in GOLDEN.glob("*.cast")} - {"random_bytes", "zwj_emoji"}))
def test_recordings(check, name):
    with (GOLDEN / f"{name}.cast").open("rb") as file:
        recording = Recording(file, name)
        text = b"".join(recording.events()).decode()
    text = re.sub(r"\x1b\[\?3[hl]", "", text)  # neither has the switch to 132 columns, which clears the screen
    ends = [at for at, character in enumerate(text) if character == "\x1b"]
    stops = [*ends[:: len(ends) // STOPS + 1], len(text)]
    assert sum(check(text[:stop], *recording.size) for stop in stops)
