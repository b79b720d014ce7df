"""Paste buffers."""

from __future__ import annotations

import os

from repldrive import checks
from repldrive.threads import in_thread
from repldrive.tmux import environment, sourcing
from repldrive.tmux.context import Context, command
from repldrive.tmux.model import Buffer
from repldrive.tmux.registry import Call
from repldrive.tmux.text import TmuxError, encode

#: Bytes in one buffer, and in all. Nothing else limits those that have names.
MAX_BUFFER = checks.MAX_TEXT
MAX_BUFFERS = 16 * MAX_BUFFER


def find_buffer(context: Context, call: Call, missing: str = "no buffer") -> Buffer | None:
    """The one that -b names, or else the latest."""
    buffers = context.state.buffers
    if (name := call.get("b")) is None:
        return next(reversed(buffers.values()), None)
    if name not in buffers:
        raise TmuxError(f"{missing} {name}")
    return buffers[name]


def store(context: Context, name: str | None, data: bytes, prefix: str = "buffer") -> None:
    """With no name, it gets the prefix and a number."""
    state, buffers = context.state, context.state.buffers
    if name == "":
        raise TmuxError("empty buffer name")
    held = sum(len(buffer.data) for buffer in buffers.values() if buffer.name != name)
    if len(data) > MAX_BUFFER or held + len(data) > MAX_BUFFERS:
        raise TmuxError(f"a buffer may hold {MAX_BUFFER:,} bytes, and all together {MAX_BUFFERS:,}")
    if not data:
        return
    if is_automatic := name is None:
        automatic = [buffer for buffer in reversed(buffers.values()) if buffer.is_automatic]
        for old in automatic[int(state.server_options["buffer-limit"]) - 1 :]:
            del buffers[old.name]
    while name is None or (is_automatic and name in buffers):
        name = f"{prefix}{state.next_id('buffer')}"
    buffers.pop(name, None)
    buffers[name] = Buffer(name, data, is_automatic)


def _path(context: Context, word: str) -> str:
    path = environment.native(context.expand(word, context.here()))
    return path if path == "-" else os.path.join(context.folder, path)


def _store_given(context: Context, call: Call, data: bytes) -> None:
    """-w also puts it on a client's clipboard."""
    store(context, call.get("b"), data)
    if "w" in call and (client := context.try_to_find_client(call.get("t"))):
        client.clipboard = data


@command("set-buffer setb", "[-aw] [-b buffer-name] [-n new-buffer-name] [-t target-client] [data]")
async def set_buffer(context: Context, call: Call) -> None:
    buffers = context.state.buffers
    if (name := call.get("n")) is not None:
        if not (buffer := find_buffer(context, call, "unknown buffer:")):
            raise TmuxError("no buffer")
        if not name or name in buffers:
            raise TmuxError(f"buffer {name} already exists" if name else "new name is empty")
        buffer.name, buffer.is_automatic = name, False
        context.state.buffers = {each.name: each for each in buffers.values()}
    elif not call.args:
        raise TmuxError("no data specified")
    elif call.args[0]:
        before = buffers.get(call.get("b") or "") if "a" in call else None
        _store_given(context, call, (before.data if before else b"") + encode(call.args[0]))


@command("load-buffer loadb", "[-w] [-b buffer-name] [-t target-client] path")
async def load_buffer(context: Context, call: Call) -> None:
    _store_given(context, call, await sourcing.read_for(context, _path(context, call.args[0]), MAX_BUFFER))


@command("save-buffer saveb", "[-a] [-b buffer-name] path")
@command("show-buffer showb", "[-b buffer-name]")
async def save_buffer(context: Context, call: Call) -> None:
    if not (buffer := find_buffer(context, call)):
        raise TmuxError("no buffers")
    path, data = _path(context, call.args[0]) if call.args else "-", buffer.data
    if path in ("-", "/dev/stdout"):
        return context.write(data)
    if path.startswith(("/dev/fd/", "/proc/self/", "/dev/stderr")):
        raise TmuxError(f"{path}: it would be the server's, and not yours; save to - instead")
    mode = 0o666 & ~(context.console.origin.umask if context.console else context.state.umask)

    def save() -> None:
        is_new = not os.path.exists(path)
        with open(path, "ab" if "a" in call else "wb") as file:
            file.write(data)
        if is_new:  # the server's own umask is stricter
            os.chmod(path, mode)

    try:
        async with context.waiting():
            return await in_thread(save)
    except OSError as error:
        raise TmuxError(f"{path}: {error.strerror}") from None


@command("delete-buffer deleteb", "[-b buffer-name]")
async def delete_buffer(context: Context, call: Call) -> None:
    if not (buffer := find_buffer(context, call, "unknown buffer:")):
        raise TmuxError("no buffer")
    del context.state.buffers[buffer.name]
