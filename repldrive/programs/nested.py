"""Gives the hook to a shell that is started from a driven one. Its rc files could name a history file otherwise."""

from __future__ import annotations

import re
import shlex
import sys

from msgspec.structs import replace

from repldrive.errors import InputError
from repldrive.programs import history
from repldrive.programs.hook import BORROWED
from repldrive.programs.registry import Registry
from repldrive.protocol.requests import Launch

_STARTS_SHELL = re.compile(
    r"(?:(?P<exec> *exec +)|(?:.*(?:&&|;))? *)(?P<program>[\w/.-]+|\$SHELL)(?P<flags>(?: +-[\w-]+)*)\s*"
).fullmatch
#: Characters in a command that is looked into.
MAX_COMMAND = 1000
_IS_PLAIN_PATH = re.compile(r"[\w/.-]+").fullmatch


def keys_before(command: str, outer: Launch, evaluate_key: str, programs: Registry) -> str:
    """What bash or zsh is sent before `command`; nothing unless that ends by starting a shell.

    The keys show nothing. They define a function in the place of that shell's name, which starts it with the
    hook. The function goes when it is called, or else at the next prompt.
    """
    found = len(command) <= MAX_COMMAND and _STARTS_SHELL(command.replace('"$SHELL"', "$SHELL"))
    if not found or sys.platform == "win32":
        return ""
    word = found["program"]
    program = outer.env.get("SHELL", "") if word == "$SHELL" else word
    try:
        hook = programs.hook(programs.hook_for(program))
    except InputError:  # a broken plug-in must not stop a command that only ends in its name
        return ""
    if not (hook.is_for_nested_shells and _IS_PLAIN_PATH(program)):
        return ""
    variables = history.variables(programs)
    env = {name: outer.env[name] for name in variables if name in outer.env}
    plain = replace(outer, program=program, argv=[program, *found["flags"].split()], env=env)
    hooked = hook.launch(plain, None, variables)
    if hooked is None:
        return ""
    saved = [f'${{{name}+"REPLDRIVE_SAVED_{name}=${name}"}}' for name in BORROWED if name in hooked.env]
    settings = [f"{name}={value}" for name, value in hooked.env.items()]
    name, how = ("exec", "builtin exec") if found["exec"] else (program, "command")
    start = " ".join([how, "env", *saved, shlex.join([*settings, *hooked.argv])])
    if not found["exec"]:  # in `bash script && bash`, the first to call it is another
        start = f'if [ "$*" = {shlex.quote(" ".join(plain.argv[1:]))} ]; then {start}; else command {program} "$@"; fi'
    is_in_the_way = f'[ "{word}" != {program} ] || typeset -f {name} >/dev/null || alias {program} >/dev/null'
    define = f"function {name} {{ unset -f {name}; {start}; }}; __repldrive_stand_in={name}"
    return f"{evaluate_key}{is_in_the_way} || {{ {define}; }}\a"
