"""What kind of reader a command line starts. A prompt's text cannot tell, since any script may ask with `$ `."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from enum import StrEnum, auto
from itertools import groupby, pairwise
from typing import NamedTuple

from repldrive.process.interface import Member
from repldrive.programs.hook import Hook
from repldrive.programs.registry import Registry

#: Characters and words of a command that are looked into.
MAX_COMMAND = 4096
MAX_WORDS = 64


class Role(StrEnum):
    #: An interactive shell whose process is in sight; and one that a command only names, as in `ssh -t host zsh`.
    SHELL = auto()
    NAMED_SHELL = auto()
    #: An unknown program whose line ends in a shell's name, which may be a relay; or a container's own command.
    PERHAPS_SHELL = auto()
    #: Whatever an account has for its shell, which may be a router's command line.
    LOGIN = auto()
    #: A program that is known to prompt for commands, with no script to run.
    REPL = auto()
    #: Any other that is installed; a script in a file; code on the command line; and the shell's own `read`.
    PROGRAM = auto()
    SCRIPT = auto()
    ONE_LINER = auto()
    BUILTIN = auto()


class Reader(NamedTuple):
    pid: int
    role: Role
    #: For a shell, the name of its hook.
    hook: str | None = None


_INTERPRETERS = frozenset("python py pypy node deno bun ruby perl lua luajit tclsh php julia guile racket".split())
_REPLS = frozenset(
    """ipython bpython ptpython irb pry R sbcl clisp ghci ocaml utop erl iex scala jshell swipl octave gnuplot bc dc ed
    sqlite duckdb psql pgcli mysql mariadb redis-cli valkey-cli mongosh gdb lldb ftp sftp nu xonsh elvish cmd""".split()
)
_LOGINS = frozenset("su login mosh telnet newgrp chroot nix-shell".split())
#: These run the command at the end of their line somewhere else, as in `docker exec -it box sh`.
_RELAYS = _LOGINS | frozenset("docker podman nerdctl kubectl oc lxc incus nsenter unshare toolbox distrobox".split())
#: Programs that run the rest of their line, each with its options that take a value.
_WRAPPERS = {
    **dict.fromkeys("command builtin nohup time winpty busybox".split(), ""),
    "exec": "a",
    "env": "uC",
    "nice": "n",
    "rlwrap": "CDfHsS",
    "sshpass": "dfpP",
    "sudo": "CDghpRrTtUu",
    "doas": "Cu",
    "ssh": "BbcDEeFIiJLlmOoPpQRSWw",
}
#: Commands that neither ask anything nor draw what looks like a prompt.
_QUIET = frozenset("cd pushd export unset set setenv source . alias clear mkdir stty umask ulimit true :".split())
_READS = frozenset(["read", "select", "vared"])
# Of PowerShell's arguments, or those of an added shell.
_runs_and_exits = re.compile(r"(?is)(?!.*-noexit)(?:.* )?(?:--?(?:c|command|file) |\S+\.(?:ps1|\w*sh)\b)").match
_IS_ASSIGNMENT = re.compile(r"\w+=").match
_IS_INSTALLED = re.compile(r"/(?:s?bin|libexec|site-packages|node_modules)/").search


def of_job(members: Sequence[Member], programs: Registry) -> Reader | None:
    """Of processes that share the terminal, parents first."""
    readers = []
    for index, (pid, all_words, may_control_jobs) in enumerate(members, 1):
        words = [word[:MAX_COMMAND] for word in all_words[:MAX_WORDS]] or [""]
        role, name = _of_words(words, programs, is_process=True), _name(words[0])
        if role is Role.SHELL and may_control_jobs:
            return Reader(pid, role, programs.hook_for(_name(words[1]) if name == "busybox" else name))
        if index == len(members) or not programs.is_shell(name):
            readers.append(Reader(pid, Role.ONE_LINER if role is Role.SHELL else role))
    telling = [reader for reader in readers if reader.role in (Role.REPL, Role.LOGIN, Role.NAMED_SHELL)]
    return (telling or readers)[-1] if readers else None


def of_text(text: str, programs: Registry) -> Role:
    """Of a shell's command, whose processes are out of sight. What it does first must not be what is at the cursor."""
    commands = _simple_commands(text)
    if any(_READS.intersection(words[:3]) for words in commands):
        return Role.BUILTIN
    while len(commands) > 1 and commands[-1][0] in ("echo", "true", "exit"):
        commands.pop()
    loud = [words for words in commands if not _is_quiet(words)]
    if len(loud) != 1 or "<" in loud[0]:
        return Role.PROGRAM
    return _of_words(loud[0][:MAX_WORDS], programs)


def of_argv(argv: Sequence[str], programs: Registry) -> Role:
    return _of_words([word[:MAX_COMMAND] for word in argv[:MAX_WORDS]], programs)


def only_sets_up(text: str) -> bool:
    return all(map(_is_quiet, _simple_commands(text) or [["?"]]))


def _is_quiet(words: list[str]) -> bool:
    return words[0] in _QUIET or all(map(_IS_ASSIGNMENT, words))


