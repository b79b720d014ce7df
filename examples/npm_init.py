"""Takes `npm init` through its questions in one call, in a new folder."""

import json
import tempfile
from pathlib import Path

import repldrive as rd

ANSWERS = {"package name": "my-app", "description": "Made by a program", "license": "MIT", "Is this OK?": "yes"}


def accept_default(dialog: rd.Dialog) -> str | None:
    """For the other questions, which differ from one npm to the next. None would raise BlockedError."""
    return "" if dialog.kind == "question" else None


with tempfile.TemporaryDirectory() as folder, rd.new("init", ["npm", "init"], cwd=folder) as npm:
    npm.finish(answers=ANSWERS, on_dialog=accept_default, check=True)
    package = json.loads(Path(folder, "package.json").read_text(encoding="utf-8"))
    print(f"{package['name']} {package['version']}, under {package['license']}")
