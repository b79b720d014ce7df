"""The commands that act on one session. Each translates its words into one call, and the result into text."""

from __future__ import annotations

import asyncio
import io
import os
from argparse import Namespace
from collections.abc import Awaitable
from typing import Any

from repldrive import checks
from repldrive.api.answering import as_dict
from repldrive.api.session import AsyncSession
from repldrive.commands import options
from repldrive.commands.output import report, warn
from repldrive.console import status
from repldrive.console.streams import Console
from repldrive.console.viewer import Options, Viewer
from repldrive.errors import ExitedError, InputError
from repldrive.formats import textfile
from repldrive.programs import registry
from repldrive.protocol import persons
from repldrive.protocol import requests as r
from repldrive.protocol.results import Result, how_it_ended
from repldrive.protocol.turns import Withdraw


async def new(console: Console, arguments: Namespace) -> None:
    given, answers, timeout = options.for_new(arguments), options.answers(arguments), _timeout(arguments)
    if "profile" in given:
        given["profile"] = await asyncio.to_thread(
            lambda: registry.current().locate(given["profile"], console.origin.cwd)
        )
    argv = options.program(arguments) if arguments.program else None
    session = await console.table().new(arguments.name, argv, access=arguments.access or "collaborate", **given)
    if arguments.wait or answers:
        await session.wait_for_ready(answers=answers, **timeout)
    if arguments.json:
        await report(console, arguments, await session.human().info())


async def run(console: Console, arguments: Namespace) -> int:
    session, answers = await _session(console, arguments), options.answers(arguments)
    text = await _text(console, arguments)
    turn = session.run(
        text, answers=answers, literal=arguments.literal, stall_timeout=arguments.stall_timeout, **_timeout(arguments)
    )
    return await _conclude(console, arguments, turn)


async def submit(console: Console, arguments: Namespace) -> None:
    session, answers = await _session(console, arguments), options.answers(arguments)
    turn = await session.submit(
        await _text(console, arguments), answers=answers, literal=arguments.literal, **_timeout(arguments)
    )
    await report(console, arguments, {"name": session.name, "turn": turn.id}, str(turn.id))


async def finish(console: Console, arguments: Namespace) -> int:
    timeout, answers = _timeout(arguments).get("timeout", "profile"), as_dict(options.answers(arguments))
    request = r.Finish(
        arguments.name, timeout, answers, False, turn=arguments.turn, stall_timeout=arguments.stall_timeout
    )
    return await _conclude(console, arguments, console.caller(r.Actor.AGENT)(request))


async def cancel(console: Console, arguments: Namespace) -> int:
    was_queued = await console.caller(r.Actor.AGENT)(Withdraw(arguments.name, arguments.turn))
    await report(console, arguments, {"name": arguments.name, "ok": was_queued})
    return status.OK if was_queued else status.NO


async def _conclude(console: Console, arguments: Namespace, turn: Awaitable[Result]) -> int:
    try:
        result = await turn
    except ExitedError as error:
        if not arguments.json:
            await report(console, arguments, None, error.output or "")
        raise
    await report(console, arguments, result, result.output)
    if result.truncated:
        way_on = "give `new` a larger --history" if result.exit_code is None else "redirect it to a file"
        await warn(console, f"part of this output is missing; {way_on}")
    if result.exit_code is not None:
        return result.exit_code if 0 <= result.exit_code <= 255 or os.name == "nt" else status.NO
    if result.ok is False and (result.error or "") not in result.output:
        await warn(console, result.error or "")
    return status.NO if result.ok is False else status.OK


async def send(console: Console, arguments: Namespace) -> None:
    session, timeout = await _session(console, arguments), _timeout(arguments)
    if arguments.secret and arguments.text != "-":
        raise InputError("give a secret on standard input, with - for the text: any user can read a command line")
    if arguments.literal and (arguments.secret or arguments.no_enter):
        raise InputError("--literal does not go with --secret or --no-enter, whose text is never changed")
    text = await _text(console, arguments, verbatim=arguments.no_enter)
    if arguments.secret:
        await session.send_secret(text, **timeout)
    elif arguments.no_enter:
        await session.send_text(text, **timeout)
    else:
        await session.send_command(text, literal=arguments.literal, type_ahead=arguments.type_ahead, **timeout)
    await _done(console, arguments)


async def keys(console: Console, arguments: Namespace) -> None:
    await (await _session(console, arguments)).send_keys(*arguments.keys, **_timeout(arguments))
    await _done(console, arguments)


