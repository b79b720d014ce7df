"""Shell commands, files of commands, and waiting."""

from __future__ import annotations

import asyncio
import glob
import math
import os
import re

from repldrive.tmux import environment, sourcing, syntax
from repldrive.tmux.context import Context, command
from repldrive.tmux.jobs import Job
from repldrive.tmux.model import Channel, Target
from repldrive.tmux.registry import Call
from repldrive.tmux.state import in_background
from repldrive.tmux.text import TmuxError, decode

#: Bytes of a shell command's output that are printed.
MAX_OUTPUT = 16 * 2**20


async def _start(context: Context, target: Target | None, text: str, *, writes: bool) -> Job:
    return await Job.start(context.state, target and target.session, text, context.folder, reads=False, writes=writes)


async def _outcome(job: Job) -> tuple[bytes, int]:
    output = bytearray()
    while data := await job.read():
        output += data[: MAX_OUTPUT + 1 - len(output)]
    return bytes(output), await job.status


@command("run-shell run", "[-bC] [-d delay] [-t target-pane] [shell-command]")
async def run_shell(context: Context, call: Call) -> None:
    target = context.try_to_find(call.get("t"))
    delay = float(word) if re.fullmatch(r"[0-9]*\.?[0-9]+", word := call.get("d") or "0") else math.nan
    if not math.isfinite(delay):
        raise TmuxError(f"invalid delay time: {word}")
    text = context.expand(call.args[0], target) if call.args else ""

    async def run(context: Context) -> None:
        if delay:
            async with context.waiting():
                await asyncio.sleep(delay)
        if "C" in call:
            await context.execute(context.parse(text))
        elif text and not context.state.is_over:
            await _run_job(context, await _start(context, target, text, writes=True), text)

    if "b" not in call:
        await run(context)
    elif delay or "C" in call:
        context.later(run)
    elif text:
        job = await _start(context, target, text, writes=True)
        context.later(lambda later: _run_job(later, job, text))


async def _run_job(context: Context, job: Job, text: str) -> None:
    outcome = in_background(_outcome(job))  # it is read to the end, even if our client leaves
    async with context.waiting():
        output, status = await asyncio.shield(outcome)
    if output:
        context.print(decode(output[:MAX_OUTPUT]).removesuffix("\n"))
    if len(output) > MAX_OUTPUT:
        context.fail(f"'{text}' printed more than {MAX_OUTPUT:,} bytes, and the rest is lost")
    if status:
        context.print(f"'{text}' returned {status}" if status > 0 else f"'{text}' terminated by signal {-status}")
        context.status = status if status > 0 else 128 - status


@command("if-shell if", "[-bF] [-t target-pane] shell-command command [command]")
async def if_shell(context: Context, call: Call) -> None:
    target = context.try_to_find(call.get("t"))
    condition, *branches = call.args

    async def choose(context: Context, holds: bool) -> None:
        for text in branches[not holds :][:1]:
            await context.execute(context.parse(text))

    if "F" in call:
        return await choose(context, context.expand(condition, target)[:1] not in ("", "0"))
    job = await _start(context, target, context.expand(condition, target), writes=False)

    async def decide(context: Context) -> None:
        async with context.waiting():
            status = await asyncio.shield(job.status)
        await choose(context, status == 0)

    return context.later(decide) if "b" in call else await decide(context)


@command("source-file source", "[-Fnqv] path ...")
async def source_file(context: Context, call: Call) -> None:
    for word in call.args:
        word = environment.native(context.expand(word, context.here()) if "F" in call else word)
        pattern = os.path.join(glob.escape(context.folder), word)
        is_the_clients = word == "-" or word.startswith(("/dev/", "/proc/self/"))
        paths = [word] if is_the_clients else sorted(await asyncio.to_thread(glob.glob, pattern))
        if not paths and "q" not in call:
            context.fail(f"{word}: No such file or directory")
        for path in paths:
            await _source(context, call, path)


async def _source(context: Context, call: Call, path: str) -> None:
    text = decode(await sourcing.read_for(context, path, syntax.MAX_SOURCE))
    for number, calls in sourcing.parse_file(context, path, text):
        if "v" in call:
            context.print(f"{path}:{number}: {' ; '.join(map(str, calls))}")
        if "n" not in call:
            await context.execute(calls)


@command("wait-for wait", "[-LSU] channel")
async def wait_for(context: Context, call: Call) -> None:
    name, channels = call.args[0], context.state.channels
    channel = channels.setdefault(name, Channel())
    try:
        if "S" in call:
            channel.is_signalled = not channel.waiters
            while channel.waiters:
                channel.waiters.pop().set()
        elif "L" in call:
            if channel.is_locked:
                await _wait(context, channel.lockers)
            channel.is_locked = True
        elif "U" in call:
            if not channel.is_locked:
                raise TmuxError(f"channel {name} not locked")
            channel.is_locked = bool(channel.lockers)
            if channel.lockers:
                channel.lockers.pop(0).set()
        elif channel.is_signalled:
            channel.is_signalled = False
        else:
            await _wait(context, channel.waiters)
    finally:
        if channels.get(name) == Channel():
            del channels[name]


async def _wait(context: Context, queue: list[asyncio.Event]) -> None:
    queue.append(woken := asyncio.Event())
    try:
        async with context.waiting():
            await woken.wait()
    finally:
        if woken in queue:
            queue.remove(woken)