def _simple_commands(text: str) -> list[list[str]]:
    """Near enough for any shell's syntax. None at all if the text cannot be split."""
    lexer = shlex.shlex(text.strip().replace("\n", " ; ") if len(text) <= MAX_COMMAND else "", None, True, True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""  # a Windows path has backslashes
    try:
        runs = groupby(lexer, key=lambda word: bool(word) and not word.strip(";&|()"))
        return [list(words) for is_operator, words in runs if not is_operator]
    except ValueError:
        return []


def _of_words(words: list[str], programs: Registry, *, is_process: bool = False) -> Role:
    while len(words) > 1 and _IS_ASSIGNMENT(words[0]):
        words = words[1:]
    name, arguments = _name(words[0]), words[1:]
    if name in _WRAPPERS:
        return _of_wrapped(name, arguments, programs, is_process)
    if name == "$SHELL" or programs.is_shell(name):
        if not (hook := programs.typed_hook("sh" if name == "$SHELL" else name)):
            return Role.ONE_LINER if _runs_and_exits(" ".join(arguments)[:MAX_COMMAND]) else Role.REPL
        if not _is_interactive(hook, arguments):
            return _of_shell_code(arguments, programs, is_process)
        return Role.SHELL if is_process else Role.NAMED_SHELL
    stem = name.rstrip("0123456789.")
    role = _of_interpreter(arguments, programs) if stem in _INTERPRETERS else None
    if role in (Role.REPL, Role.ONE_LINER):
        return role
    if stem in _REPLS or programs.is_named(name):
        return role or Role.REPL
    if _ends_in_shell(arguments, programs):
        return Role.NAMED_SHELL if name in _RELAYS else Role.PERHAPS_SHELL
    if role:
        return role
    if name in _RELAYS and not any(re.fullmatch(r"-\w*c|--command.*", word) for word in arguments):
        return Role.LOGIN if name in _LOGINS else _of_relayed(arguments, programs)
    return Role.SCRIPT if "/" in words[0] and not _IS_INSTALLED(words[0]) else Role.PROGRAM


def _of_relayed(arguments: list[str], programs: Registry) -> Role:
    """With no command, a container runs its own, which is most often a shell."""
    names = (_name(word).rstrip("0123456789.") for word in arguments)
    known = [at for at, name in enumerate(names) if name in _INTERPRETERS | _REPLS or programs.is_shell(name)]
    return _of_words(arguments[known[-1] :], programs) if known else Role.PERHAPS_SHELL


def _of_wrapped(name: str, arguments: list[str], programs: Registry, is_process: bool) -> Role:
    options, command = _split_options(arguments, _WRAPPERS[name])
    if name == "ssh":  # it takes options after the host too, and joins the rest for the far shell
        command = _split_options(command[1:], _WRAPPERS[name])[1]
        return of_text(" ".join(command), programs) if command else Role.LOGIN
    if command:
        return _of_words(command, programs, is_process=is_process and name == "busybox")
    return Role.LOGIN if name in ("sudo", "doas") and re.search("[is]", "".join(options)) else Role.PROGRAM


def _split_options(arguments: list[str], with_value: str) -> tuple[list[str], list[str]]:
    at = 0
    while at < len(arguments) and arguments[at].startswith("-"):
        letters = "" if arguments[at].startswith("--") else arguments[at][1:]
        taking = next((index for index, letter in enumerate(letters, 1) if letter in with_value), -1)
        at += 1 + (taking == len(letters))
    return [word for word in arguments[:at] if word.startswith("-")], arguments[at:]


def _of_interpreter(arguments: list[str], programs: Registry) -> Role:
    options, operands = _split_options(arguments, "XW")
    if any(re.fullmatch(r"-\w*i|-a|--interactive", option) for option in options):
        return Role.REPL
    if any(re.fullmatch(r"-[A-Za-z]*[ceE].*|-[pr]|--(?:eval|print).*", option) for option in options):
        return Role.ONE_LINER
    if not operands:
        return Role.SCRIPT if "-" in options else Role.REPL
    is_installed = "-m" in options or _IS_INSTALLED(operands[0])
    return _of_words([_name(operands[0]) or "-"], programs) if is_installed else Role.SCRIPT


def _of_shell_code(arguments: list[str], programs: Registry, is_process: bool) -> Role:
    """A process's children show for themselves."""
    code = [code for option, code in pairwise(arguments) if re.fullmatch(r"-\w*c", option)]
    role = of_text(code[0], programs) if code and not is_process else None
    return role if role in (Role.NAMED_SHELL, Role.LOGIN, Role.REPL) else Role.ONE_LINER


def _is_interactive(hook: Hook, arguments: list[str]) -> bool:
    """Of a shell: it has neither a command nor a script."""
    values = {at + 1 for at, word in enumerate(arguments) if re.fullmatch(hook.options_with_value, word)}
    words = [word for at, word in enumerate(arguments) if at not in values]
    if any(re.fullmatch(r"-[a-z]*c[a-z]*|--(?:command.*|version|help)", word) for word in words):
        return False
    return "-s" in words or all(word.startswith(("-", "+")) for word in words)


def _ends_in_shell(arguments: list[str], programs: Registry) -> bool:
    return any(
        (hook := programs.typed_hook(_name(word))) and _is_interactive(hook, arguments[at + 1 :])
        for at, word in enumerate(arguments[-8:], max(len(arguments) - 8, 0))
    )


def _name(program: str) -> str:
    """A login shell's begins with a dash."""
    return re.split(r"[/\\]", program)[-1].lstrip("-").removesuffix(".exe")
