"""A plain sh has only its prompt to carry the marks, so a command that replaces the prompt takes them along."""

from __future__ import annotations

from pathlib import Path

from repldrive.programs import greeting
from repldrive.programs.hook import Hook, Invocation, all_match, as_env_file
from repldrive.protocol.requests import Launch


class Sh(Hook):
    reinstall = "__repldrive_install"
    syntax = greeting.SH
    typed_files = ("marks.sh", "typed.sh")
    line_limit = 4095

    def start(self, arguments: list[str], launch: Launch) -> Invocation | None:
        if not all_match(r"-[ileux]+", arguments) or Path(launch.program).resolve().name == "busybox":
            return None
        return Invocation(arguments, {"ENV": as_env_file(self.folder / "hook.sh")})
