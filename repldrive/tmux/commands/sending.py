"""Keys and pastes."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from repldrive import checks
from repldrive.console.keystrokes import Keystrokes
from repldrive.protocol.panes import ResetScreen
from repldrive.tmux import key_tables, keyboard, keys
from repldrive.tmux.commands import copying
from repldrive.tmux.commands.buffers import find_buffer
from repldrive.tmux.context import Context, command
from repldrive.tmux.model import Pane, Target
from repldrive.tmux.modes import Copying
from repldrive.tmux.registry import Call
from repldrive.tmux.text import TmuxError, encode, number
from repldrive.vt.keys import PASTE_END, PASTE_START
from repldrive.vt.modes import Mode

#: Each is a command to it.
MAX_KEYS_IN_MODE = 10_000


@command("send-keys send", "[-FHlMRX] [-N repeat-count] [-t target-pane] [key ...]")
async def send_keys(context: Context, call: Call) -> None:
    target = context.find("=" if "M" in call else call.get("t"))
    count = None if (word := call.get("N")) is None else number("repeat count", context.expand(word, target), 1)
    words = [context.expand(word, target) for word in call.args] if "F" in call else call.args
    if "X" in call or (count and not words and isinstance(target.pane.mode, Copying)):
        await copying.obey(context, target, words, count)
    elif "M" in call and context.pointer:
        keyboard.pass_pointer(context, context.pointer)
    else:
        if "R" in call:
            await context.state.engine.handle(ResetScreen(target.pane.ref))
        await _send(context, target, partial(_encoded, call, words), count or 1)


def _encoded(call: Call, words: list[str], pane: Pane, modes: frozenset[int]) -> list[bytes]:
    if "H" in call:
        return [bytes(int(word, 16) for word in words if re.fullmatch(r"(?:0x)?0*[0-9a-fA-F]{1,2}", word))]
    if "l" in call:
        return [*map(encode, words)]
    return [keys.for_terminal(encode(keys.encode(word, modes)), pane.term) for word in words]


async def _send(
    context: Context, target: Target, parts: Callable[[Pane, frozenset[int]], list[bytes]], count: int
) -> None:
    """As in tmux, a pane that is in a mode gives its keys to that. A text that was meant for its program is refused."""

    def typed(pane: Pane, modes: frozenset[int]) -> bytes:
        if len(data := b"".join(parts(pane, modes))) * count > checks.MAX_TEXT:
            raise TmuxError(f"send-keys takes at most {checks.MAX_TEXT:,} bytes; nothing was sent")
        return data * count

    if not target.pane.mode:
        return keyboard.deliver(context, keyboard.listeners(target.pane), typed)
    where = f"pane %{target.pane.id} is in {target.pane.mode.name}"
    if len(typed(target.pane, frozenset())) > MAX_KEYS_IN_MODE:
        raise TmuxError(f"{where}, which takes at most {MAX_KEYS_IN_MODE:,} keys; nothing was sent")
    pressed = [key for part in parts(target.pane, frozenset()) * count for key in Keystrokes().split(part)]
    if not all(key_tables.means_something(context.state, target.pane.mode, key) for key in pressed):
        raise TmuxError(f"{where}, which has no use for these keys; nothing was sent. copy-mode -q leaves it")
    for done, key in enumerate(pressed):
        if not (target.pane.mode and context.state.has(target)):  # the program must not get the end of a text
            raise TmuxError(f"not in a mode after {done} of these keys; the rest were not sent")
        await key_tables.press_in_mode(context, target, key)
    return None


@command("send-prefix", "[-2] [-t target-pane]")
async def send_prefix(context: Context, call: Call) -> None:
    target = context.find(call.get("t"))
    if (key := target.session.options["prefix2" if "2" in call else "prefix"]) != "None":
        await _send(context, target, partial(_encoded, call, [key]), 1)


@command("paste-buffer pasteb", "[-dpr] [-s separator] [-b buffer-name] [-t target-pane]")
async def paste_buffer(context: Context, call: Call) -> None:
    pane = context.find(call.get("t")).pane
    if not (buffer := find_buffer(context, call)):
        return
    separator = encode(call.flags.get("s", ["\n" if "r" in call else "\r"])[-1])
    if buffer.data.count(b"\n") * len(separator) > checks.MAX_TEXT:
        raise TmuxError(f"the separators come to more than {checks.MAX_TEXT:,} bytes; nothing was sent")
    data = buffer.data.replace(b"\n", separator)

    def pasted(_: Pane, modes: frozenset[int]) -> bytes:
        return encode(PASTE_START) + data + encode(PASTE_END) if "p" in call and Mode.BRACKETED_PASTE in modes else data

    keyboard.deliver(context, [pane] * pane.takes_input, pasted)
    if "d" in call:
        del context.state.buffers[buffer.name]
