"""`repldrive`. A command for a server that is running is only forwarded to it, so this imports almost nothing."""

import sys

from repldrive.console.status import guarded
from repldrive.constants import VERSION
from repldrive.transport import forwarding, frames
from repldrive.transport.address import Address
from repldrive.transport.dialing import dial

PROGRAM = "repldrive"

_FORWARDED = (
    "new run submit finish cancel send keys choose interrupt wait capture ls events has resize kill attach".split()
)


def main(argv: list[str] | None = None) -> int:
    return guarded(PROGRAM, lambda: _run(sys.argv[1:] if argv is None else list(argv)))


def _run(words: list[str]) -> int:
    if words == ["--version"]:
        print(PROGRAM, VERSION)
        return 0
    server, rest = (words[1], words[2:]) if words[:1] == ["-L"] and words[1:] else (None, words)
    # Only the whole grammar can tell whether such a word is for us.
    needs_grammar = any(word.startswith(("-L", "--server", "-h", "--help")) for word in rest)
    if rest and rest[0] in _FORWARDED and not needs_grammar and (dialed := dial(Address(server), frames.COMMAND_ROLE)):
        return forwarding.forward(dialed, PROGRAM, words, starts_session=rest[0] == "new")
    from repldrive.cli.main.dispatch import dispatch

    return dispatch(words)
