"""A dialog as callers get it: with the tool call that it is about, from the agent's own log."""

from __future__ import annotations

import re

from msgspec.structs import replace

from repldrive.engine.detect.verdict import Verdict
from repldrive.engine.runtime import timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.errors import BlockedError, NotReadyError, ReplDriveError
from repldrive.programs.journal import Asked, Progress
from repldrive.protocol.agents import Tool
from repldrive.protocol.results import Dialog

_PROPOSES_PLAN = re.compile(r"(?i)exit_?plan_?mode").fullmatch


async def described(session: Session, verdict: Verdict, dialog: Dialog) -> Dialog:
    """`dialog` is the verdict's, or its question. The first time that it is seen, it is also told as an event."""
    known = session.last_dialog
    if known and known.id == dialog.id:
        return replace(dialog, tool=known.tool, plan=known.plan)
    if not verdict.has_stopped:  # it may be half drawn
        return dialog
    if tool := await _tool(session, verdict, dialog):
        plan = tool.input.get("plan") if _PROPOSES_PLAN(tool.name) else None
        dialog = replace(dialog, tool=tool, plan=plan if isinstance(plan, str) else None)
    if session.last_dialog is known:  # otherwise another call has been quicker
        session.last_dialog, turn = dialog, session.turns.current
        number = turn.number if turn and not turn.result else None
        session.events.add("dialog", len(dialog.text) + len(str(dialog.tool)), dialog=dialog, turn=number)
    return dialog


async def _tool(session: Session, verdict: Verdict, dialog: Dialog) -> Tool | None:
    seen, report = verdict.seen, verdict.seen.report
    if not (seen.profile.journal and session.tracker.has_had_turn and dialog.kind in ("permission", "question")):
        return None
    question = verdict.menu.heading.rpartition("\n")[2] if verdict.menu else ""
    message = report.message if report and report.state == "blocked" else None
    asked = Asked(dialog.id, dialog.kind, seen.page.text, session.screen.columns, question, message)
    patience = Deadline(timing.SILENCE)  # for a log that trails the screen
    while not isinstance(found := await session.log.tool(seen.profile, asked), Tool):
        if found is Progress.NO_LOG or session.exited or not patience.remaining:
            return None
        await session.watchers.pause(patience.within(timing.PROMPT_HOLD))
    return found


async def describe_in(session: Session, error: ReplDriveError) -> None:
    if isinstance(error, BlockedError | NotReadyError):
        verdict, question = session.monitor.verdict(), getattr(error, "question", None)
        if error.dialog and verdict.dialog and error.dialog.id == verdict.dialog.id:
            error.dialog = await described(session, verdict, error.dialog)
        elif question:
            await described(session, verdict, question)
