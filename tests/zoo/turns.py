"""Puts a REPL through the turns of repls.toml. Each is followed by a plain one, which shows what it has left."""

import os
import tomllib
from pathlib import Path

import repldrive as rd
from tests.zoo.grading import Grade, fits, of_error, of_result

_GIVEN = tomllib.loads(Path(__file__).with_name("repls.toml").read_text("utf-8"))
REPLS = {name: _GIVEN.get(turns.get("like"), {}) | turns for name, turns in _GIVEN.items()}
#: Seconds for a turn.
PATIENCE = 20


def grades(turns, start, *, has_profile):
    """`start` gives a new session. After a failure the next turn gets one, so that each fault counts once."""
    visit = None
    for step, take in _steps(turns):
        visit = visit or _Visit(start(), turns, has_profile)
        found = [visit.graded(step, take), visit.graded(f"after {step}", lambda visit: visit.plain("value"))]
        yield from (Grade(name, *grade[1:]) for name, grade in zip((step, f"after {step}"), found, strict=True))
        if any(grade.mark != "right" for grade in found):
            visit.session.kill()
            visit = None
    if visit:
        visit.session.kill()


def _steps(turns):
    steps = {
        "value": lambda visit: visit.plain("value"),
        "silent": lambda visit: visit.plain("silent"),
        "300 lines": lambda visit: visit.lines(300),
        "5000 lines": lambda visit: visit.lines(5000),
        "several": lambda visit: visit.plain("several"),
        "incomplete": _Visit.incomplete,
        "slow": lambda visit: visit.plain("slow"),
        "wide": lambda visit: visit.plain("wide"),
        "timer": _Visit.timer,
        "error": lambda visit: visit.plain("error", ok=False),
        "imitation": lambda visit: visit.plain("imitation"),
        "endless": _Visit.endless,
        "change": lambda visit: visit.plain("change"),
    }
    return [(step, take) for step, take in steps.items() if step.split()[-1] in {*turns, "timer"}]


class _Visit:
    def __init__(self, session, turns, has_profile):
        self.session, self._turns, self._has_profile = session, turns, has_profile
        self._knows_errors = has_profile and not turns.get("hides_errors")
        self._is_set_up = False

    def graded(self, step, take):
        try:
            if not self._is_set_up and step not in ("value", "after value", "silent"):
                self.session.run(self._turns["silent"][0], timeout=PATIENCE)
            self._is_set_up |= step not in ("value", "after value")
            return take(self)
        except rd.ReplDriveError as error:
            return of_error(step, error)

    def _run(self, text, expected, ok=True):
        result = self.session.run(text, timeout=PATIENCE)
        # Only a profile knows an error, and one that cannot know all of them vouches for nothing.
        is_ok_right = result.ok in ((ok,) if self._knows_errors and not ok else (ok, None))
        return of_result("", result, fits(expected, result.output) and is_ok_right and not result.truncated)

    def plain(self, kind, ok=True):
        return self._run(*self._turns[kind], ok)

    def lines(self, count):
        text, head, row, tail = (part.replace("COUNT", str(count)) for part in self._turns["lines"])
        rows = (row.replace("NUMBER", str(number)) for number in range(1, count + 1))
        return self._run(text, "\n".join(filter(None, [head, *rows, tail])))

    def incomplete(self):
        text, rest = self._turns["incomplete"]
        try:
            return of_result("", self.session.run(text, timeout=PATIENCE), False)
        except rd.NotSubmittedError as error:
            if not error.submitted:
                return Grade("", "right")
            self.session.send_command(rest)
            self.session.finish(timeout=PATIENCE)
            return of_error("", error) if self._has_profile else Grade("", "right")  # only a profile can cancel

    def timer(self):
        grade = self.plain("timer" if self._turns.get("timer") else "value")
        if not self._turns.get("timer"):
            with open(os.open(f"/proc/{self.session.pid}/fd/0", os.O_WRONLY | os.O_NOCTTY), "wb") as terminal:
                terminal.write(b"tick\r\n")
        self.session.wait_for("tick", anywhere=True, timeout=PATIENCE)
        return grade

    def endless(self):
        try:
            return of_result("", self.session.run(self._turns["endless"], timeout=1.5), False)
        except rd.WaitTimeoutError:
            self.session.interrupt(timeout=10)
            return Grade("", "right")
