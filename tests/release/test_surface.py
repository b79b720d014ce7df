"""A program that was written against one release works with every later one."""

import inspect
import subprocess
import sys

import pytest

import repldrive as rd
from repldrive import aio, tools
from tests.release import surface
from tests.support import ROOT

# A process of its own: behind pytest's import hook jedi finds no source, and sees only the names loaded so far.
EDITOR = """
import sys, jedi
code, project, jedi.settings.cache_directory = sys.argv[1:]
script = jedi.Script(code, project=jedi.Project(project), environment=jedi.InterpreterEnvironment())
print(*(parameter.name for signature in script.get_signatures() for parameter in signature.params))
"""


def lacking(wanted, present):
    missing = {name: set(words) - set(present.get(name, ())) for name, words in wanted.items()}
    return {name: words for name, words in missing.items() if words or name not in present}


def test_no_name_argument_or_flag_has_gone():
    assert lacking(surface.recorded(), surface.current()) == {}


def test_nothing_is_public_by_accident():
    assert lacking(surface.current(), surface.recorded()) == {}, "if it is meant, run python -m tests.release.surface"


@pytest.mark.parametrize("module", [rd, aio, tools], ids=lambda module: module.__name__)
def test_help_says_something_of_each_class_and_call(module):
    things = {name: getattr(module, name) for name in module.__all__}
    for name, kind in [*things.items()]:
        if inspect.isclass(kind):
            members = inspect.getmembers(kind, lambda member: inspect.isfunction(member) or type(member) is property)
            things |= {f"{name}.{member}": value for member, value in members if not member.startswith("_")}
    described = (inspect.isclass, inspect.isroutine, inspect.isdatadescriptor)
    assert [name for name, thing in things.items() if any(is_(thing) for is_ in described) and not thing.__doc__] == []


def test_help_names_the_blocking_session():
    assert inspect.signature(rd.new).return_annotation == "Session"


@pytest.mark.parametrize(
    ("source", "argument"),
    [
        ("rd.new(", "inherit_env"),
        ("rd.send_command(", "settle"),
        ("rd.new('a').run(", "answers"),
        ("rd.connect().get('a').wait_for(", "anywhere"),
        ("aio.new(", "inherit_env"),
        ("async def f(s: aio.Session):\n    await s.run(", "answers"),
    ],
)
def test_an_editor_shows_the_arguments(source, argument, tmp_path):
    code = f"import repldrive as rd\nfrom repldrive import aio\n{source}"
    assert argument in subprocess.check_output([sys.executable, "-c", EDITOR, code, ROOT, tmp_path], text=True).split()
