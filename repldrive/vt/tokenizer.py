"""Cuts text into runs of styled text and control sequences, however the reads were split."""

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

_EMBEDDED_CHARACTERS = "".join(re.findall(f"[{EMBEDDED}]", bytes(range(128)).decode()))

# The pattern opens with one character class, which lets the engine skip printable text at C speed.
# U+0080 to U+009F are dropped, not obeyed: in mis-decoded text they would open strings that swallow output.
_TOKEN = re.compile(
    rf"""( [\x00-\x1f\x7f-\x9f] (?! (?<=\x1b) \[ {SGR_BODY} ) (?:
        (?<=\x1b) [{EMBEDDED}]* (?:
            \[ [ -?{EMBEDDED}]* [@-~]?                  # CSI
          | \] [^\x07\x18\x1a\x1b]* [\x07\x18\x1a]?     # OSC; an ESC ends it too, as the start of ST
          | [PX^_k] [^\x18\x1a\x1b]* [\x18\x1a]?        # DCS, SOS, PM, APC, and screen's title
          | [ -/{EMBEDDED}]* [0-~]?                     # any other escape
        )
      | (?<=\r) \n                                      # so common that it is one token
    )? )""",
    re.VERBOSE,
)
_is_unfinished = re.compile(
    rf"\x1b[{EMBEDDED}]*(?:\[[ -?{EMBEDDED}]*|\][^\x07\x18\x1a]*|[PX^_k][^\x18\x1a]*|[ -/][ -/{EMBEDDED}]*)?"
).fullmatch


class Tokenizer:
    def __init__(self) -> None:
        #: The start of a sequence whose end has not arrived.
        self.unfinished = ""

    def split(self, text: str) -> list[str]:
        """Styled text and sequences in turn, starting and ending with text, which may be empty."""
        parts = _TOKEN.split(self.unfinished + text)
        self.unfinished = ""
        if len(parts) > 1 and not parts[-1] and _is_unfinished(parts[-2]):
            self.unfinished = _shortened(parts[-2])
            del parts[-2:]
        return parts


def _shortened(sequence: str) -> str:
    """An endless sequence costs no memory: keep its kind, and enough that it is still too long."""
    if len(sequence) <= MAX_SEQUENCE:
        return sequence
    return "\x1b" + sequence[1:].lstrip(_EMBEDDED_CHARACTERS)[:1] + "\0" * MAX_SEQUENCE
