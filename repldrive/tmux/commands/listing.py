"""The commands that print formats."""

from __future__ import annotations

from collections.abc import Iterable

from repldrive.tmux import registry
from repldrive.tmux.context import Context, command
from repldrive.tmux.formats import Scope
from repldrive.tmux.model import Session, Target
from repldrive.tmux.modifiers import is_true
from repldrive.tmux.registry import Call
from repldrive.tmux.text import TmuxError, number

_SESSION = (
    "#S: #{session_windows} windows (created #{t:session_created})"
    "#{?session_grouped, (group #{session_group}),}#{?session_attached, (attached),}"
)
_WINDOW = "#I: #W#{window_raw_flags} (#{window_panes} panes) [#{window_width}x#{window_height}] "
_LAYOUT = "[layout #{window_layout}] #{window_id}#{?window_active, (active),}"
_PANE = (
    "#P: [#{pane_width}x#{pane_height}] [history #{history_size}/#{history_limit}, #{history_bytes} bytes] #D"
    "#{?pane_active, (active),}#{?pane_dead, (dead),}"
)
_CLIENT = "#{client_name}: #S [#{client_width}x#{client_height} #{client_termname}] (#{client_flags})"
_BUFFER = '#{buffer_name}: #{buffer_size} bytes: "#{buffer_sample}"'
_MESSAGE = "[#S] #I:#W, current pane #P - (%H:%M %d-%b-%y)"
_COMMAND = "#{command_list_name}#{?command_list_alias, (#{command_list_alias}),} #{command_list_usage}"


def _list(context: Context, call: Call, scopes: Iterable[Scope], usual: str) -> None:
    for scope in scopes:
        if is_true(scope.expand(call.flags.get("f", ["1"])[-1])):
            context.print(scope.expand(call.flags.get("F", [usual])[-1]))


def _scopes(context: Context, targets: list[Target], kind: str) -> Iterable[Scope]:
    kinds = {f"{each}_format": each == kind for each in ("session", "window", "pane")}
    return (Scope(context.state, target, extra={"line": line, **kinds}) for line, target in enumerate(targets))


def _windows(sessions: list[Session]) -> list[Target]:
    return [Target.of(session, link) for session in sessions for link in session.links]


@command("list-sessions ls", "[-F format] [-f filter]")
async def list_sessions(context: Context, call: Call) -> None:
    _list(context, call, _scopes(context, [*map(Target.of, context.state.ordered_sessions())], "session"), _SESSION)


@command("list-windows lsw", "[-a] [-F format] [-f filter] [-t target-session]")
async def list_windows(context: Context, call: Call) -> None:
    session = context.find(call.get("t"), "session").session
    targets = _windows(context.state.ordered_sessions() if "a" in call else [session])
    _list(context, call, _scopes(context, targets, "window"), f"#S:{_WINDOW}" if "a" in call else _WINDOW + _LAYOUT)


@command("list-panes lsp", "[-as] [-F format] [-f filter] [-t target-window]")
async def list_panes(context: Context, call: Call) -> None:
    target = context.find(call.get("t"), "window")
    windows, prefix = [target], ""
    if "a" in call:
        windows, prefix = _windows(context.state.ordered_sessions()), "#S:#I."
    elif "s" in call:
        windows, prefix = _windows([target.session]), "#I."
    targets = [each._replace(pane=pane) for each in windows for pane in each.window.panes]
    _list(context, call, _scopes(context, targets, "pane"), prefix + _PANE)


@command("list-clients lsc", "[-F format] [-t target-session]")
async def list_clients(context: Context, call: Call) -> None:
    session = context.find(call.get("t"), "session").session
    clients = context.state.clients_of(session) if "t" in call else context.state.clients
    _list(context, call, (context.scope(Target.of(client.session), client) for client in clients), _CLIENT)


@command("list-buffers lsb", "[-F format] [-f filter]")
async def list_buffers(context: Context, call: Call) -> None:
    buffers = reversed(context.state.buffers.values())
    _list(context, call, (Scope(context.state, None, buffer=buffer) for buffer in buffers), _BUFFER)


@command("show-messages showmsgs", "[-t target-client]", refused="JT")
async def show_messages(context: Context, call: Call) -> None:
    for message in context.state.messages:
        context.print(message)


@command("list-commands lscm", "[-F format] [command]")
async def list_commands(context: Context, call: Call) -> None:
    """Only those that work."""
    known = (each for _, each in sorted(registry.COMMANDS.items()) if each.is_supported)
    scopes = (
        context.scope(None, command_list_name=each.name, command_list_alias=each.alias, command_list_usage=each.usage)
        for each in known
        if call.args in ([], [each.name], [each.alias])
    )
    _list(context, call, scopes, _COMMAND)


@command(
    "display-message display",
    "[-aNp] [-c target-client] [-d delay] [-F format] [-t target-pane] [message]",
    refused="Iv",
)
async def display_message(context: Context, call: Call) -> None:
    if "F" in call and call.args:
        raise TmuxError("only one of -F or argument must be given")
    target = context.try_to_find(call.get("t"))
    client = context.try_to_find_client(call.get("c"))
    scope = context.scope(target, client if client and target and client.session is target.session else None)
    if "a" in call:
        for name, value in scope.listed():
            context.print(f"{name}={value}")
        return
    message = scope.expand([_MESSAGE, *call.flags.get("F", ()), *call.args][-1], dated=True)
    if "p" in call or (context.control and client is context.client):
        context.print(message)
    elif client:
        delay = None if (word := call.get("d")) is None else number("delay", word)
        client.tell(message, delay, outlasts_keys="N" in call)
