"""copy-mode, and what `send-keys -X` does in it."""

from __future__ import annotations

import contextlib

from repldrive.console.copying import commands
from repldrive.console.copying.mode import CopyMode
from repldrive.console.copying.text import Point
from repldrive.tmux import arranging, modes
from repldrive.tmux.commands import buffers
from repldrive.tmux.context import Context, command
from repldrive.tmux.jobs import Job
from repldrive.tmux.model import Target
from repldrive.tmux.modes import Copying
from repldrive.tmux.registry import Call
from repldrive.tmux.state import in_background
from repldrive.tmux.text import TmuxError, encode


@command("copy-mode", "[-eHMqu] [-s src-pane] [-t target-pane]")
async def copy_mode(context: Context, call: Call) -> None:
    target = context.find("=" if "M" in call else call.get("t"))
    pane = target.pane
    if "q" in call:
        return arranging.set_mode(context, target, None)
    if not isinstance(mode := pane.mode, Copying) or mode.source is None:
        mode = await modes.copying(context.state, pane, context.find(call.get("s")).pane if "s" in call else pane)
        mode.view.leaves_at_bottom, mode.view.shows_position = "e" in call, "H" not in call
        mode.view.search = pane.last_search
        arranging.set_mode(context, target, mode)
    if "M" in call:
        _start_drag(context, target, mode.view)
    if "u" in call:
        commands.run(mode.view, "page-up")
    return None


def _start_drag(context: Context, target: Target, view: CopyMode) -> None:
    def move(col: int, row: int) -> None:
        """Past the pane's edge, the view scrolls."""
        box = target.pane.box
        y = view.top + max(min(row - box.top, box.rows), -1)
        view.go(Point(max(min(y, view.text.last), 0), max(min(col - box.left, box.cols), 0)))

    if context.pointer and context.client:
        view.selection = None
        move(*context.pointer.start)
        commands.run(view, "begin-selection")
        context.client.drag = move


async def obey(context: Context, target: Target, words: list[str], count: int | None) -> None:
    """With no words, the count is for the next command."""
    state, pane, mode = context.state, target.pane, target.pane.mode
    if not isinstance(mode, Copying):
        raise TmuxError("not in a mode")
    count, mode.count = count or mode.count, 1 if words else count or 1
    mode.separators = target.session.options["word-separators"]
    view, (name, *arguments) = mode.view, words or [""]
    if name == "refresh-from-pane":
        await modes.refresh(state, pane)
    elif name == "begin-selection" and context.pointer:
        _start_drag(context, target, view)
    elif name and (copied := commands.run(view, name, "".join(arguments[:1]), count)):
        await _keep(context, target, copied, [context.expand(word, target) for word in arguments])
    pane.last_search = view.search
    if view.is_over:
        arranging.set_mode(context, target, None)


async def _keep(context: Context, target: Target, copied: commands.Copied, arguments: list[str]) -> None:
    """The arguments are a shell command, if it is for a pipe, and then the start of a buffer's name."""
    state, data = context.state, encode(copied.text)
    if "pipe" in copied.purpose and (text := "".join(arguments[:1]) or state.server_options["copy-command"]):
        job = await Job.start(state, target.session, text, context.folder, reads=True, writes=False)
        in_background(_feed(job, data))
    if copied.purpose == "pipe" or not data:
        return
    latest = next((each for each in reversed(state.buffers.values()) if each.is_automatic), None)
    if copied.purpose == "append" and latest:
        buffers.store(context, latest.name, latest.data + data)
    else:
        buffers.store(context, None, data, "".join(arguments["pipe" in copied.purpose :][:1]) or "buffer")
    if state.server_options["set-clipboard"] != "off":
        for client in state.clients_of(target.session):
            client.clipboard = data
        context.notify("pane-set-clipboard", target)


async def _feed(job: Job, data: bytes) -> None:
    with contextlib.suppress(OSError):  # it need not read all of it
        await job.write(data)
    job.close_input()
