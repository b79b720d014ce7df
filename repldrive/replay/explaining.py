"""A trace, told for the user who made it."""

from __future__ import annotations

from pathlib import Path

from repldrive.engine.io import trace
from repldrive.replay.player import replay


def explanation(path: Path, screen_at: float | None) -> str:
    recorded = trace.read(path)
    header, story = recorded.header, replay(recorded, screen_at)
    title = f"{header.name!r}: {header.program!r} on {header.rows}x{header.cols}"
    lines = [f"{title}, traced by repldrive {header.release} on {header.platform}", story.render().rstrip("\n")]
    lines += story.differences()
    if screen_at is not None:
        lines += [f"--- screen at {screen_at:g} s ---", story.screen or "(blank)"]
    return "\n".join(lines) + "\n"
