"""What a model reads: one line of status, the text, and what it should know or do next."""

from __future__ import annotations

import json
import re
import shlex

from repldrive.protocol.conversation import Excerpt, Settled
from repldrive.protocol.results import Info, Phase

#: Characters of a program's text in one reply: about 3,000 tokens, or a full screen.
MAX_TEXT = 12_000
#: Characters of anything else that a program or a caller could make long.
MAX_REMARK = 1000
#: Sessions in one listing.
MAX_LISTED = 50

_NEXT = {
    "timeout": "It has not finished. terminal_wait goes on waiting; terminal_key C-c interrupts it.",
    "input": "It is waiting for input: answer with terminal_send or terminal_key.",
    "human_required": "It is asking for a password, which only the person can type. Ask them to, and then call"
    " terminal_wait; or give up with terminal_key C-c.",
    "queued": "A person has the keyboard, or has left a line unfinished. Your input is queued, and will be written when"
    " they are done, so do not send it again. terminal_wait tells you what became of it.",
}


def status_line(
    info: Info, outcome: str | None = None, exit_code: int | None = None, version: int | None = None
) -> str:
    fields = {
        "name": info.name,
        "phase": info.phase,
        "outcome": outcome,
        "exit_code": info.exit_code if info.phase is Phase.EXITED else exit_code,
        "size": f"{info.rows}x{info.cols}",
        "cwd": info.cwd and clipped(info.cwd, MAX_REMARK // 4),
        "version": version,
        "access": None if info.access == "collaborate" else info.access,
        "keyboard": "human" if info.keyboard == "human" else None,
        "queued": info.queued or None,
    }
    return " ".join(f"{key}={_word(str(value))}" for key, value in fields.items() if value is not None)


def name_of(name: str) -> str:
    return f"name={_word(name)}"


def with_missed(reply: str, missed: list[str]) -> str:
    return "".join(
        [reply, *(f"\n[The reply to an earlier call may not have reached you. It was:]\n{each}" for each in missed)]
    )


def _word(value: str) -> str:
    """A name or a folder cannot forge another field, or another line."""
    return value if re.fullmatch(r"[\w/\\:.,+~-]+", value) else json.dumps(value, ensure_ascii=not value.isprintable())


def listing(infos: list[Info]) -> str:
    rows = [
        status_line(info) + (f" command={_word(clipped(shlex.join(info.argv), 100))}" if info.argv else "")
        for info in infos[-MAX_LISTED:]
    ]
    cut = [f"[{len(infos) - MAX_LISTED} older terminals are not listed.]"] * (len(infos) > MAX_LISTED)
    return "\n".join([*rows, *cut]) or "There are no terminals; terminal_open starts one."


def reply(excerpt: Excerpt, settled: Settled | None = None, *, is_paging: bool = False) -> str:
    outcome, exit_code = (settled.outcome, settled.exit_code) if settled else (None, None)
    status = status_line(excerpt.info, outcome, exit_code, excerpt.version)
    if settled and settled.output:
        before, text, after = _output(settled.output, settled)
    else:
        before, text, after = _excerpt(excerpt, is_paging)
    remarks = [clipped(note, MAX_REMARK // 2) for note in excerpt.notes[-10:]]
    if len(excerpt.notes) > len(remarks):
        remarks.insert(0, f"{len(excerpt.notes) - len(remarks)} earlier queued inputs have also left the queue.")
    if dialog := excerpt.dialog:
        options = ", ".join(f"{option!r}{' (selected)' * (option == dialog.selected)}" for option in dialog.options)
        how = f"Options: {clipped(options, MAX_REMARK)}. Choose with terminal_send and the label, or use terminal_key."
        remarks.append(f"A dialog is waiting. {how if options else 'Answer it with terminal_key.'}")
    if outcome == "timeout" and excerpt.info.phase is Phase.READY:
        remarks.append("The program is back at its prompt, and what you waited for has not come.")
    elif outcome in _NEXT:
        remarks.append(_NEXT[outcome])
    above, below = ([f"[{remark}]" for remark in some] for some in (before, after + remarks))
    return "\n".join([status, *above, *filter(None, [text]), *below])


def _output(output: str, settled: Settled) -> tuple[list[str], str, list[str]]:
    remarks = ["Part of the output is missing."] * settled.truncated
    if len(output) > MAX_TEXT:
        kept = output[-MAX_TEXT:].partition("\n")[2] or _middle_cut(output.rpartition("\n")[2])
        if lines := output.count("\n") - kept.count("\n"):
            where = f"terminal_snapshot with start={settled.line} has them."
            if settled.line is None:
                where = "their start has left the history, so send long output to a file."
            remarks.append(f"The first {lines:,} lines are cut: {where}")
        output = kept
    return remarks, output, []


def _excerpt(excerpt: Excerpt, is_paging: bool) -> tuple[list[str], str, list[str]]:
    before = ["Earlier lines have left the history."] * excerpt.is_incomplete
    how = f"terminal_snapshot with start={excerpt.cut_from} has them."
    if excerpt.cut and not is_paging:
        before.append(f"The first {excerpt.cut:,} lines are cut: {how}")
    if not excerpt.text:
        before.append("The screen is blank." if excerpt.kind == "screen" else "Nothing new.")
    elif excerpt.kind == "rows":
        before.append("Only the rows that have changed, each after its number:")
    after = [f"{excerpt.cut:,} more lines are cut: {how}"] if excerpt.cut and is_paging else []
    return before, _middle_cut(excerpt.text), after


def _middle_cut(line: str) -> str:
    if (excess := len(line) - MAX_TEXT) <= 0:
        return line
    remark = f"[{excess:,} characters of this line are cut; to get them, have the program fold it or write a file.]"
    return line[: MAX_TEXT // 2] + remark + line[-MAX_TEXT // 2 :]


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit] + "…"
