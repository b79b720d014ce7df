"""A pane's screen, history and raw output."""

from __future__ import annotations

from collections.abc import Iterator

from repldrive.protocol.panes import CaptureRows, ClearHistory, SetTap
from repldrive.tmux import arranging, pipes
from repldrive.tmux.commands.buffers import store
from repldrive.tmux.context import Context, command
from repldrive.tmux.jobs import Job
from repldrive.tmux.registry import Call
from repldrive.tmux.text import TmuxError, encode, integer
from repldrive.vt.cells import to_text
from repldrive.vt.modes import Mode
from repldrive.vt.style import PLAIN, Style, sgr_parameters
from repldrive.vt.styled import unpack

_ATTRIBUTES = {"bold": "1", "dim": "2", "italic": "3", "underline": "4", "blink": "5", "reverse": "7", "hidden": "8"}
_ATTRIBUTES |= {"strike": "9", "overline": "5:3"}


@command(
    "capture-pane capturep", "[-aCeJNpq] [-b buffer-name] [-E end-line] [-S start-line] [-t target-pane]", refused="P"
)
async def capture_pane(context: Context, call: Call) -> None:
    pane, start = context.find(call.get("t")).pane, call.get("S")
    first, last = None if start == "-" else integer(start or "") or 0, integer(call.get("E") or "")
    if "a" in call and Mode.ALT_SCREEN not in context.state.screen(pane).modes:
        if "q" not in call:
            raise TmuxError("no alternate screen")
        rows = []
    else:
        rows = await context.state.engine.handle(CaptureRows(pane.ref, first, last, "e" in call, "a" in call))
    lines = [line for line, _ in rows]
    lines = list(_restyled(lines)) if "e" in call else lines
    if "C" in call:
        lines = [line.replace("\\", "\\\\").replace("\x1b", "\\033") for line in lines]
    if "J" not in call and "N" not in call:
        lines = [line.rstrip(" ") for line in lines]
    text = "".join(line + "\n" * (not (wraps and "J" in call)) for line, (_, wraps) in zip(lines, rows, strict=True))
    if "p" in call:
        context.print(text.removesuffix("\n"))
    else:
        store(context, call.get("b"), encode(text))


def _restyled(lines: list[str]) -> Iterator[str]:
    """With tmux's own choice of sequences, which programs match. A style runs on from one line into the next."""
    pen = PLAIN
    for line in lines:
        if pen is PLAIN and "\x1b" not in line:
            yield line
            continue
        row, parts = unpack(line, 2 * len(line) + 1)[0], []
        for cells, style in row.runs(len(row.cells)):
            parts += [_change(pen, style) if style is not pen else "", to_text(cells)]
            pen = style
        yield "".join(parts)


def _attributes(style: Style) -> list[str]:
    codes = [code for name, code in _ATTRIBUTES.items() if getattr(style, name)]
    return [f"4:{style.underline}" if code == "4" and style.underline > 1 else code for code in codes]


def _change(before: Style, after: Style) -> str:
    old, new = _attributes(before), _attributes(after)
    resets = not set(old) <= set(new)
    groups = [";".join(["0", *new] if resets else [code for code in new if code not in old])]
    for name, default in (("fg", "39"), ("bg", "49"), ("underline_color", "")):
        if resets or getattr(before, name) != getattr(after, name):
            groups.append(sgr_parameters(Style(**{name: getattr(after, name)})).removeprefix("0")[1:] or default)
    return "".join(f"\x1b[{group}m" for group in groups if group)


@command("clear-history clearhist", "[-t target-pane]")
async def clear_history(context: Context, call: Call) -> None:
    target = context.find(call.get("t"))
    arranging.set_mode(context, target, None)
    await context.state.engine.handle(ClearHistory(target.pane.ref))


@command("pipe-pane pipep", "[-IOo] [-t target-pane] [shell-command]")
async def pipe_pane(context: Context, call: Call) -> None:
    state, target = context.state, context.find(call.get("t"))
    pane = target.pane
    had_pipe = pane.pipe is not None
    pipes.stop(state, pane)
    if not any(call.args) or (had_pipe and "o" in call):
        return
    if pane.died_at is not None:
        raise TmuxError("target pane has exited")
    from_pane, to_pane = "O" in call or "I" not in call, "I" in call
    text = context.scope(target).expand(call.args[0], dated=True)
    await state.engine.handle(SetTap(pane.ref, pipes.READER, from_pane))
    try:
        job = await Job.start(state, target.session, text, state.folder, reads=from_pane, writes=to_pane)
    except TmuxError:
        state.ask(SetTap(pane.ref, pipes.READER, False), b"")
        raise
    pipes.start(state, pane, job, from_pane=from_pane, to_pane=to_pane)
