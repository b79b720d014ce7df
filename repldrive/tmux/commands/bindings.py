"""Key bindings."""

from __future__ import annotations

from repldrive.tmux import keys, syntax
from repldrive.tmux.context import Context, command
from repldrive.tmux.model import Binding
from repldrive.tmux.registry import Call
from repldrive.tmux.text import TmuxError, quote

#: They exist in tmux from the start, so a tmux.conf may unbind from them.
_BUILT_IN = ("prefix", "root", "copy-mode", "copy-mode-vi")


def _table(call: Call) -> str:
    return call.get("T") or ("root" if "n" in call else "prefix")


def _key(word: str, problem: str = "unknown key") -> str:
    if (key := keys.canonical(word)) is None:
        raise TmuxError(f"{problem}: {word}")
    return key


def _order(key: str) -> tuple[bool, str]:
    code = keys.encode(key, ())
    return len(code) > 1, code


def _check_table(context: Context, name: str) -> None:
    if name not in _BUILT_IN and not context.state.bindings.get(name):
        raise TmuxError(f"table {name} doesn't exist")


@command("bind-key bind", "[-nr] [-T key-table] [-N note] key [command [argument ...]]")
async def bind_key(context: Context, call: Call) -> None:
    key, words = _key(call.args[0]), call.args[1:]
    calls = context.parse(words[0]) if len(words) == 1 else context.parse_words(syntax.split_words(words))
    table = context.state.bindings.setdefault(_table(call), {})
    if key.rpartition("-")[2].startswith(("SecondClick", "DoubleClick", "TripleClick", "User")):
        context.state.messages.append(f"{key} is bound, and repldrive-tmux never reads that key")
    if words or key in table:
        table[key] = Binding([*map(str, calls)] if words else table[key].commands, "r" in call, call.get("N") or "")


@command("unbind-key unbind", "[-anq] [-T key-table] [key]")
async def unbind_key(context: Context, call: Call) -> None:
    try:
        if ("a" in call) == bool(call.args):
            raise TmuxError("key given with -a" if call.args else "missing key")
        key = _key(call.args[0]) if call.args else None
        _check_table(context, _table(call))
    except TmuxError:
        if "q" not in call:
            raise
        context.status = 1
        return
    table = context.state.bindings.get(_table(call), {})
    for name in list(table) if key is None else [key]:
        table.pop(name, None)


@command("list-keys lsk", "[-1aN] [-P prefix-string] [-T key-table] [key]")
async def list_keys(context: Context, call: Call) -> None:
    only = _key(call.args[0], "invalid key") if call.args else None
    if (wanted := call.get("T")) is not None:
        _check_table(context, wanted)
    rows = [
        (name, key, binding)
        for name, table in sorted(context.state.bindings.items())
        for key, binding in sorted(table.items(), key=lambda item: _order(item[0]))
        if wanted in (None, name) and only in (None, key)
    ]
    if only and not rows:
        raise TmuxError(f"unknown key: {call.args[0]}")
    table_width = max((len(name) for name, _, _ in rows), default=0)
    key_width = max((len(quote(key)) for _, key, _ in rows), default=0)
    any_repeats = any(binding.repeats for _, _, binding in rows)
    for name, key, binding in rows[: 1 if "1" in call else None]:
        text = " \\; ".join(binding.commands)
        if "N" not in call:
            repeats = "-r " if binding.repeats else "   " * any_repeats
            context.print(f"bind-key {repeats}-T {name:{table_width}} {quote(key):{key_width}} {text}")
        elif binding.note or "a" in call:
            prefix = f"{context.state.session_options['prefix']} " * (name == "prefix" and wanted is None)
            context.print(f"{call.get('P') or prefix}{key:{key_width}} {binding.note or text}")