async def choose(console: Console, arguments: Namespace) -> None:
    session, timeout = await _session(console, arguments), _timeout(arguments)
    await session.choose(*arguments.labels, text=arguments.free_text, dialog=arguments.dialog, **timeout)
    await _done(console, arguments)


async def interrupt(console: Console, arguments: Namespace) -> None:
    await (await _session(console, arguments)).interrupt(**_timeout(arguments))
    await _done(console, arguments)


async def wait(console: Console, arguments: Namespace) -> None:
    session, timeout = await _session(console, arguments), _timeout(arguments)
    is_for_text = arguments.text is not None or arguments.pattern is not None
    if arguments.anywhere and not is_for_text:
        raise InputError("--anywhere needs --text or --pattern")
    if arguments.answer and (is_for_text or arguments.exit or arguments.quiet is not None):
        raise InputError("--answer is only for a wait until the program is ready")
    if arguments.exit:
        code = await session.wait_for_exit(**timeout)
        await report(console, arguments, {"name": session.name, "exit_code": code}, str(code))
    elif is_for_text:
        what = arguments.text if arguments.pattern is None else checks.pattern("--pattern", arguments.pattern)
        match = await session.wait_for(what, anywhere=arguments.anywhere, **timeout)
        await report(console, arguments, match, "" if arguments.pattern is None else match.text)
    else:
        if arguments.quiet is None:
            await session.wait_for_ready(answers=options.answers(arguments), **timeout)
        else:
            await session.wait_for_quiet(arguments.quiet, **timeout)
        if arguments.json:
            await report(console, arguments, await session.info())


async def capture(console: Console, arguments: Namespace) -> None:
    session, form = await _session(console, arguments), arguments.format
    if form in ("text", "ansi"):
        text = await session.capture(history=arguments.history, join=arguments.join, ansi=form == "ansi")
        text += "\n" * bool(text and not arguments.json)
    elif arguments.history or arguments.join:
        raise InputError(f"--history and --join are for the formats text and ansi; {form} shows the screen as it is")
    else:
        text = (await session.snapshot()).render(form)
    if arguments.json and form != "json":
        await report(console, arguments, {"name": session.name, "text": text})
    else:
        await console.write(text)


async def has(console: Console, arguments: Namespace) -> int:
    is_running = await console.table().has(arguments.name)
    await report(console, arguments, {"name": arguments.name, "running": is_running})
    return status.OK if is_running else status.NO


async def resize(console: Console, arguments: Namespace) -> None:
    await (await _session(console, arguments)).resize(rows=arguments.rows, cols=arguments.cols)
    await _done(console, arguments)


async def kill(console: Console, arguments: Namespace) -> None:
    await console.table().kill(arguments.name)
    await _done(console, arguments)


async def attach(console: Console, arguments: Namespace) -> None:
    call, name = console.caller(r.Actor.HUMAN), arguments.name
    ref = await call(r.Find(name))
    viewer = Viewer(console, call, ref, Options(arguments.prefix, arguments.read_only, arguments.resize))
    if arguments.lease is not None and not arguments.read_only:
        await call(persons.SetLease(ref, arguments.lease))
    if (last := await viewer.show()) is None:
        await console.write(f"[detached from {name}]\n")
    else:  # its last words would vanish with the alternate screen
        await console.write(
            f"{await AsyncSession(call, ref).capture()}\n[{name} {how_it_ended(last.exit_code)}]\n".lstrip("\n")
        )


async def _session(console: Console, arguments: Namespace) -> AsyncSession:
    return await console.table().get(arguments.name)


def _timeout(arguments: Namespace) -> dict[str, Any]:
    checks.seconds("--timeout", arguments.timeout)
    return {} if arguments.timeout is None else {"timeout": arguments.timeout}


async def _text(console: Console, arguments: Namespace, *, verbatim: bool = False) -> str:
    if arguments.text != "-":
        options.check_not_converted(arguments.text)
        return str(arguments.text)
    try:
        data = await console.read(None, checks.MAX_TEXT)
    except OSError as error:
        raise InputError(f"cannot read standard input: {error.strerror}") from None
    if verbatim:
        return textfile.decode(data, "standard input", checks.MAX_TEXT)
    return textfile.read_stream(io.BytesIO(data), "standard input", checks.MAX_TEXT).rstrip("\n")


async def _done(console: Console, arguments: Namespace) -> None:
    await report(console, arguments, {"name": arguments.name, "ok": True})
