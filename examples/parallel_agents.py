"""Gives each prompt to a Claude Code of its own, several at a time, and prints a line of JSON for each.

    python examples/parallel_agents.py --allow 'npm test' 'Explain src/cli.js.' 'Run npm test. What fails?'

The sessions share the current folder, and Claude is told to trust it. When Claude asks for a permission, a shell
command that is exactly one of --allow gets it. Anything else is refused, which fails that job and no other. Claude
does not ask about what it takes for harmless, or what your own settings allow.
"""

import argparse
import asyncio
import json
import sys

from repldrive import aio

CLAUDE = ["claude", "--permission-mode", "default"]  # in auto mode, Claude would decide for itself
COLS = 200


def is_allowed(dialog, commands):
    """A command stands between two rules as wide as the screen. One too long to be shown whole is refused."""
    parts = [part.strip() for part in dialog.text.split("╌" * COLS)]
    return not dialog.truncated and len(parts) == 3 and parts[0].startswith("Bash command") and parts[1] in commands


async def converse(claude, prompt, commands):
    await claude.wait_for_ready(timeout=None)  # answers the start-up dialogs
    turn = claude.run(prompt, literal=True, timeout=None)  # literal: a leading / or ! is only text
    while True:
        try:
            result = await turn
            return {"error": result.error} if result.ok is False else {"answer": result.output}
        except aio.BlockedError as blocked:
            if not (blocked.dialog and blocked.dialog.kind == "permission"):
                raise
            if not is_allowed(blocked.dialog, commands):
                await claude.choose("No")
                return {"error": "permission refused", "asked": blocked.dialog.text.replace("╌", "")}
            await claude.choose("Yes")
            turn = claude.finish(timeout=None)  # the same turn, which may ask again


async def job(name, prompt, slots, options):
    try:
        # However this block is left, Claude and all that it started are ended.
        async with slots, aio.new(name, CLAUDE, cols=COLS) as claude, asyncio.timeout(options.timeout):
            return await converse(claude, prompt, options.allow)
    except TimeoutError:
        return {"error": f"no answer in {options.timeout:g} s"}
    except aio.ReplDriveError as error:  # it did not start, it died, or it asked something else
        print(error, file=sys.stderr)  # with the screen
        return {"error": str(error).splitlines()[0]}


async def main(options):
    slots = asyncio.Semaphore(options.jobs)
    outcomes = await asyncio.gather(*(job(f"job{n}", text, slots, options) for n, text in enumerate(options.prompt)))
    for prompt, outcome in zip(options.prompt, outcomes, strict=True):
        print(json.dumps({"prompt": prompt, **outcome}))
    return 1 if any("error" in outcome for outcome in outcomes) else 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("prompt", nargs="+")
    parser.add_argument("--allow", action="append", default=[], metavar="COMMAND", help="may be repeated")
    parser.add_argument("--jobs", type=int, default=4, metavar="N", help="sessions at a time; default: 4")
    parser.add_argument("--timeout", type=float, default=600, metavar="S", help="for each job; default: 600")
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    sys.exit(asyncio.run(main(options)))
