"""Keys and pastes."""

from __future__ import annotations

import re

from repldrive import checks
from repldrive.protocol.panes import ResetScreen
from repldrive.tmux import keyboard, keys
from repldrive.tmux.commands.buffers import find_buffer
from repldrive.tmux.context import Context, command
from repldrive.tmux.registry import Call
from repldrive.tmux.text import TmuxError, encode, number, unsupported
from repldrive.vt.keys import PASTE_END, PASTE_START
from repldrive.vt.modes import Mode


@command("send-keys send", "[-FHlRX] [-N repeat-count] [-t target-pane] [key ...]", refused="M")
async def send_keys(context: Context, call: Call) -> None:
    target = context.find(call.get("t"))
    count = number("repeat count", context.expand(call.get("N") or "1", target), 1)
    if "X" in call:
        raise TmuxError("not in a mode")
    if "R" in call:
        await context.state.engine.handle(ResetScreen(target.pane.ref))

    def typed(modes: frozenset[int]) -> bytes:
        if "H" in call:
            data = bytes(int(word, 16) for word in call.args if re.fullmatch(r"(?:0x)?0*[0-9a-fA-F]{1,2}", word))
        else:
            data = encode("".join(word if "l" in call else keys.encode(word, modes) for word in call.args))
        if len(data) * count > checks.MAX_TEXT:
            raise TmuxError(f"send-keys takes at most {checks.MAX_TEXT:,} bytes; nothing was sent")
        return data * count

    keyboard.deliver(context, keyboard.listeners(target.pane), typed)


@command("send-prefix", "[-2] [-t target-pane]")
async def send_prefix(context: Context, call: Call) -> None:
    target = context.find(call.get("t"))
    if (key := target.session.options["prefix2" if "2" in call else "prefix"]) != "None":
        keyboard.deliver(context, keyboard.listeners(target.pane), lambda modes: encode(keys.encode(key, modes)))


@command("paste-buffer pasteb", "[-dpr] [-s separator] [-b buffer-name] [-t target-pane]")
async def paste_buffer(context: Context, call: Call) -> None:
    pane = context.find(call.get("t")).pane
    if not (buffer := find_buffer(context, call)):
        return
    separator = encode(call.flags.get("s", ["\n" if "r" in call else "\r"])[-1])
    if buffer.data.count(b"\n") * len(separator) > checks.MAX_TEXT:
        raise TmuxError(f"the separators come to more than {checks.MAX_TEXT:,} bytes; nothing was sent")
    data = buffer.data.replace(b"\n", separator)

    def pasted(modes: frozenset[int]) -> bytes:
        return encode(PASTE_START) + data + encode(PASTE_END) if "p" in call and Mode.BRACKETED_PASTE in modes else data

    keyboard.deliver(context, [pane] * pane.takes_input, pasted)
    if "d" in call:
        del context.state.buffers[buffer.name]


@command("copy-mode", "[-q] [-t target-pane]", refused="eHMus:")
async def copy_mode(context: Context, call: Call) -> None:
    """Only leaving it works, since a pane is never in it."""
    context.find(call.get("t"))
    if "q" not in call:
        raise unsupported("copy-mode")
