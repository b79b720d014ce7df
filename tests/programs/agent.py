"""A small imitation of Claude Code: it repaints a transcript and an input box, and reads in an event loop.

It answers "say X" with X, stays busy after "work" until it gets SIGUSR1, asks permission after "tool", fails after
"fail", and takes no notice of "drop". A prompt that comes while it is busy is queued.

Arguments: "reports" speaks OSC 7501; "logs" keeps a log, and takes --resume; "stranger" looks like no known agent;
"inline" keeps its box under a permission, which any Enter then approves; "wordy" asks in words, with no menu.
"""

import json
import os
import re
import select
import signal
import sys
import termios
import tty
import uuid
from datetime import UTC, datetime
from pathlib import Path

is_stranger = "stranger" in sys.argv
conversation = sys.argv[sys.argv.index("--resume") + 1] if "--resume" in sys.argv else str(uuid.uuid4())
log_file = Path.home() / ".claude" / "projects" / "here" / f"{conversation}.jsonl"
if "logs" in sys.argv:
    if "--resume" in sys.argv and not log_file.exists():
        sys.exit(f"No conversation found with session ID: {conversation}")
    for folder in (log_file.parent, sessions := Path.home() / ".claude" / "sessions"):
        folder.mkdir(parents=True, exist_ok=True)
    (sessions / f"{os.getpid()}.json").write_text(json.dumps({"sessionId": conversation}))

tty.setraw(0, termios.TCSANOW)
wakeup, wakeup_writer = os.pipe()
signal.signal(signal.SIGUSR1, lambda *_: os.write(wakeup_writer, b"!"))
columns, rows = os.get_terminal_size()
transcript, queue, draft, state, selected = [], [], "", "idle", 0


def paint():
    rule, glyph = "─" * columns, "> " if is_stranger else "❯\xa0"
    footer = "  esc to interrupt" if state == "working" and not draft else "  ? for shortcuts"
    typed = (glyph + draft).replace("\n", "\n  ").split("\n")[:5]
    menu = [rule, " Bash command", " touch made", " Do you want to proceed?"]
    menu += [f" {'❯' if selected == at else ' '} {at + 1}. {label}" for at, label in enumerate(("Yes", "No"))]
    menu = [" touch made", " Allow this command to run?", " y to run, n to skip", ""] if "wordy" in sys.argv else menu
    has_box = state != "blocked" or "inline" in sys.argv
    lines = ([""] * rows + transcript + menu * (state == "blocked") + [rule, *typed, rule, footer] * has_box)[-rows:]
    report = f"\033]7501;state={state}:app={'stranger' if is_stranger else 'claude-code'}\a" * ("reports" in sys.argv)
    cursor = f"\033[{rows - 2};{len(typed[-1]) + 1}H\033[?25{'h' if has_box else 'l'}" * is_stranger
    text = "\r\n".join(f"\033[2K{line}" for line in lines)
    print(f"{report}\033[?2026h\033[H{text}{cursor}", end="\033[?2026l", flush=True)


def log(kind, content, **fields):
    if "logs" in sys.argv:
        usage = {"usage": {"input_tokens": 10, "output_tokens": 2}} if kind == "assistant" else {}
        message = {"id": uuid.uuid4().hex, "content": content, "stop_reason": "end_turn", **usage}
        with log_file.open("a") as file:
            record = {"type": kind, "timestamp": datetime.now(UTC).isoformat(), "message": message}
            print(json.dumps(record | fields), file=file)


def show(prefix, text):
    transcript.extend([*f"{prefix} {text}".replace("\n", "\n  ").split("\n"), ""])


def answer(text):
    show("●", text)
    log("assistant", [{"type": "text", "text": text}])
    return "done"


def begin(prompt):
    global state, selected
    state, selected = "working", 0
    show("❯", prompt)
    log("user", prompt)
    paint()
    if prompt == "fail":
        show("∷", "API Error: 500")
        log("assistant", "API Error: 500", isApiErrorMessage=True)
        state = "error"
    elif prompt == "tool":
        log("assistant", [{"type": "tool_use", "id": "call", "name": "Bash", "input": {"command": "touch made"}}])
        state = "blocked"
    elif prompt == "load":  # a spell of other work, and a pause, come before the turn
        select.select([], [], [], 0.3)
        state = "idle"
        paint()
        select.select([], [], [], 0.8)
        state = answer("Loaded.")
    elif prompt != "work":
        state = answer(prompt.removeprefix("say ").swapcase() if prompt.startswith("say ") else ascii(prompt))


def interrupted(why=""):
    show("∷", "Interrupted")
    log("user", f"[Request interrupted by user{why}]")
    return "idle"


def decide(is_allowed):
    log("user", [{"type": "tool_result", "tool_use_id": "call", "content": "", "is_error": not is_allowed}])
    return answer("Approved.") if is_allowed else interrupted(" for tool use")


print("\033[?1049h\033[?25l\033[?2004h", end="")
while True:
    while queue and state not in ("working", "blocked"):
        begin(queue.pop(0))
    paint()
    if wakeup in select.select([0, wakeup], [], [])[0]:
        os.read(wakeup, 1)
        state = answer("Finished.")
        continue
    for key in re.findall(r"(?s)\033\[200~.*?\033\[201~|\033\[.|.", os.read(0, 65536).decode()):
        if state == "blocked":
            selected = {"\033[A": 0, "\033[B": 1}.get(key, selected)
            state = decide(key == "\r" and not selected) if key in "\r\x1b" else state
        elif key == "\x1b":
            state = interrupted()
        elif key in ("\x03", "\x15") or (key, draft) == ("\r", "drop"):
            draft = ""
        elif key not in ("\r", "\x0b", "\x7f"):
            draft += re.sub(r"\033\[20[01]~", "", key)
        elif draft == "slow":  # as when Enter comes too soon after a paste
            draft += "\n"
        elif draft:
            queue.append(draft.rstrip("\n"))
            draft = ""
