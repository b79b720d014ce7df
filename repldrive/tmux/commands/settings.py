"""Options, hooks and environments."""

from __future__ import annotations

import itertools
import os
import re

from repldrive.protocol.panes import SetHabits
from repldrive.tmux import environment, spawning, watching
from repldrive.tmux import options as o
from repldrive.tmux.context import Context, command
from repldrive.tmux.model import Environment, Target, Variable
from repldrive.tmux.option_table import INERT, OPTIONS, Option
from repldrive.tmux.options import Options
from repldrive.tmux.registry import Call
from repldrive.tmux.state import State
from repldrive.tmux.text import TmuxError, quote


def _target(context: Context, call: Call) -> Target | None:
    return context.try_to_find(call.get("t"), "window" if "window" in call.command.name else "pane")


def _absent(call: Call, kind: str) -> TmuxError:
    return TmuxError(f"no such {kind}: {call.get('t')}" if "t" in call else f"no current {kind}")


def _holder(context: Context, call: Call, name: str | None) -> tuple[Options, str]:
    """And its level. An option of tmux's own goes where it belongs, whatever the flags say."""
    state, is_for_window = context.state, "w" in call or "window" in call.command.name
    level: str = "server" if "s" in call else "pane" if "p" in call else "window" if is_for_window else "session"
    if name in OPTIONS:
        level = "window" if OPTIONS[name].level == "pane" and "p" not in call else OPTIONS[name].level
    if level == "server":
        return state.server_options, level
    if "g" in call and level != "pane":
        return state.session_options if level == "session" else state.window_options, level
    if not (target := _target(context, call)):
        raise _absent(call, level)
    return {"session": target.session.options, "window": target.window.options, "pane": target.pane.options}[
        level
    ], level


def _resolve(context: Context, call: Call) -> tuple[str, int | None, Options] | None:
    """None for a failure that -q hides."""
    try:
        name, index = o.resolve(context.expand(call.args[0], _target(context, call)))
        return name, index, _holder(context, call, name)[0]
    except TmuxError:
        if "q" in call:
            return None
        raise


@command("set-option set", "[-aFgopqsuUw] [-t target-pane] option [value]")
@command("set-window-option setw", "[-aFgoqu] [-t target-window] option [value]")
@command("set-hook", "[-agpRuw] [-t target-pane] hook [command]")
async def set_option(context: Context, call: Call) -> None:
    target, word = _target(context, call), call.args[0]
    if "R" in call:
        return await context.run_hook(context.hook_commands(word, target), target, {"hook": word})
    if not (found := _resolve(context, call)):
        return None
    name, index, options = found
    option, before = OPTIONS.get(name, Option("session", "string", "")), options.own.get(name)
    text = None if len(call.args) < 2 else context.expand(call.args[1], target) if "F" in call else call.args[1]
    if index is not None and option.kind not in o.SEPARATORS:
        raise TmuxError(f"not an array: {word}")
    if "u" in call or "U" in call:
        for pane in target.window.panes if target and "U" in call and options is target.window.options else ():
            _unset(pane.options, name, index)
        _unset(options, name, index)
    elif "o" in call and before is not None and (index is None or (isinstance(before, dict) and index in before)):
        if "q" not in call:
            raise TmuxError(f"already set: {word}")
    elif option.kind in o.SEPARATORS:
        options.own[name] = _array(context, option, before, index, text, appends="a" in call)
    else:
        if "a" in call and text is not None and isinstance(before, str) and option.kind in ("string", "style"):
            text = before + "," * (option.kind == "style") + text
        if name == "default-shell" and text is not None and not _is_shell(text := environment.native(text)):
            raise TmuxError(f"not a suitable shell: {text}")
        if name == "automatic-rename" and target:
            context.expand("#W", target)  # the window keeps the name that it has now
        options.own[name] = o.checked(option, text, options[name])
    (options.given.discard if "u" in call or "U" in call else options.given.add)(name)
    _take_effect(context.state, name)
    return None


def _take_effect(state: State, name: str) -> None:
    """Most options are simply read when they are needed."""
    if name in INERT:
        state.messages.append(f"{name} is stored, and has no effect in repldrive-tmux")
    for window in state.windows():
        if name == "pane-border-status":
            window.arrange()
        elif name == "monitor-silence":
            watching.time_silence(state, window)
        elif name in ("scroll-on-clear", "alternate-screen"):
            for pane in window.panes:
                state.ask(SetHabits(pane.ref, *spawning.habits_of(pane)), None)


