"""Whether a person has typed something and not entered it. In doubt it says so, since waiting does less harm."""

from __future__ import annotations

import re

from repldrive.engine.detect.verdict import Verdict
from repldrive.engine.runtime import timing
from repldrive.protocol.results import Phase

#: Characters of the line's end that are kept, to be looked for on the screen.
KEPT = 4096

_KEYS = re.compile(
    r"(?P<mouse>\x1b\[(?:<[\d;]*[Mm]|M...|[IO]))|(?P<paste>\x1b\[20[01]~)|(?P<text>[^\x00-\x1f\x7f]+)"
    r"|\x1b(?:\[[\d;]*[@-~]|O.|.)?|.",
    re.DOTALL,
)
_ENDS_LINE = "\r\n\x03\x1a\x1c"  # Enter, and the keys that send a signal
# These edit the line, and what they leave is on the screen. Others may leave an editor waiting for the rest of a key,
# in a search or in vi's command mode, with nothing to show for it.
_EDITS = re.compile(r"[\x01\x02\x05\x06\x08\t\x0b\x0c\x0e\x10\x15\x17\x19\x7f]|\x1b[\[O][\d;]*[A-DFH~]").fullmatch


class PersonsLine:
    def __init__(self) -> None:
        #: No agent has written since a person did.
        self.is_theirs = False
        #: It was begun at a password prompt, which may look different by now.
        self.is_secret = False
        # None after a key whose effect cannot be told, such as Up.
        self._text: str | None = ""
        self._in_paste = self._may_be_modal = False
        self._when_empty: set[str] = set()
        self._last: Verdict | None = None

    def typed(self, keys: str, verdict: Verdict, usual_prompt: str | None, *, is_secret: bool) -> bool:
        """`verdict` is from just before the keys. Returns whether they ended a line."""
        if self._text != "" and not self.is_unfinished(verdict):
            self.forget()
        if self._text == "":
            self._when_empty = {_cursor_row(verdict), (usual_prompt or "").rstrip()} - {""}
        self.is_theirs, self._last = True, verdict
        self.is_secret |= is_secret
        has_ended = False
        for key in _KEYS.finditer(keys):
            if key["paste"]:
                self._in_paste = key[0] == "\x1b[200~"
            elif key["text"] or self._in_paste:
                self._add("\0" * len(key[0]) if self.is_secret else key[0])
            elif key[0] in _ENDS_LINE or (key[0] == "\x04" and self._text == ""):
                self._text, has_ended = "", has_ended or key[0] in "\r\n"
            elif key[0] == "\x15" and (self._text is not None or verdict.seen.terminal.canonical):
                self._text = ""
            elif key[0] in "\x7f\b" and self._text is not None and len(self._text) < KEPT:
                self._text = self._text[:-1]
            elif not key["mouse"]:
                self._text = None
                self._may_be_modal |= not _EDITS(key[0])
            self._may_be_modal &= self._text != ""
        self.is_secret &= self._text != ""
        return has_ended

    def _add(self, text: str) -> None:
        if self._text is not None:
            self._text = (self._text + text)[-KEPT:]

    def forget(self) -> None:
        self._text, self._last = "", None
        self.is_theirs = self.is_secret = self._in_paste = self._may_be_modal = False

    def is_unfinished(self, verdict: Verdict) -> bool:
        if self._last is None or verdict.phase is Phase.EXITED:
            return False
        seen, then, text = verdict.seen, self._last.seen, self._text
        if verdict.is_incomplete or seen.box:
            return True
        if text == "":
            return False
        if seen.terminal.unread or seen.untouched_for < timing.REACTION:
            return True
        if seen.box is not None:
            return False
        if self.is_secret:
            return verdict.phase is not Phase.READY
        if seen.terminal.canonical:  # the kernel has them, unless a program took them one by one
            return bool(then.terminal.canonical)
        if text and seen.page.line_before_cursor.endswith(text[-16:]):
            return True
        if then.page.full_screen or self._last.phase is Phase.DIALOG:
            return False  # they were commands
        has_prompted_since = seen.shell_mark and seen.shell_mark.version > then.page.version and verdict.is_marked
        if self._may_be_modal and not has_prompted_since:
            return True
        return not (text and has_prompted_since) and _cursor_row(verdict) not in self._when_empty


def _cursor_row(verdict: Verdict) -> str:
    page = verdict.seen.page
    return page.solid(page.cursor_y).rstrip()
