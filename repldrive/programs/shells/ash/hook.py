"""BusyBox's shell takes the hook of any sh, but has a line editor of its own. It is always typed."""

from __future__ import annotations

from repldrive.programs import greeting
from repldrive.programs.hook import Hook


class Ash(Hook):
    reinstall = "__repldrive_install"
    syntax = greeting.SH
    typed_files = ("../sh/marks.sh", "../sh/typed.sh")
    breaks_echo_into_rows = True
    takes_tabs = False
    line_limit = 1022
