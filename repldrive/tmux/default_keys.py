"""The key bindings that a server starts with: tmux's, for the commands that there are here."""

from __future__ import annotations

from repldrive.tmux.layout.presets import NAMES
from repldrive.tmux.model import Binding

_WAYS = {"Up": "U", "Down": "D", "Left": "L", "Right": "R"}
_PREFIX = {
    "C-b": "send-prefix",
    "C-o": "rotate-window",
    "M-o": "rotate-window -D",
    "Space": "next-layout",
    "!": "break-pane",
    '"': "split-window",
    "%": "split-window -h",
    "#": "list-buffers",
    "$": """command-prompt -I "#S" { rename-session -- "%%%" }""",
    ",": """command-prompt -I "#W" { rename-window -- "%%%" }""",
    "'": """command-prompt -p index { select-window -t ":%%%" }""",
    ".": """command-prompt { move-window -t "%%%" }""",
    "f": """command-prompt { find-window -Z -- "%%%" }""",
    "&": """confirm-before -p "kill-window #W? (y/n)" kill-window""",
    "x": """confirm-before -p "kill-pane #P? (y/n)" kill-pane""",
    "(": "switch-client -p",
    ")": "switch-client -n",
    "L": "switch-client -l",
    "-": "delete-buffer",
    ":": "command-prompt",
    ";": "last-pane",
    "=": "choose-buffer -Z",
    "?": "list-keys -T prefix",
    "D": "choose-client -Z",
    "E": "select-layout -E",
    "M": "select-pane -M",
    "m": "select-pane -m",
    "[": "copy-mode",
    "PPage": "copy-mode -u",
    "]": "paste-buffer -p",
    "c": "new-window",
    "d": "detach-client",
    "i": "display-message",
    "l": "last-window",
    "n": "next-window",
    "p": "previous-window",
    "M-n": "next-window -a",
    "M-p": "previous-window -a",
    "o": "select-pane -t :.+",
    "q": "display-panes",
    "r": "refresh-client",
    "s": "choose-tree -Zs",
    "w": "choose-tree -Zw",
    "t": "clock-mode",
    "z": "resize-pane -Z",
    "{": "swap-pane -U",
    "}": "swap-pane -D",
    "~": "show-messages",
    **{str(index): f"select-window -t :={index}" for index in range(10)},
    **{f"M-{number}": f"select-layout {name}" for number, name in enumerate(NAMES, 1)},
}
_REPEATING = {
    **{key: f"select-pane -{flag}" for key, flag in _WAYS.items()},
    **{f"C-{key}": f"resize-pane -{flag}" for key, flag in _WAYS.items()},
    **{f"M-{key}": f"resize-pane -{flag} 5" for key, flag in _WAYS.items()},
}
_UNLESS_IT_TAKES_THE_MOUSE = 'if-shell -F "#{||:#{pane_in_mode},#{mouse_any_flag}}" { send-keys -M } { %s }'
_ROOT = {
    "MouseDown1Pane": "select-pane -t = ; send-keys -M",
    "MouseDown1Status": "select-window -t =",
    "MouseDrag1Pane": _UNLESS_IT_TAKES_THE_MOUSE % "copy-mode -M",
    "MouseDrag1Border": "resize-pane -M",
    "WheelUpPane": _UNLESS_IT_TAKES_THE_MOUSE % "copy-mode -e",
    "WheelUpStatus": "previous-window",
    "WheelDownStatus": "next-window",
}

