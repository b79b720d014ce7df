"""What PyInstaller cannot see by following imports."""

import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, get_package_paths

# These come only if the program imports them, since they bring large libraries along.
_OPTIONAL = (
    "repldrive.cli",
    "repldrive.web",
    "repldrive.pytest_plugin",
    "repldrive.pyinstaller",
    "repldrive.tools.mcp",
)
_root, _package = map(Path, get_package_paths("repldrive"))

hiddenimports = collect_submodules("repldrive", lambda name: not name.startswith(_OPTIONAL), on_error="ignore")
hiddenimports.append("repldrive.cli.tmux")  # the `tmux` inside a pane
# A program's hook and journal are loaded from their files. They are named here for what they import.
hiddenimports += [
    ".".join(path.relative_to(_root).with_suffix("").parts) for path in _package.glob("programs/*/*/[hj]*.py")
]
datas = collect_data_files("repldrive", include_py_files=True, includes=["programs/**/*", "programs/**/.*"])
datas += collect_data_files("repldrive", includes=["web/static/**/*"])
if sys.platform == "win32":
    hiddenimports.append("winpty")
    _winpty = Path(get_package_paths("winpty")[1])
    datas += [(str(path), "winpty") for path in _winpty.iterdir() if path.suffix in (".dll", ".exe")]
