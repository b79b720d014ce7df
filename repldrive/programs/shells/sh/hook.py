"""A plain sh has only its prompt to carry the marks, so a command that replaces the prompt takes them along."""

from __future__ import annotations

import re

from repldrive.programs.hook import Hook, Invocation, all_match, as_env_file
from repldrive.protocol.requests import Launch


class Sh(Hook):
    reinstall = "__repldrive_install"

    def start(self, arguments: list[str], launch: Launch) -> Invocation | None:
        if not all_match(r"-[ileux]+", arguments):
            return None
        return Invocation(arguments, {"ENV": as_env_file(self.folder / "hook.sh")})

    def may_have_lost_marks(self, command: str, is_at_prompt: bool) -> bool:
        if re.search(r"\b(?:read|exec)\b", command):  # in doubt, it is one of these that waits
            return False
        return bool(re.search(r"\bPS1\b", command) or (is_at_prompt and re.search(r"(?:^|[;&|]) *\. ", command)))
