"""The public test cases of xterm.js, tmux and libvterm, where a checkout has them beside it."""

import base64
import json
from itertools import zip_longest
from unicodedata import normalize

import pytest

from tests.support import ROOT, terminal

FOLDER = ROOT.parent / "shared" / "vt-cases"
#: docs/emulator.md gives the reason for each.
KNOWN_MISSES = {"cursor/tabs", "cursor/tabclear", "t0055-EL", "t0084-CBT"}


def passes(case):
    lines = terminal(base64.b64decode(case["input_b64"]), case["rows"], case["cols"]).snapshot().lines
    return all(
        expected is None or normalize("NFC", line) == normalize("NFC", expected)
        for line, expected in zip_longest(lines, case["expected"], fillvalue="")
    )


@pytest.mark.skipif(not FOLDER.is_dir(), reason="needs the public cases in ../shared/vt-cases")
def test_every_agreed_case_passes_and_the_misses_are_the_documented_ones():
    cases = [json.loads(line) for path in FOLDER.glob("*.jsonl") for line in path.read_bytes().splitlines()]
    misses = [case for case in cases if not passes(case)]
    assert [case["name"] for case in misses if case["agreed"]] == []
    assert {case["name"] for case in misses} == KNOWN_MISSES
