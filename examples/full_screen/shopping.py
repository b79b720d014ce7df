"""A tiny full-screen program: the arrows move, Space or a click ticks an item, and q quits.

It exits with 0 if everything was ticked, and otherwise with 1.
"""

import curses
import sys

ITEMS = ["apples", "bread", "cheese"]
FIRST_ROW = 2


def draw(screen: curses.window, current: int, ticked: set[int]) -> None:
    rows, cols = screen.getmaxyx()
    screen.erase()
    screen.addstr(0, 0, "Shopping".center(cols), curses.A_REVERSE)
    for index, item in enumerate(ITEMS):
        mark, style = ("x", curses.color_pair(1)) if index in ticked else (" ", curses.A_NORMAL)
        screen.addstr(FIRST_ROW + index, 0, f"[{mark}] {item}", style)
    screen.addstr(rows - 1, 0, f"{len(ITEMS) - len(ticked)} to buy")
    screen.move(FIRST_ROW + current, 1)


def main(screen: curses.window) -> int:
    curses.use_default_colors()
    curses.init_pair(1, curses.COLOR_GREEN, -1)
    curses.mousemask(curses.BUTTON1_PRESSED)
    current = 0
    ticked: set[int] = set()
    while True:
        draw(screen, current, ticked)
        key = screen.getch()
        if key == ord("q"):
            return 0 if len(ticked) == len(ITEMS) else 1
        if key == curses.KEY_UP:
            current = max(current - 1, 0)
        elif key == curses.KEY_DOWN:
            current = min(current + 1, len(ITEMS) - 1)
        elif key == ord(" "):
            ticked ^= {current}
        elif key == curses.KEY_MOUSE:
            _, _, row, _, _ = curses.getmouse()
            if 0 <= row - FIRST_ROW < len(ITEMS):
                current = row - FIRST_ROW
                ticked ^= {current}


if __name__ == "__main__":
    sys.exit(curses.wrapper(main))
