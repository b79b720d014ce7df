"""Lists what is public: a line for each name, with a word for each thing that a user's program may rely on.

`python -m tests.release.surface` records it in surface.txt. Words may be added there, and never removed.
"""

import argparse
import enum
import inspect
from importlib import import_module
from pathlib import Path

import msgspec

import repldrive as rd
from repldrive import aio, tools
from repldrive.cli import mini_term
from repldrive.commands import grammar
from repldrive.pytest_plugin import FixtureTable
from repldrive.tmux.registry import COMMANDS
from repldrive.web.settings import Settings

RECORD = Path(__file__).with_name("surface.txt")

_CONSTRUCTED = ("Table", "Terminal", "Profile", "DialogRule")


def current():
    return {name: words for name, *words in (*_library(), *_commands(), *_tools())}


def recorded():
    lines = (line.partition(": ") for line in RECORD.read_text("utf-8").splitlines())
    return {name.removesuffix(":"): words.split() for name, _, words in lines}


def _library():
    for module, prefix in ((rd, "rd"), (aio, "aio"), (tools, "tools")):
        for name in module.__all__:
            thing = getattr(module, name)
            is_shared = module is aio and thing is getattr(rd, name)
            yield from [(f"aio.{name}",)] if is_shared else _describe(f"{prefix}.{name}", thing)
    yield "fixture.assert_snapshot", *_parameters(FixtureTable.assert_snapshot)


def _describe(name, thing):
    if not inspect.isclass(thing):
        yield name, *(_parameters(thing) if inspect.isroutine(thing) else [])
    elif issubclass(thing, enum.Enum):
        yield name, *(member.value for member in thing)
    else:
        own = [kind for kind in thing.__mro__ if kind.__module__.startswith("repldrive")]
        members = {member for kind in own for member in (*vars(kind), *inspect.get_annotations(kind))}
        members = sorted(member for member in members if not member.startswith("_"))
        bases = [f"is:{kind.__name__}" for kind in thing.__mro__[1:] if kind.__name__.endswith("Error")]
        arguments = _parameters(thing) if name.endswith(_CONSTRUCTED) else []
        yield name, *bases, *arguments, *(f".{member}" for member in members)
        for member in members:
            if inspect.isfunction(method := getattr(thing, member, None)):
                yield f"{name}.{member}", *_parameters(method)


def _parameters(function):
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for index, parameter in enumerate(parameters):
        place = "" if parameter.kind is parameter.KEYWORD_ONLY else f"@{index}"
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}".replace(" ", "")
        yield f"{parameter.name}{place}{default}"
        yield from [f"{parameter.name}{place}"] * bool(place and default)  # so that one may gain a default


def _commands():
    for program, parser in (("repldrive", grammar.parser()), ("mini-term", mini_term._parser())):
        yield from _flags(program, parser)
    import_module("repldrive.tmux.commands")
    for name, command in sorted(COMMANDS.items()):
        if command.is_supported:
            yield f"tmux {name}", *filter(None, [command.alias]), *(f"-{flag}" for flag in sorted(command.flags))


def _flags(name, parser):
    words = []
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command, subparser in action.choices.items():
                yield from _flags(f"{name} {command}", subparser)
        else:
            words += [*action.option_strings, *(f"{action.dest}={choice}" for choice in action.choices or ())]
    yield name, *words


def _tools():
    for tool in tools.create_terminal_tools():
        yield f"tool {tool.name}", *tool.input_schema["properties"]
    yield "panel settings", *(field.name for field in msgspec.structs.fields(Settings))


if __name__ == "__main__":
    merged = recorded() if RECORD.exists() else {}
    for name, words in current().items():
        merged[name] = list(dict.fromkeys([*merged.get(name, []), *words]))
    RECORD.write_text("".join(f"{' '.join([f'{name}:', *words])}\n" for name, words in merged.items()), "utf-8")
