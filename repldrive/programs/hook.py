"""Starts a shell so that it marks its prompts and its commands' ends (OSC 133), with its own rc files still loaded.

A shell's folder has a `hook.py` with a subclass of `Hook`, and the script which that has the shell load. The script
writes `ESC ] 133 ; KIND ; ... ; rd=NONCE BEL`:

A  A prompt is coming. It may end in `cwd=`, and so may B.
B  It has been drawn. With `k=s` it is a continuation prompt, and with `k=q` a builtin's question.
C  A command's output begins; or with `k=p`, text of the shell's own that comes before that.
D  It has ended, with this status. `skip=` is what the shell itself has written since.

A mark in a prompt that an editor may draw again has a count, `n=`, after the nonce. `Hook.launch` has the variables
that tell the script what to do.
"""

from __future__ import annotations

import re
import shlex
import sys
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from repldrive.process.windows import paths
from repldrive.programs import greeting
from repldrive.protocol.requests import Launch

#: Variables through which a hook is loaded. Its script puts them back.
BORROWED = ("ENV", "ZDOTDIR")


class Invocation(NamedTuple):
    """What has the shell load its hook."""

    arguments: list[str]
    env: dict[str, str]


class Hook:
    """This one is for a program that has none. A subclass defines `start`, and whatever else differs."""

    #: Each is set to `cat` once the rc files have run, unless the caller set it.
    pagers: Collection[str] = "PAGER GIT_PAGER MANPAGER SYSTEMD_PAGER GH_PAGER BAT_PAGER PSQL_PAGER AWS_PAGER".split()
    #: The script runs only after the rc files, so it is given a copy of the variables that those may change.
    runs_after_rc_files = False
    #: Its rc files can name a history file, so one that another shell starts is given the hook too.
    is_for_nested_shells = False
    #: With no job control, its children are in its own process group.
    shares_its_group = False
    #: Told of a new size just as it accepts a line, it draws that line again.
    redraws_accepted_line = False
    #: It asks where the cursor is, and waits, as a command ends.
    asks_for_cursor = False
    #: On Windows, its folders are those of another system.
    has_foreign_paths = False
    #: The script binds this key to run the bash or zsh code that follows it, up to a BEL, and to show nothing.
    evaluate_key: str | None = None
    #: For a console that drops marks: a command of the script's that prints the last status, and keeps it.
    print_status: str | None = None
    #: A command of the script's that puts the marks back. See `may_have_lost_marks`.
    reinstall = ""
    #: It parses and runs the commands of a paste one by one, and marks nothing for one that it cannot parse.
    runs_paste_in_steps = False
    #: Its editor asks for bracketed paste at each prompt.
    takes_pastes = False
    #: Its editor ends each row of a long echo with a newline; and can be given a tab, after Ctrl-V or in a paste.
    breaks_echo_into_rows = False
    takes_tabs = True
    #: Bytes in a typed line, past which its editor or a far terminal drops the rest; 0 for no limit.
    line_limit = 0
    #: Bytes that its editor reads at a time, if it hangs when those end inside a character, as ksh93's does.
    reads_at_once = 0
    #: It draws its prompt before its editor is up, so that text which is typed at once is echoed twice.
    prompts_early = False
    #: Its `read` draws a question just as it draws a prompt.
    asks_as_it_prompts = False
    #: Its options after which comes a value, and no script.
    options_with_value = r"[-+][a-zA-Z]*[oO]|--(?:rcfile|init-file|emulate)"
    #: For a shell that is running already: its syntax, and the files of this folder that are typed into it.
    syntax: greeting.Syntax | None = None
    typed_files: Sequence[str] = ()

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def start(self, arguments: list[str], launch: Launch) -> Invocation | None:
        """None unless every argument is one that is known to leave the shell interactive."""
        return None

    def may_have_lost_marks(self, command: str, is_at_prompt: bool) -> bool:
        """Asked of one with `reinstall` that waits for a line after `command`, and has marked no prompt."""
        if re.search(r"\b(?:read|exec)\b", command):  # in doubt, it is one of these that waits
            return False
        return bool(re.search(r"\bPS1\b", command) or (is_at_prompt and re.search(r"(?:^|[;&|]) *\. ", command)))

    def launch(self, plain: Launch, nonce: str | None, history: Collection[str]) -> Launch | None:
        """With no nonce, the script only keeps the variables named by `history` as they are, and marks nothing."""
        start = self.start(plain.argv[1:], plain)
        if start is None:
            return None
        env = plain.env | start.env | {"REPLDRIVE_HISTORY": " ".join(history)}
        env |= {f"REPLDRIVE_SAVED_{name}": plain.env[name] for name in BORROWED if name in start.env.keys() & plain.env}
        if self.runs_after_rc_files:
            env |= {f"REPLDRIVE_OURS_{name}": plain.env[name] for name in history if name in plain.env}
        if nonce is None:
            env["REPLDRIVE_ONLY_HISTORY"] = "1"
        else:
            pagers = " ".join(name for name in self.pagers if name not in plain.given)
            env |= {"REPLDRIVE_NONCE": nonce, "REPLDRIVE_PAGERS": pagers}
        return replace(plain, argv=[plain.argv[0], *start.arguments], env=env)

    def typed(self, nonce: str, variables: Mapping[str, str], *, keeps_history: bool) -> str:
        """The input that follows the shell's answer to `greeting.line`."""
        assert self.syntax
        export, own = self.syntax.export, {"REPLDRIVE_NONCE": nonce, "REPLDRIVE_KEEPS_HISTORY": "1" * keeps_history}

        def exported(values: Mapping[str, str]) -> str:
            return "; ".join(export.format(name, shlex.quote(value)) for name, value in values.items())

        scripts = [(self.folder / name).read_text("utf-8") for name in self.typed_files]
        lines = map(
            str.strip, "\n".join([exported(own), *scripts, exported(variables), self.syntax.ending]).split("\n")
        )
        return self.syntax.as_input("\n".join(line for line in lines if line and not line.startswith("#")))


def all_match(pattern: str, arguments: list[str]) -> bool:
    return all(re.fullmatch(pattern, argument) for argument in arguments)


def without_option(option: str, arguments: list[str]) -> list[str]:
    """Less each option that matches, and the value after it."""
    taken = {
        at + step for at, argument in enumerate(arguments[:-1]) if re.fullmatch(option, argument) for step in (0, 1)
    }
    return [argument for at, argument in enumerate(arguments) if at not in taken]


def as_env_file(path: Path) -> str:
    """The value of $ENV that names it. A POSIX shell expands that before it reads the file."""
    return re.sub(r"[$`\\]", r"\\\g<0>", paths.for_msys(str(path)) if sys.platform == "win32" else str(path))
