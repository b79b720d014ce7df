"""What a command prints."""

from __future__ import annotations

import json
from argparse import Namespace

import msgspec

from repldrive.console import status
from repldrive.console.streams import Console


async def report(console: Console, arguments: Namespace, value: object, text: str = "") -> None:
    """`value` with --json, and otherwise `text`, if there is any."""
    if getattr(arguments, "json", False):
        await console.write(json.dumps(msgspec.to_builtins(value), ensure_ascii=False) + "\n")
    elif text:
        await console.write((status.harmless(text) if console.writes_to_terminal else text) + "\n")


async def warn(console: Console, message: str) -> None:
    await console.write(status.harmless(f"repldrive: {message}\n"), error=True)
