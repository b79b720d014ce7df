"""What repldrive assumes of a system, each with a small program that puts it to the test."""

from __future__ import annotations

import contextlib
import errno
import os
import re
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from repldrive import bundle
from repldrive.api.blocking import Session, Table
from repldrive.errors import NotReadyError, SpawnError
from repldrive.formats import asciicast
from repldrive.process.spawning import carries_marks
from repldrive.protocol.results import Phase

# Each with a command that prints "ok" and ends with status 3. No rc file is read, so the report has nothing private.
_SHELLS = {
    "bash --norc --noprofile": "f() { echo ok; return 3; }; f",
    "zsh -f": "f() { echo ok; return 3; }; f",
    "pwsh -NoLogo -NoProfile": "echo ok; " + ("cmd /c exit 3" if sys.platform == "win32" else "sh -c 'exit 3'"),
}
if sys.platform == "win32":
    _SHELLS |= {"powershell -NoLogo -NoProfile": "echo ok; cmd /c exit 3", "cmd /d": "echo ok&cmd /c exit 3"}
    _SET_MODE = "import ctypes; k = ctypes.windll.kernel32; k.SetConsoleMode(ctypes.c_void_p(k.GetStdHandle({})), {})"
    _ECHO_OFF, _ESCAPES_ON = _SET_MODE.format(-10, 0x3), _SET_MODE.format(-11, 0x7)
else:
    _ECHO_OFF, _ESCAPES_ON = "import os; os.system('stty -echo')", "pass"


class NotApplicable(Exception):
    pass


class Mismatch(Exception):
    pass


class Trial(NamedTuple):
    table: Table
    timeout: float
    trace: Path | None

    def start(self, argv: str | Sequence[str], **options: Any) -> Session:
        env = {"HISTFILE": "", "PYTHONSTARTUP": None, "PYTHON_HISTORY": os.devnull}
        return self.table.new("check", argv, env=env, trace=self.trace, **options)

    def python(self, source: str | None = None, **options: Any) -> Session:
        if bundle.is_frozen():
            raise NotApplicable("it needs a Python")
        return self.start([sys.executable, "-q", *(["-c", source] if source else [])], **options)


def _expect(got: object, wanted: object) -> None:
    if got != wanted:
        raise Mismatch(f"expected {wanted!r}, and got {got!r}"[:300])


def _exit_code(trial: Trial) -> None:
    _expect(trial.python("import sys; sys.exit(7 * sys.stdout.isatty())").wait_for_exit(timeout=trial.timeout), 7)


def _repl(trial: Trial) -> None:
    _expect(trial.python().run("if True:\n    print(6 * 7)", timeout=trial.timeout).output, "42")


def _unicode(trial: Trial) -> None:
    session = trial.python("print(input('text> ').upper(), 'end'); input()")
    session.wait_for_ready(trial.timeout)
    session.send_command("é中❯", timeout=trial.timeout)
    _expect(session.wait_for(re.compile("^(.*) end"), timeout=trial.timeout).groups[0], "É中❯")


def _split_characters(trial: Trial) -> None:
    """So many that reads end inside some."""
    session = trial.python("for n in range(2000): print(n, '❯é中' * 10)")
    session.wait_for_exit(timeout=trial.timeout)
    text = session.read().text
    _expect([text.count(character) for character in "❯é中\ufffd"], [20_000, 20_000, 20_000, 0])


def _last_output(trial: Trial) -> None:
    session = trial.python("print(*range(500), sep='\\n')")
    session.wait_for_exit(timeout=trial.timeout)
    _expect(len(session.read().text.split()), 500)


def _marks_in_order(trial: Trial) -> None:
    """A shell's marks say where its output begins and ends. A console that repaints may move them."""
    if not carries_marks():
        raise NotApplicable("WinPTY carries none")
    source = f"{_ESCAPES_ON}\nfor n in range(20): print(f'<{{n}}>\\x1b]133;C;<{{n}}m>\\x1b\\\\', flush=True)"
    with tempfile.TemporaryDirectory() as folder:
        session = trial.python(source, record=(path := Path(folder, "marks.cast")))
        session.wait_for_exit(timeout=trial.timeout)
        session.kill()
        with path.open("rb") as file:
            events = asciicast.Recording(file, path.name).events()
            output = b"".join(event for event in events if isinstance(event, bytes))
    _expect(re.findall(r"<(\d+m?)>", output.decode()), [f"{n}{mark}" for n in range(20) for mark in ("", "m")])


def _resize(trial: Trial) -> None:
    session = trial.python()
    session.wait_for_ready(trial.timeout)
    session.resize(rows=30, cols=90)
    _expect(session.run("import os; print(*os.get_terminal_size())", timeout=trial.timeout).output, "90 30")


def _interrupt(trial: Trial) -> None:
    session = trial.python("import time\nprint('asleep')\nwhile True: time.sleep(0.1)")
    session.wait_for("asleep", timeout=trial.timeout)
    session.send_keys("C-c")
    session.wait_for("KeyboardInterrupt", timeout=trial.timeout / 4)


def _sees_hidden_input(trial: Trial) -> None:
    """No word of this prompt says that it is for a password."""
    session = trial.python(f"{_ECHO_OFF}; import sys; print('Go on ', end='', flush=True); sys.stdin.readline()")
    _expect_phase(session, trial.timeout, Phase.PASSWORD)


def _sees_work(trial: Trial) -> None:
    session = trial.python("print('working> ', end='', flush=True)\nwhile True: pass")
    session.wait_for("working>", timeout=trial.timeout)
    _expect_phase(session, 1, Phase.STARTING)


def _expect_phase(session: Session, timeout: float, wanted: Phase) -> None:
    with contextlib.suppress(NotReadyError):
        session.wait_for_ready(timeout)
    if (info := session.info()).phase is not wanted:
        raise Mismatch(f"expected the phase {wanted}, and got {info.phase}: {info.evidence}")


def _kill(trial: Trial) -> None:
    child = "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(99)'], start_new_session=True)"
    session = trial.python(f"import subprocess, sys; print('child', {child}.pid, 'end'); input()")
    process = psutil.Process(
        int(session.wait_for(re.compile(r"child (\d+) end"), timeout=trial.timeout).groups[0] or 0)
    )
    session.kill()
    _expect(psutil.wait_procs([process], timeout=1)[1], [])


def _shell(argv: str, command: str, trial: Trial) -> None:
    try:
        session = trial.start(argv)
    except SpawnError as error:
        raise NotApplicable("not installed") if error.errno == errno.ENOENT else error from None
    result = session.run(command, timeout=trial.timeout)
    _expect((result.output, result.exit_code), ("ok", 3))


CHECKS: dict[str, Callable[[Trial], None]] = {
    "start": _exit_code,
    "repl": _repl,
    "unicode": _unicode,
    "split text": _split_characters,
    "last output": _last_output,
    "marks": _marks_in_order,
    "resize": _resize,
    "ctrl-c": _interrupt,
    "hidden input": _sees_hidden_input,
    "work": _sees_work,
    "kill": _kill,
    **{argv.split()[0]: partial(_shell, argv, command) for argv, command in _SHELLS.items()},
}
