"""tcsh can be pointed at no other file than the user's own, so its hook is always typed."""

from __future__ import annotations

from repldrive.programs import greeting
from repldrive.programs.hook import Hook


class Tcsh(Hook):
    syntax = greeting.CSH
    typed_files = ("typed.csh",)
    line_limit = 4095
