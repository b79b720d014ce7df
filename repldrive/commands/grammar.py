"""Every command of `repldrive`, with its options and its help."""

from __future__ import annotations

import argparse
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NoReturn

from repldrive.console import status
from repldrive.constants import COLS, HISTORY, ROWS, VERSION

PROGRAM = "repldrive"
DOCTOR_TIMEOUT = 20.0
#: Help may be laid out by a server, which has no terminal to ask.
HELP_WIDTH = 100

_STATUSES = """\
exit status: 0; 1 for "no" or a failed turn; 2 for bad input; 123 if the program needs an answer;
124 for a timeout; 125 for repldrive's own failure; 126 and 127 as in a shell
"""
_TAKE_TEXT = ("run", "submit", "send", "choose")


class Said(Exception):
    """The command line asked for help, or made no sense."""

    def __init__(self, text: str, code: int) -> None:
        self.text, self.code = text, code


class _Parser(ArgumentParser):
    """It prints nothing and never exits, since it may be running in a server."""

    def _print_message(self, message: str, file: Any = None) -> None:
        raise Said(message, status.OK)

    def error(self, message: str) -> NoReturn:
        raise Said(status.harmless(f"{self.prog}: {message}\nSee `{self.prog} --help`.\n"), status.USAGE)


def parse(argv: Sequence[str]) -> Namespace:
    words = list(argv)
    at = 2 if words[:1] in (["-L"], ["--server"]) else int(bool(words) and words[0].startswith(("-L", "--server=")))
    command, rest = words[at : at + 1], words[at + 1 :]
    if command and command[0] in _TAKE_TEXT and len(rest) == 2 and not rest[0].startswith("-"):
        words[at + 1 : at + 1] = ["--"]  # whatever the one word after the name looks like, it can only be the text
    if command and not command[0].startswith("-") and command[0] not in subcommands():
        hint = f"; for tmux's commands, there is {PROGRAM}-tmux" * ("-" in command[0])
        parser().error(f"there is no command {command[0]!r}{hint}")
    after: list[str] = []
    if command in (["new"], ["complete"]) and "--" in rest:
        words, after = words[: at + 1 + rest.index("--")], rest[rest.index("--") + 1 :]
    arguments, unknown = parser().parse_known_args(words)
    if unknown:
        hint = "; put -- before the program" * (arguments.command == "new" and not after)
        subcommands()[arguments.command].error(f"unrecognized arguments: {' '.join(unknown)}{hint}")
    if after:
        arguments.program = ["--", *after]
    if getattr(arguments, "text", None) == []:  # argparse drops a "--" even when it is the text
        arguments.text = "--"
    return arguments


def subcommands() -> dict[str, ArgumentParser]:
    return _build()[1]


def parser() -> ArgumentParser:
    return _build()[0]


@cache
def _build() -> tuple[ArgumentParser, dict[str, ArgumentParser]]:
    layout = partial(argparse.RawDescriptionHelpFormatter, width=HELP_WIDTH)
    examples = _examples("new py -- python3", "run py '6 * 7'", "attach py", "ask -p 'Say hello.' -- claude")
    top = _Parser(
        PROGRAM,
        description="Drive REPLs, shells and agents.",
        epilog=examples,
        formatter_class=layout,
        allow_abbrev=False,
    )
    top.add_argument("--version", action="version", version=f"{PROGRAM} {VERSION}")
    top.add_argument("-L", "--server", metavar="NAME", help="default: $REPLDRIVE_SERVER, or 'default'")
    commands = top.add_subparsers(required=True, metavar="COMMAND", dest="command")

    def command(name: str, summary: str, *examples: str, details: str = "", serverless: bool = False) -> ArgumentParser:
        description, epilog = f"{summary}\n\n{details}", _examples(*examples)
        sub = commands.add_parser(
            name, help=summary, description=description, epilog=epilog, formatter_class=layout, allow_abbrev=False
        )
        if not serverless:
            sub.add_argument("-L", "--server", metavar="NAME", default=argparse.SUPPRESS, help="the server to use")
        return sub

    for add in (_starting, _typing, _looking, _managing, _sharing, _serverless):
        add(command)
    commands.add_parser("complete").set_defaults(program=[])  # what the completion scripts call
    return top, dict(commands.choices)


def _examples(*examples: str) -> str:
    lines = (example if PROGRAM in example else f"{PROGRAM} {example}" for example in examples)
    return "examples:\n" + "".join(f"  {line}\n" for line in lines) + "\n" + _STATUSES


