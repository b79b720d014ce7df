"""Finds the programs that repldrive knows: its own, those of installed packages, and the user's.

Each source is a folder. In it, or one level down, a program is `NAME.toml`, or a folder `NAME` with `profile.toml` and
maybe `hook.py` or `journal.py`. A later source replaces an earlier one's program of the same name.
"""

from __future__ import annotations

import importlib.util
import logging
import os
import re
import sys
import threading
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, cast

from repldrive import bundle
from repldrive.constants import config_folder
from repldrive.errors import InputError
from repldrive.profiles import files
from repldrive.profiles.profile import Profile, trusting_patterns
from repldrive.programs.hook import Hook
from repldrive.programs.journal import Journal

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINT_GROUP = "repldrive.programs"

_OWN_FOLDER = bundle.folder("programs")
_CODE = {"hooks": "hook.py", "journal": "journal.py"}
_loading = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_loading.acquire, after_in_parent=_loading.release, after_in_child=_loading.release)


class Registry:
    """It does not change once it is built, so a session keeps the one that it started with."""

    def __init__(self, earlier: Registry | None = None) -> None:
        #: The latest source's come first, which is the order in which they are recognised.
        self.profiles: dict[str, Profile] = dict(earlier.profiles) if earlier else {}
        #: What is wrong with each program that could not be loaded, by its name.
        self.problems: dict[str, str] = dict(earlier.problems) if earlier else {}
        self._code_files: dict[tuple[str, str], Path] = dict(earlier._code_files) if earlier else {}

    @property
    def generic(self) -> Profile:
        return self.profiles["generic"]

    def load(self, profile: Profile | str | os.PathLike[str]) -> Profile:
        """The profile that a caller means, with all that it inherits filled in."""
        if isinstance(profile, Profile):
            return self._completed(profile, "profile")
        if not isinstance(profile, str | os.PathLike):
            raise InputError(f"profile must be a name, a path or a Profile, not {type(profile).__name__}")
        found = self.locate(profile)
        return self.profiles[found] if isinstance(found, str) else self._completed(files.read(found, found.stem), found)

    def locate(self, profile: str | os.PathLike[str], cwd: str = "") -> str | Path:
        """A registered profile's name, or a file."""
        if isinstance(profile, str) and profile in self.problems:
            raise InputError(self.problems[profile])
        if isinstance(profile, str) and profile in self.profiles:
            return profile
        if not os.path.isfile(path := os.path.join(cwd, profile)):
            raise InputError(f"the profile {os.fspath(profile)!r} is neither a file nor one of {self._names()}")
        return Path(path)

    def for_program(self, path: str) -> Profile:
        if problem := self.problems.get(_name_of(path)):  # with another profile, its errors would pass unseen
            raise InputError(problem)
        return self._named_by(path)

    def hook_for(self, path: str) -> str | None:
        return self._named_by(path).hooks

    def is_named(self, program: str) -> bool:
        """Some profile is chosen by that name."""
        return self._named_by(program) is not self.generic

    def is_shell(self, program: str) -> bool:
        return self._named_by(program).kind == "shell"

    def is_added(self, profile: Profile) -> bool:
        return profile.name not in built_in().profiles

    def typed_hook(self, program: str) -> Hook | None:
        """That of a shell which can be given it while it runs."""
        try:
            hook = self.hook(self.hook_for(program))
        except InputError:  # a broken plug-in must not stop a command that only names it
            return None
        return hook if hook.syntax else None

    def _named_by(self, path: str) -> Profile:
        name = _name_of(path)
        return next((profile for profile in self.profiles.values() if name in profile.programs), self.generic)

    def for_app(self, app: str | None) -> Profile | None:
        """A profile that extends another inherits its `app`, and does not thereby take its place."""
        fitting = [profile for profile in self.profiles.values() if app and profile.app == app]
        return fitting[-1] if fitting else None

    def hook(self, name: str | None) -> Hook:
        """With no name, one that does nothing."""
        if name is None:
            return Hook(_OWN_FOLDER)
        path = self._code("hooks", name)
        return cast(type[Hook], _subclass_in(path, Hook))(path.parent)

    def journal(self, name: str) -> type[Journal]:
        return _subclass_in(self._code("journal", name), Journal)

    def _code(self, field: str, name: str, source: object = "profile") -> Path:
        if (field, name) not in self._code_files:
            known = ", ".join(name for kind, name in self._code_files if kind == field)
            raise InputError(f"{source}: {field} must be one of {known}, none; got {name!r}")
        return self._code_files[field, name]

    def _completed(self, profile: Profile, source: object) -> Profile:
        if profile.extends not in self.profiles:
            problem = self.problems.get(profile.extends) or f"it is none of {self._names()}"
            raise InputError(f"{source}: extends names {profile.extends!r}, but {problem}")
        profile = files.inherit(self.profiles[profile.extends], profile)
        for field in _CODE:
            if name := getattr(profile, field):
                self._code(field, name, source)
        return profile

    def _names(self) -> str:
        return ", ".join(sorted(self.profiles))

    def add_folder(self, folder: Path) -> None:
        found, earlier = dict(_programs_in(folder)), self.profiles
        for name, path in found.items():
            for field, file in _CODE.items():
                if path.stem == "profile" and path.with_name(file).is_file():
                    self._code_files[field, name] = path.with_name(file)
        self.profiles = dict(earlier)
        pending = dict(found)
        while pending:
            self._add(next(iter(pending)), pending)
        self.profiles = {name: self.profiles[name] for name in (*found, *earlier) if name in self.profiles}

    def _add(self, name: str, pending: dict[str, Path]) -> None:
        path = pending.pop(name)
        self.problems.pop(name, None)
        try:
            profile = files.read(path, name)
            if profile.extends in pending:
                self._add(profile.extends, pending)
            self.profiles[name] = self._completed(profile, path) if self.profiles else profile
        except InputError as error:
            self.note_problem(name, str(error))

    def note_problem(self, name: str, problem: str) -> None:
        self.problems[name] = f"the program {name!r} could not be loaded: {problem}"
        logging.getLogger("repldrive").warning("%s", self.problems[name])


