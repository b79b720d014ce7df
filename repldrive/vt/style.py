"""How a cell looks, and the SGR sequences that say so."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache, reduce
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

#: As the program sent it: None is the default, an int a palette index, a tuple RGB.
Color = int | tuple[int, int, int] | None

#: A gradient makes a style per cell, so the caches must be able to forget.
CACHED_STYLES = 4096


class Style(Struct, frozen=True, cache_hash=True, gc=False, omit_defaults=True, repr_omit_defaults=True):
    fg: Color = None
    bg: Color = None
    bold: bool = False
    dim: bool = False
    italic: bool = False
    #: 0 none, 1 single, 2 double, 3 curly, 4 dotted, 5 dashed.
    underline: int = 0
    underline_color: Color = None
    blink: bool = False
    reverse: bool = False
    hidden: bool = False
    strike: bool = False
    overline: bool = False
    #: The target of an OSC 8 hyperlink.
    link: str | None = None
    #: Spared by a selective erase (DECSCA).
    protected: bool = False

    @property
    def shows_on_blank(self) -> bool:
        return self.bg is not None or self.reverse or bool(self.underline) or self.strike or self.overline


#: The default style. Every equal style made here is this object, so hot paths test it with `is`.
PLAIN = Style()

_FLAGS = {1: "bold", 2: "dim", 3: "italic", 5: "blink", 7: "reverse", 8: "hidden", 9: "strike", 53: "overline"}
_EXTENDED_COLORS = {38: "fg", 48: "bg", 58: "underline_color"}
_CHANGES: dict[int, dict[str, Any]] = {
    0: {field: getattr(PLAIN, field) for field in Style.__struct_fields__ if field not in ("link", "protected")},
    **{code: {flag: True} for code, flag in _FLAGS.items()},
    4: {"underline": 1},
    6: {"blink": True},
    21: {"underline": 2},
    22: {"bold": False, "dim": False},
    23: {"italic": False},
    24: {"underline": 0},
    25: {"blink": False},
    27: {"reverse": False},
    28: {"hidden": False},
    29: {"strike": False},
    55: {"overline": False},
    **{code + 1: {field: None} for code, field in _EXTENDED_COLORS.items()},
    **{30 + index: {"fg": index} for index in range(8)},
    **{40 + index: {"bg": index} for index in range(8)},
    **{90 + index: {"fg": 8 + index} for index in range(8)},
    **{100 + index: {"bg": 8 + index} for index in range(8)},
}


def restyle(style: Style, **changes: Any) -> Style:
    changed = replace(style, **changes)
    return PLAIN if changed == PLAIN else _shared(changed)


@lru_cache(CACHED_STYLES)
def _shared(style: Style) -> Style:
    """Equal styles become one object, which the other caches then find without comparing fields."""
    return style


@lru_cache(CACHED_STYLES)
def apply_sgr(style: Style, parameters: str) -> Style:
    """The style after `CSI parameters m`."""
    changes: dict[str, Any] = {}
    groups = ([int(number or 0) for number in group.split(":")] for group in parameters.split(";"))
    for code, *details in groups:
        if code in _EXTENDED_COLORS:
            color = _color(details or _semicolon_color(groups))
            if color is not None:
                changes[_EXTENDED_COLORS[code]] = color
        elif code == 4 and details:
            changes["underline"] = details[0] if details[0] <= 5 else 1
        else:
            changes.update(_CHANGES.get(code, {}))
    return restyle(style, **changes)


@lru_cache(CACHED_STYLES)
def apply_sgrs(style: Style, sequences: str) -> Style:
    """The style after one or more whole sequences."""
    return reduce(apply_sgr, sequences[2:-1].split("m\x1b["), style)


def _semicolon_color(groups: Iterator[list[int]]) -> list[int]:
    kind = next(groups, [0])[0]
    return [kind, *(group[0] for _, group in zip(range({5: 1, 2: 3}.get(kind, 0)), groups, strict=False))]


def _color(details: list[int]) -> Color:
    match details:
        case [5, index, *_] if index < 256:
            return index
        # The standard colon form has a colour space before the channels; many programs leave it out.
        case [2, red, green, blue] | [2, _, red, green, blue, *_] if max(red, green, blue) < 256:
            return red, green, blue
    return None


@lru_cache(CACHED_STYLES)
def sgr_parameters(style: Style) -> str:
    """Parameters that give `style`, whatever came before."""
    codes = ["0", *(str(code) for code, flag in _FLAGS.items() if getattr(style, flag))]
    if style.underline:
        codes.append("4" if style.underline == 1 else f"4:{style.underline}")
    for code, field in _EXTENDED_COLORS.items():
        color = getattr(style, field)
        if isinstance(color, tuple):
            codes.append("{};2;{};{};{}".format(code, *color))
        elif color is not None and color < 16 and code != 58:
            codes.append(str(code - 8 + color if color < 8 else code + 44 + color))
        elif color is not None:
            codes.append(f"{code};5;{color}")
    return ";".join(codes)


@lru_cache(CACHED_STYLES)
def transition(before: Style, after: Style) -> str:
    """The escape sequences that change the pen from one style to another."""
    parameters = sgr_parameters(after)
    sequence = "" if parameters == sgr_parameters(before) else f"\x1b[{parameters}m"
    if after.link != before.link:
        sequence += f"\x1b]8;;{after.link or ''}\x1b\\"
    return sequence


@lru_cache(CACHED_STYLES)
def erased(pen: Style) -> Style:
    """What an erase leaves behind: the pen's background alone."""
    return restyle(PLAIN, bg=pen.bg)