def _on_session(sub: ArgumentParser, *, timeout: str | None = None, json: str = "the outcome") -> ArgumentParser:
    sub.add_argument("name", metavar="NAME")
    if timeout:
        sub.add_argument("--timeout", type=float, metavar="S", help=f"default: {timeout}; 'inf' for no limit")
    if json:
        sub.add_argument("--json", action="store_true", help=f"print {json} as JSON")
    return sub


def _starting(command: Any) -> None:
    new = command(
        "new",
        "Start a program in the background, under a name.",
        "new py -- python3",
        "new review --wait --cwd ~/project -- claude",
        details="It gets your folder and environment. With no program, it is your shell.",
    )
    _on_session(new, timeout="60", json="the session's facts")
    new.add_argument("--wait", action="store_true", help="return when it is ready, having answered start-up dialogs")
    new.add_argument(
        "--access", choices=("collaborate", "observe", "sealed"), help="what all but a person in `attach` may do"
    )
    _program_options(new)
    new.usage = "%(prog)s NAME [OPTION]... [-- PROGRAM [ARGUMENT]...]"
    new.set_defaults(program=[])


def _typing(command: Any) -> None:
    turn = "60, or 1800 for an agent"
    run = command(
        "run",
        "Submit text, wait for the end of that turn, and print its output.",
        "run py '6 * 7'",
        "git diff | repldrive run review - --literal",
        "run review 'Run the tests.' --answer 'Do you want to proceed?=Yes'",
        details="The exit status of a shell's command is passed on.",
    )
    submit = command(
        "submit",
        "Submit text, or queue it behind the running turn, and print the turn's number.",
        "submit review 'Now fix what you found.'",
        details="The turn goes on by itself. `finish --turn` waits for its result.",
    )
    finish = command(
        "finish",
        "Go on waiting for a turn that stopped at a timeout or a question.",
        "finish review",
        "finish review --turn 2",
    )
    finish.add_argument("--turn", type=int, metavar="N", help="as `submit` printed it; default: the last")
    send = command(
        "send",
        "Submit text, and do not wait for what it does.",
        "send review /clear",
        "send sh 'echo half a line' --no-enter",
        "pass show db | repldrive send db - --secret",
    )
    for sub in (run, finish):
        _answer_option(_on_session(sub, timeout=turn, json="the whole result"))
        _stall_option(sub)
    _answer_option(_on_session(submit, timeout="60"))
    _on_session(send, timeout="60")
    for sub in (run, submit, send):
        sub.add_argument("text", metavar="TEXT", help="or - for standard input")
        sub.add_argument("--literal", action="store_true", help="an agent is not to read the text as a command")
    how = send.add_mutually_exclusive_group()
    how.add_argument("--no-enter", action="store_true", help="type it verbatim, whatever the program is doing")
    how.add_argument("--type-ahead", action="store_true", help="do not wait for a program that is busy")
    how.add_argument("--secret", action="store_true", help="it is a password: wait for its prompt, and log nothing")

    keys = command("keys", "Press named keys.", "keys sh C-c", "keys editor Escape : q Enter")
    _on_session(keys, timeout="30").add_argument("keys", nargs="+", metavar="KEY")
    choose = command("choose", "Answer a dialog with one of its options.", "choose review Yes")
    label_help = "the option, or its start; or all the checkboxes to tick"
    _on_session(choose, timeout="30").add_argument("labels", nargs="*", metavar="LABEL", help=label_help)
    choose.add_argument("--text", dest="free_text", metavar="TEXT", help="for the option that takes free text")
    choose.add_argument("--dialog", metavar="ID", help="write nothing unless this dialog is still waiting")
    _on_session(command("interrupt", "Stop what a program is doing, and wait for ready.", "interrupt sh"), timeout="30")
    cancel = command("cancel", "Withdraw a turn that is queued. Exit with 1 if it has begun.", "cancel review 2")
    _on_session(cancel).add_argument("turn", type=int, metavar="TURN")