# Each command of copy mode, with its keys among emacs's and among vi's.
_COPYING = {
    "cancel": ("q Escape C-c", "q C-c"),
    "cursor-up": ("Up C-p", "Up k"),
    "cursor-down": ("Down C-n", "Down j"),
    "cursor-left": ("Left C-b", "Left h C-h BSpace"),
    "cursor-right": ("Right C-f", "Right l"),
    "scroll-up": ("C-Up", "C-Up C-y K"),
    "scroll-down": ("C-Down", "C-Down C-e J"),
    "page-up": ("PPage M-v", "PPage C-b"),
    "page-down": ("NPage C-v Space", "NPage C-f"),
    "halfpage-up": ("M-Up", "C-u"),
    "halfpage-down": ("M-Down", "C-d"),
    "history-top": ("M-<", "g"),
    "history-bottom": ("M->", "G"),
    "top-line": ("M-R", "H"),
    "middle-line": ("M-r", "M"),
    "bottom-line": ("", "L"),
    "start-of-line": ("Home C-a", "0"),
    "end-of-line": ("End C-e", "$"),
    "back-to-indentation": ("M-m", "^"),
    "next-word": ("", "w"),
    "next-word-end": ("M-f", "e"),
    "previous-word": ("M-b", "b"),
    "next-space": ("", "W"),
    "next-space-end": ("", "E"),
    "previous-space": ("", "B"),
    "next-paragraph": ("M-}", "}"),
    "previous-paragraph": ("M-{", "{"),
    "next-matching-bracket": ("C-M-f", "%"),
    "previous-matching-bracket": ("C-M-b", ""),
    "jump-again": (";", ";"),
    "jump-reverse": (",", ","),
    "search-again": ("n", "n"),
    "search-reverse": ("N", "N"),
    "begin-selection": ("C-Space MouseDrag1Pane", "Space MouseDrag1Pane"),
    "clear-selection": ("C-g", "Escape"),
    "select-line": ("", "V"),
    "other-end": ("", "o"),
    "rectangle-toggle": ("R", "v C-v"),
    "copy-pipe-and-cancel": ("M-w C-w MouseDragEnd1Pane", "Enter C-j MouseDragEnd1Pane"),
    "copy-pipe-end-of-line-and-cancel": ("C-k", "D"),
    "append-selection-and-cancel": ("", "A"),
    "set-mark": ("X", "X"),
    "jump-to-mark": ("M-x", "M-x"),
    "toggle-position": ("P", "P"),
    "refresh-from-pane": ("r", "r"),
}
_JUMPS = {"f": "jump-forward", "F": "jump-backward", "t": "jump-to-forward", "T": "jump-to-backward"}


def _asking(prompt: str, name: str, flags: str = "") -> str:
    return f'command-prompt {flags}-p "({prompt})" {{ send-keys -X {name} "%%%" }}'


def _copying(*, is_vi: bool) -> dict[str, str]:
    table = {key: f"send-keys -X {name}" for name, keys in _COPYING.items() for key in keys[is_vi].split()}
    table |= {key: _asking(name.replace("-", " "), name, "-1 ") for key, name in _JUMPS.items()}
    table[":" if is_vi else "g"] = _asking("goto line", "goto-line")
    for number in range(1, 10):
        table[f"{'' if is_vi else 'M-'}{number}"] = f'command-prompt -N -I {number} -p (repeat) {{ send-keys -N "%%" }}'
    for way, word, vi_key, emacs_key, word_key in (
        ("forward", "down", "/", "C-s", "*"),
        ("backward", "up", "?", "C-r", "#"),
    ):
        if is_vi:
            table[vi_key] = _asking(f"search {word}", f"search-{way}", "-T search ")
            table[word_key] = f'send-keys -FX search-{way} "#{{copy_cursor_word}}"'
        else:
            table[emacs_key] = _asking(f"search {word}", f"search-{way}-incremental", "-i -T search ")
    table["MouseDown1Pane"] = "select-pane"
    return table | {
        f"Wheel{way}Pane": f"select-pane ; send-keys -X -N 5 scroll-{way.lower()}" for way in ("Up", "Down")
    }


def tables() -> dict[str, dict[str, Binding]]:
    texts = {"prefix": _PREFIX, "root": _ROOT, "copy-mode": _copying(is_vi=False), "copy-mode-vi": _copying(is_vi=True)}
    made = {name: {key: Binding(text.split(" ; ")) for key, text in table.items()} for name, table in texts.items()}
    made["prefix"] |= {key: Binding([text], repeats=True) for key, text in _REPEATING.items()}
    return made
