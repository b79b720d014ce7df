"""Set-up that the scripts share. It uses only the standard library, since nothing else is installed yet."""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

#: Each agent's own package, from npm or PyPI; and what it needs from conda-forge to run.
AGENTS = {
    "claude": {"npm": "@anthropic-ai/claude-code@2.1.358"},
    "codex": {"npm": "@openai/codex@0.177.4"},
    "gemini": {"npm": "@google/gemini-cli@0.72.0"},
    "opencode": {"npm": "opencode-ai@1.19.5"},
    "copilot": {"npm": "@github/copilot@1.0.102"},
    "qwen": {"npm": "@qwen-code/qwen-code@0.24.4", "conda": ["nodejs=24"]},
    "aider": {"pypi": "aider-chat==0.86.2", "conda": ["python=3.12", "pip"]},
}
#: From conda-forge.
CONDA = ["powershell=7.6", "python=3.13", "actionlint", "fish=4.6", "starship=1.24"]
ASCIINEMA = "asciinema==2.4.0"
RAY = "ray==2.61.0"
#: Clients of our tmux: the newest, and the line that cli-agent-orchestrator pins.
LIBTMUX = ["0.62.0", "0.52.1"]
#: The emulators that ours is compared with.
LIBVTERM, XTERM_JS = "libvterm=0.3.3", ["@xterm/headless@6.0.0", "@xterm/addon-unicode11@0.9.0"]
IPYTHON = "ipython>=9,<10"
#: Debian 12's packages, each with a command that it provides and its upstream version. Debian's own revision is
#: left free, because a security update removes the previous one from the archive.
DEBIAN = {
    "tmux": ("tmux", "3.3a"),
    "vim": ("vim", "2:9.0.1378"),
    "vttest": ("vttest", "2.7+20221229"),
    "less": ("less", "590"),
    "whiptail": ("whiptail", "0.52.23"),
    "htop": ("htop", "3.2.2"),
    "procps": ("top", "2:4.0.2"),
    "git": ("git", "1:2.39.5"),
    "sqlite3": ("sqlite3", "3.40.1"),
    "zsh": ("zsh", "5.9"),
    "fish": ("fish", "3.6.0"),
    "dash": ("dash", "0.5.12"),
    "mksh": ("mksh", "59c"),
    "ksh93u+m": ("ksh93", "1.0.4"),
    "tcsh": ("tcsh", "6.24.07"),
    "yash": ("yash", "2.52"),
    "busybox": ("busybox", "1:1.35.0"),
    "direnv": ("direnv", "2.32.1"),
    "zsh-autosuggestions": ("zsh", "0.7.0"),
    "zsh-syntax-highlighting": ("zsh", "0.7.1"),
    "ed": ("ed", "1.19"),
    "bc": ("bc", "1.07.1"),
    "ruby": ("irb", None),
    "lua5.4": ("lua5.4", "5.4.4"),
    "tcl8.6": ("tclsh8.6", "8.6.13+dfsg"),
    "wine64": ("/usr/lib/wine/wine64", "8.0~repack"),
    "wine": ("wine", "8.0~repack"),
    "binutils": ("ld", "2.40"),
    "openssh-server": ("/usr/sbin/sshd", "1:9.2p1"),
    "openssh-client": ("ssh", "1:9.2p1"),
    "sudo": ("sudo", "1.9.13p3"),
    "iproute2": ("ip", "6.1.0"),
    "util-linux": ("unshare", "2.38.1"),
    "postgresql-15": ("psql", None),  # each security update is a new upstream version
}
BROWSER = {"chromium": ("chromium", None)}


def check(*command, **options):
    if not shutil.which(command[0]):
        sys.exit(f"{command[0]} is needed, and is not installed")
    if status := subprocess.run([*map(str, command)], **options).returncode:
        sys.exit(f"`{' '.join(map(str, command))}` failed with status {status}")


def pip_install(python, *arguments, **options):
    check(python, "-m", "pip", "install", "-q", "--disable-pip-version-check", *arguments, **options)