def current() -> Registry:
    """It looks at the disk, so it may block. A change in the user's folder counts from the next call."""
    folder = Path(config_folder(), "profiles")
    stamps = tuple((path, _stamp(path)) for _, path in _programs_in(folder))
    return _with_users(_installed(tuple(sys.path)), folder, stamps)


@cache
def built_in() -> Registry:
    registry = Registry()
    with trusting_patterns():
        registry.add_folder(_OWN_FOLDER)
    return registry


@lru_cache(1)
def _installed(search_path: tuple[str, ...]) -> Registry:
    from importlib.metadata import distributions  # it is slow to import, and a client never needs it

    registry = Registry(built_in())
    # Python puts the working folder on its path for `-m` and `-c`. What lies there was not installed.
    places = [place for place in search_path if not _is_working_folder(place)]
    for distribution in distributions(path=places):
        try:
            for entry in distribution.entry_points.select(group=ENTRY_POINT_GROUP):
                _add_package(registry, entry)
        except (OSError, ValueError, TypeError):  # some other package's damaged metadata
            continue
    return registry


def _add_package(registry: Registry, entry: EntryPoint) -> None:
    try:
        spec = importlib.util.find_spec(entry.module)
        if not (spec and spec.submodule_search_locations):
            raise ModuleNotFoundError(f"{entry.module} is not an installed package")
    except Exception as error:  # finding a subpackage runs its parent
        registry.note_problem(entry.name, f"its entry point {entry.value!r} failed: {type(error).__name__}: {error}")
    else:
        registry.add_folder(Path(next(iter(spec.submodule_search_locations))))


@lru_cache(1)
def _with_users(installed: Registry, folder: Path, stamps: tuple[object, ...]) -> Registry:
    registry = Registry(installed)
    registry.add_folder(folder)
    return registry


def _name_of(program: str) -> str:
    name = PurePath(program).name
    return re.sub(r"\.(?:exe|cmd|bat)\Z", "", name.lower()) if sys.platform == "win32" else name


def _is_working_folder(place: str) -> bool:
    try:
        return os.path.samefile(place or os.curdir, os.curdir)
    except OSError:
        return not place


def _programs_in(folder: Path, depth: int = 1) -> Iterator[tuple[str, Path]]:
    try:
        paths = sorted(
            (path for path in folder.iterdir() if path.name[0] not in "._"), key=lambda path: (path.is_dir(), path)
        )
    except OSError:
        return
    for path in paths:
        if path.suffix == ".toml":
            yield path.stem, path
        elif os.path.isfile(path / "profile.toml"):
            yield path.name, path / "profile.toml"
        elif depth:
            yield from _programs_in(path, depth - 1)


def _stamp(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _subclass_in(path: Path, base: type) -> type:
    with _loading:  # sessions start in threads, and a file's code must run once
        return _load_subclass(path, base)


@cache
def _load_subclass(path: Path, base: type) -> type:
    name = f"_repldrive_{path.parent.name}_{path.stem}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise InputError(f"{path} could not be loaded: {type(error).__name__}: {error}") from None
    for found in vars(module).values():
        if isinstance(found, type) and issubclass(found, base) and found.__module__ == name:
            if missing := sorted(getattr(found, "__abstractmethods__", ())):
                raise InputError(f"{path}: {found.__name__} lacks {' and '.join(missing)}")
            return found
    raise InputError(f"{path} defines no subclass of {base.__module__}.{base.__name__}")
