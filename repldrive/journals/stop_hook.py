"""A Stop hook for Claude Code, which has the answer some 100 ms before Claude's log does.

It is a plug-in in a temporary folder, named in the environment, so it touches no settings and displaces no hook.
"""

from __future__ import annotations

import json
import os
import shutil
import tempfile
import weakref
from collections.abc import Mapping
from pathlib import Path

VARIABLE = "CLAUDE_CODE_PLUGIN_DIRS"

_PREFIX = "repldrive-hook-"
_DROP = "drop/stop.json"
_COMMAND = f'umask 077; cat 2>/dev/null > "$CLAUDE_PLUGIN_ROOT/{_DROP}"; exit 0'
_FILES = {
    ".claude-plugin/plugin.json": {"name": "repldrive", "description": "Hands each answer to repldrive"},
    "hooks/hooks.json": {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": _COMMAND}]}]}},
}


class StopHook:
    def __init__(self, env: Mapping[str, str]) -> None:
        outer = Path(tempfile.mkdtemp(prefix=_PREFIX))
        self.remove = weakref.finalize(self, _remove, outer, os.getpid())
        # Claude may run as another user. So the folder is open to whoever knows its name, which only Claude is told.
        root = outer / os.urandom(16).hex()
        for name, content in _FILES.items():
            (root / name).parent.mkdir(parents=True)
            (root / name).write_text(json.dumps(content))
        for path in (root, *root.rglob("*")):
            path.chmod(0o755 if path.is_dir() else 0o644)
        (root / _DROP).parent.mkdir()
        (root / _DROP).parent.chmod(0o777)
        outer.chmod(0o711)
        self.env = {VARIABLE: os.pathsep.join(filter(None, [env.get(VARIABLE), str(root)]))}


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # not in a forked child
        shutil.rmtree(folder, ignore_errors=True)


def drop_file(env: Mapping[str, str]) -> Path | None:
    """Where the hook writes, for a process with this environment."""
    root = Path(env.get(VARIABLE, "").rpartition(os.pathsep)[2])
    return root / _DROP if root.parent.name.startswith(_PREFIX) else None


def last_answer(path: Path, conversation: str, since: float) -> str | None:
    try:
        if path.stat().st_mtime < since:
            return None
        stop = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
    # A claude that this one has started inherits the hook.
    return stop.get("last_assistant_message") if stop.get("session_id") == conversation else None