def _is_shell(path: str) -> bool:
    return os.path.isabs(path) and os.path.isfile(path) and os.access(path, os.X_OK)


def _unset(options: Options, name: str, index: int | None) -> None:
    if index is not None:
        if isinstance(array := options.own.get(name), dict):
            array.pop(index, None)
    elif options.parent or name not in OPTIONS:
        options.own.pop(name, None)
    else:
        options.own[name] = o.default(OPTIONS[name])


def _array(
    context: Context, option: Option, before: o.Value | None, index: int | None, text: str | None, *, appends: bool
) -> o.Array:
    if text is None:
        raise TmuxError("empty value")
    array = dict(before) if isinstance(before, dict) and (appends or index is not None) else {}
    if option.kind == "hook":
        text = " ; ".join(map(str, context.parse(text)))
    if index is not None:
        return array | {index: array.get(index, "") * (appends and option.kind != "hook") + text}
    return array | dict(zip((at for at in itertools.count() if at not in array), o.split(option, text), strict=False))


@command("show-options show", "[-AgHpqsvw] [-t target-pane] [option]")
@command("show-window-options showw", "[-gv] [-t target-window] [option]")
@command("show-hooks", "[-gpw] [-t target-pane] [hook]")
async def show_options(context: Context, call: Call) -> None:
    if call.args:
        if found := _resolve(context, call):
            name, index, options = found
            if not _show(context, call, options, name, index) and name not in OPTIONS and "q" not in call:
                raise TmuxError(f"invalid option: {call.args[0]}")
        return
    options, level = _holder(context, call, None)
    only_hooks = call.command.name == "show-hooks"
    names = [] if only_hooks else sorted(name for name in options.own if name not in OPTIONS)
    for name, option in OPTIONS.items():
        is_wanted = (option.kind == "hook") == only_hooks or "H" in call
        names += [name] * (is_wanted and (option.level == level or (option.level, level) == ("pane", "window")))
    for name in names:
        _show(context, call, options, name, None)


def _show(context: Context, call: Call, options: Options, name: str, index: int | None) -> bool:
    if (value := options.find(name) if "A" in call else options.own.get(name)) is None:
        return False
    if isinstance(value, str):
        rows = [(name, value)]
    else:
        rows = [(f"{name}[{at}]", value.get(at, "")) for at in (sorted(value) if index is None else [index])]
    kind = OPTIONS[name].kind if name in OPTIONS else "string"
    for label, text in rows:
        shown = text if kind in ("hook", "colour", "key") else quote(text)
        context.print(text if "v" in call else f"{label}{'*' * (name not in options.own)} {shown}")
    if not rows and "v" not in call:
        context.print(name)
    return True


def _environment(context: Context, call: Call) -> Environment:
    if "g" in call:
        return context.state.environment
    if not (target := context.try_to_find(call.get("t"), "session")):
        raise _absent(call, "session")
    return target.session.environment


@command("set-environment setenv", "[-Fhgru] [-t target-session] name [value]")
async def set_environment(context: Context, call: Call) -> None:
    name, *value = call.args
    if not name or "=" in name:
        raise TmuxError("variable name contains =" if name else "empty variable name")
    variables = _environment(context, call)
    if flag := next((flag for flag in "ur" if flag in call), None):
        if value:
            raise TmuxError(f"can't specify a value with -{flag}")
        variables[name] = Variable(None)
        if flag == "u":
            del variables[name]
    elif not value:
        raise TmuxError("no value specified")
    else:
        about = context.try_to_find(call.get("t"), "session")
        variables[name] = Variable(context.expand(value[0], about) if "F" in call else value[0], "h" in call)


@command("show-environment showenv", "[-hgs] [-t target-session] [name]")
async def show_environment(context: Context, call: Call) -> None:
    variables = _environment(context, call)
    for name in call.args or sorted(variables):
        if name not in variables:
            raise TmuxError(f"unknown variable: {name}")
        value, is_hidden = variables[name]
        if is_hidden != ("h" in call):
            continue
        if value is None:
            context.print(f"unset {name};" if "s" in call else f"-{name}")
        else:
            escaped = re.sub(r'[$`"\\]', r"\\\g<0>", value)
            context.print(f'{name}="{escaped}"; export {name};' if "s" in call else f"{name}={value}")
