"""How repldrive finds its own files and starts its own helpers, when it is installed, in a zip file or frozen."""

from __future__ import annotations

import atexit
import importlib.util
import os
import sys
import threading
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

#: As a frozen program's first argument, it has our run-time hook start a helper in the place of that program.
HELPER_FLAG = "--repldrive-helper"

_PACKAGE = Path(__file__).parent
_unpacking = threading.Lock()


def folder(relative: str) -> Path:
    """One of the package's, as real files, since a shell has to read them."""
    if archive := getattr(__spec__.loader, "archive", None):
        with _unpacking:
            return _unpacked(archive, relative)
    return _PACKAGE / relative


@cache
def _unpacked(archive: str, relative: str) -> Path:
    import shutil
    import tempfile
    import zipfile

    place, owner = tempfile.mkdtemp(prefix="repldrive-"), os.getpid()

    @atexit.register
    def remove() -> None:
        if os.getpid() == owner:  # and not a forked child
            shutil.rmtree(place, ignore_errors=True)

    inside = (_PACKAGE / relative).relative_to(archive).as_posix() + "/"
    with zipfile.ZipFile(archive) as file:
        file.extractall(place, [name for name in file.namelist() if name.startswith(inside)])
    return Path(place, inside)


def is_frozen() -> bool:
    return bool(getattr(sys, "frozen", False))


def helper(module: str, *, bare: bool = False, needs: Iterable[str] = ()) -> tuple[list[str], dict[str, str]]:
    """The command that calls a module's `main`, to which arguments can be added, and its environment. Raises OSError.

    A `bare` helper sees only the packages that it `needs`, and nothing of the host's site or start-up files.
    """
    env = dict(os.environ)
    if is_frozen():
        if not getattr(sys, "_repldrive_runs_helpers", False):
            raise OSError(None, "in a frozen program, repldrive needs its PyInstaller hook, which was not included")
        # A one-file program's folder goes when it ends. So a helper that outlives it unpacks one of its own.
        apart = {**without_bundle(env), "PYINSTALLER_RESET_ENVIRONMENT": "1"}
        return [sys.executable, HELPER_FLAG, module], env if bare else apart
    specs = map(importlib.util.find_spec, ("repldrive", *needs))
    places = [*dict.fromkeys(str(Path(spec.origin).absolute().parents[1]) for spec in specs if spec and spec.origin)]
    # The site's packages come after these, or another copy of repldrive might be found first.
    site = "" if bare else "import site; site.main(); "
    source = f"import sys; sys.path += {places!a}; {site}from {module} import main; main()"
    if bare:
        env = {name: value for name, value in env.items() if name == "PYTHONHOME" or not name.startswith("PYTHON")}
    return [sys.executable, *["-X", "utf8"] * (not bare), "-S", "-P", "-c", source], env


def without_bundle(env: Mapping[str, str]) -> dict[str, str]:
    """As it was before PyInstaller's loader changed it. With the bundle's libraries, bash may not even start."""
    if not (place := getattr(sys, "_MEIPASS", None)):
        return dict(env)
    original = {name: value for name, value in env.items() if not name.startswith(("_PYI_", "_MEIPASS"))}
    if original.get("LD_LIBRARY_PATH", "").split(os.pathsep)[0] == place:
        del original["LD_LIBRARY_PATH"]
        if before := original.pop("LD_LIBRARY_PATH_ORIG", None):
            original["LD_LIBRARY_PATH"] = before
    return original
