"""Holds a program on a terminal, and obeys `size ROWS COLS`, `type TEXT` and `wait`. Only the last reads from it."""

import contextlib
import os
import pty
import sys
import termios

pid, terminal = pty.fork()
if not pid:
    termios.tcsetwinsize(0, (24, 80))
    os.execvp(sys.argv[1], sys.argv[1:])
for line in sys.stdin:
    order, _, rest = line.rstrip("\n").partition(" ")
    if order == "size":
        termios.tcsetwinsize(terminal, tuple(map(int, rest.split())))
    elif order == "type":
        os.write(terminal, rest.encode().decode("unicode_escape").encode("latin-1"))
    else:
        output = b""
        with contextlib.suppress(OSError):
            while data := os.read(terminal, 65536):
                output += data
        last_words = output[output.rfind(b"[") :].decode().strip()
        print(last_words, os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)
        break
