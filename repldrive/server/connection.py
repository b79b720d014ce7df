"""The server's end of one connection: the greeting, and then either requests or one command."""

from __future__ import annotations

import asyncio
import hmac
import logging
import os
import select
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Coroutine
from importlib import import_module
from typing import Any

from repldrive.api.calling import HostedCaller
from repldrive.client.line import Line
from repldrive.console import status
from repldrive.console.streams import Console, Host
from repldrive.engine.runtime.log import log
from repldrive.errors import InputError, LimitError, ReplDriveError
from repldrive.protocol import codec
from repldrive.protocol import requests as r
from repldrive.protocol.results import SessionRef
from repldrive.transport import frames
from repldrive.transport.address import is_own_user

#: Requests in progress on one connection.
MAX_PENDING = 20_000
#: Seconds in which a client must greet.
GREETING_TIMEOUT = 30.0

#: The front ends that run commands. Each module has `async def run(console) -> int`.
_DIALECTS = {"repldrive": "repldrive.commands.running", "tmux": "repldrive.tmux.running"}
_COMMAND = -1


class Connection(Line):
    def __init__(
        self,
        host: Host,
        *,
        token: str,
        proof: str,
        on_open: Callable[[Connection], None],
        on_close: Callable[[Connection], None],
        role: str | None,
    ) -> None:
        """The client greets with `token`, and is answered with `proof`. A `role` stands in for the greeting."""
        super().__init__()
        self._host = host
        self._token, self._proof = token, proof
        self._on_open, self._on_close = on_open, on_close
        self._role = role
        self._origin: r.Origin | None = None
        self._console: Console | None = None
        self.tasks: dict[int, asyncio.Task[None]] = {}
        # A killed session keeps its last screen for as long as its reference lives, here on the client's behalf.
        self._handles: dict[str, SessionRef] = {}
        self._handle_counts: Counter[str] = Counter()
        self._timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._on_open(self)
        if self._role is None:
            self._timer = asyncio.get_running_loop().call_later(GREETING_TIMEOUT, self.transport.abort)

    def connection_lost(self, _: Exception | None) -> None:
        self._stop_timer()
        for task in self.tasks.values():
            task.cancel()
        self._handles.clear()
        self._on_close(self)

    def malformed(self, error: ValueError) -> None:
        log(logging.WARNING, "closed a connection that sent %s", error)

    def data_received(self, data: bytes) -> None:
        if self._role is None:
            self.received += data
            if b"\n" in self.received or len(self.received) > frames.MAX_GREETING:
                line, _, self.received = self.received.partition(b"\n")
                self._greet(line)
        elif not self._has_hung_up():
            super().data_received(data)
        if self._role and not self._timer:
            self._timer = asyncio.get_running_loop().call_later(frames.HEARTBEAT, self._beat)

    def _greet(self, line: bytearray) -> None:
        self._stop_timer()
        version, role, token = frames.parse_greeting(line[: frames.MAX_GREETING]) or (None, "", "")
        if not is_own_user(self.transport.get_extra_info("socket")):
            self._refuse("it serves only the user who started it")
        elif version not in (None, frames.version_for(role)):
            log(logging.WARNING, "refused a client of protocol version %d", version)
            self.transport.write(frames.greeting(os.getpid(), "-"))
            self.transport.close()
        elif role not in (*r.Actor, frames.COMMAND_ROLE):
            self._refuse("that was no greeting")
        elif not hmac.compare_digest(token.encode(), self._token.encode()):
            self._refuse("the token is wrong")
        else:
            self._role = role
            self.transport.write(frames.greeting(os.getpid(), self._proof))
            super().data_received(b"")

    def _refuse(self, reason: str) -> None:
        log(logging.WARNING, "refused a connection: %s", reason)
        self.transport.write(frames.greeting("refused", reason))
        self.transport.close()

    def _has_hung_up(self) -> bool:
        """A client that gave up while we were stopped has reported a failure. Its input must not arrive after that."""
        if sys.platform == "win32":
            return False
        poller = select.poll()
        poller.register(self.transport.get_extra_info("socket").fileno(), select.POLLHUP)  # macOS has to be asked
        return any(events & select.POLLHUP for _, events in poller.poll(0))

    def _beat(self) -> None:
        self._timer = None
        if self.tasks or self.received:
            if self.has_room.is_set():
                self.send(frames.ALIVE)
            self._timer = asyncio.get_running_loop().call_later(frames.HEARTBEAT, self._beat)

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def frame_received(self, kind: bytes, payload: bytes) -> None:
        is_command = self._role == frames.COMMAND_ROLE
        if self._console:
            self._console.frame_received(kind, payload)
        elif kind == frames.ORIGIN:
            self._origin = _origin(payload)
        elif kind == frames.COMMAND and is_command and self._origin:
            self._console = Console(self, self._host, self._origin, frames.unpack(payload))
            self._start(_COMMAND, self._run(self._console))
        elif kind == frames.CALL and not is_command:
            number, plain = codec.decode(payload)
            if number in self.tasks:
                raise ValueError("two requests with one number")
            self._start(number, self._answer(number, plain))
        elif kind == frames.CANCEL:
            if task := self.tasks.get(int(payload)):
                task.cancel()
        elif kind == frames.RELEASE:
            self._release(payload.decode())
        else:
            raise ValueError(f"a frame of the kind {kind.decode()!r} out of place")

    def _start(self, number: int, job: Coroutine[Any, Any, None]) -> None:
        self.tasks[number] = asyncio.create_task(job)
        self.tasks[number].add_done_callback(lambda _: self.tasks.pop(number))

    # Requests

    async def _answer(self, number: int, plain: object) -> None:
        try:
            await self.has_room.wait()  # a client that does not read must not make us hold its replies
            if len(self.tasks) > MAX_PENDING:
                raise LimitError(f"one connection may have {MAX_PENDING:,} requests in progress")
            reply = await self._handle(codec.to_request(plain))
            if len(payload := codec.encode(number, reply)) > frames.MAX_FRAME:
                raise LimitError(f"the reply is over a connection's limit of {frames.MAX_FRAME:,} bytes; ask for less")
        except Exception as error:
            self.send(frames.ERROR, codec.encode(number, codec.from_error(self._reportable(error))))
            return
        if isinstance(reply, SessionRef):
            self._handles[reply.id] = reply
            self._handle_counts[reply.id] += 1
        self.send(frames.REPLY, payload)

    async def _handle(self, request: r.Request[Any]) -> object:
        client = self._host.client.acting_as(r.Actor(self._role or ""))
        if not isinstance(request, r.Prepare):
            return await client.handle(request)
        if self._origin is None:
            raise InputError("this connection has no folder or environment of its own")
        return await HostedCaller(client, self._origin).prepare(request.recipe)

    def _release(self, session_id: str) -> None:
        self._handle_counts[session_id] -= 1
        if self._handle_counts[session_id] <= 0:
            del self._handle_counts[session_id]
            self._handles.pop(session_id, None)

    def _reportable(self, error: Exception) -> ReplDriveError:
        if isinstance(error, ReplDriveError):
            return error
        log(logging.ERROR, "a request failed:\n%s", "".join(traceback.format_exception(error)))
        return ReplDriveError(f"a fault in {self._host.address} (its log has more): {type(error).__name__}: {error}")

    # A command

    async def _run(self, console: Console) -> None:
        try:
            if (module := _DIALECTS.get(console.dialect)) is None:
                raise InputError(f"{self._host.address} has no {console.dialect!r} commands")
            front_end = import_module(module) if module in _imported else await asyncio.to_thread(import_module, module)
            _imported.add(module)
            code = await front_end.run(console)
        except Exception as error:
            await console.write(status.harmless(f"repldrive: {self._reportable(error)}\n"), error=True)
            code = status.FAILURE
        self.send(frames.STATUS, frames.pack(code))


_imported: set[str] = set()


def _origin(payload: bytes) -> r.Origin:
    umask, cwd, *variables = frames.unpack(payload)
    # On Windows a name may start with "=".
    pairs = ((variable[:1], *variable[1:].partition("=")) for variable in variables if variable)
    return r.Origin(cwd, {first + rest: value for first, rest, _, value in pairs}, int(umask))
