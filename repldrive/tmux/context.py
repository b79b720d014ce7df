"""Runs commands for one client, or for a hook or a key, and holds what they print."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from typing import Any

from repldrive.console.streams import Console
from repldrive.errors import ReplDriveError
from repldrive.tmux import alerts, control_news, modes, registry, sizing, syntax, targets
from repldrive.tmux.control_output import Control
from repldrive.tmux.formats import Scope
from repldrive.tmux.invocation import inherited_socket, socket_path
from repldrive.tmux.model import Client, Happening, Pointer, Target, Variable
from repldrive.tmux.modifiers import is_true
from repldrive.tmux.options import Options
from repldrive.tmux.registry import Call
from repldrive.tmux.replies import Replies, Reply
from repldrive.tmux.state import State, in_background
from repldrive.tmux.text import TmuxError, decode, encode, unsupported

#: Commands within commands, as when a file sources itself. tmux's own limit for that.
MAX_NESTING = 50
#: Commands for one call, since such a file may source itself twice.
MAX_COMMANDS = 100_000
#: Commands between two breaks for the engine's other work.
BATCH = 50

Body = Callable[["Context", Call], Awaitable[None]]

_bodies: dict[str, Body] = {}


def command(names: str, usage: str = "", *, refused: str = "") -> Callable[[Body], Body]:
    def register(body: Body) -> Body:
        _bodies[registry.declare(names, usage, refused).name] = body
        return body

    return register


class _Runaway(Exception):
    """It ends every list that is in progress."""


class Context:
    def __init__(
        self, state: State, console: Console | None = None, client: Client | None = None, control: Control | None = None
    ) -> None:
        self.state = state
        self.console = console
        #: The attached client that this is, or that a command has made of it.
        self.client = client
        #: In control mode: where replies go, and whether the commands came as a line of input.
        self.control = control
        self.was_asked = False
        self.pointer: Pointer | None = None
        #: Where the last command left off, for one that has no -t.
        self.current: Target | None = None
        self.status = 0
        #: The file and line that is being run, as the start of a message.
        self.source = ""
        #: Within a hook: its variables. A hook sets off no other.
        self.hook: Mapping[str, object] | None = None
        #: More commands may follow the one that is running.
        self.has_more = False
        #: For when all have run, and others may have their turn.
        self.afterwards: list[Callable[[], Awaitable[object]]] = []
        #: It is at a point where it can be cancelled; and its client has gone.
        self.is_waiting = self.is_abandoned = False
        self._replies = Replies()
        self._has_turn = False
        self._depth = self._count = 0

    # Turns and output

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        await self._take_turn()
        try:
            yield
        finally:
            if self._has_turn:
                self._show_output()
                self.state.end_if_empty()
                self._leave_turn()
            await asyncio.gather(*(step() for step in self.afterwards))
        await self._send(self._replies.take_all())

    async def _take_turn(self) -> None:
        await self.state.turn.acquire()
        self._has_turn = True
        if self.control:
            self.control.held = self.control.held or []

    def _leave_turn(self) -> None:
        control_news.announce(self.state)
        for client in self.state.clients:
            client.changed.set()
        self._has_turn = False
        self.state.turn.release()

    @contextlib.asynccontextmanager
    async def waiting(self) -> AsyncIterator[None]:
        """Others run meanwhile, so afterwards any session, window or pane may be gone."""
        if self.is_abandoned:
            raise asyncio.CancelledError
        self._leave_turn()
        try:
            await self._send(self._replies.take_done() if self.control else self._replies.take_all())
            self.is_waiting = True
            yield
        finally:
            self.is_waiting = False
            await self._take_turn()

    def abandon(self, job: asyncio.Task[Any]) -> None:
        """Its client has gone. What does not wait for anything still runs to its end."""
        self.is_abandoned = True
        if self.is_waiting:
            job.cancel()

    async def _send(self, replies: list[Reply]) -> None:
        if control := self.control:
            attached = self.client if self.client in self.state.clients else None
            control_news.catch_up(self.state, attached) if attached else None
            for output, errors in replies:
                number = self.state.next_id("reply")
                control.reply(number, bytes(output + errors), has_failed=bool(errors), was_asked=self.was_asked)
            control.release()
            control_news.follow_panes(self.state, attached) if attached else None
        elif self.console and any(map(any, replies)) and not self.is_abandoned:
            self.is_waiting = True
            await self.console.write(b"".join(reply.output for reply in replies))
            await self.console.write(b"".join(reply.errors for reply in replies), error=True)

    def _show_output(self) -> None:
        """What a key's commands print is shown in the pane, as copy mode shows text."""
        if self.console or self.client not in self.state.clients or not self.client:
            return
        target = Target.of(self.client.session)
        if output := b"".join(reply.output for reply in self._replies.take_all()):
            target.pane.mode = modes.viewing(target.pane, decode(output))
            self.notify("pane-mode-changed", target)

    def write(self, data: bytes) -> None:
        if self.console or self.client:
            self._replies.open.output.extend(data)

    def print(self, line: str) -> None:
        self.write(encode(line + "\n"))

    def fail(self, message: str) -> None:
        self.status = 1
        if self.console:
            self._replies.open.errors.extend(encode(message + "\n"))
        elif self.client:
            self.client.tell(message, 0)
        else:
            self.state.report(self.source + message)

    # Where

    @property
    def folder(self) -> str:
        if self.console and not self.client:
            return self.console.origin.cwd
        here = None if self.state.is_starting else self.here()
        return here.session.folder if here else self.state.folder

    def here(self) -> Target | None:
        state = self.state
        if self.current and state.has(self.current):
            return self.current
        if self.client and self.client.session in state.sessions:
            return Target.of(self.client.session)
        env = self.console.origin.env if self.console else {}
        # The pane of some other server has nothing to do with ours of that number.
        if inherited_socket(env.get("TMUX", "")) in ("", socket_path(state.host.address)) and "TMUX_PANE" in env:
            pane = next((pane for pane in state.panes() if f"%{pane.id}" == env["TMUX_PANE"]), None)
            if inside := pane and state.locate(pane.window):
                return Target.of(inside.session)
        best = max(state.sessions, key=lambda session: session.active_at, default=None)
        return Target.of(best) if best else None

    def find(self, text: str | None, kind: targets.Kind = "pane") -> Target:
        if text in ("=", "{mouse}"):
            if not (self.pointer and self.state.has(self.pointer.target)):
                raise TmuxError("no mouse target")
            return self.pointer.target
        if not (here := self.here()):
            raise TmuxError("no current target")
        return targets.find(self.state, here._replace(place=None), text or "", kind)

    def try_to_find(self, text: str | None, kind: targets.Kind = "pane") -> Target | None:
        try:
            return self.find(text, kind)
        except targets.NotFound as error:
            return error.partial
        except TmuxError:
            return None

    def find_client(self, name: str | None) -> Client:
        clients = self.state.clients
        if name is not None:
            named = (each for each in clients if each.name in (bare := name.removesuffix(":"), f"/dev/{bare}"))
            if not (found := next(named, None)):
                raise TmuxError(f"can't find client: {name}")
        elif not (found := self._client_for(self.here()) or max(clients, key=lambda c: c.active_at, default=None)):
            raise TmuxError("no current client")
        return found

    def try_to_find_client(self, name: str | None) -> Client | None:
        try:
            return self.find_client(name)
        except TmuxError:
            return None

    def _client_for(self, target: Target | None) -> Client | None:
        clients = self.state.clients_of(target.session) if target else []
        return self.client or max(clients, key=lambda client: client.active_at, default=None)

    def scope(self, target: Target | None, client: Client | None = None, **extra: object) -> Scope:
        return Scope(
            self.state, target, client=client or self._client_for(target), extra={**(self.hook or {}), **extra}
        )

    def expand(self, text: str, target: Target | None) -> str:
        return self.scope(target).expand(text)

    # What the text of commands may ask

    def variable(self, name: str) -> str | None:
        return self.state.environment.get(name, Variable(None)).value

    def assign(self, name: str, value: str, is_hidden: bool) -> None:
        self.state.environment[name] = Variable(value, is_hidden)

    def holds(self, condition: str, target: Target | None = None) -> bool:
        return is_true(self.expand(condition, target or self.here()))

    # Running

    def parse_words(self, commands: list[list[str]]) -> list[Call]:
        aliases = dict(item.partition("=")[::2] for item in reversed(self.state.server_options.items("command-alias")))
        calls: list[Call] = []
        for name, *rest in commands:
            lines = syntax.split_text(aliases[name], self) if name in aliases else []
            *others, last = [words for line in lines for words in line.commands] or [[name]]
            calls += map(registry.parse, [*others, last + rest])
        return calls

    def parse(self, text: str) -> list[Call]:
        return self.parse_words([words for line in syntax.split_text(text, self) for words in line.commands])

    async def execute(self, calls: list[Call]) -> None:
        """The first that fails is reported, and ends this list."""
        had_more, is_outermost = self.has_more, not self._depth
        for pane in list(self.state.stirring) if is_outermost else ():
            alerts.look(self.state, pane, Context(self.state).notify)
        self._depth += 1
        try:
            for left, call in enumerate(calls, 1 - len(calls)):
                self.has_more = had_more or left < 0
                await self._perform(call)
                self._replies.end_command() if is_outermost else None
        except ReplDriveError as error:
            self.fail(error.args[0])
            await self.settle()
        except _Runaway:
            if self._depth > 1:
                raise
            self.fail("too many nested commands")
        finally:
            self._depth -= 1
            self.has_more = had_more
            if is_outermost and any(self._replies.open):
                self._replies.end_command()

    async def settle(self, *, is_strict: bool = False) -> None:
        """Gives windows and programs the sizes that they should now have, and sees which panes have the focus."""
        for window in sizing.fit_to_clients(self.state):
            self.notify("window-layout-changed", self.state.locate(window))
            self.notify("window-resized", self.state.locate(window))
        self._follow_focus()
        if (problem := await sizing.resize_programs(self.state)) and is_strict:
            raise TmuxError(problem)

    def _follow_focus(self) -> None:
        state = self.state
        before, state.focused = state.focused, {client.session.current.window.active for client in state.clients}
        for hook, panes in (("pane-focus-out", before - state.focused), ("pane-focus-in", state.focused - before)):
            for pane in (pane for pane in panes if pane in pane.window.panes):
                self.notify(hook, state.locate(pane.window, pane))

    async def _perform(self, call: Call) -> None:
        command = call.command
        self._count += 1
        if self._depth > MAX_NESTING or self._count > MAX_COMMANDS:
            raise _Runaway
        if not self._count % BATCH:
            await asyncio.sleep(0)
        if not command.is_supported:
            raise unsupported(command.name)
        if flag := next((flag for flag in command.refused if flag in call), None):
            raise unsupported(f"{command.name} -{flag}")
        if self.state.is_over:
            return
        await _bodies[command.name](self, call)
        await self.settle()
        if not command.name.startswith(("new-", "split-")):  # those run it themselves, for what they made
            await self.after(command.name, None, call.get("t"))

    async def after(self, name: str, made: Target | None, named: str | None = None) -> None:
        hook, state = f"after-{name}", self.state
        is_set = any(options.own.get(hook) for options in (state.session_options, *(s.options for s in state.sessions)))
        if is_set and self.hook is None:
            target = made or self.try_to_find(named) or self.here()
            await self.run_hook(self.hook_commands(hook, target), target, {"hook": hook})

    def hook_commands(self, name: str, target: Target | None) -> list[str]:
        state = self.state
        near: tuple[Options, ...] = (state.session_options, state.window_options)
        near = (target.session.options, target.pane.options) if target else near
        return [text for options in near for text in options.items(name) or filter(None, [options[name]])]

    async def run_hook(self, commands: list[str], target: Target | None, variables: Mapping[str, object]) -> None:
        before = self.current, self.hook
        self.current, self.hook = target, variables
        try:
            for text in commands:
                await self.execute(self.parse(text))
        except TmuxError as error:
            self.fail(error.args[0])
        finally:
            self.current, self.hook = before

    def notify(self, name: str, target: Target | None, client: Client | None = None) -> None:
        """Something has happened. Its hook runs, and clients in control mode hear of it, when this turn is over."""
        client = client or self.client
        if target and self.state.controls:
            self.state.happenings.append(Happening(name, target, target.window, client))
        if self.hook is not None or not (commands := self.hook_commands(name, target)):
            return
        variables: dict[str, object] = {"hook": name, "hook_client": client and client.name}
        if target:
            variables |= {"hook_session": f"${target.session.id}", "hook_session_name": target.session.name}
            variables |= {"hook_window": f"@{target.window.id}", "hook_window_name": target.window.name}
            variables["hook_pane"] = f"%{target.pane.id}"
        self.later(lambda context: context.run_hook(commands, target, variables))

    def later(self, step: Callable[[Context], Awaitable[None]]) -> None:
        """In a turn of its own, with no client."""
        context = Context(self.state)
        context.current, context.hook = self.current, self.hook
        context.start(step)

    def start(self, step: Callable[[Context], Awaitable[None]]) -> asyncio.Task[None]:
        """It takes its turn in the background."""

        async def run() -> None:
            async with self.turn():
                try:
                    await step(self)
                except ReplDriveError as error:
                    self.fail(error.args[0])

        return in_background(run())
