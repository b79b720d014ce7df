"""`repldrive`: its command line."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from repldrive import __version__
from repldrive.cli.status import guarded

PROGRAM = "repldrive"
DOCTOR_TIMEOUT = 20.0

_STATUSES = """\
exit status: 0; 1 for a failed turn or a missing signal; 2 for bad input; 123 if the program needs an answer;
124 for a timeout; 125 for repldrive's own failure; 126 and 127 as in a shell
"""
_ASK_EXAMPLES = """\
examples:
  repldrive ask -p 'Review the last commit.' -- claude
  git diff | repldrive ask --literal -- codex
  repldrive ask -p 'Run the tests.' --answer 'Do you want to proceed?=Yes' -- claude
  repldrive ask --json -p 'x = 6' -p 'x * 7' -- python3
"""
_DOCTOR_EXAMPLES = """\
With no program, it checks repldrive itself on this machine; paste the report into an issue.

examples:
  repldrive doctor
  repldrive doctor claude
  repldrive doctor --profile mine.toml -- ./start-agent --flag
"""


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    # Each is imported only when it is wanted, so that --help is quick.
    command = getattr(import_module(f"{__name__}.{arguments.handler}"), arguments.handler)
    return guarded(PROGRAM, lambda: command(arguments))


def _parser() -> argparse.ArgumentParser:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(
        PROGRAM, description="Drive REPLs, shells and agents.", epilog=_STATUSES, formatter_class=layout
    )
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, summary: str, examples: str) -> argparse.ArgumentParser:
        epilog = f"{examples}\n{_STATUSES}"
        sub = commands.add_parser(
            name, help=summary, description=summary, epilog=epilog, formatter_class=layout, allow_abbrev=False
        )
        sub.set_defaults(handler=name)
        return sub

    ask = command("ask", "Start a program, run each prompt in it, and print the answers.", _ASK_EXAMPLES)
    ask.add_argument("-p", "--prompt", action="append", dest="prompts", metavar="TEXT", help="default: standard input")
    ask.add_argument(
        "-f", "--file", action="append", dest="prompts", type=Path, metavar="FILE", help="or - for standard input"
    )
    ask.add_argument("--literal", action="store_true", help="an agent is not to read the text as a command")
    ask.add_argument("--timeout", type=float, metavar="S", help="for each prompt; default: 60, or 1800 for an agent")
    ask.add_argument("--json", action="store_true", help="print whole results, one object a line")
    _program_options(ask)

    doctor = command("doctor", "Start a program, send no prompt, and say which signals it gave.", _DOCTOR_EXAMPLES)
    doctor.add_argument("--no-dismiss", action="store_true", help="leave the start-up dialogs unanswered")
    doctor.add_argument("--timeout", type=float, default=DOCTOR_TIMEOUT, metavar="S", help="default: %(default)g")
    doctor.add_argument("--json", action="store_true", help="print the report as one object")
    _program_options(doctor)
    return parser


def _program_options(sub: argparse.ArgumentParser) -> None:
    sub.add_argument(
        "--answer", action="append", default=[], metavar="TEXT=LABEL", help="at a dialog with TEXT, choose LABEL"
    )
    sub.add_argument("--cwd", metavar="DIR")
    sub.add_argument("--env", action="append", default=[], metavar="K=V", help="set a variable")
    sub.add_argument("--rows", type=int, metavar="N", help="default: 50")
    sub.add_argument("--cols", type=int, metavar="N", help="default: 200")
    sub.add_argument("--history", type=int, metavar="N", help="lines of output that are kept; default: 10000")
    sub.add_argument("--profile", metavar="NAME|FILE")
    sub.add_argument("--record", metavar="FILE", help="also write an asciicast")
    sub.add_argument("program", nargs=argparse.REMAINDER, metavar="-- PROGRAM...")
