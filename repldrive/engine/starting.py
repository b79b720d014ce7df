"""What a program's profile adds to its launch."""

from __future__ import annotations

import os
from typing import NamedTuple

from msgspec.structs import replace

from repldrive.process import history, hooks
from repldrive.process.interface import carries_marks
from repldrive.profiles import catalog
from repldrive.profiles.profile import Profile
from repldrive.profiles.shells import quirks
from repldrive.protocol.requests import Launch, New


class Start(NamedTuple):
    launch: Launch
    profile: Profile
    #: What the marks of the shell's hooks carry; None if it has no hooks.
    nonce: str | None = None


def plan(request: New) -> Start:
    launch = request.launch
    profile = request.profile or catalog.for_program(launch.argv[0])
    if request.untouched:
        return Start(launch, catalog.builtin()["generic"] if profile.hooks else profile)
    launch = history.without_history(launch)
    if profile.hooks is None:
        shell = catalog.for_program(launch.argv[0]).hooks
        return Start((shell and hooks.hooked(launch, shell, None)) or launch, profile)
    nonce = os.urandom(8).hex()
    if carries_marks():
        if hooked := hooks.hooked(launch, profile.hooks, nonce):
            return Start(hooked, profile, nonce)
    elif quirks(profile.hooks).can_print_status and (hooked := hooks.hooked(launch, profile.hooks, "")):
        unmarked = replace(catalog.builtin()["unhooked"], name=profile.name, status_probe=hooks.PRINT_STATUS)
        return Start(hooked, request.profile or unmarked)
    return Start(hooks.hooked(launch, profile.hooks, None) or launch, request.profile or catalog.builtin()["generic"])
