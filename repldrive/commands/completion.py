"""Shell completion. The scripts only ask `repldrive complete`, which reads the grammar and the server's table."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from itertools import pairwise
from typing import TYPE_CHECKING

from repldrive.commands import grammar

if TYPE_CHECKING:
    from repldrive.console.streams import Console

# Each passes the words before the cursor, and then the word at it. With no candidate, the shell offers files.
SCRIPTS = {
    "bash": r"""_repldrive() {
    local word
    COMPREPLY=()
    while IFS= read -r word; do
        printf -v word %q "$word"
        COMPREPLY+=("$word")
    done < <("$1" complete -- "${COMP_WORDS[@]:1:COMP_CWORD-1}" "$2" 2>/dev/null)
}
complete -o default -F _repldrive repldrive
""",
    "zsh": r"""_repldrive() {
    local -a found
    found=(${(f)"$(${words[1]} complete -- "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
    if (( $#found )); then compadd -a found; else _files; fi
}
(( $+functions[compdef] )) || { autoload -U compinit && compinit }
compdef _repldrive repldrive
""",
    "fish": r"""function __repldrive_complete
    set -l typed (commandline -ct)
    repldrive complete -- (commandline -opc)[2..] "$typed" 2>/dev/null
    or __fish_complete_path "$typed"
end
complete -c repldrive -f -a '(__repldrive_complete)'
""",
}


def server_named(words: list[str]) -> str | None:
    """In the line that is being completed."""
    return next((name for flag, name in pairwise(words[:-1]) if flag in ("-L", "--server")), None)


async def complete(console: Console, arguments: Namespace) -> int:
    *before, typed = arguments.program[1:] or [""]
    found = [word for word in await _candidates(console, before, typed) if word.startswith(typed)]
    await console.write("".join(f"{word}\n" for word in found))
    return int(not found)


async def _candidates(console: Console, before: list[str], typed: str) -> list[str]:
    commands = {name: sub for name, sub in grammar.subcommands().items() if sub.description}
    parser, given, words = grammar.parser(), 0, iter(before)
    for word in words:
        option = parser._option_string_actions.get(word)
        if word == "--":
            return []
        if option and option.nargs != 0 and next(words, None) is None:
            return list(option.choices or ())
        if not option and parser is grammar.parser():
            parser = commands.get(word, ArgumentParser())
        elif not option:
            given += 1
    if typed.startswith("-"):
        return [option for option in parser._option_string_actions if option.startswith("--")]
    if parser is grammar.parser():
        return list(commands)
    expected = [action for action in parser._actions if not action.option_strings][given : given + 1]
    if expected and expected[0].dest == "name" and parser is not commands["new"]:
        return [info.name for info in await console.table().list_sessions()]
    return list(expected[0].choices or ()) if expected else []
