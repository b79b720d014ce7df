"""`repldrive doctor` with no program: does repldrive work on this machine? The report is for pasting into an issue."""

from __future__ import annotations

import errno
import os
import platform
import re
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib import metadata

import psutil

from repldrive.api.blocking import Session, Table
from repldrive.constants import VERSION
from repldrive.errors import ReplDriveError, SpawnError
from repldrive.protocol.results import Signal

_LIBRARIES = ("pywinpty", "pexpect", "pyte", "psutil")
# Each with a command that prints "ok" and ends with status 3. No rc file is read, so the report has nothing private.
_SHELLS = {
    "bash --norc --noprofile": "f() { echo ok; return 3; }; f",
    "zsh -f": "f() { echo ok; return 3; }; f",
    "pwsh -NoLogo -NoProfile": "echo ok; " + ("cmd /c exit 3" if sys.platform == "win32" else "sh -c 'exit 3'"),
}
if sys.platform == "win32":
    _SHELLS |= {"powershell -NoLogo -NoProfile": "echo ok; cmd /c exit 3", "cmd /d": "echo ok&cmd /c exit 3"}


def facts() -> dict[str, str]:
    found = {"repldrive": VERSION, "python": platform.python_version(), "system": platform.platform()}
    found |= {name.lower(): dist.version for dist in metadata.distributions() if (name := dist.name) in _LIBRARIES}
    if sys.platform == "win32":
        from repldrive.process.windows import console

        found["backend"] = console.backend() + ", under Wine" * console.is_wine()
    return found


def signals(timeout: float) -> Iterator[Signal]:
    checks: dict[str, Callable[[Table, float], None]] = {
        "start": _exit_code,
        "repl": _repl,
        "unicode": _unicode,
        "last output": _last_output,
        "resize": _resize,
        "ctrl-c": _interrupt,
        "kill": _kill,
    }
    checks |= {argv.split()[0]: partial(_shell, argv, command) for argv, command in _SHELLS.items()}
    for name, check in checks.items():
        began = time.monotonic()
        try:
            with Table() as table:
                check(table, timeout)
            yield Signal(name, True, f"{time.monotonic() - began:.1f} s")
        except _Absent:
            yield Signal(name, None, "not installed")
        except (ReplDriveError, _Mismatch) as error:
            yield Signal(name, False, error.args[0])


class _Absent(Exception):
    pass


class _Mismatch(Exception):
    pass


def _expect(got: object, wanted: object) -> None:
    if got != wanted:
        raise _Mismatch(f"expected {wanted!r}, and got {got!r}"[:300])


def _python(table: Table, *arguments: str) -> Session:
    return table.new(
        "check", [sys.executable, "-q", *arguments], env={"PYTHONSTARTUP": None, "PYTHON_HISTORY": os.devnull}
    )


def _exit_code(table: Table, timeout: float) -> None:
    source = "import sys; sys.exit(7 * sys.stdout.isatty())"
    _expect(_python(table, "-c", source).wait_for_exit(timeout=timeout), 7)


def _repl(table: Table, timeout: float) -> None:
    _expect(_python(table).run("if True:\n    print(6 * 7)", timeout=timeout).output, "42")


def _unicode(table: Table, timeout: float) -> None:
    session = _python(table, "-c", "print(input('text> ').upper(), 'end'); input()")
    session.wait_for_ready(timeout)
    session.send_command("é中❯", timeout=timeout)
    _expect(session.wait_for(re.compile("^(.*) end"), timeout=timeout).groups[0], "É中❯")


def _last_output(table: Table, timeout: float) -> None:
    session = _python(table, "-c", "print(*range(500), sep='\\n')")
    session.wait_for_exit(timeout=timeout)
    _expect(len(session.read().text.split()), 500)


def _resize(table: Table, timeout: float) -> None:
    session = _python(table)
    session.wait_for_ready(timeout)
    session.resize(rows=30, cols=90)
    _expect(session.run("import os; print(*os.get_terminal_size())", timeout=timeout).output, "90 30")


def _interrupt(table: Table, timeout: float) -> None:
    session = _python(table, "-c", "import time\nprint('asleep')\nwhile True: time.sleep(0.1)")
    session.wait_for("asleep", timeout=timeout)
    session.send_keys("C-c")
    session.wait_for("KeyboardInterrupt", timeout=timeout / 4)


def _kill(table: Table, timeout: float) -> None:
    child = "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(99)'], start_new_session=True)"
    session = _python(table, "-c", f"import subprocess, sys; print('child', {child}.pid, 'end'); input()")
    pid = int(session.wait_for(re.compile(r"child (\d+) end"), timeout=timeout).groups[0] or 0)
    process = psutil.Process(pid)
    session.kill()
    _expect(psutil.wait_procs([process], timeout=1)[1], [])


def _shell(argv: str, command: str, table: Table, timeout: float) -> None:
    try:
        session = table.new("check", argv, env={"HISTFILE": ""})
    except SpawnError as error:
        raise _Absent if error.errno == errno.ENOENT else error from None
    result = session.run(command, timeout=timeout)
    _expect((result.output, result.exit_code), ("ok", 3))
