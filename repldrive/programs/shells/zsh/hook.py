"""zsh reads the `.zshenv` in this folder, which puts $ZDOTDIR back and goes on to the user's files."""

from __future__ import annotations

import re

from repldrive.programs import greeting
from repldrive.programs.hook import Hook, Invocation, all_match, without_option
from repldrive.protocol.requests import Launch


class Zsh(Hook):
    is_for_nested_shells = True
    evaluate_key = "\x1b[98~"
    takes_pastes = True
    syntax = greeting.SH
    typed_files = ("marks.zsh", "../sh/unsave.sh", "typed.zsh")

    def start(self, arguments: list[str], launch: Launch) -> Invocation | None:
        known = r"-[ildf]+|--(?:login|interactive|no-?rcs|no-?global-?rcs)"
        if not all_match(known, without_option("[-+]o", arguments)):
            return None
        if any("rcs" in flag.lower() for flag in arguments if flag[0] not in "-+"):
            return None
        # With -f, zsh would not read the script either, so the script turns the rc files off in its stead.
        flags = [
            flag.replace("f", "i") if re.match(r"-\w", flag) else re.sub(r"--no-?rcs", "-i", flag) for flag in arguments
        ]
        return Invocation(flags, {"ZDOTDIR": str(self.folder), "REPLDRIVE_FLAGS": "-f" * (flags != arguments)})
