"""What a program's profile and hook add to its launch."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from repldrive.errors import InputError
from repldrive.process.spawning import carries_marks
from repldrive.profiles.profile import Profile
from repldrive.programs import history, registry, roles
from repldrive.programs.hook import Hook
from repldrive.programs.registry import Registry
from repldrive.programs.roles import Role
from repldrive.protocol.requests import Launch, New


class Start(NamedTuple):
    launch: Launch
    profile: Profile
    programs: Registry
    #: The hook that marks the shell's prompts, and what those marks carry. With no nonce, there are no marks.
    hook: Hook
    nonce: str | None
    #: The caller named the profile, and it holds whatever has the terminal.
    is_fixed: bool
    #: What a shell exports when it is given its hook later; and whether that is to go on saving its history.
    variables: Mapping[str, str] = {}
    keeps_history: bool = False


def plan(request: New) -> Start:
    """It reads the disk and runs a plug-in's code, so it belongs in a thread."""
    start, launch = _with_hook(request), request.launch
    variables = _without_pagers(launch)
    if not request.untouched:
        variables |= history.turned_off_anywhere(launch, start.programs)
    return start._replace(variables=variables, keeps_history="HISTFILE" not in variables)


def _without_pagers(launch: Launch) -> dict[str, str]:
    return {name: "cat" for name in Hook.pagers if name not in launch.given}


def _resuming(launch: Launch, profile: Profile, conversation: str) -> Launch:
    if not (profile.resume and profile.journal):
        problem = f"resume= needs an agent whose profile has `resume` and `journal`, which {profile.name!r} has not"
        raise InputError(f"{problem}. If {launch.argv[0]!r} starts such an agent, name that with profile=")
    argv, added = launch.argv, [word.replace("{id}", conversation) for word in profile.resume]
    at = argv.index("--") if "--" in argv and os.path.basename(argv[0]) in profile.programs else len(argv)
    return replace(launch, argv=[*argv[:at], *added, *argv[at:]])


def _with_hook(request: New) -> Start:
    launch, programs = request.launch, registry.current()
    profile = request.profile or programs.for_program(launch.argv[0])

    def unmarked(launch: Launch, profile: Profile) -> Start:
        return Start(launch, profile, programs, programs.hook(None), None, is_fixed=request.profile is not None)

    if request.untouched:
        return unmarked(launch, programs.generic if profile.hooks else profile)
    if request.resume:
        launch = _resuming(launch, profile, request.resume)
    if profile.journal:
        programs.journal(profile.journal)  # so that a broken reader is named now, and not in the middle of a turn
    launch = history.without_history(launch, programs)
    # A shell's hook does this after its rc files. Windows has no `cat`.
    if roles.of_argv(launch.argv, programs) is Role.REPL and sys.platform != "win32":
        launch = replace(launch, env=launch.env | _without_pagers(launch))
    hook = programs.hook(profile.hooks or programs.hook_for(launch.argv[0]))

    def hooked(nonce: str | None) -> Launch | None:
        try:
            return hook.launch(launch, nonce, history.variables(programs))
        except Exception as error:
            raise InputError(f"{hook.folder / 'hook.py'} failed: {type(error).__name__}: {error}") from None

    if profile.hooks and carries_marks():
        if marking := hooked(nonce := os.urandom(8).hex()):
            return Start(marking, profile, programs, hook, nonce, is_fixed=False)
    elif profile.hooks and hook.print_status and (silent := hooked("")):
        probed = replace(programs.profiles["unhooked"], name=profile.name, status_probe=hook.print_status)
        return unmarked(silent, request.profile or probed)
    return unmarked(hooked(None) or launch, request.profile or (programs.generic if profile.hooks else profile))
