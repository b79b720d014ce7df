"""What real programs have written to their terminals."""

import json
import re
import time
from pathlib import Path

import repldrive as rd
from benchmarks.workloads import COLS, ROWS

ROOT = Path(__file__).resolve().parents[2]

# Nothing would read the answers to these, and each terminal answers others.
_QUERY = re.compile(r"\x1b(?:\[[>?=]?[\d;]*(?:[cnt]|\$p)|\[(?:>\d*q|\?u)|\][\d;]+\?(?:\a|\x1b\\)|[P_].*?\x1b\\)")


def _output(path, kind, at):
    events = map(json.loads, path.read_text().split("\n")[1:-1])
    return "".join(event[2] for event in events if event[at] == kind)


def _traced(agent):
    """The sessions that the tests replay, one after another."""
    return "".join(_output(path, "out", 0) for path in sorted(ROOT.glob(f"tests/traces/agents/{agent}-*.trace")))


def _recorded(folder, argv, keys, pause):
    with rd.new("recorded", argv, rows=ROWS, cols=COLS, record=folder / "cast") as session:
        session.wait_for_quiet(0.05)
        for key in keys:
            session.send_keys(key)
            time.sleep(pause)
        return _output(folder / "cast", "o", 1)


def recordings(folder):
    (source := folder / "source.py").write_text(
        "".join(path.read_text() for path in ROOT.glob("repldrive/engine/*/*.py"))
    )
    vim = ["vim", "--clean", "-n", "-c", "set number cursorline | vsplit", source]
    texts = {
        "Claude Code": _traced("claude"),
        "Codex": _traced("codex"),
        "vim": _recorded(folder, vim, ["C-f", *"jjjww", "C-d", "}"] * 40, 0.01),
        "htop": _recorded(folder, ["htop", "-d", "1"], [*["Down"] * 20, "F5", "M", "P"] * 3, 0.05),
    }
    return {name: _QUERY.sub("", text) for name, text in texts.items()}
