"""prompt_toolkit's boxes, the curses menus of pick, and fzf."""

import subprocess
import sys

from pick import pick
from prompt_toolkit import shortcuts

HOSTS = ["prod-eu", *(f"host-{n}" for n in range(28)), "prod", "staging"]
EXTRAS = [(name, name) for name in ("lint", "docs", "tests")]
FZF = ["fzf", "--reverse", "--prompt", "Mirror> "]
QUESTIONS = {
    "text": lambda: shortcuts.input_dialog("A new project", "Project name").run(),
    "confirm": lambda: shortcuts.yes_no_dialog("A new project", "Use git?").run(),
    "select": lambda: pick(["red", "green", "blue"], "Colour")[0],
    "scrolling": lambda: pick(HOSTS, "Target")[0],
    "filtering": lambda: subprocess.check_output(FZF, input="\n".join(HOSTS), text=True).strip(),
    "checkboxes": lambda: ",".join(shortcuts.checkboxlist_dialog(text="Extras", values=EXTRAS).run()),
}
got = [QUESTIONS[step]() for step in sys.argv[1:]]
print("GOT", "|".join(map(str, got)))
