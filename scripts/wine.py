"""Windows CPython and pywinpty under Debian's Wine. `wine.py BACKEND ARGUMENTS...` runs that Python.

Wine 8 cannot run pywinpty 3's ConPTY, so BACKEND is conpty, with pywinpty 2.0.15, or winpty, with 3.x.
"""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import bootstrap

PYTHON = "3.12"
PYWINPTY = {"conpty": "2.0.15", "winpty": "3.1.2"}
WINE, SERVER = "/usr/lib/wine/wine64", "/usr/lib/wine/wineserver"


def install():
    """Returns the folder that holds it all. Wine itself comes from `bootstrap.install_programs`."""
    project = tomllib.loads((bootstrap.ROOT / "pyproject.toml").read_text())["project"]
    # pip would judge the markers as for Linux, so those for one platform are left out, and colorama is named.
    packages = [need for need in project["dependencies"] if ";" not in need] + ["pytest", "pytest-timeout", "colorama"]
    conda = [f"python={PYTHON}", "m2-bash"]
    contents = [*conda, *packages, *PYWINPTY.values(), Path(__file__).read_text()]  # the repairs below count too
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
    for backend, version in PYWINPTY.items():
        bootstrap.check(*pip, folder / backend, f"pywinpty=={version}")
    for step in (
        ["wineboot", "-i"],
        ["winecfg", "-v", "win10"],
        ["reg", "add", r"HKCU\Software\Wine\Drivers", "/v", "Graphics", "/d", "null", "/f"],
    ):
        if run(folder, step):
            sys.exit(f"Wine failed at {step[0]}")
    # Wheels that are built with Rust want one function of a library that Wine 8 lacks.
    (folder / "forward.def").write_text(
        "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"
    )
    library = folder / "prefix/drive_c/windows/system32/bcryptprimitives.dll"
    bootstrap.check("ld", "-m", "i386pep", "--shared", "-e", "0", "-o", library, folder / "forward.def")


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
        PYTHONPATH=";".join(f"Z:{path}" for path in (bootstrap.ROOT, folder / "site", folder / backend)),
        PYTHONPYCACHEPREFIX=f"Z:{folder / 'cache'}",
        PYTHONUTF8="1",
        WINEPATH=";".join(f"Z:{folder / 'python' / part}" for part in (".", "Library/bin", "Library/usr/bin")),
        REPLDRIVE_BACKEND=backend,
    )


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in PYWINPTY:
        sys.exit(__doc__)
    if not os.path.exists(WINE):
        bootstrap.install_programs()
    sys.exit(python(install(), sys.argv[1], sys.argv[2:]))
