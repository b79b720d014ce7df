"""The public constants, and the places and values that distant layers share."""

import os
import sys

VERSION = "0.2.0"

#: Alone on its row at start-up, this means that a program is ready.
READY_GLYPH = "❯"
#: Seconds before Enter where a program gives no evidence that it took the text.
PROMPT_SETTLE = 0.3
#: The longest gap, in seconds, between looks at things that raise no event.
READY_POLL_INTERVAL = 0.25

#: A session's size, and its lines of history, unless its caller says otherwise.
ROWS, COLS, HISTORY = 50, 200, 10_000

#: The variable that holds a session's own marker, by which its processes are known after they detach.
SESSION_MARKER = "REPLDRIVE_SESSION"


def config_folder() -> str:
    """A relative path is ignored, as the XDG specification says, so nothing is ever read from the working folder."""
    folder = os.environ.get("APPDATA" if sys.platform == "win32" else "XDG_CONFIG_HOME", "")
    return os.path.join(folder if os.path.isabs(folder) else os.path.expanduser("~/.config"), "repldrive")
