"""The library's advice names its own calls. A front end has to name its commands, or its tools, instead."""

from __future__ import annotations

import re

# What the library says: (in a command, where @ is the session; in a tool). None leaves it as it is.
_WORDS: dict[str, tuple[str | None, str | None]] = {
    'choose(label), or pass answers={"text on the dialog": "label"}': (
        "`choose @ LABEL`, or add --answer TEXT=LABEL",
        "terminal_send and an option's label",
    ),
    "Give it with send_secret(text).": (
        "Give it with `send @ - --secret`, or in `attach @`.",
        "Only the person can type it.",
    ),
    "send_command or send_keys": ("`send @ TEXT` or `keys @ KEY`", "terminal_send or terminal_key"),
    "send_text or send_keys": ("`send --no-enter` or `keys`", "terminal_key"),
    "send the text without submitting it": (None, "terminal_send with submit=false"),
    "send_enter()": ("`keys @ Enter`", "terminal_key Enter"),
    "send_keys": ("`keys @ KEY`", "terminal_key"),
    "send_text": ("`send @ TEXT --no-enter`", "terminal_send"),
    "finish()": ("`finish @`", "terminal_wait"),
    "interrupt()": ("`interrupt @`", "terminal_key C-c"),
    "kill()": ("`kill @`", "terminal_close"),
    "pass re.compile(...)": ("use --pattern", None),
    "anywhere=True": ("--anywhere", None),
    "a larger history=": ("a larger --history", None),
    "profile=Profile(ready=...)": ("--profile FILE", None),
    "Profile(password=...)": ("--profile FILE", None),
}
_ADVICE = re.compile("|".join(map(re.escape, _WORDS)))


def in_commands(message: str, session: str) -> str:
    return _ADVICE.sub(lambda said: (_WORDS[said[0]][0] or said[0]).replace("@", session), message)


def in_tools(message: str) -> str:
    return _ADVICE.sub(lambda said: _WORDS[said[0]][1] or said[0], message)
