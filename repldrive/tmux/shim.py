"""Writes a `tmux` that is our client."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path

from repldrive import bundle
from repldrive.errors import InputError

#: Bytes of a #! line that every kernel reads.
MAX_SHEBANG = 127

_MARK = "Written by repldrive tmux-shim."


def write(folder: Path) -> list[Path]:
    """Returns the files. One that we wrote before is replaced, and any other is refused."""
    files = {folder / name: content for name, content in _contents().items()}
    for path in files:
        if os.path.lexists(path) and not _is_ours(path):
            raise InputError(f"{path} exists and is not repldrive's; remove it, or name another folder")
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        if not (path.exists() and path.read_bytes() == content and os.access(path, os.X_OK)):
            descriptor, draft = tempfile.mkstemp(dir=folder)  # someone may be running the old one
            with open(descriptor, "wb") as file:
                file.write(content)
            os.chmod(draft, 0o755)
            os.replace(draft, path)
    return list(files)


def _is_ours(path: Path) -> bool:
    sign = b"repldrive.cli.tmux" if path.suffix == ".exe" else _MARK.encode()
    return path.is_file() and sign in path.read_bytes()


def _contents() -> dict[str, bytes]:
    if bundle.is_frozen():
        return {"tmux": _shell_script("", bundle.helper("repldrive.cli.tmux")[0])}
    # Python starts faster without `site`, so the script says where the packages are.
    home = str(Path(__file__).parents[2])
    packages = [path for path in sys.path if os.path.isabs(path) and path != home and _has_packages(path)]
    steps = ["import sys", f"sys.path += {[home, *packages]!a}", "from repldrive.cli.tmux import main", "main()"]
    python = sys.executable
    if sys.platform == "win32":
        return _for_windows(python, steps)
    if len(os.fsencode(shebang := f"#!{python} -IS")) <= MAX_SHEBANG and not re.search(r"\s", python):
        return {"tmux": os.fsencode("\n".join([shebang, f"# {_MARK}", *steps, ""]))}
    return {"tmux": _shell_script("", _running(python, steps))}


def _has_packages(path: str) -> bool:
    return any(os.path.isdir(os.path.join(path, name)) for name in ("filelock", "psutil"))


def _running(python: str, steps: list[str]) -> list[str]:
    return [python, "-IS", "-c", "; ".join(steps)]


def _shell_script(variables: str, argv: list[str]) -> bytes:
    return os.fsencode(f'#!/bin/sh\n# {_MARK}\n{variables}exec {shlex.join(argv)} "$@"\n')


def _for_windows(python: str, steps: list[str]) -> dict[str, bytes]:
    # Git Bash would take a key such as /clear for a path, and rewrite it. The panes must not inherit the remedy.
    forget = "import os; del os.environ['MSYS2_ARG_CONV_EXCL']"
    files = {"tmux": _shell_script("MSYS2_ARG_CONV_EXCL='*' ", _running(python.replace("\\", "/"), [forget, *steps]))}
    # CreateProcess finds only an .exe, and the installer's launcher works from any folder.
    if launcher := shutil.which("repldrive-tmux.exe", path=sysconfig.get_path("scripts")):
        return files | {"tmux.exe": Path(launcher).read_bytes()}
    words = (word.replace("%", "%%") for word in (python, "; ".join(steps)))
    return files | {"tmux.cmd": '@rem {}\r\n@"{}" -IS -c "{}" %*\r\n'.format(_MARK, *words).encode()}
