"""Which option of a menu a caller's label means."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from repldrive.engine.detect.menu import Menu, without_number

#: For each option, the other names that it goes by.
Names = Mapping[str, Sequence[str]]

_FREE_TEXT = re.compile(r"(?i)type (?:something|your|a )|(?:other|custom|something else)\b|write |.*\bspecify\b").match


def comparable(label: str) -> str:
    return " ".join(without_number(label.strip()).casefold().replace("’", "'").split())


def names_in(menu: Menu) -> dict[str, list[str]]:
    """Either column of a label that has two."""
    column = menu.second_column
    return {option: [option[:column], option[column:]] if column else [] for option in menu.options}


def exactly(label: str, names: Names) -> list[str]:
    if label in names:  # another may differ from it only by case
        return [label]
    wanted = comparable(label)
    return [option for option in names if comparable(option) == wanted] or [
        option for option, others in names.items() if wanted and wanted in map(comparable, others)
    ]


def fitting(label: str, names: Names) -> list[str]:
    """An exact label beats the start of one."""
    wanted = comparable(label)
    return exactly(label, names) or [
        option
        for option, others in names.items()
        if wanted and any(comparable(name).startswith(wanted) for name in (option, *others))
    ]


def is_checkbox(label: str, menu: Menu) -> bool:
    return any(menu.ticks[menu.options.index(option)] is not None for option in fitting(label, names_in(menu)))


def for_free_text(names: Names) -> list[str]:
    return [option for option in names if _FREE_TEXT(option)]
