"""Refuses a line that would be cut on its way, before any of it is written."""

from __future__ import annotations

from repldrive.engine.detect.verdict import Verdict
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.errors import InputError
from repldrive.process.interface import TerminalView


def check_line_limit(session: Session, text: str, verdict: Verdict) -> None:
    seen = verdict.seen
    limit, shell = seen.profile.line_limit, seen.shell
    if limit and (longest := max(map(len, text.split("\n")))) > limit:
        message = f"a line of {longest:,} characters cannot reach {session.name!r} whole: it keeps {limit:,}"
        raise session.error(InputError, f"{message}. Nothing was written.")
    if not verdict.is_marked:
        return
    if "\t" in text and not shell.hook.takes_tabs:
        message = f"a tab cannot reach {session.name!r}: its shell would take it for the key that completes"
        raise session.error(InputError, f"{message}. Nothing was written. Have printf make it of \\t.")
    is_limited = shell.hook.line_limit and (shell.is_far or not seen.terminal.canonical) and not seen.page.takes_paste
    if is_limited and (longest := max(map(len, text.encode().split(b"\n")))) > shell.hook.line_limit:
        message = f"a line of {longest:,} bytes cannot reach {session.name!r} whole: it keeps {shell.hook.line_limit:,}"
        raise session.error(InputError, f"{message}. Nothing was written. Split the line, or pass it in a file.")


async def room_for(session: Session, data: bytes, deadline: Deadline) -> TerminalView:
    """The terminal's modes, once they let `data` through whole. In canonical mode the kernel cuts a long line."""
    process = session.process
    terminal = process.view(activity=False)
    if not terminal.canonical or (length := session.keyboard.longest_line(data)) <= process.line_limit:
        return terminal

    def is_decided() -> bool:
        # A program that is starting, or between two prompts, may be about to go raw.
        view = process.view()
        return not view.canonical or view.is_watched

    await session.watchers.until(is_decided, deadline, poll=True)
    terminal = process.view(activity=False)
    if terminal.canonical:
        raise session.error(
            InputError,
            f"a line of {length:,} bytes cannot reach {session.name!r} whole: its terminal is in canonical mode, where"
            f" the kernel keeps {process.line_limit:,}. Nothing was written. Split the line, or pass it in a file.",
        )
    return terminal
