"""stranger.py HABIT: a program that no profile knows, with an editor of its own. It logs every key that it reads.

deaf: shows no text. forgetful: erases a text soon after. dropping: erases it at Enter. reporting: speaks OSC 7501.
"""

import os
import select
import sys
import termios
import tty

habit, text = sys.argv[1], ""


def report(state):
    return f"\033]7501;state={state}:app=stranger\a" * (habit == "reporting")


tty.setcbreak(0, termios.TCSANOW)
with open("keys", "wb", buffering=0) as log:
    print(report("idle") + "> ", end="", flush=True)
    while True:
        if habit == "forgetful" and text and not select.select([0], [], [], 0.05)[0]:
            habit, text = "", ""
        else:
            log.write(keys := os.read(0, 99))
            if keys != b"\n":
                text += keys.decode() * (habit != "deaf")
            else:
                answer = f"\n{report('working')}said {text}\n{report('error' if text == 'fail' else 'done')}"
                print(answer * (habit != "dropping"), end="")
                text = ""
        print(f"\r\033[K> {text}", end="", flush=True)
