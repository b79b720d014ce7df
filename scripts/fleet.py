"""Runs a fleet of real Claude Codes against the mock, and checks every prompt, result and tool against its log.

Each gets its turns three at a time, so two are follow-ups to a busy agent. Then all wait on the model, and the
library's own processor time is measured.
"""

import argparse
import contextlib
import json
import random
import sys
import time
from collections import Counter

import bootstrap

#: Turns that are submitted at once; and seconds for which the waiting is measured.
BATCH = 3
WAITING = 20


def planned(agent, turns, seed):
    """Each prompt, with the files that its tools would make. Those called "no-..." are refused."""
    rng = random.Random(f"{seed} {agent}")
    for number in range(turns):
        tag = f"{agent}-{number}"
        files = [f"{rng.choice(['yes', 'no'])}-{tag}-{n}" for n in range(rng.choice([0, 0, 1, 1, 2]))]
        tools = " AND ".join(f"touch {name}" for name in files)
        yield (f"TOOL {tools}" if files else f"SAY {tag} {'línea 中文 ' * rng.randrange(40)}\nend"), files


def with_answers_that_name_their_prompt(model):
    answer = model.answer

    def named(dialect, request):
        pieces, heard = answer(dialect, request), list(dialect.heard(request))
        prompt = next(text for who, text in reversed(heard) if who == "user")
        return [f"Done: {prompt}"] if pieces == ["The tool has answered."] else pieces

    model.answer = named


def check_turns(rd, sessions, model, turns, seed):
    def policy(dialog):
        command = dialog.tool.input["command"] if dialog.tool else ""
        counts["dialogs"] += 1
        counts["dialogs without a tool"] += not command
        return "Yes" if command.startswith("touch yes-") else rd.Choice("No", text="Not that one.")

    counts, plans = Counter(), {session: list(planned(session.name, turns, seed)) for session in sessions}
    for at in range(0, turns, BATCH):
        batch = {
            session.submit(prompt, on_dialog=policy, timeout=180): files
            for session, plan in plans.items()
            for prompt, files in plan[at : at + BATCH]
        }
        for turn in rd.as_completed(batch, timeout=600):
            result, files = turn.result(0), batch[turn]
            expected = f"Done: {turn.text}" if files else turn.text[4:].swapcase()
            calls = [(call.input["command"], call.ok) for call in result.tool_calls or ()]
            counts["turns"] += 1
            counts["wrong results"] += (result.output, result.ok) != (expected, True)
            counts["wrong tool calls"] += calls != [(f"touch {name}", name.startswith("yes")) for name in files]
    sent, arrived = Counter(prompt for plan in plans.values() for prompt, _ in plan), Counter(model.prompts)
    counts["prompts lost or altered"] = (sent - arrived).total()
    counts["prompts doubled or made up"] = (arrived - sent).total()
    for session, plan in plans.items():
        made = {path.name for path in session.folder.iterdir()}
        allowed = {name for _, files in plan for name in files if name.startswith("yes")}
        counts["refused tools that ran"] += len(made - allowed)
        counts["allowed tools that did not"] += len(allowed - made)
    return counts


def share_of_a_core(rd, sessions, model):
    """The mock's threads are blocked meanwhile, so all of this process's time is the library's."""
    model.may_answer.clear()
    turns = [session.submit("SAY waiting") for session in sessions]
    with contextlib.suppress(rd.WaitTimeoutError):
        rd.wait_any(turns, timeout=3)
    began = time.process_time()
    with contextlib.suppress(rd.WaitTimeoutError):
        rd.wait_any(turns, timeout=WAITING)
    share = (time.process_time() - began) / WAITING
    model.may_answer.set()
    assert [turn.result(120).output for turn in turns] == ["WAITING"] * len(turns)
    return share


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, default=8)
    parser.add_argument("--turns", type=int, default=25)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    sys.path.insert(0, str(bootstrap.ROOT))
    import repldrive as rd
    from tests.live.mock_model import MockModel
    from tests.live.sandbox import Claude

    with Claude(bootstrap.install_agent("claude")) as claude, MockModel() as model, rd.Table() as table:
        with_answers_that_name_their_prompt(model)
        sessions, began = [], time.monotonic()
        for number in range(options.agents):
            place = claude.options(model)
            sessions.append(table.new(f"agent{number}", [claude.program, *claude.asking], **place))
            sessions[-1].folder = place["cwd"]
        counts = check_turns(rd, sessions, model, options.turns, options.seed)
        seconds = round(time.monotonic() - began)
        share = share_of_a_core(rd, sessions, model)
    print(
        json.dumps({**counts, "seconds": seconds, "per cent of a core while waiting": round(100 * share, 2)}, indent=1)
    )
    return int(any(count for name, count in counts.items() if name not in ("turns", "dialogs")))


if __name__ == "__main__":
    bootstrap.enter_offline()
    sys.exit(main())
