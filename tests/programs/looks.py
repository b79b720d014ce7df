"""looks.py LOOK LABEL...: a menu that works, in one of many looks. It prints what was chosen."""

import os
import sys
import tty

REVERSE, CYAN, DIM, BOLD, PLAIN = "\033[7m", "\033[36m", "\033[2m", "\033[1m", "\033[m"
#: What comes before the options, the highlighted one, any other, and what is between two. TICK is its checkbox.
LOOKS = {
    "pointer": ("? Which\n", "❯ {}", "  {}", "\n"),
    "bullet": ("Colour\n", "* {}", "  {}", "\n"),
    "reverse video": ("Which?\n", REVERSE + " {} " + PLAIN, " {}", "\n"),
    "colour": (BOLD + "Pick one\n" + PLAIN, CYAN + "{}" + PLAIN, "{}", "\n"),
    "dimmed": ("Which?\n", "  {}", DIM + "  {}" + PLAIN, "\n"),
    "full screen": ("Main menu\n\n", "  " + REVERSE + "{}" + PLAIN, "  {}", "\n"),
    "radio": ("Which?\n", "(*) {}", "( ) {}", "\n"),
    "framed": ("Which?\n", "│ " + REVERSE + "{:9}" + PLAIN + " │", "│ {:9} │", "\n"),
    "sideways": ("Which? ", REVERSE + " {} " + PLAIN, " {} ", " "),
    "sideways radio": ("◆  Which\n│  ", "● {}", "○ {}", " / "),
    "toggle": ("? Which › ", "\033[4;36m{}" + PLAIN, "{}", " / "),
    "buttons": ("Which?\n\n", "\033[45m  {}  " + PLAIN, "\033[48;5;235m  {}  " + PLAIN, "  "),
    "checkboxes": ("Which?\n", "> TICK {}", "  TICK {}", "\n"),
    "checkboxes in colour": ("Which?\n", "TICK " + CYAN + "{}" + PLAIN, "TICK {}", "\n"),
}
PAGE = 5


def main(look, *labels):
    heading, highlighted, other, between = LOOKS[look]
    forwards, backwards = ("B", "A") if between == "\n" else ("C", "D")
    at, ticked = 0, {labels[-1]}
    tty.setcbreak(0)
    print("\033[?1049h" * (look == "full screen") + "\033[?25l\0337", end="")
    while True:
        top = min(max(at - PAGE + 1, 0), max(len(labels) - PAGE, 0))
        rows = [
            (highlighted if label == labels[at] else other).format(label).replace("TICK", f"[{' x'[label in ticked]}]")
            for label in labels[top : top + PAGE]
        ]
        print("\0338\033[J" + heading + between.join(rows), end="", flush=True)
        key = os.read(0, 3).decode()[-1]
        if key == "\n":
            break
        ticked ^= {labels[at]} if key == " " else set()
        at = min(max(at + (key == forwards) - (key == backwards), 0), len(labels) - 1)
    chosen = ",".join(label for label in labels if label in ticked) if "TICK" in other else labels[at]
    print("\0338\033[J" + "\033[?1049l" * (look == "full screen") + f"\033[?25hchose <{chosen}>")


if __name__ == "__main__":
    main(*sys.argv[1:])
