"""PowerShell is given the script as text, since an execution policy may forbid running a file."""

from __future__ import annotations

import sys

from repldrive.programs.hook import Hook, Invocation, all_match, without_option
from repldrive.protocol.requests import Launch

_LOAD = ". ([scriptblock]::Create([IO.File]::ReadAllText($env:REPLDRIVE_HOOK)))"


class PowerShell(Hook):
    # Windows has no `cat`, but to these two the name means no pager at all.
    pagers = ("GIT_PAGER", "GH_PAGER") if sys.platform == "win32" else Hook.pagers
    is_for_nested_shells = True
    runs_after_rc_files = True
    shares_its_group = True
    asks_for_cursor = True

    def start(self, arguments: list[str], launch: Launch) -> Invocation | None:
        flags = without_option(r"(?i)--?(?:ep|executionpolicy|wd|workingdirectory)", arguments)
        if not all_match(r"(?i)--?(?:nol(?:ogo)?|nop(?:rofile)?|l(?:ogin)?|i(?:nteractive)?)", flags):
            return None
        return Invocation([*arguments, "-NoExit", "-Command", _LOAD], {"REPLDRIVE_HOOK": str(self.folder / "hook.ps1")})
