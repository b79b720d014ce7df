"""Runs tests, and keeps a trace of each session that they start, with this machine's paths and name blanked.

Arguments after the folder go to pytest. Copy a trace that is worth keeping to tests/traces/, and then write its
expected story with `scripts/test.py tests/replay --repldrive-update`.
"""

import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def pytest_runtest_setup(item):
    name = re.sub(r"\W+", "-", f"{item.path.stem.removeprefix('test_')}-{item.name.removeprefix('test_')}")
    os.environ["REPLDRIVE_TRACE"] = str(Path(os.environ["REPLDRIVE_TEST_TRACES"], name.strip("-")[:150]))


def blanked(text):
    """Each keeps its length, so that no line wraps elsewhere."""
    for private in (str(ROOT), sys.base_prefix, str(Path.home()), socket.gethostname()):
        if private not in ("/", "/usr"):
            text = re.sub(rf"{re.escape(private)}\b", re.sub(r"[^/]", "x", private), text)
    return text


def blank(path):
    header, *events = map(json.loads, map(blanked, path.read_text("utf-8").split("\n")[:-1]))
    outputs = [event for event in events if event[0] == "out"]
    whole, start = blanked("".join(event[2] for event in outputs)), 0  # a path may be split between two reads
    for event in outputs:
        event[2], start = whole[start : start + len(event[2])], start + len(event[2])
    lines = (json.dumps(line, ensure_ascii=False) + "\n" for line in (header, *events))
    path.write_text("".join(lines), "utf-8", errors="backslashreplace")


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(f"usage: record_traces.py FOLDER [PYTEST ARGUMENT]...\n\n{__doc__}")
    folder = Path(sys.argv[1]).resolve()
    options = ["-m", "", "-p", "scripts.record_traces", "--basetemp=/tmp/traced", *sys.argv[2:]]
    env = os.environ | {"REPLDRIVE_TEST_TRACES": str(folder)}
    code = subprocess.run([sys.executable, ROOT / "scripts" / "test.py", *options], env=env).returncode
    for trace in folder.rglob("*.trace"):
        blank(trace)
    sys.exit(code)
