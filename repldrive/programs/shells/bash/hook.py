"""In POSIX mode bash reads $ENV and no other file, whatever its flags. The script leaves that mode at once."""

from __future__ import annotations

import re
import sys
from pathlib import Path

from repldrive.programs import greeting
from repldrive.programs.hook import Hook, Invocation, all_match, as_env_file, without_option
from repldrive.protocol.requests import Launch


class Bash(Hook):
    is_for_nested_shells = True
    redraws_accepted_line = True
    evaluate_key = "\x1b[98~"
    print_status = "__repldrive_status"
    takes_pastes = True
    runs_paste_in_steps = True
    syntax = greeting.SH
    typed_files = ("marks.bash", "history.bash", "typed.bash")

    def start(self, arguments: list[str], launch: Launch) -> Invocation | None:
        env = {"ENV": as_env_file(self.folder / "hook.bash")}
        if sys.platform == "win32":
            env["CHERE_INVOKING"] = "1"  # or MSYS2's /etc/profile changes to the home folder
        flags = list(arguments)
        for option in ("--rcfile", "--init-file"):
            if option in flags[:-1]:
                at = flags.index(option)
                env["REPLDRIVE_RCFILE"] = flags[at + 1]
                del flags[at : at + 2]
        if not all_match(r"--(?:norc|noprofile|login|noediting)|-[ileux]+", without_option("[-+][oO]", flags)):
            return None
        if "posix" in flags or "POSIXLY_CORRECT" in launch.env:
            return None
        env["REPLDRIVE_FLAGS"] = " ".join(flags)
        if sys.platform == "darwin" and Path(launch.program).resolve() == Path("/bin/bash").resolve():
            return self._as_rc_file(flags, env)
        return Invocation(["--posix", *flags], env)

    def _as_rc_file(self, flags: list[str], env: dict[str, str]) -> Invocation | None:
        """Apple's build ignores $ENV, except as sh. A login shell ignores this too, so its hook is typed later."""
        if any(re.fullmatch(r"--login|-\w*l\w*", flag) for flag in flags):
            return None
        return Invocation(["--rcfile", str(self.folder / "hook.bash"), *(f for f in flags if f != "--norc")], env)
