"""tmux's own flags, and which of our servers they mean. Every call imports this, so it imports almost nothing."""

import os

from repldrive.errors import InputError, ServerError
from repldrive.transport.address import DEFAULT, Address

VERSION = "3.3"
USAGE = "usage: tmux [-2ClNquvV] [-f file] [-L socket-name] [-S socket-path] [-T features] [command [flags]]"

#: `$TMUX` names a socket in this folder, by which it can be told from a real tmux's.
_FOLDER = "repldrive-tmux"
_REFUSED = {"c": "a shell command", "D": "a server in the foreground"}
#: Each command that starts a server, with the length of its shortest abbreviation.
_STARTERS = {"new-session": 5, "start-server": 2, "attach-session": 1, "list-keys": 6, "list-commands": 7}


class Invocation:
    def __init__(self, argv: list[str]) -> None:
        self.flags: dict[str, list[str]] = {}
        at = 0
        while at < len(argv) and argv[at].startswith("-") and argv[at] != "-":
            letters, at = argv[at][1:], at + 1
            if letters == "-":
                break
            if letters == "-help":
                raise InputError(f"{USAGE}\nThis is repldrive's tmux. `tmux list-commands` lists its commands.")
            while letters:
                letter, letters, value = letters[0], letters[1:], ""
                if letter in _REFUSED:
                    raise InputError(f"repldrive-tmux does not support -{letter} ({_REFUSED[letter]})")
                if letter not in "2ClNquvVfLST":
                    raise InputError(f"tmux: unknown option -- {letter}\n{USAGE}")
                if letter in "fLST":
                    if not letters and at == len(argv):
                        raise InputError(f"tmux: option requires an argument -- {letter}\n{USAGE}")
                    value, letters, at = letters or argv[at], "", at + (not letters)
                self.flags.setdefault(letter, []).append(value)
        self.words = argv[at:] or ["new-session"]

    @property
    def starts_server(self) -> bool:
        names = [word for before, word in zip([";", *self.words], self.words, strict=False) if before.endswith(";")]
        return "N" not in self.flags and any(_is_starter(name.removesuffix(";")) for name in names)

    def server(self) -> tuple[Address, str]:
        """Its address, and the path by which messages name it. That path is never opened."""
        if "S" in self.flags:
            path = self.flags["S"][-1]
            return _named_by(path) or Address(f"tmux-{_digest(os.path.abspath(path))}"), path
        if "L" not in self.flags and (address := _named_by(inherited_socket(os.environ.get("TMUX", "")))):
            return address, socket_path(address)
        name = self.flags["L"][-1] if "L" in self.flags else os.environ.get("REPLDRIVE_SERVER") or DEFAULT
        # A script that sets this counts on a server of its own.
        if (folder := os.path.normpath(os.environ.get("TMUX_TMPDIR") or "/tmp")) != os.path.normpath("/tmp"):
            name = f"{name}-{_digest(os.path.abspath(folder))}"
        try:
            address = Address(name)
        except (InputError, ServerError):  # tmux takes names that we cannot
            address = Address(f"tmux-{_digest(name)}")
        return address, socket_path(address)


def socket_path(address: Address) -> str:
    return os.path.join(address.folder, _FOLDER, address.name)


def inherited_socket(variable: str) -> str:
    return variable.rsplit(",", 2)[0]


def no_server(path: str) -> str:
    return f"no server running on {path}"


def _named_by(path: str) -> Address | None:
    parent, name = os.path.split(path)
    folder, mark = os.path.split(parent)
    return Address(name, folder) if mark == _FOLDER and folder else None


def _is_starter(word: str) -> bool:
    return word in ("new", "lsk", "lscm") or any(
        len(word) >= least and name.startswith(word) for name, least in _STARTERS.items()
    )


def _digest(text: str) -> str:
    """FNV-1a, since hashlib takes longer to import than a whole call."""
    digest = 0xCBF29CE484222325
    for byte in os.fsencode(text):
        digest = (digest ^ byte) * 0x100000001B3 % 2**64
    return f"{digest:016x}"
