"""Which of its profile's signals a program has given, with nothing sent to it."""

from __future__ import annotations

import time
from collections.abc import Iterator

from repldrive.engine.detect import prompts
from repldrive.engine.detect.verdict import Verdict
from repldrive.engine.drivers import adoption
from repldrive.engine.session import Session
from repldrive.engine.text.patterns import search
from repldrive.protocol.requests import Diagnose
from repldrive.protocol.results import Phase, Signal
from repldrive.threads import in_thread

_NEED_A_TURN = ("continuation", "error", "answer_start")


async def diagnose(session: Session, _: Diagnose) -> list[Signal]:
    verdict = await session.verdict()
    signals = [*_announced(session, verdict), *_on_screen(verdict), *_dialogs(session, verdict)]
    profile = verdict.seen.profile
    if profile.journal:
        journal = session.programs.journal(profile.journal)(session.process.pid, time.time())
        is_found = await in_thread(journal.is_found)
        was_seen = is_found or (None if journal.begins_with_turn else False)
        detail = "the program's log was found" if is_found else "no log was found; without one, answers are as drawn"
        signals.append(
            Signal("journal", was_seen, detail if was_seen is not None else "its log begins with the first turn")
        )
    signals += [Signal("registry", None, problem) for problem in session.programs.problems.values()]
    return signals + [Signal(name, None, "shows only in a turn") for name in _NEED_A_TURN if getattr(profile, name)]


def _announced(session: Session, verdict: Verdict) -> Iterator[Signal]:
    seen = verdict.seen
    profile, report, activity = seen.profile, seen.report, seen.terminal.activity
    if adoption.is_due(session, verdict):
        yield Signal("hooks", None, "it is shown to be a shell, so its hook is typed in before the first command")
    elif seen.has_hook or profile.hooks:
        why_not = "no mark came" if seen.has_hook else "they are not installed with these arguments"
        yield Signal("hooks", bool(seen.shell_mark), "the prompt is marked (OSC 133)" if seen.shell_mark else why_not)
    if report:
        is_expected = profile.app in (None, report.app)
        yield Signal("app", is_expected, f"it reports {report.state}, as {report.app!r} (OSC 7501)")
    elif profile.app:
        yield Signal("app", False, "it reports no state (OSC 7501), so the screen rules alone apply")
    is_seen = seen.terminal.is_watched
    yield Signal("kernel", is_seen or None, f"the program is {activity.name.lower()}" if is_seen else "sees no reader")
    takes_paste = seen.page.takes_paste
    detail = "it asks for bracketed paste" if takes_paste else "it takes no bracketed paste"
    yield Signal("paste", takes_paste or (False if profile.input_box else None), detail)


def _on_screen(verdict: Verdict) -> Iterator[Signal]:
    seen = verdict.seen
    profile, page = seen.profile, seen.page
    if profile.signature:
        is_shown = bool(search(profile.signature, page.text) or search(profile.signature, page.up_to_cursor))
        yield Signal("signature", is_shown or None, "it matches" if is_shown else "it is not on the screen now")
    if profile.input_box:
        detail = "nothing on the screen matches" if seen.box is None else f"it holds {seen.box or ''!r}"
        yield Signal("input_box", seen.box == "", detail)
    elif profile.ready:
        is_shown = prompts.matches_profile_ready(seen)
        yield Signal("ready", is_shown, f"the cursor is after {page.before_cursor!r}")
    elif not seen.shell_mark:
        yield Signal("prompt", prompts.is_at_prompt(seen) or None, f"the cursor is after {page.before_cursor!r}")
    if verdict.is_guess:
        yield Signal("evidence", False, "readiness is only guessed; describe the prompt in a profile's `ready`")
    if profile.busy or profile.busy_title:
        detail = (
            "it matches, so the program may still be loading" if seen.looks_busy else "it does not match an idle screen"
        )
        yield Signal("busy", not seen.looks_busy or (None if verdict.phase is Phase.READY else False), detail)


def _dialogs(session: Session, verdict: Verdict) -> Iterator[Signal]:
    for answered in session.answered:
        yield Signal("dialog", True, f"answered {answered}")
    if verdict.phase is Phase.DIALOG and (dialog := verdict.dialog):
        known = f"the {dialog.kind} dialog" if verdict.dialog_rule else "a dialog that the profile does not know"
        yield Signal("dialog", bool(verdict.dialog_rule), f"{known} is waiting, with the options {dialog.options}")
