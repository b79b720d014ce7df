"""menu.py SECONDS TITLE OPTION...: a menu that ignores keys at first, then a prompt. It logs all that it reads."""

import os
import sys
import termios
import time
import tty

deaf_for, title, *options = sys.argv[1:]
modes = termios.tcgetattr(0)
tty.setcbreak(0, termios.TCSANOW)
selected, key, shown_at = 0, b"", time.monotonic()
with open("keys", "wb", buffering=0) as log:
    while key != b"\n":
        rows = "".join(f"{'❯' if index == selected else ' '} {option}\n" for index, option in enumerate(options))
        print(f"\033[H\033[2J{title}\n{rows}", end="", flush=True)
        key = os.read(0, 3).replace(b"\r", b"\n")
        log.write(key)
        if time.monotonic() - shown_at < float(deaf_for):
            key = b""
        selected = max(0, min(selected + (key == b"\033[B") - (key == b"\033[A"), len(options) - 1))
termios.tcsetattr(0, termios.TCSANOW, modes)
print(f"\033[H\033[2Jchose {options[selected]}")
while True:
    print("got", input("❯ "))
