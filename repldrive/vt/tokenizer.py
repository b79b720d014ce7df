"""Cuts text into strokes, however the reads were split."""

from __future__ import annotations

import re

#: A longer sequence is skipped whole. It leaves room for an OSC 7501 report (4,096) or a long link.
MAX_SEQUENCE = 8192

#: Controls that act from inside an escape sequence without ending it: all but CAN, SUB and ESC.
EMBEDDED = r"\x00-\x17\x19\x1c-\x1f\x7f"

#: A longer list of parameters is ignored.
MAX_PARAMETERS_LENGTH = 256
#: What follows `ESC [` in an ordinary SGR sequence. Those stay in the text, which is then drawn in one go.
SGR_BODY = rf"[0-9;:]{{0,{MAX_PARAMETERS_LENGTH}}}+m"

#: What a program sends to draw in one place. Each part may be empty: moves of the cursor, SGR sequences, text, more
#: SGR sequences and text, and any other control.
Stroke = tuple[str, str, str, str, str]

_EMBEDDED_CHARACTERS = "".join(re.findall(f"[{EMBEDDED}]", bytes(range(128)).decode()))

# CUP, CHA, VPA, CUF, CUD and CR. None goes back from where it finds the cursor, so several add up to one.
MOVE = r"\x1b\[[0-9;]{0,9}+[HGdCB]|\r(?!\n)"
_SGR = rf"\x1b\[{SGR_BODY}"
# U+0080 to U+009F are dropped, not obeyed: in mis-decoded text they would open strings that swallow output.
_TEXT = r"[^\x00-\x1f\x7f-\x9f]*+"
_CONTROL = rf"""
    \r\n                                            # so common that it is one control
  | \x1b [{EMBEDDED}]* (?:
        \[ [ -?{EMBEDDED}]* [@-~]?                  # CSI
      | \] [^\x07\x18\x1a\x1b]* [\x07\x18\x1a]?     # OSC; an ESC ends it too, as the start of ST
      | [PX^_k] [^\x18\x1a\x1b]* [\x18\x1a]?        # DCS, SOS, PM, APC, and screen's title
      | [ -/{EMBEDDED}]* [0-~]?                     # any other escape
    )
  | [\x00-\x1f\x7f-\x9f]
"""
# The first two parts are kept short, since they are the keys of caches.
_find_strokes = re.compile(
    rf"((?:{MOVE}){{0,4}}) ((?:{_SGR}){{0,4}}) ({_TEXT}) ((?:{_SGR}{_TEXT})*) ((?!{MOVE})(?:{_CONTROL})|)",
    re.VERBOSE,
).findall
_is_unfinished = re.compile(
    rf"\x1b[{EMBEDDED}]*(?:\[[ -?{EMBEDDED}]*|\][^\x07\x18\x1a]*|[PX^_k][^\x18\x1a]*|[ -/][ -/{EMBEDDED}]*)?"
).fullmatch


class Tokenizer:
    def __init__(self) -> None:
        #: The start of a sequence whose end has not arrived.
        self.unfinished = ""

    def split(self, text: str) -> list[Stroke]:
        strokes: list[Stroke] = _find_strokes(self.unfinished + text)[:-1]  # the last is the empty one at the end
        self.unfinished = ""
        if strokes and _is_unfinished(control := strokes[-1][4]):
            self.unfinished = _shortened(control)
            strokes[-1] = (*strokes[-1][:4], "")
        return strokes


def _shortened(sequence: str) -> str:
    """An endless sequence costs no memory: keep its kind, and enough that it is still too long."""
    if len(sequence) <= MAX_SEQUENCE:
        return sequence
    return "\x1b" + sequence[1:].lstrip(_EMBEDDED_CHARACTERS)[:1] + "\0" * MAX_SEQUENCE
