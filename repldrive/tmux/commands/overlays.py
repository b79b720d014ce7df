"""Commands that lay something over a client's screen and take its keys: prompts, menus and the panes' numbers."""

from __future__ import annotations

import asyncio
import contextlib

from repldrive.tmux import modifiers, styles
from repldrive.tmux.context import Context, command
from repldrive.tmux.interaction import Overlay
from repldrive.tmux.layout.tree import Box
from repldrive.tmux.model import Client, Target
from repldrive.tmux.pickers import Item, Menu
from repldrive.tmux.prompts import PaneNumbers, Prompt, Question
from repldrive.tmux.registry import Call
from repldrive.tmux.state import in_background
from repldrive.tmux.text import TmuxError, integer, number
from repldrive.vt.style import PLAIN

_PROMPT_TYPES = ("command", "search", "target", "window-target")


def check_free(client: Client, call: Call) -> None:
    if client.overlay:
        raise TmuxError(f"{call.command.name}: the client is showing a prompt, a menu or a popup already")


async def show(context: Context, call: Call, client: Client, overlay: Overlay, target: Target | None = None) -> None:
    """A caller from outside waits until it has closed, unless it has given -b."""
    check_free(client, call)
    client.lay_over(overlay, target)
    if context.console and not context.control and not ("b" in call and not call.command.flags["b"]):
        async with context.waiting():
            await overlay.closed.wait()
        context.status = overlay.status


def _typist(context: Context, name: str | None) -> Client:
    if (client := context.find_client(name)).control:
        raise TmuxError(f"{client.name} is in control mode, and has no keys to answer with")
    return client


def _history(context: Context, kind: str) -> list[str]:
    if kind not in _PROMPT_TYPES:
        raise TmuxError(f"invalid type: {kind}")
    history = context.state.prompt_history.setdefault(kind, [])
    del history[: max(len(history) - int(context.state.server_options["prompt-history-limit"]), 0)]
    return history


@command("command-prompt", "[-1bFiN] [-I inputs] [-p prompts] [-t target-client] [-T type] [template]", refused="k")
async def command_prompt(context: Context, call: Call) -> None:
    client, target = _typist(context, call.get("t")), context.here()
    scope, template = context.scope(target, client), call.args[0] if call.args else "%1"
    usual = f"({template.split()[0]}) " if call.args and template.strip() else ":"
    labels = [scope.expand(label) + " " for label in word.split(",")] if (word := call.get("p")) else [usual]
    given = [*map(scope.expand, (call.get("I") or "").split(",")), *[""] * len(labels)]
    kind = next((kind for flag, kind in (("1", "key"), ("N", "number"), ("i", "incremental")) if flag in call), "line")
    template = scope.expand(template) if "F" in call else template
    history = _history(context, call.get("T") or "command")
    await show(context, call, client, Prompt(client, [*map(Question, labels, given)], template, kind, history), target)


@command("confirm-before confirm", "[-b] [-p prompt] [-t target-client] command")
async def confirm_before(context: Context, call: Call) -> None:
    client, target = _typist(context, call.get("t")), context.here()
    names = [each.command.name for each in context.parse(call.args[0])]
    label = context.expand(word, target) if (word := call.get("p")) else f"Confirm '{''.join(names[:1])}'? (y/n)"
    await show(context, call, client, Prompt(client, [Question(label + " ")], call.args[0], "confirm", []), target)


@command("show-prompt-history showphist", "[-T type]")
@command("clear-prompt-history clearphist", "[-T type]")
async def prompt_history(context: Context, call: Call) -> None:
    for kind in call.flags.get("T", _PROMPT_TYPES):
        history = _history(context, kind)
        if call.command.name.startswith("clear"):
            history.clear()
        else:
            context.print(
                "\n".join([f"History for {kind}:\n", *(f"{n}: {line}" for n, line in enumerate(history, 1)), ""])
            )


@command("display-panes displayp", "[-bN] [-d duration] [-t target-client] [template]")
async def display_panes(context: Context, call: Call) -> None:
    client = context.find_client(call.get("t"))
    milliseconds = number("delay", call.get("d") or client.session.options["display-panes-time"])
    overlay = PaneNumbers(client, call.args[0] if call.args else 'select-pane -t "%%%"', takes_keys="N" not in call)

    async def expire() -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(overlay.closed.wait(), milliseconds / 1000 or None)
        client.close_overlay(overlay)

    check_free(client, call)
    in_background(expire())
    await show(context, call, client, overlay)


def placed(context: Context, call: Call, client: Client, target: Target, cols: int, rows: int) -> Box:
    """Where a popup or a menu of that size goes, border included. As in tmux, -y is of its lower edge."""
    room, pane, (top, left) = client.size, target.pane.box, client.corner
    cols, rows = min(cols, room.cols), min(rows, room.rows)
    mouse = context.pointer.mouse if context.pointer else None
    centre = (room.cols - cols) // 2, (room.rows + rows) // 2
    variables = {"width": cols, "height": rows, "centre_x": centre[0], "centre_y": centre[1]}
    variables |= {"pane_left": left + pane.left, "pane_right": left + pane.right - cols}
    variables |= {"pane_top": top + pane.top + rows, "pane_bottom": top + pane.bottom}
    scope = context.scope(target, client, **{f"popup_{name}": value for name, value in variables.items()})
    named_x = {"C": centre[0], "R": variables["pane_right"], "P": variables["pane_left"], "W": 0}
    named_y = {
        "C": centre[1],
        "P": variables["pane_bottom"],
        **dict.fromkeys("SW", rows + top if top > 0 else room.rows - 1),
    }
    named_x["M"], named_y["M"] = (mouse.col - cols // 2, mouse.row + rows) if mouse else centre
    x, y = (
        named[word] if (word := call.get(flag) or "C") in named else integer(scope.expand(word)) or 0
        for flag, named in (("x", named_x), ("y", named_y))
    )
    return Box(max(min(x, room.cols - cols), 0), max(min(y - rows, room.rows - rows), 0), cols, rows)


@command(
    "display-menu menu",
    "[-O] [-c target-client] [-t target-pane] [-T title] [-x position] [-y position] name [key] [command ...]",
)
async def display_menu(context: Context, call: Call) -> None:
    client, target = _typist(context, call.get("c")), context.find(call.get("t"))
    scope, words, items = context.scope(target, client), iter(call.args), []
    for name in words:
        key, commands = (next(words, None), next(words, None)) if name else ("", "")
        if key is None or commands is None:
            raise TmuxError("not enough arguments")
        if (label := scope.expand(name)) or not name:
            is_dead = label[:1] in ("", "-")
            text = f" #[dim]{label[1:]}" if is_dead else f" {label}" + f"#[align=right] ({key}) " * bool(key)
            items.append(Item(text, None if is_dead else scope.expand(commands), key))
    if not items:
        raise TmuxError("the menu has no items")
    title = scope.expand(call.get("T") or "")
    widths = [
        sum(modifiers.width(span.text) for span in styles.spans(text, PLAIN))
        for text in (title, *(item.label for item in items))
    ]
    outer = placed(context, call, client, target, max(widths) + 4, len(items) + 2)
    inner = Box(outer.left + 1, outer.top + 1, max(outer.cols - 2, 1), max(outer.rows - 2, 1))
    await show(
        context, call, client, Menu(items, styles.parse(target.window.options["mode-style"]), title, inner), target
    )
