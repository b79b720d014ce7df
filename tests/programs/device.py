"""device.py [enabled|banner|terms]: a router's command line. `more PROMPT HOW COUNT` pages through that many lines."""

import itertools
import os
import sys
import termios
import time
import tty

MODES = {"disable": "r1>", "enable": "r1#", "configure": "r1(config)#", "end": "r1#", "hostname edge-7": "edge-7#"}
ERASERS = {"spaces": "\r{}\r", "backspaces": "{0}{1}{0}", "erase": "\r\033[K", "newline": "\n", "nothing": ""}


def one_key():
    modes = termios.tcgetattr(0)
    tty.setcbreak(0, termios.TCSANOW)
    key = os.read(0, 1)
    termios.tcsetattr(0, termios.TCSANOW, modes)
    return key


def page(prompt, how, count):
    blanks, backs = " " * len(prompt), "\b" * len(prompt)
    for number in itertools.islice(itertools.count(1), int(count) or None):
        if number % 10 == 1 and number > 1:
            tty.setcbreak(0, termios.TCSANOW)
            print(prompt, end="", flush=True)
            key = one_key()
            print(ERASERS[how].format(*((backs, blanks) if how == "backspaces" else (blanks,))), end="")
            if key == b"q":
                return
        print(f"line {number}")


if __name__ == "__main__":
    usual_modes, prompt = termios.tcgetattr(0), "r1#" if sys.argv[1:] else "r1>"
    if "banner" in sys.argv:
        for line in ("#" * 20, "\n# Staff only #", "\n" + "#" * 20, "\n"):
            print(line, end="", flush=True)
            time.sleep(0.7)
        termios.tcflush(0, termios.TCIFLUSH)
    if "terms" in sys.argv and input("Accept? (Yes/No) [No]: ") != "Yes":
        sys.exit(1)
    while True:
        command = input(prompt)
        if command.startswith("more "):
            page(*command[5:].rsplit(" ", 2))
            termios.tcsetattr(0, termios.TCSANOW, usual_modes)
        elif command in MODES:
            prompt = MODES[command]
        else:
            print(f"did {command}")
