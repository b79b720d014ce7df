"""The shells that are tested, and seeded commands that mean the same in all of them."""

import os
import random
import shutil
import subprocess
from functools import cache
from typing import NamedTuple

from tests.support import missing, need

#: Those that the docs promise, and others that follow from the same mechanism.
NAMES = ["bash", "zsh", "fish3", "fish4", "dash", "ksh93", "tcsh"]
OTHERS = ["mksh", "yash", "busybox"]

WORDS = ["alpha", "émile", "中文字", "👩‍👩‍👧", "a;b", '"q"', "#", "~", "*", "x" * 37, "한글", "e\u0301", "a!b", "$HOME"]
LOOK_ALIKES = ["$ ", "# ", "10 %% ", ">>> ", "root@box:~# ", "> ", "➜  work ", "r1#", "(Pdb) ", "me@box ~> "]


@cache
def argv_of(name):
    if name == "busybox":
        return [need(name), "sh"]
    if not name.startswith("fish"):
        return [need(name)]
    for fish in filter(None, (shutil.which("fish", path=folder) for folder in os.get_exec_path())):
        if f"version {name[-1]}." in subprocess.run([fish, "--version"], capture_output=True, text=True).stdout:
            return [fish]
    return missing(name)


def fresh_home(folder):
    """In which no shell offers to set itself up, and fish does not begin to parse every manual page."""
    (folder / ".local/share/fish/generated_completions").mkdir(parents=True, exist_ok=True)
    (folder / ".cache/fish/generated_completions").mkdir(parents=True, exist_ok=True)
    for name in (".zshrc", ".yashrc"):
        (folder / name).touch()
    return folder


class Case(NamedTuple):
    kind: str
    command: str


def cases(count, folder, *, longest_pause=0.0):
    """The same in every run. Files that they print are put into `folder`."""
    pick = random.Random(18)

    def words(separator=" ", most=6):
        return separator.join(pick.choices(WORDS, k=pick.randint(1, most)))

    def file(number, data):
        (folder / f"data{number}").write_bytes(data)
        return f"cat data{number}"

    inert = [byte for byte in range(256) if byte not in b"\a\b\r\x0e\x0f\x1b\xc2"]
    makers = {
        "tabs": lambda _: f"printf '{'y' * pick.randint(0, 90)}\\t{words(chr(92) + 't')}\\t \\n\\t\\n'",
        "wide text": lambda _: f"echo '{words(most=14)}  '",
        "long lines": lambda n: file(n, (words() * pick.randint(20, 3000) + "\n").encode() * 2),
        "no final newline": lambda _: f"printf '\\n%s{' ' * pick.choice([0, 1, 80])}' '{words()}'",
        "odd bytes": lambda n: file(n, bytes(pick.choices(inert, k=pick.randint(1, 3000)))),
        "binary junk": lambda n: file(n, pick.randbytes(pick.randint(1, 3000))),
        "floods": lambda n: f"seq {pick.randint(1000, 60000)}; " + file(n, f"{words()}\n".encode() * 9000),
        "look-alikes": lambda _: (
            f"printf '{pick.choice(LOOK_ALIKES)}'; sleep {pick.choices([0, 0.2, longest_pause], [5, 4, 1])[0]}; echo on"
        ),
        "failures": lambda _: f"sh -c 'echo out; echo err >&2; exit {pick.randint(1, 255)}'",
        "signals": lambda _: f"sh -c 'echo before; kill -{pick.choice(['TERM', 'KILL', 'HUP', 'PIPE'])} $$'",
    }
    kinds = [*makers] * (count // len(makers) + 1)
    return [Case(kind, makers[kind](number)) for number, kind in enumerate(kinds[:count])]


def expected(case, folder):
    """The output and the code of `subprocess.run`, with a signal's as a shell gives it."""
    options = {"cwd": folder, "stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(["bash", "-c", case.command], **options)
    code = done.returncode if done.returncode >= 0 else 128 - done.returncode
    return done.stdout.decode(errors="replace").removesuffix("\n"), code


def grade(case, result, output, code):
    """`exact`, `flagged` if it differs and says so, or else `wrong`."""
    got = result.output
    if case.kind == "signals":  # a shell may add a line of its own, such as "Killed"
        got = got.partition("\n")[0] if got.strip().count("\n") <= 1 else got
    if (got, result.exit_code, result.ok, result.truncated) == (output, code, code == 0, False):
        return "exact"
    return "flagged" if result.truncated and result.exit_code == code and case.kind == "binary junk" else "wrong"
