"""Where a shell that has our hooks differs from the others."""

from __future__ import annotations

from typing import NamedTuple


class Quirks(NamedTuple):
    #: With no job control, its children are in its own process group.
    shares_its_group: bool = False
    #: Told of a new size just as it accepts a line, it draws that line again.
    redraws_accepted_line: bool = False
    #: Its marks are part of its prompt, so a command that replaces the prompt takes them along.
    has_marks_in_prompt: bool = False
    #: Its hook is of use even on a console that drops marks.
    can_print_status: bool = False
    #: It asks where the cursor is, and waits, as a command ends.
    asks_for_cursor: bool = False
    #: Its hook binds a key that runs code unseen.
    evaluates_unseen: bool = False
    #: On Windows, its folders are those of another system.
    has_foreign_paths: bool = False


_QUIRKS: dict[str | None, Quirks] = {
    "bash": Quirks(redraws_accepted_line=True, can_print_status=True, evaluates_unseen=True),
    "zsh": Quirks(evaluates_unseen=True),
    "sh": Quirks(has_marks_in_prompt=True),
    "powershell": Quirks(shares_its_group=True, asks_for_cursor=True),
    "wsl": Quirks(has_foreign_paths=True),
}
_NONE = Quirks()


def quirks(shell: str | None) -> Quirks:
    return _QUIRKS.get(shell, _NONE)