def _looking(command: Any) -> None:
    wait = command(
        "wait",
        "Wait until a program is ready, or for text, quiet or its exit.",
        "wait review",
        "wait server --text 'Listening on' --timeout 120",
        "wait build --exit",
        details="Text is looked for in what the program drew since the last send, and not in the echo.",
    )
    what = _on_session(wait, timeout="60 for ready, otherwise 30").add_mutually_exclusive_group()
    what.add_argument("--ready", action="store_true", help="the default")
    what.add_argument("--text", metavar="T")
    what.add_argument("--pattern", metavar="P", help="a regular expression; the match is printed")
    what.add_argument("--quiet", type=float, metavar="S", help="for so long without output")
    what.add_argument("--exit", action="store_true", help="the exit code is printed")
    wait.add_argument("--anywhere", action="store_true", help="look for the text on the whole screen")
    _answer_option(wait)

    capture = command("capture", "Print the screen.", "capture py --history", "capture editor --format svg > a.svg")
    _on_session(capture, json="the text")
    capture.add_argument("--history", action="store_true", help="with what has scrolled off")
    capture.add_argument("--join", action="store_true", help="undo soft wraps")
    capture.add_argument("--format", choices=("text", "debug", "json", "ansi", "html", "svg"), default="text")

    ls = command("ls", "List the sessions. A ! marks each one that needs someone.", "ls", "ls --json", "ls --watch")
    form = ls.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print the sessions' facts as a JSON list")
    form.add_argument("-w", "--watch", action="store_true", help="show them live, and answer or attach to them")
    _on_session(command("has", "Exit with 0 if a session is running, and otherwise 1.", "has py && echo running"))

    events = command(
        "events",
        "Print what happens in a session, or in all, as JSON lines.",
        "events review",
        "events --timeout 0",
        details="It begins with the oldest that is kept. For one session, it ends at the program's exit.",
    )
    events.add_argument("name", nargs="?", metavar="NAME")
    events.add_argument("--since", type=int, metavar="CURSOR", help="only those after the event with this cursor")
    events.add_argument("--timeout", type=float, metavar="S", help="end when none has come for so long")

    attach = command(
        "attach",
        "Watch a session and type into it, as a person.",
        "attach review",
        "attach review --read-only",
        details="Ctrl-] and then d detaches. After Ctrl-], the last row lists the other keys; [ scrolls back.\n"
        "While you type, the agent's writes wait.",
    )
    _on_session(attach, json="")
    how = attach.add_mutually_exclusive_group()
    how.add_argument("-r", "--read-only", action="store_true", help="only watch")
    how.add_argument("--resize", action="store_true", help="keep the session at this terminal's size")
    attach.add_argument("--prefix", default="C-]", metavar="KEY", help="in place of %(default)s")
    attach.add_argument("--lease", type=float, metavar="S", help="idle seconds that return the keyboard; default: 3")


def _managing(command: Any) -> None:
    resize = _on_session(command("resize", "Change a session's size.", "resize editor 24 80"))
    resize.add_argument("rows", type=int, metavar="ROWS")
    resize.add_argument("cols", type=int, metavar="COLS")
    _on_session(command("kill", "End a program and all that it started. An unknown name is success.", "kill py"))

    server = command(
        "server",
        "Start or stop the background server, or describe it.",
        "server status",
        "server start --max-sessions 20 --idle-timeout 3600",
        details="It starts by itself when it is needed. stop ends all of its sessions.\n"
        "bridge is what connect(via=...) runs at the far end.",
    )
    server.add_argument("action", choices=("start", "stop", "status", "bridge"))
    server.add_argument("--json", action="store_true", help="print the status as JSON")
    server.add_argument("--max-sessions", type=int, metavar="N", help="default: 1000")
    server.add_argument("--idle-timeout", type=float, metavar="S", help="kill sessions that are unused for so long")
    server.add_argument("--linger", type=float, metavar="S", help="leave when empty for so long; default: 3600")
    server.add_argument("--foreground", action="store_true", help="for a service manager; it then never leaves")


def _sharing(command: Any) -> None:
    web = command(
        "web",
        "Serve a panel that shows the sessions in a browser, where you can step in.",
        "web",
        "web -L pipeline --port 8700",
        details="It prints an address on this machine. Whoever has that address can type into every session.",
    )
    web.add_argument("--port", type=int, default=0, metavar="N", help="default: any that is free")
    web.add_argument("--json", action="store_true", help="print the address as JSON")

    mcp = command(
        "mcp",
        "Serve the eight terminal tools to an MCP host, on the standard streams.",
        "claude mcp add terminal -- repldrive mcp",
        "mcp --strategy force --prefer-repl --max-sessions 4",
        details="The terminals live in the background server, so a person can attach to them.",
    )
    mcp.add_argument(
        "--strategy",
        choices=("interactive", "one-off", "force"),
        default="interactive",
        help="when the model is told to use them: for interactive work, only if it must, or always",
    )
    mcp.add_argument("--prefer-repl", action="store_true", help="tell it to open a REPL first, for trying code")
    mcp.add_argument("--max-sessions", type=int, default=16, metavar="N", help="open at once; default: %(default)s")
    mcp.add_argument(
        "--idle-timeout",
        type=float,
        default=3600,
        metavar="S",
        help="kill one unused for so long; default: %(default)s",
    )


