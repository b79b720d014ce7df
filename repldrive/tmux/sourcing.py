"""Runs files of commands."""

from __future__ import annotations

import asyncio
import os
import re

from repldrive.tmux import syntax
from repldrive.tmux.context import Context
from repldrive.tmux.registry import Call
from repldrive.tmux.text import TmuxError, decode


def parse_file(context: Context, path: str, text: str) -> list[tuple[int, list[Call]]]:
    """As in tmux, nothing of a file is run if any of it does not parse."""
    number, parsed = 0, []
    try:
        for number, commands in syntax.split_text(re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")), context):
            parsed.append((number, context.parse_words(commands)))
    except TmuxError as error:
        raise TmuxError(f"{path}:{getattr(error, 'line', number)}: {error.args[0]}") from None
    return parsed


def _usual_files(env: dict[str, str]) -> list[str]:
    home = env.get("HOME") or os.path.expanduser("~")
    folders = filter(None, [env.get("XDG_CONFIG_HOME"), os.path.join(home, ".config")])
    others = (os.path.join(folder, "tmux", "tmux.conf") for folder in folders)
    return list(dict.fromkeys(["/etc/tmux.conf", os.path.join(home, ".tmux.conf"), *others]))


async def configure(context: Context, given: list[str], env: dict[str, str]) -> None:
    """The context has no client, so what goes wrong is kept for show-messages."""
    for path in given or _usual_files(env):
        try:
            text = decode(await asyncio.to_thread(read, path, syntax.MAX_SOURCE))
            context.state.config_files.append(path)
            for number, calls in parse_file(context, path, text):
                context.source = f"{path}:{number}: "
                await context.execute(calls)
        except OSError as error:
            if given or not isinstance(error, FileNotFoundError):
                context.state.report(f"{path}: {error.strerror}")
        except TmuxError as error:
            context.state.report(error.args[0])


def read(path: str, limit: int) -> bytes:
    """It blocks. A FIFO with no writer is taken for empty."""
    with open(path, "rb", opener=lambda path, flags: os.open(path, flags | getattr(os, "O_NONBLOCK", 0))) as file:
        data = file.read(limit + 1) or b""
    if len(data) > limit:
        raise TmuxError(f"{path} is larger than the limit of {limit:,} bytes")
    return data


async def read_for(context: Context, path: str, limit: int) -> bytes:
    """A file as the client sees it; `-` is its standard input."""
    try:
        async with context.waiting():
            if context.console and not context.control:  # whose input is its commands
                return await context.console.read(None if path == "-" else path, limit)
            return await asyncio.to_thread(read, path, limit)
    except OSError as error:
        raise TmuxError(f"{path}: {error.strerror}") from None
