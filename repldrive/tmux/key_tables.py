"""Finds what a key is bound to, and gives keys to a pane that is in a mode."""

from __future__ import annotations

from repldrive.tmux import arranging, keys
from repldrive.tmux.context import Context
from repldrive.tmux.interaction import Key, PaneMode
from repldrive.tmux.model import Binding, Target
from repldrive.tmux.modes import Copying
from repldrive.tmux.state import State


def lookup(state: State, table: str, key: bytes | str) -> Binding | None:
    """By what a terminal sends for the key, or by the name of what the mouse did."""
    bindings = state.bindings.get(table, {})
    if isinstance(key, str):
        return next((binding for name, binding in bindings.items() if name.lower() == key.lower()), None)
    return next((bindings[name] for name in reversed(bindings) if key in keys.codes(name)), bindings.get("Any"))


async def run(context: Context, target: Target, commands: str) -> None:
    context.current = target
    await context.execute(context.parse(commands))


def means_something(state: State, mode: PaneMode, key: Key) -> bool:
    if not isinstance(key, bytes):
        return False
    return bool(lookup(state, mode.key_table, key)) if isinstance(mode, Copying) else mode.knows(key)


async def press_in_mode(context: Context, target: Target, key: Key) -> None:
    mode = target.pane.mode
    if isinstance(mode, Copying):
        if binding := isinstance(key, bytes) and lookup(context.state, mode.key_table, key):
            await run(context, target, " ; ".join(binding.commands))
    elif mode:
        reaction = mode.press(key)
        if reaction.closes:
            arranging.set_mode(context, target, None)
        await run(context, target, reaction.commands)