def _serverless(command: Any) -> None:
    ask = command(
        "ask",
        "Start a program, run each prompt in it, and print the answers. It needs no server.",
        "ask -p 'Review the last commit.' -- claude",
        "git diff | repldrive ask --literal -- codex",
        "ask -p 'Run the tests.' --answer 'Do you want to proceed?=Yes' -- claude",
        "ask --json -p 'x = 6' -p 'x * 7' -- python3",
        serverless=True,
    )
    ask.add_argument("-p", "--prompt", action="append", dest="prompts", metavar="TEXT", help="default: standard input")
    ask.add_argument(
        "-f", "--file", action="append", dest="prompts", type=Path, metavar="FILE", help="or - for standard input"
    )
    ask.add_argument("--literal", action="store_true", help="an agent is not to read the text as a command")
    ask.add_argument("--timeout", type=float, metavar="S", help="for each prompt; default: 60, or 1800 for an agent")
    _stall_option(ask)
    ask.add_argument("--json", action="store_true", help="print whole results, one object a line")

    doctor = command(
        "doctor",
        "Start a program, send no prompt, and say which signals it gave.",
        "doctor",
        "doctor claude",
        "doctor --profile mine.toml -- ./start-agent --flag",
        details="With no program, it checks repldrive itself on this machine; paste the report into an issue."
        " --trace then names a folder, which gets a trace of each check.",
        serverless=True,
    )
    doctor.add_argument("--no-dismiss", action="store_true", help="leave the start-up dialogs unanswered")
    doctor.add_argument("--timeout", type=float, default=DOCTOR_TIMEOUT, metavar="S", help="default: %(default)g")
    doctor.add_argument("--json", action="store_true", help="print the report as one object")
    for sub in (ask, doctor):
        _program_options(sub)
        sub.add_argument("program", nargs=argparse.REMAINDER, metavar="-- PROGRAM...")

    explain = command(
        "explain",
        "Replay a trace, and say why each turn ended, or did not.",
        "REPLDRIVE_TRACE=traces python pipeline.py; repldrive explain traces/sh-*.trace",
        "explain bug.trace --at 12.5",
        details="It prints each call and write, and each change of phase with its rule and certainty.",
        serverless=True,
    )
    explain.add_argument("trace", type=Path, metavar="TRACE")
    explain.add_argument("--at", type=float, metavar="SECONDS", help="also print the screen at that time")

    shim = command(
        "tmux-shim",
        "Write a `tmux` that runs on repldrive into a folder, for putting on PATH.",
        "tmux-shim ~/.local/share/tmux-shim",
        details="Scripts and programs that find it there then need no tmux. It replaces no file but its own.",
        serverless=True,
    )
    shim.add_argument("folder", metavar="DIR")

    completion = command(
        "completion",
        "Print a script that completes commands, options and session names.",
        'eval "$(repldrive completion bash)"',
        "repldrive completion fish | source",
        serverless=True,
    )
    completion.add_argument("shell", choices=("bash", "zsh", "fish"))


def _answer_option(sub: ArgumentParser) -> None:
    sub.add_argument(
        "--answer",
        action="append",
        default=[],
        metavar="TEXT=LABEL",
        help="at a dialog or a question with TEXT, choose or type LABEL; none accepts the default",
    )


def _stall_option(sub: ArgumentParser) -> None:
    sub.add_argument("--stall-timeout", type=float, metavar="S", help="give up after so long with no sign of progress")


def _program_options(sub: ArgumentParser) -> None:
    _answer_option(sub)
    sub.add_argument("--cwd", metavar="DIR")
    sub.add_argument("--env", action="append", default=[], metavar="K=V", help="set a variable")
    sub.add_argument("--clean-env", action="store_true", help="pass on only PATH, HOME, the locale and --env")
    sub.add_argument("--rows", type=int, metavar="N", help=f"default: {ROWS}")
    sub.add_argument("--cols", type=int, metavar="N", help=f"default: {COLS}")
    sub.add_argument("--history", type=int, metavar="N", help=f"lines of output that are kept; default: {HISTORY}")
    sub.add_argument("--profile", metavar="NAME|FILE")
    sub.add_argument("--resume", metavar="ID", help="go on with this conversation of an agent's")
    sub.add_argument("--record", metavar="FILE", help="also write an asciicast")
    sub.add_argument("--trace", metavar="FILE", help="also write a trace, for `explain`")
