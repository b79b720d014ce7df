"""Many agents at work, each of which only turns its spinner."""

import asyncio
import itertools
import re
import statistics
import sys
import time

from repldrive import aio

SESSIONS = 200
SECONDS = 10

# It draws as Claude Code does. The real one is too large to run 200 times on a small machine.
AGENT = r"""
stty raw -echo
printf -v rule '─%.0s' {1..200}
printf '\e[?1049h\e[2J\e[H'
for n in {1..40}; do printf '\e[38;5;248m●\e[39m Line %d of what the agent has said so far in this turn.\r\n' $n; done
printf '\e[47;1H%s\e[48;1H❯ \e[49;1H%s\e[50;1H  ? for shortcuts\e[48;3H' "$rule" "$rule"
read -rn2 prompt
printf %s "$prompt"
read -rn1
printf '\e[42;1H❯ %s\e[48;3H\e[K' "$prompt"
printf '\e[50;1H  esc to interrupt\e[48;3H'
[ "$1" = reports ] && printf '\e]7501;state=working:app=claude-code\a'
glyphs=(· ✢ ✳ ✶ ✻ ✽)
exec 3<> <(:)
for ((n = 0; ; n++)); do
    printf '\e[?2026h\e[H\r\e[44B\e[38;5;174m%s\e[3GThinking…\e[38;5;248m (%ds)\e[39m\e[50;1H\e[48;3H\e[?2026l' \
        "${glyphs[n % 6]}" $((n / 10))
    read -t 0.1 -u 3
done
"""


def _finish(session):
    return session.finish(timeout=None)


CASES = {
    "`finish`, on an agent that reports its state": ("reports", "claude", _finish),
    "`finish`, on one that does not": ("silent", "claude", _finish),
    "`finish`, on one with no profile": ("silent", None, _finish),
    "`wait_for` a text": ("reports", "claude", lambda session: session.wait_for("All done", timeout=None)),
    "`wait_for` a pattern": ("reports", "claude", lambda session: session.wait_for(re.compile("All d"), timeout=None)),
}


async def _set_to_work(agent):
    await agent.wait_for_ready()
    await agent.send_command("go")
    await agent.wait_for("Thinking")


async def _measure(script, manner, profile, wait):
    async with aio.Table() as table:
        py = await table.new("py", [sys.executable, "-q"])
        agents = [await table.new(f"a{n}", ["bash", script, manner], profile=profile) for n in range(SESSIONS)]
        await asyncio.gather(*map(_set_to_work, agents))
        waits, times = [asyncio.create_task(wait(agent)) for agent in agents], []
        await asyncio.sleep(5)
        began = time.process_time()
        await asyncio.sleep(SECONDS)
        share = (time.process_time() - began) / SECONDS
        end = time.monotonic() + 2 * SECONDS
        for number in itertools.takewhile(lambda _: time.monotonic() < end, range(500)):
            await asyncio.sleep(0.01)
            began = time.perf_counter()
            assert (await py.run(f"{number} + 0")).output == str(number)
            times.append(time.perf_counter() - began)
        ended = [task.exception() for task in waits if not task.cancel()]
        assert not ended, ended[0]
    return share, statistics.quantiles(times, n=100)[-1]


def spinners(bench):
    (script := bench.folder / "agent.bash").write_text(AGENT)
    for name, case in CASES.items():
        share, slowest = asyncio.run(_measure(script, *case))
        figure = f"{share:.0%} of a core; a quiet session's `run` takes {slowest * 1e3:.1f} ms at the 99th percentile"
        bench.note(f"{SESSIONS} spinners, each with {name}", figure)
