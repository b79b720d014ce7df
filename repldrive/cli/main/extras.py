"""Says how to install an extra that a command needs."""

from __future__ import annotations

from importlib import metadata
from importlib.util import find_spec

from repldrive.errors import ReplDriveError

#: Each extra's package, and the major version that pyproject.toml asks for.
PACKAGES = {"mcp": ("mcp", "2"), "web": ("nicegui", "4")}


def require(extra: str) -> None:
    """Something else in the environment may have brought another major version, which fails in obscure ways."""
    package, major = PACKAGES[extra]
    try:
        version = metadata.version(package) if find_spec(package) else None
    except metadata.PackageNotFoundError:  # only a folder of that name
        version = None
    if version is None or version.partition(".")[0] != major:
        found = f", with {package} {major}.x and not {version}" if version else ""
        # Double quotes, since cmd.exe has no others.
        raise ReplDriveError(
            f'this needs the `{extra}` extra{found}. Run pip install ".[{extra}]" in a clone of repldrive,'
            f' or pip install "repldrive[{extra}] @ URL" with the URL of its wheel or its repository'
        )
