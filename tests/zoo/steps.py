"""Puts a prompt library through the steps of a wizard: each alone, and then all in one call."""

import json
import shlex
import time
from typing import NamedTuple

import repldrive as rd
from tests.zoo.grading import Grade, of_error, of_result

#: Seconds for a call, and within which a question that has no answer must be reported.
PATIENCE, AT_ONCE = 30, 10
BASH = ["bash", "--norc"]


class Step(NamedTuple):
    question: str
    answer: str | list[str]
    #: What the wizard then prints.
    got: str
    #: The first that the dialog must list.
    options: tuple[str, ...] = ()


STEPS = {
    "text": Step("Project name", "my app", "my app"),
    "default": Step("Licence", "", "MIT"),
    "confirm": Step("Use git", "No", "false"),
    "password": Step("Deploy password", "s3cret-word", "s3cret-word"),
    "select": Step("Colour", "blue", "blue", ("red", "green", "blue")),
    "scrolling": Step("Target", "prod", "prod", ("prod-eu", "host-0")),
    "filtering": Step("Mirror", "host-2", "host-2", ("prod-eu", "host-0")),
    "checkboxes": Step("Extras", ["lint", "tests"], "lint,tests", ("lint", "docs", "tests")),
    "rejected": Step("Port", "8080", "8080"),
}
#: Each one's command, and the steps that it does not have.
LIBRARIES = {
    "inquirer": (["node", "with_inquirer.mjs"], ()),
    "clack": (["node", "with_clack.mjs"], ()),
    "questionary": (["python3", "with_questionary.py"], ()),
    "click": (["python3", "with_click.py"], ("scrolling", "filtering", "checkboxes")),
    "whiptail": (["bash", "with_boxes.sh", "whiptail"], ("filtering",)),
    "dialog": (["bash", "with_boxes.sh", "dialog"], ("filtering",)),
    "enquirer": (["node", "with_enquirer.cjs"], ()),
    "prompts": (["node", "with_prompts.cjs"], ()),
    "others": (["python3", "with_others.py"], ("default", "password", "rejected")),
}
NPM_ANSWERS = {"package name": "my-app", "version": "", "description": "An app", "entry point": "main.js"}
NPM_ANSWERS |= dict.fromkeys(
    ["test command", "git repository", "keywords", "author", "license", "type", "Is this OK"], ""
)


def grades(name, start, folder):
    """`start` gives a new session of a command. The wizard is the session's own program, and then a shell's command."""
    for route, begin in (("own", _as_own_program), ("bash", _from_bash)):
        for step, take in _npm_steps(folder) if name == "npm" else _steps(name, folder):
            try:
                grade = take(lambda argv, begin=begin: begin(start, argv))
            except rd.ReplDriveError as error:
                grade = of_error(step, error)
            yield grade._replace(step=f"{step}, {route}")


def _as_own_program(start, argv):
    session = start(argv)
    return session, session.finish


def _from_bash(start, argv):
    session = start(BASH)
    return session, lambda **options: session.run(shlex.join(argv), **options)


def _steps(name, folder):
    (program, script, *arguments), lacking = LIBRARIES[name]
    argv, names = [program, str(folder / script), *arguments], [step for step in STEPS if step not in lacking]
    for step in names:
        yield step, lambda begin, step=step: _alone(*begin([*argv, step]), step, has_menus=name != "click")
    yield "all", lambda begin: _whole(*begin([*argv, *names]), [STEPS[step] for step in names])


def _alone(session, first_call, name, *, has_menus):
    step = STEPS[name]
    with session:
        began = time.monotonic()
        try:
            answers = {step.question: "eighty"} if name == "rejected" else {}
            return of_result("", first_call(answers=answers, timeout=PATIENCE), False)
        except rd.BlockedError as error:
            options = [option.split()[0] for option in error.dialog.options] if error.dialog else []
            if has_menus and tuple(options[: len(step.options)]) != step.options:
                return Grade("", "wrong" if options else "loud", f"the options are {options}\n{error}")
            if time.monotonic() - began > AT_ONCE:
                return Grade("", "loud", f"it was reported late\n{error}")
        try:
            result = session.run("echo a command", timeout=PATIENCE)
        except rd.BlockedError:
            return _whole(session, session.finish, [step])
        return Grade("", "wrong", f"a command was typed at the question: {result}")


def _whole(session, call, steps):
    with session:
        result = call(answers={step.question: step.answer for step in steps}, timeout=2 * PATIENCE)
    expected = "GOT " + "|".join(step.got for step in steps)
    return of_result(
        "",
        result,
        expected.casefold() in map(str.strip, result.output.casefold().split("\n")) and result.exit_code == 0,
    )


def _npm_steps(folder):
    def init(begin, answers, is_rejected=False):
        session, call = begin(["npm", "init"])
        with session:
            made = folder.parent / "home" / "package.json"
            made.unlink(missing_ok=True)
            try:
                result = call(answers=answers, timeout=PATIENCE)
            except rd.BlockedError as error:
                if answers is NPM_ANSWERS:
                    raise
                if is_rejected and error.pane.count("Sorry") != 1:
                    return Grade("", "wrong", f"a rejected answer was sent again\n{error}")
                result = session.finish(answers=NPM_ANSWERS, timeout=PATIENCE)
        package = json.loads(made.read_text()) if made.exists() else {}
        got = [package.get(key) for key in ("name", "version", "description", "main")]
        return of_result("", result, got == ["my-app", "1.0.0", "An app", "main.js"] and result.exit_code == 0)

    yield "text", lambda begin: init(begin, {})
    yield "rejected", lambda begin: init(begin, {"package name": "No Good"}, is_rejected=True)
    yield "all", lambda begin: init(begin, NPM_ANSWERS)
