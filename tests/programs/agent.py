"""A small imitation of an agent: it repaints a transcript and an input box, and reads in an event loop.

It answers "say X" with X, stays busy after "work" until it gets SIGUSR1, asks permission after "tool",
and fails after "fail".
With the argument "reports" it speaks OSC 7501.
"""

import os
import re
import select
import signal
import sys
import termios
import tty

tty.setraw(0, termios.TCSANOW)
wakeup, wakeup_writer = os.pipe()
signal.signal(signal.SIGUSR1, lambda *_: os.write(wakeup_writer, b"!"))
columns, rows = os.get_terminal_size()
transcript, draft, state = [], "", "idle"


def paint():
    rule = "─" * columns
    if state == "blocked":
        bottom = [rule, " Do you want to proceed?", " ❯ 1. Yes", "   2. No"]
    else:
        footer = "  esc to interrupt" if state == "working" and not draft else "  ? for shortcuts"
        bottom = [rule, *f"❯\xa0{draft}".replace("\n", "\n  ").split("\n")[:5], rule, footer]
    lines = ([""] * rows + transcript + bottom)[-rows:]
    report = f"\033]7501;state={state}:app=claude-code\a" if "reports" in sys.argv else ""
    print(f"{report}\033[?2026h\033[H" + "\r\n".join(f"\033[2K{line}" for line in lines), end="\033[?2026l", flush=True)


def say(prefix, text):
    transcript.extend([*f"{prefix} {text}".replace("\n", "\n  ").split("\n"), ""])


print("\033[?1049h\033[?25l\033[?2004h", end="")
while True:
    paint()
    if wakeup in select.select([0, wakeup], [], [])[0]:
        os.read(wakeup, 1)
        say("●", "Finished.")
        state = "done"
        continue
    for key in re.findall(r"(?s)\033\[200~.*?\033\[201~|\033\[.|.", os.read(0, 65536).decode()):
        if state == "blocked":
            if key == "\r":
                say("●", "Approved.")
                state = "done"
        elif key == "\x1b":
            say("∷", "Interrupted")
            state = "idle"
        elif key in ("\x03", "\x15"):
            draft = ""
        elif key not in ("\r", "\x0b", "\x7f"):
            draft += re.sub(r"\033\[20[01]~", "", key)
        elif draft == "slow":  # as when Enter comes too soon after a paste
            draft += "\n"
        elif draft:
            prompt, draft, state = draft.rstrip("\n"), "", "working"
            say("❯", prompt)
            paint()
            if prompt == "fail":
                say("∷", "API Error: 500")
                state = "error"
            elif prompt == "tool":
                state = "blocked"
            elif prompt != "work":
                say("●", prompt.removeprefix("say ").swapcase() if prompt.startswith("say ") else ascii(prompt))
                state = "done"
