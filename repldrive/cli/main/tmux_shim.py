"""`repldrive tmux-shim`."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from repldrive.console import status
from repldrive.tmux import shim


def tmux_shim(arguments: Namespace) -> int:
    status.write("".join(f"{path}\n" for path in shim.write(Path(arguments.folder))))
    return status.OK
