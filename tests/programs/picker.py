"""picker.py LOOK: draws a menu in one of many looks, and logs every key that it reads."""

import os
import sys
import termios
import tty

HIDE, FULL = "\033[?25l", "\033[?1049h\033[H"
LOOKS = {
    "sideways": HIDE + "◆  Delete?\n│  ● Yes / ○ No\n└\n",
    "sideways with a cursor": "Delete?  (*) Yes  ( ) No",
    "checkboxes": HIDE + "? Pick\n❯◯ a\n ◯ b",
    "reverse video": "Delete?\n\033[7m Yes \033[m\n No\n",
    "sideways reverse": "\033[7m Yes \033[m  No ",
    "colour": "Delete?\n\033[36mYes\033[m\nNo",
    "toggle": HIDE + "? Delete › \033[4;36myes\033[m / no",
    "buttons": FULL + "\n  Delete?\n\n  < Yes >  < No >\033[4;5H",
    "curses": FULL + "Delete?\n\033[7mYes\033[m\nNo",
    "dashboard": FULL + HIDE + "CPU 3%\nMem 9%",
    "confirm": "? Delete? (Y/n) ",
    "hot keys": "[O]pen, (E)dit anyway, (Q)uit: ",
    "more": "a page\n--More--",
    "device": "a page\n<--- More --->",
    "any key": "Press any key to continue . . . ",
}

if __name__ == "__main__":
    tty.setcbreak(0, termios.TCSANOW)
    with open("keys", "wb", buffering=0) as log:
        print(LOOKS[sys.argv[1]], end="", flush=True)
        while True:
            log.write(os.read(0, 99))
