"""Plays recorded screens, named in the arguments. A key brings the next one; after a busy one, SIGUSR1 does."""

import json
import os
import select
import signal
import sys
import termios
import tty

recording, *names = sys.argv[1:]
with open(recording, encoding="utf-8") as file:
    texts = [json.loads(line)[2] for line in list(file)[1:]]
screens = dict(zip(texts[::2], texts[1::2], strict=True))

tty.setraw(0, termios.TCSANOW)
wakeup, wakeup_writer = os.pipe()
signal.signal(signal.SIGUSR1, lambda *_: os.write(wakeup_writer, b"!"))
for name in names:
    sys.stdout.buffer.write(f"\033[?2026h{screens[name]}\033[?2026l".encode())
    sys.stdout.buffer.flush()
    os.read(select.select([0, wakeup], [], [])[0][0], 65536)
