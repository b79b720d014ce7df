"""Counts what goes wrong over many trials on real programs, the agents against a mock model.

turns:   consecutive `run`s in one session. Each must deliver its prompt once and unaltered, and return its own answer.
starts:  Claude Code is started in a new folder, with an unapproved key, and gets one prompt.
latency: the time that `run` takes on a shell or a REPL, and the time from Claude's own `done` to its return.
"""

import argparse
import contextlib
import json
import os
import random
import shlex
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import bootstrap

TURNS = {"bash": 1000, "python3": 1000, "claude": 200, "codex": 50, "gemini": 50}
STARTS = 20
WORDS = [
    "alpha",
    "beta",
    "émile",
    "中文",
    "$",
    ">>>",
    "❯",
    "it's",
    '"q"',
    "a;b",
    "100%",
    "#",
    "".join(map(str, range(40))),
]


@contextlib.contextmanager
def busy_cores(count):
    spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def texts(count):
    """The same in every run: from one word to a few lines that wrap, with look-alikes of prompts."""
    pick = random.Random(1)
    for number in range(count):
        lines = [" ".join(pick.choices(WORDS, k=pick.randint(1, 20))) for _ in range(pick.choice([1, 1, 2, 5]))]
        yield f"turn {number} " + "\n".join(f"{line} end" for line in lines)


def count_right(session, cases):
    right = 0
    for command, expected in cases:
        result = session.run(command)
        if (result.output, result.ok, result.truncated) == (expected, True, False):
            right += 1
        else:
            print(f"expected {expected!r}, got {result}\n{result.pane}", file=sys.stderr)
    return right


def repl_turns(rd, name, sent):
    """Each command logs its text, shows a false prompt, pauses for a moment, and then prints the text."""
    with tempfile.TemporaryDirectory() as home, rd.new(name, [name], cwd=home, env={"HOME": home}) as session:
        if name == "bash":
            session.run("""f() { printf '%s\\0' "$1" >> log; printf '$ '; sleep 0.00$((RANDOM % 9)); echo "$1"; }""")
            cases = [(f"f {shlex.quote(text)}", f"$ {text}") for text in sent]
        else:
            session.run(
                "import random, time\nlog = open('log', 'ab', 0)\ndef f(text):\n    log.write(text.encode() + b'\\0')\n"
                "    print('>>> ', end='', flush=True)\n    time.sleep(random.random() / 100)\n    print(text)"
            )
            cases = [(f"if True:\n    f({text!r})", f">>> {text}") for text in sent]
        return count_right(session, cases), Path(home, "log").read_text().split("\0")[:-1]


@contextlib.contextmanager
def agent(name):
    from tests.live.mock_model import MockModel
    from tests.live.sandbox import AGENTS

    with AGENTS[name](bootstrap.install_agent(name)) as installed, MockModel() as model:
        yield installed, model


def agent_turns(rd, name, sent):
    with agent(name) as (installed, model), rd.new(name, [installed.program], **installed.options(model)) as session:
        right = count_right(session, [(f"SAY {text}", text.swapcase()) for text in sent])
        return right, [prompt.removeprefix("SAY ") for prompt in model.prompts]


def turns(rd):
    failed = False
    for name, count in TURNS.items():
        sent, began = list(texts(count)), time.monotonic()
        right, received = (repl_turns if name in ("bash", "python3") else agent_turns)(rd, name, sent)
        each = (time.monotonic() - began) / count
        arrival = "each prompt arrived once, unaltered" if received == sent else "PROMPTS WERE LOST, DOUBLED OR ALTERED"
        print(f"{name:8} {right}/{count} right results; {arrival}; {each * 1000:.0f} ms a turn", flush=True)
        failed |= right < count or received != sent
    return failed


def starts(rd):
    from tests.live.prompts import PROMPTS, one_turn

    failed = False
    with agent("claude") as (claude, model):
        for launcher, argv in claude.launchers.items():
            for name, prompt in PROMPTS.items():
                passed = 0
                for _ in range(STARTS):
                    model.prompts.clear()
                    try:
                        one_turn(argv, prompt, **claude.options(model))
                        passed += model.prompts == [prompt]
                    except rd.ReplDriveError as error:
                        print(error, file=sys.stderr)
                print(f"{launcher:8} {name:14} {passed}/{STARTS}", flush=True)
                failed |= passed < STARTS
    return failed


def latency(rd):
    def report(what, times):
        print(
            f"{what:28} median {statistics.median(times) * 1000:.1f} ms, worst {max(times) * 1000:.0f} ms", flush=True
        )

    commands = {"bash": "echo 1", "zsh -f": "echo 1", "dash": "echo 1", "fish": "echo 1", "python3": "1", "node": "1"}
    for argv, command in commands.items():
        with tempfile.TemporaryDirectory() as home, rd.new("s", argv, env={"HOME": home}) as session:
            report(argv, [session.run(command).duration for _ in range(200)])
    with agent("claude") as (claude, model), tempfile.NamedTemporaryFile("r") as cast:
        with rd.new("c", [claude.program], record=cast.name, **claude.options(model)) as session:
            for _ in range(30):
                # A real turn outlasts the delay with which Claude writes its log.
                model.go_on.clear()
                threading.Timer(0.5, model.go_on.set).start()
                session.run("SLOW")
                session.resize(rows=50, cols=200)  # changes nothing, but puts the time into the recording
        events = [json.loads(line) for line in list(cast)[1:]]
    done, lags = 0, []
    for when, kind, data in events:
        done = when if kind == "o" and "state=done" in data else done
        lags += [when - done] * (kind == "r")
    report("claude, after done", lags)
    return False


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["turns", "starts", "latency"])
    parser.add_argument("--busy", action="store_true", help="keep every core busy meanwhile")
    arguments = parser.parse_args()
    bootstrap.enter_offline()
    sys.path.insert(0, str(bootstrap.ROOT))
    import repldrive

    with busy_cores(os.cpu_count() * arguments.busy):
        sys.exit(globals()[arguments.what](repldrive))
