"""What each control sequence does. To support another, add a row to one of these tables."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from repldrive.vt import modes, osc, queries, rectangles, sides
from repldrive.vt.screen import Screen
from repldrive.vt.style import restyle
from repldrive.vt.tokenizer import EMBEDDED, MAX_PARAMETERS_LENGTH, MAX_SEQUENCE

#: Counts are clamped to this, as in xterm.
MAX_PARAMETER = 65_535
#: Enough for every position on a screen of the usual size.
CACHED_OPERATIONS = 4096
#: A longer sequence is rarely seen twice.
RECENT_OPERATIONS = 256
MAX_CACHED_LENGTH = 64

Handler = Callable[..., object]
#: A handler, and what to pass it after the screen.
Operation = tuple[Handler, tuple[Any, ...]]


class Csi(NamedTuple):
    handler: Handler
    #: How many of the sequence's numbers it takes; None for all.
    takes: int | None = 1
    #: What it is passed before them.
    fixed: tuple[Any, ...] = ()


def _ignore(screen: Screen) -> None:
    pass


def _in_turn(screen: Screen, *operations: Operation) -> None:
    for handler, arguments in operations:
        sides.perform(screen, handler, *arguments)


def _selective_erase_in_display(screen: Screen, how: int = 0) -> None:
    screen.erase_in_display(how, private=True)


def _selective_erase_in_line(screen: Screen, how: int = 0) -> None:
    screen.erase_in_line(how, private=True)


def _protect(screen: Screen, how: int = 0) -> None:
    screen.has_protected |= how == 1
    screen.cursor.pen = restyle(screen.cursor.pen, protected=how == 1)


def _shape_cursor(screen: Screen, shape: int = 0) -> None:
    if shape <= 6:
        screen.cursor_shape = shape


_IGNORE: Operation = (_ignore, ())

_CONTROLS: dict[str, Handler] = {
    "\a": Screen.bell,
    "\b": Screen.backspace,
    "\t": Screen.tab,
    "\n": Screen.linefeed,
    "\v": Screen.linefeed,
    "\f": Screen.linefeed,
    "\r": Screen.carriage_return,
    "\r\n": Screen.next_line,
    "\x0e": Screen.shift_out,
    "\x0f": Screen.shift_in,
}

# Keyed by what follows ESC.
_ESCAPES: dict[str, Operation] = {
    "6": (Screen.back_index, ()),  # DECBI
    "7": (Screen.save_cursor, ()),  # DECSC
    "8": (Screen.restore_cursor, ()),  # DECRC
    "9": (Screen.forward_index, ()),  # DECFI
    "=": (Screen.switch_modes, (True, True, 66)),  # DECKPAM
    ">": (Screen.switch_modes, (False, True, 66)),  # DECKPNM
    "D": (Screen.index, ()),  # IND
    "E": (Screen.next_line, ()),  # NEL
    "H": (Screen.set_tab_stop, ()),  # HTS
    "M": (Screen.reverse_index, ()),  # RI
    "N": (Screen.shift_once, (2,)),  # SS2
    "O": (Screen.shift_once, (3,)),  # SS3
    "Z": (queries.primary_attributes, ()),  # DECID
    "c": (Screen.reset, ()),  # RIS
    "n": (Screen.shift_to, (2,)),  # LS2
    "o": (Screen.shift_to, (3,)),  # LS3
    "#8": (Screen.alignment_display, ()),  # DECALN
}

# Keyed by the sequence without its numbers: private marker, intermediates, final.
_CSI: dict[str, Csi] = {
    "@": Csi(Screen.insert_characters),  # ICH
    "A": Csi(Screen.cursor_up),  # CUU
    "B": Csi(Screen.cursor_down),  # CUD
    "C": Csi(Screen.cursor_forward),  # CUF
    "D": Csi(Screen.cursor_back),  # CUB
    "E": Csi(Screen.cursor_down1),  # CNL
    "F": Csi(Screen.cursor_up1),  # CPL
    "G": Csi(Screen.cursor_to_column),  # CHA
    "H": Csi(Screen.cursor_position, 2),  # CUP
    "I": Csi(Screen.tab),  # CHT
    "J": Csi(Screen.erase_in_display),  # ED
    "K": Csi(Screen.erase_in_line),  # EL
    "L": Csi(Screen.insert_lines),  # IL
    "M": Csi(Screen.delete_lines),  # DL
    "P": Csi(Screen.delete_characters),  # DCH
    "S": Csi(Screen.scroll_up),  # SU
    "T": Csi(Screen.scroll_down),  # SD
    "X": Csi(Screen.erase_characters),  # ECH
    "Z": Csi(Screen.back_tab),  # CBT
    "^": Csi(Screen.scroll_down),  # SD, as ECMA-48 misprinted it
    "`": Csi(Screen.cursor_to_column),  # HPA
    "a": Csi(Screen.cursor_forward),  # HPR
    "b": Csi(Screen.repeat),  # REP
    "c": Csi(queries.primary_attributes),  # DA1
    "d": Csi(Screen.cursor_to_line),  # VPA
    "e": Csi(Screen.cursor_line_forward),  # VPR
    "f": Csi(Screen.cursor_position, 2),  # HVP
    "g": Csi(Screen.clear_tab_stop),  # TBC
    "h": Csi(Screen.switch_modes, None, (True, False)),  # SM
    "l": Csi(Screen.switch_modes, None, (False, False)),  # RM
    "n": Csi(queries.device_status, 1, (False,)),  # DSR
    "r": Csi(Screen.set_margins, 2),  # DECSTBM
    "s": Csi(sides.set_sides_or_save_cursor, 2),  # DECSLRM, SCOSC
    "t": Csi(queries.window_operation, 2),  # XTWINOPS
    "u": Csi(Screen.restore_cursor, 0),  # SCORC
    "?J": Csi(_selective_erase_in_display),  # DECSED
    "?K": Csi(_selective_erase_in_line),  # DECSEL
    "?W": Csi(Screen.reset_tab_stops),  # DECST8C
    "?h": Csi(Screen.switch_modes, None, (True, True)),  # DECSET
    "?l": Csi(Screen.switch_modes, None, (False, True)),  # DECRST
    "?n": Csi(queries.device_status, 1, (True,)),  # DECDSR
    "?r": Csi(Screen.restore_modes, None),  # XTRESTORE
    "?s": Csi(Screen.save_modes, None),  # XTSAVE
    ">c": Csi(queries.secondary_attributes),  # DA2
    ">q": Csi(queries.name),  # XTVERSION
    " @": Csi(Screen.scroll_left),  # SL
    " A": Csi(Screen.scroll_right),  # SR
    " q": Csi(_shape_cursor),  # DECSCUSR
    "!p": Csi(Screen.soft_reset, 0),  # DECSTR
    '"q': Csi(_protect),  # DECSCA
    "$p": Csi(queries.mode_state, 1, (False,)),  # DECRQM
    "?$p": Csi(queries.mode_state, 1, (True,)),
    "$v": Csi(rectangles.copy, 8),  # DECCRA
    "$x": Csi(rectangles.fill, 5),  # DECFRA
    "$z": Csi(rectangles.erase, 4, (False,)),  # DECERA
    "${": Csi(rectangles.erase, 4, (True,)),  # DECSERA
    "'}": Csi(Screen.insert_columns),  # DECIC
    "'~": Csi(Screen.delete_columns),  # DECDC
}

_EMBEDDED = re.compile(f"[{EMBEDDED}]")
_STRING = re.compile(rf"\x1b([{EMBEDDED}]*)([\]PX^_k])(.*)", re.DOTALL)
_CSI_PARTS = re.compile(rf"\[([<=>?]?)([0-9:;]{{0,{MAX_PARAMETERS_LENGTH}}})([ -/]*[@-~])")


def compile_sequence(token: str) -> Operation:
    if token[0] != "\x1b":
        return _CONTROLS.get(token, _ignore), ()
    if len(token) > MAX_SEQUENCE:
        return _IGNORE
    if string := _STRING.fullmatch(token):
        controls, operation = string[1], _compile_string(string[2], string[3])
    else:
        controls, operation = "".join(_EMBEDDED.findall(token)), _compile_escape(_EMBEDDED.sub("", token[1:]))
    return (_in_turn, (*map(compile_sequence, controls), operation)) if controls else operation


def _compile_string(kind: str, body: str) -> Operation:
    if body.endswith(("\x18", "\x1a")):
        return _IGNORE
    if kind == "]":
        return osc.handle, (body, "\a" if body.endswith("\a") else "\x1b\\")
    if kind == "P" and body.startswith("$q"):
        return queries.setting, (body[2:],)
    return _IGNORE


def _compile_escape(body: str) -> Operation:
    if len(body) >= 2 and body[0] in "()*+" and body[-1] >= "0":
        return Screen.define_charset, (body[1:], body[0])
    parts = _CSI_PARTS.fullmatch(body)
    if not parts:
        return _ESCAPES.get(body, _IGNORE)
    marker, parameters, ending = parts.groups()
    if marker + ending == "m":
        return Screen.set_style, (parameters,)
    csi = _CSI.get(marker + ending)
    if csi is None:
        return _IGNORE
    numbers = [min(int(field.partition(":")[0] or 0), MAX_PARAMETER) for field in parameters.split(";")]
    if marker + ending in ("?h", "?l") and len(numbers) == 1 and (mode := modes.private(numbers[0])) in modes.FLAGS:
        return Screen.switch_flag, (ending == "h", mode)
    return csi.handler, (*csi.fixed, *numbers[: csi.takes])


_compile_recent = lru_cache(RECENT_OPERATIONS)(compile_sequence)


class _Operations(dict[str, Operation]):
    def __missing__(self, token: str) -> Operation:
        if len(token) > MAX_CACHED_LENGTH:
            return compile_sequence(token)
        operation = _compile_recent(token)
        # Noise, and marks with a nonce, never come again. Kept, they would pin freed memory all over the heap.
        if operation[0] not in (_ignore, _in_turn, osc.handle):
            if len(self) >= CACHED_OPERATIONS:
                self.clear()
            self[token] = operation
        return operation


#: Looks a token up, compiling it the first time.
OPERATIONS = _Operations()
