"""`mini-term`, the headless emulator: its command line."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from repldrive.console.status import guarded
from repldrive.constants import VERSION
from repldrive.formats.snapshot import FORMATS

PROGRAM = "mini-term"
ROWS, COLS = 24, 80
TIMEOUT_MS = 10_000

_EXAMPLES = """\
examples:
  mini-term run -- ls --color=always
  echo World | mini-term run --assert 'row 1 equals "Hello World"' -- bash -c 'read -p "Name: " n; echo "Hello $n"'
  mini-term run --format svg --until 'screen contains "VIM"' --record vim.cast -- vim > vim.svg
  mini-term bisect --assert 'not screen contains "E492"' vim.cast

exit status: the command's own; 1 for a difference or a failed assertion; 2 for bad input; 124 for a timeout;
125 for mini-term's own failure; 126 and 127 as in a shell
"""
_GRAMMAR = """\
assertions (rows and columns count from 0; "not" may come first):
  row 0 contains "text"       also: equals, matches (a regular expression), is empty
  screen contains "text"      likewise, and for the title
  cursor at 2,5               also: cursor is visible, cursor is hidden
  cell 0,3 equals "x"         also: cell 0,3 is bold, cell 0,3 fg red, cell 0,3 bg #202020
"""


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    # Each is imported only when it is wanted: `feed` has no use for the engine.
    module, function = arguments.handler.split(":")
    command = getattr(import_module(f"{__name__}.{module}"), function)
    return guarded(PROGRAM, lambda: command(arguments))


def _parser() -> argparse.ArgumentParser:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(
        PROGRAM,
        description="A terminal with no display: the same screen every time.",
        epilog=_EXAMPLES,
        allow_abbrev=False,
        formatter_class=layout,
    )
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {VERSION}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(handler: str, summary: str, epilog: str | None = None) -> argparse.ArgumentParser:
        name = handler.partition(":")[2]
        sub = commands.add_parser(
            name, help=summary, description=summary, epilog=epilog, formatter_class=layout, allow_abbrev=False
        )
        sub.set_defaults(handler=handler)
        return sub

    def screen_options(sub: argparse.ArgumentParser, own_size: bool = False) -> None:
        for flag, size in (("--rows", ROWS), ("--cols", COLS)):
            note = "the recording's own" if own_size else size
            sub.add_argument(flag, type=int, metavar="N", default=None if own_size else size, help=f"default: {note}")
        sub.add_argument("--format", choices=FORMATS, default="text", help="default: text")

    run = command("running:run", "Run a command in a fixed environment, and print its last screen.", _GRAMMAR)
    screen_options(run)
    run.add_argument(
        "--timeout", type=int, default=TIMEOUT_MS, metavar="MS", help=f"in milliseconds; default: {TIMEOUT_MS}"
    )
    run.add_argument("--record", type=Path, metavar="FILE", help="also write an asciicast")
    run.add_argument("--env", action="append", default=[], metavar="K=V", help="add a variable")
    run.add_argument(
        "--assert", action="append", default=[], dest="assertions", metavar="EXPR", help="check the screen"
    )
    run.add_argument(
        "--until",
        action="append",
        default=[],
        dest="conditions",
        metavar="EXPR",
        help="end the command, with status 0, once this assertion holds",
    )
    run.add_argument("--watch", action="append", default=[], type=Path, metavar="PATH", help="run again on each change")
    run.add_argument("command", nargs=argparse.REMAINDER, metavar="-- COMMAND...")

    replay = command("playing:replay", "Print the last screen of an asciicast recording.")
    screen_options(replay, own_size=True)
    replay.add_argument("--bytewise", action="store_true", help="feed one byte at a time")
    replay.add_argument("file", type=Path, metavar="FILE", help="or - for standard input")

    feed = command("playing:feed", "Print the screen that the bytes on standard input draw.")
    screen_options(feed)
    feed.add_argument("--crlf", action="store_true", help="turn LF into CR LF, as a terminal's driver does")

    diff = command("comparing:diff", "Compare two snapshots in the text, debug or json format, cell by cell.")
    diff.add_argument("old", type=Path, metavar="FILE_A")
    diff.add_argument("new", type=Path, metavar="FILE_B")

    bisect = command("bisecting:bisect", "Find the byte of a recording at which an assertion starts to fail.", _GRAMMAR)
    bisect.add_argument("--assert", required=True, action="append", dest="assertions", metavar="EXPR")
    bisect.add_argument("file", type=Path, metavar="FILE")
    return parser
