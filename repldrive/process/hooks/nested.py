"""Gives the hook to a shell that is started from a driven one. Its rc files could name a history file otherwise."""

from __future__ import annotations

import re
import shlex
import sys
from pathlib import Path

from msgspec.structs import replace

from repldrive.process import history, hooks
from repldrive.protocol.requests import Launch

# In bash and zsh, the hook binds this key to run the code that follows it, up to a BEL.
_EVALUATE = "\x1b[98~"
_STARTS_SHELL = re.compile(
    r"(?:(?P<exec> *exec +)|(?:.*(?:&&|;))? *)(?P<program>[\w/.-]+|\$SHELL)(?P<flags>(?: +-[\w-]+)*)\s*"
).fullmatch
#: Characters in a command that is looked into.
MAX_COMMAND = 1000
_IS_PLAIN_PATH = re.compile(r"[\w/.-]+").fullmatch
_SHELLS = {"bash": "bash", "zsh": "zsh", "fish": "fish", "pwsh": "powershell"}


def keys_before(command: str, outer: Launch) -> str:
    """What bash or zsh is sent before `command`; nothing unless that ends by starting a shell.

    The keys show nothing. They define a function in the place of that shell's name, which starts it with the
    hook. The function goes when it is called, or else at the next prompt.
    """
    found = len(command) <= MAX_COMMAND and _STARTS_SHELL(command.replace('"$SHELL"', "$SHELL"))
    if not found or sys.platform == "win32":
        return ""
    word = found["program"]
    program = outer.env.get("SHELL", "") if word == "$SHELL" else word
    shell = _SHELLS.get(Path(program).name)
    env = {name: outer.env[name] for name in history.VARIABLES if name in outer.env}
    plain = replace(outer, program=program, argv=[program, *found["flags"].split()], env=env)
    hooked = hooks.hooked(plain, shell, None) if shell and _IS_PLAIN_PATH(program) else None
    if hooked is None:
        return ""
    saved = [f'${{{name}+"REPLDRIVE_SAVED_{name}=${name}"}}' for name in hooks.BORROWED if name in hooked.env]
    settings = [f"{name}={value}" for name, value in hooked.env.items()]
    name, how = ("exec", "builtin exec") if found["exec"] else (program, "command")
    start = " ".join([how, "env", *saved, shlex.join([*settings, *hooked.argv])])
    if not found["exec"]:  # in `bash script && bash`, the first to call it is another
        start = f'if [ "$*" = {shlex.quote(" ".join(plain.argv[1:]))} ]; then {start}; else command {program} "$@"; fi'
    is_in_the_way = f'[ "{word}" != {program} ] || typeset -f {name} >/dev/null || alias {program} >/dev/null'
    define = f"function {name} {{ unset -f {name}; {start}; }}; __repldrive_stand_in={name}"
    return f"{_EVALUATE}{is_in_the_way} || {{ {define}; }}\a"
