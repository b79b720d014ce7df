"""Windows CPython and pywinpty under Debian's Wine. `wine.py BACKEND ARGUMENTS...` runs that Python.

BACKEND is conpty, the default, or winpty.
"""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import bootstrap

PYTHON = "3.12"
BACKENDS = ("conpty", "winpty")
WINE, SERVER = "/usr/lib/wine/wine64", "/usr/lib/wine/wineserver"


def install():
    """Returns the folder that holds it all. Wine itself comes from `bootstrap.install_programs`."""
    project = tomllib.loads((bootstrap.ROOT / "pyproject.toml").read_text())["project"]
    # pip would judge the markers as for Linux, so that is done here, and what only Windows needs is named.
    packages = [need.partition(";")[0] for need in project["dependencies"] if "!= 'win32'" not in need]
    packages += ["pytest", "pytest-timeout", "colorama"]
    conda = [f"python={PYTHON}", "m2-bash"]
    contents = [*conda, *packages, Path(__file__).read_text()]  # the repairs below count too
    return bootstrap.tool("wine", contents, lambda folder: _fill(folder, conda, packages))


def _fill(folder, conda, packages):
    python = folder / "python"
    bootstrap.conda_create(python, "--platform", "win-64", *conda)
    shutil.rmtree(python / "lib", ignore_errors=True)  # made for Linux, and the same name as Lib to Windows
    (python / "DLLs" / "_wmi.pyd").unlink()  # `platform` would ask WMI, which aborts Wine 8
    # Wine 8 refuses a non-blocking send while another thread's is under way. asyncio takes that for a full socket,
    # which would wake the loop anyway, so the loop sleeps on. A blocking send waits its turn.
    for name in ("selector_events.py", "proactor_events.py"):
        module = python / "Lib" / "asyncio" / name
        module.write_bytes(module.read_bytes().replace(b"_csock.setblocking(False)", b"_csock.setblocking(True)"))
    pip = [sys.executable, "-m", "pip", "install", "-q", "--disable-pip-version-check", "--no-compile"]
    pip += ["--platform", "win_amd64", "--python-version", PYTHON, "--only-binary", ":all:", "--target"]
    bootstrap.check(*pip, folder / "site", *packages)
    for step in (
        ["wineboot", "-i"],
        ["winecfg", "-v", "win10"],
        ["reg", "add", r"HKCU\Software\Wine\Drivers", "/v", "Graphics", "/d", "null", "/f"],
    ):
        if run(folder, step):
            sys.exit(f"Wine failed at {step[0]}")


def run(folder, command, **variables):
    """With no network and no display. Afterwards, every process of this prefix is ended."""
    env = {
        "PATH": os.defpath + ":/usr/sbin:/sbin",
        "HOME": str(folder),
        "LC_ALL": "C.UTF-8",
        "WINEPREFIX": str(folder / "prefix"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml=;winemenubuilder.exe,winedbg.exe=d",
        **variables,
    }
    # Through a pipe, since Wine would take a terminal for its console.
    script = f'set -o pipefail; {{ {WINE} "$@"; status=$?; {SERVER} -k; {SERVER} -w; exit $status; }} 2>&1 | cat'
    # Debian's Wine has no preloader. About once in 3,000 starts, a random heap lies where Windows' shared page must go.
    fixed_layout = ["setarch", "-R"] * (subprocess.run(["setarch", "-R", "true"]).returncode == 0)
    argv = bootstrap.offline([*fixed_layout, "flock", "-o", folder / "lock", "bash", "-c", script, "wine", *command])
    return subprocess.run(argv, env=env, stdin=subprocess.DEVNULL).returncode


def python(folder, backend, arguments):
    return run(
        folder,
        [folder / "python" / "python.exe", *arguments],
        PYTHONPATH=";".join(f"Z:{path}" for path in (bootstrap.ROOT, folder / "site")),
        PYTHONPYCACHEPREFIX=f"Z:{folder / 'cache'}",
        PYTHONUTF8="1",
        WINEPATH=";".join(f"Z:{folder / 'python' / part}" for part in (".", "Library/bin", "Library/usr/bin")),
        **({} if backend == "conpty" else {"REPLDRIVE_BACKEND": backend}),
    )


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in BACKENDS:
        sys.exit(__doc__)
    if not os.path.exists(WINE):
        bootstrap.install_programs()
    sys.exit(python(install(), sys.argv[1], sys.argv[2:]))
