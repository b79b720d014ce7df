"""Output to feed a terminal, made from a seed: about a megabyte of each kind."""

import random

ROWS, COLS = 50, 200


def floods(seed):
    pick = random.Random(seed)
    words = ["".join(pick.choices("abcdefghijklmnopqrstuvwxyz", k=pick.randint(2, 10))) for _ in range(500)]
    ideographs = [chr(code) for code in range(0x4E00, 0x5600)]

    def sentence(most=18):
        return " ".join(pick.choices(words, k=pick.randint(3, most)))

    def dashboard_row(y):
        cells = (f"\x1b[{pick.choice(('1;32', '33', '38;5;208', '0;44'))}m{sentence(4)}\x1b[0m " for _ in range(4))
        return f"\x1b[{y + 1};1H{pick.randrange(10**5):6} {''.join(cells)}\x1b[K"

    def speck(_):
        return (
            f"\x1b[{pick.randint(1, ROWS)};{pick.randint(1, COLS - 10)}H\x1b[3{pick.randint(1, 7)}m{pick.choice(words)}"
        )

    lines = {
        "short lines": (str(pick.randrange(10**6)) for _ in range(130_000)),
        "CJK": ("".join(pick.choices(ideographs, k=pick.randint(5, 60))) for _ in range(10_000)),
        "a plain log": (sentence() for _ in range(14_000)),
        "a coloured log": (f"\x1b[2m{n}\x1b[0m \x1b[3{n % 6 + 1}mINFO\x1b[0m {sentence()}" for n in range(10_000)),
    }
    return {name: "".join(line + "\r\n" for line in made) for name, made in lines.items()} | {
        "full-screen repaints": "\x1b[?1049h" + "".join(dashboard_row(n % ROWS) for n in range(130 * ROWS)),
        "scattered updates": "\x1b[?1049h" + "".join(map(speck, range(50_000))),
    }


def full_screen(seed):
    pick = random.Random(seed)
    return "\n".join("".join(pick.choices("abcdefgh ", k=COLS - 2)) + "|" for _ in range(ROWS - 1)) + "\nEND"
