"""Where the tests are running, and what cannot be run there."""

import os
import sys

import pytest

WINDOWS = sys.platform == "win32"
WINPTY = WINDOWS and os.environ.get("REPLDRIVE_BACKEND") == "winpty"
WINE = False
if WINDOWS:
    from repldrive.win32 import is_wine

    WINE = is_wine()

windows_only = pytest.mark.skipif(not WINDOWS, reason="it is about Windows")


def not_under_wine(reason, *, only_conpty=False):
    return pytest.mark.skipif(WINE and not (only_conpty and WINPTY), reason=f"Wine 8: {reason}")