def environment(name, extras="", *packages):
    """Makes `.venv-NAME` with the project in it, unless it is up to date. Returns its Python."""
    if sys.version_info < (3, 11):  # noqa: UP036 (this is what tells the user)
        sys.exit("repldrive needs Python 3.11 or later")
    if sys.platform == "win32":
        sys.exit('The scripts need Linux or macOS. Here, run: pip install ".[test]", and then: pytest tests/contract')
    folder = ROOT / f".venv-{name}"
    python, stamp = folder / "bin" / "python", folder / "installed"
    wanted = hashlib.sha256(
        repr([(ROOT / "pyproject.toml").read_bytes(), extras, packages, sys.version, ROOT]).encode()
    )
    if not stamp.exists() or stamp.read_text() != wanted.hexdigest():
        print(f"Setting up {folder.name} ...", file=sys.stderr, flush=True)
        venv.create(folder, with_pip=True, clear=True, symlinks=True)
        project = f".[{extras}]" if extras else "."
        pip_install(python, "-e", project, *packages, cwd=ROOT)
        stamp.write_text(wanted.hexdigest())
    return python


def enter(name, extras="", *packages):
    """Starts the running script again in its own environment, unless it is there already."""
    if Path(sys.prefix) != ROOT / f".venv-{name}":
        python = environment(name, extras, *packages)
        os.execv(python, [python, *sys.argv])


def install_programs(*, browser=True, more=None):
    """On Debian 12, at the pinned versions. Elsewhere they have to be there already."""
    release, programs = Path("/etc/os-release"), DEBIAN | (BROWSER if browser else {}) | (more or {})
    if not (release.exists() and "VERSION_CODENAME=bookworm" in release.read_text()):
        if absent := [package for package, (command, _) in programs.items() if not shutil.which(command)]:
            sys.exit(f"This is not Debian 12, so please install these yourself: {', '.join(absent)}")
        return
    lacking = {name: version for name, (_, version) in programs.items() if not _is_installed(name, version)}
    wanted = [f"{name}={version}-*" if version else name for name, version in lacking.items()]
    wanted += ["npm"] * (not shutil.which("npm"))
    if wanted:
        apt = ["sudo"] * bool(os.geteuid()) + ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        check(*apt, "update")
        check(*apt, "install", "--no-install-recommends", *wanted, stdout=subprocess.DEVNULL)


def _is_installed(package, version):
    query = ["dpkg-query", "-W", "-f", "${db:Status-Status} ${Version}", package]
    status = subprocess.run(query, capture_output=True, text=True).stdout
    return status.startswith(f"installed {version}-" if version else "installed ")


def install_agent(name):
    """Our own copy. Returns the folder that holds its `node_modules`, its conda `env`, or both."""
    sources = AGENTS[name]

    def fill(folder):
        if "conda" in sources:
            conda_create(folder / "env", *sources["conda"])
        if "pypi" in sources:
            pip_install(folder / "env" / "bin" / "python", sources["pypi"])
        else:
            check("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", folder, sources["npm"])

    return tool(name, sources, fill)


def install_libtmux():
    """Returns a folder that has one for each release."""

    def fill(folder):
        for release in LIBTMUX:
            pip_install(sys.executable, "--target", folder / release, f"libtmux=={release}")

    return tool("libtmux", LIBTMUX, fill)


def install_emulators():
    """Returns the folder that holds xterm.js in `node_modules`, and libvterm in `env`."""

    def fill(folder):
        conda_create(folder / "env", LIBVTERM)
        check("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", folder, *XTERM_JS)

    return tool("emulators", [LIBVTERM, XTERM_JS], fill)


def install_from_conda_forge():
    """What Debian 12 lacks. Returns the folder of the commands."""
    return tool("conda", CONDA, lambda folder: conda_create(folder / "env", *CONDA)) / "env" / "bin"


def conda_create(folder, *arguments):
    channel = ["--override-channels", "--channel", "conda-forge"]
    check("micromamba", "create", "--yes", "--quiet", *channel, "--prefix", folder, *arguments)


def tool(name, contents, fill):
    """A folder under `.tools`, which is filled once for each list of contents."""
    folder = ROOT / ".tools" / f"{name}-{hashlib.sha256(repr(contents).encode()).hexdigest()[:8]}"
    if not (folder / "installed").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        fill(folder)
        (folder / "installed").touch()
    return folder


def offline(command):
    """The command, in a network namespace that has only loopback."""
    unprivileged = ["--user", "--map-current-user", "--keep-caps"] * bool(os.geteuid())
    return ["unshare", *unprivileged, "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *command]


def enter_offline():
    """Starts the running script again, with the agents installed and no network, unless that has been done."""
    if not os.environ.get("REPLDRIVE_OFFLINE"):
        for name in AGENTS:
            install_agent(name)
        command = offline([environment("test", "test", ASCIINEMA, IPYTHON), *sys.argv])
        os.execvpe(command[0], command, {**os.environ, "REPLDRIVE_OFFLINE": "1"})
