"""Overlays that ask a client's person for a line, a yes, or a pane's number."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from repldrive.console.canvas import Canvas
from repldrive.console.keystrokes import Pasted
from repldrive.console.line_editor import LineEditor
from repldrive.protocol.results import Frame, SessionRef
from repldrive.tmux import styles
from repldrive.tmux.interaction import Key, Overlay, Reaction
from repldrive.tmux.model import Client
from repldrive.tmux.text import decode
from repldrive.vt.cells import to_cells, to_text
from repldrive.vt.keys import PASTE_END, PASTE_START

_DIRECTIONS = {b"\x12": "-", b"\x13": "+"}


def filled(template: str, answers: list[str]) -> str:
    """`%1` is the first answer, and each `%%` the next. With one more `%` it is escaped for double quotes."""
    unused = iter(answers)

    def fill(found: re.Match[str]) -> str:
        answer = next(unused, None) if found[1] == "%" else next(iter(answers[int(found[1]) - 1 :]), None)
        return found[0] if answer is None else re.sub(r'["\\$;~]', r"\\\g<0>", answer) if found[2] else answer

    return re.sub("%([%1-9])(%?)", fill, template)


class Question(NamedTuple):
    label: str
    #: What the line begins with.
    given: str = ""


class Prompt(Overlay):
    def __init__(self, client: Client, questions: list[Question], template: str, kind: str, history: list[str]) -> None:
        """`kind` is "line"; "key", which takes one; "number"; "incremental", which runs at each edit; or "confirm"."""
        super().__init__()
        self._client, self._questions, self._template, self._kind = client, questions, template, kind
        self._history, self._answers = history, list[str]()
        self._editor = LineEditor(questions[0].given, history)

    def draw(self, canvas: Canvas, frame_of: Callable[[SessionRef], Frame | None]) -> None:
        before = to_cells(styles.printable(self._questions[len(self._answers)].label) + self._editor.before)
        before = before[max(len(before) + 1 - canvas.cols, 0) :]
        row, style = self._client.message_row(canvas), styles.parse(self._client.session.options["message-style"])
        canvas.lines[row] = styles.lay_out(
            (to_text(before) + self._editor.after).replace("#", "##"), style, canvas.cols
        )[0]
        canvas.place_cursor(row, len(before))

    def press(self, key: Key) -> Reaction:
        editor, before = self._editor, self._editor.text
        if isinstance(key, Pasted) and self._kind in ("line", "incremental"):
            editor.insert(decode(key.data).removeprefix(PASTE_START).removesuffix(PASTE_END))
        if not isinstance(key, bytes):
            return self._as_typed(before, "=")
        if self._kind == "confirm":
            self.status = int(key.lower() != b"y")
            return Reaction("" if self.status else self._template, closes=True)
        if self._kind == "number" and not key.isdigit():
            return Reaction(filled(self._template, [editor.text]), closes=True, passes_key=True)
        ending = editor.press(key)
        if self._kind == "incremental" and not ending:
            return self._as_typed(before, _DIRECTIONS.get(key, "="))
        if ending == "cancel" or self._kind == "incremental":
            return Reaction(closes=True)
        return self._answered() if ending or (self._kind == "key" and editor.text) else Reaction()

    def _as_typed(self, before: str, sign: str) -> Reaction:
        is_news = self._kind == "incremental" and (self._editor.text != before or sign != "=")
        return Reaction(filled(self._template, [sign + self._editor.text]) if is_news else "")

    def _answered(self) -> Reaction:
        self._answers.append(text := self._editor.text)
        if text and self._kind == "line" and self._history[-1:] != [text]:
            self._history.append(text)
        if len(self._answers) == len(self._questions):
            return Reaction(filled(self._template, self._answers), closes=True)
        self._editor = LineEditor(self._questions[len(self._answers)].given, self._history)
        return Reaction()


class PaneNumbers(Overlay):
    def __init__(self, client: Client, template: str, *, takes_keys: bool) -> None:
        super().__init__()
        self._client, self._template, self._takes_keys = client, template, takes_keys

    def draw(self, canvas: Canvas, frame_of: Callable[[SessionRef], Frame | None]) -> None:
        session, (top, left) = self._client.session, self._client.corner
        for pane, box in session.current.window.visible_boxes.items():
            colour = session.options[f"display-panes-{'active-' * (pane is pane.window.active)}colour"]
            label = f" {pane.index} "[-box.cols :]
            painted = styles.painted(label, styles.parse(f"bold,reverse,fg={colour}"))
            canvas.put(
                top + box.top + box.rows // 2, left + box.left + (box.cols - len(label)) // 2, painted, len(label)
            )

    def press(self, key: Key) -> Reaction:
        panes = self._client.session.current.window.panes
        if not (self._takes_keys and isinstance(key, bytes) and key.isdigit()):
            return Reaction(closes=self._takes_keys, passes_key=True)
        chosen = next((pane for pane in panes if pane.index == int(key)), None)
        return Reaction(filled(self._template, [f"%{chosen.id}"]) if chosen else "", closes=True)
