"""Starts reading a second after its prompt, and takes a CR that comes within 120 ms of other input for a newline."""

import os
import sys
import termios
import time
import tty

tty.setraw(0, termios.TCSANOW)
os.write(1, sys.argv[1].encode())
time.sleep(1)
text, last = b"", 0.0
while byte := os.read(0, 1):
    previous, last = last, time.monotonic()
    if byte != b"\r":
        text += byte
        os.write(1, byte)
        time.sleep(0.01)  # so that a driver sees the echo half drawn
    elif last - previous < 0.12:
        text += b"\n"
    else:
        os.write(1, b"\r\nsubmitted %r\r\n%s" % (text, sys.argv[1].encode()))
        text = b""
