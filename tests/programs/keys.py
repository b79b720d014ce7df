"""Prints its argument, which may set modes, and then shows each read from a raw terminal."""

import os
import sys
import termios
import tty

tty.setraw(0, termios.TCSANOW)
print(sys.argv[1] + "listening", end="\r\n", flush=True)
while True:
    print("read", ascii(os.read(0, 4096)), end="\r\n", flush=True)
