"""Has WSL start the user's shell, with bash's script if that shell is bash."""

from __future__ import annotations

from repldrive.programs.hook import Hook, Invocation, without_option
from repldrive.protocol.requests import Launch

_SCRIPT = "case $SHELL in */bash) ENV=$REPLDRIVE_HOOK REPLDRIVE_FLAGS=-l exec bash --posix -l;; esac; exec $SHELL -l"
# Only variables that are named in WSLENV cross over, and /p has WSL translate a path by its own mounts.
_SHARED = "REPLDRIVE_HOOK/up:REPLDRIVE_NONCE/u:REPLDRIVE_PAGERS/u:REPLDRIVE_ONLY_HISTORY/u"


class Wsl(Hook):
    has_foreign_paths = True

    def start(self, arguments: list[str], launch: Launch) -> Invocation | None:
        if without_option("-[du]|--(?:distribution|user|cd)", arguments):
            return None
        shared = ":".join(filter(None, [launch.env.get("WSLENV"), _SHARED]))
        env = {"REPLDRIVE_HOOK": str(self.folder.with_name("bash") / "hook.bash"), "WSLENV": shared}
        return Invocation([*arguments, "--exec", "sh", "-c", _SCRIPT], env)
