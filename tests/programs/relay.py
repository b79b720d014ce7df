"""Runs a command on a terminal of its own and relays the bytes, as ssh does."""

import fcntl
import os
import pty
import select
import sys
import termios
import tty

size = fcntl.ioctl(0, termios.TIOCGWINSZ, bytes(8))
tty.setraw(0, termios.TCSANOW)
pid, master = pty.fork()
if pid == 0:
    fcntl.ioctl(0, termios.TIOCSWINSZ, size)
    os.execvp(sys.argv[1], sys.argv[1:])

os.set_blocking(master, False)
pending = b""
while True:
    readable, writable, _ = select.select([master] if pending else [master, 0], [master] if pending else [], [])
    if 0 in readable:
        pending = os.read(0, 1024)
    if writable:
        pending = pending[os.write(master, pending) :]
    if master in readable:
        try:
            data = os.read(master, 65536)
        except OSError:
            data = b""
        if not data:
            sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
