"""Each of these shells has an rc file of its own, which $ENV would displace. So the hook is always typed."""

from __future__ import annotations

from repldrive.programs import greeting
from repldrive.programs.hook import Hook


class Ksh(Hook):
    reinstall = "__repldrive_install"
    syntax = greeting.SH
    typed_files = ("../sh/marks.sh", "../sh/unsave.sh", "typed.ksh", "../sh/typed.sh")
    line_limit = 1000
    prompts_early = True
    reads_at_once = 80
