"""Builds the wheel and the source distribution, and checks what each of them, and a git URL, installs.

All of it happens in a temporary folder, so that nothing can be found in the checkout by accident.
"""

import os
import subprocess
import sys
import tarfile
import tempfile
import venv
from pathlib import Path

import bootstrap

BUILD = "build>=1,<2"
#: Some of what is not Python, by name, in case the checkout itself has lost it.
DATA = [
    "py.typed",
    "programs/repls/python/profile.toml",
    "programs/shells/zsh/.zshenv",
    "programs/repls/python/pythonrc",
    "programs/repls/irb/irbrc",
    "web/static/panel.js",
]
#: All that the top of the source distribution holds.
SOURCE = ".gitignore CHANGELOG.md LICENSE PKG-INFO README.md conftest.py docs pyproject.toml repldrive scripts tests"


def main():
    with tempfile.TemporaryDirectory(prefix="rd-") as name:
        scratch = Path(name).resolve()
        os.chdir(scratch)
        for variable in [variable for variable in os.environ if variable.startswith(("PYTHON", "REPLDRIVE_", "GIT_"))]:
            del os.environ[variable]
        commands = scratch / "venv" / "bin"
        venv.create(commands.parent, with_pip=True, symlinks=True)
        wheel, sdist = build(commands / "python", scratch / "dist")
        url = repository(unpack(sdist, scratch))
        for label, *arguments in (
            ("the wheel", wheel),
            ("the source distribution", "--force-reinstall", "--no-deps", sdist),
            ("a git URL", "--force-reinstall", "--no-deps", url),
        ):
            bootstrap.pip_install(commands / "python", "--no-compile", *arguments)
            check_installation(commands, scratch)
            print(f"From {label}: every file is there, and python3 answers 42.", flush=True)
        bootstrap.pip_install(commands / "python", bootstrap.ROOT / "examples" / "plugin")
        run([commands / "repldrive", "ask", "--profile", "bc", "-p", "1", "--", "python3"], os.environ)
        print("The example plug-in installs, and its profile is found.", flush=True)


def build(python, folder):
    """The tools stay out of the environment, where they could stand in for a dependency that is not declared."""
    tools = bootstrap.tool("build", [BUILD], lambda at: bootstrap.pip_install(python, "--target", at, BUILD))
    command = [python, "-m", "build", "--sdist", "--wheel", "--outdir", folder, bootstrap.ROOT]
    run(command, {**os.environ, "PYTHONPATH": str(tools)})
    return next(folder.glob("*.whl")), next(folder.glob("*.tar.gz"))


def unpack(sdist, folder):
    with tarfile.open(sdist) as archive:
        paths = [Path(name) for name in archive.getnames()]
    expect("the top of the source distribution", {path.parts[1] for path in paths}, set(SOURCE.split()))
    hidden = {path for path in paths if any(part.startswith((".", "__pycache__")) for part in path.parts[1:-1])}
    expect("the hidden folders and caches of the source distribution", hidden, set())
    bootstrap.check("tar", "--no-same-owner", "-xzf", sdist, "-C", folder)
    return folder / paths[0].parts[0]


def repository(folder):
    """A new one, since the checkout may have no history, or an owner that git refuses."""
    env = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    git = ["git", "-C", folder, "-c", "user.name=repldrive", "-c", "user.email=repldrive@example.invalid"]
    (folder / "PKG-INFO").unlink()
    for step in (["init", "-q", "-b", "main"], ["add", "-A"], ["commit", "-q", "-m", "Try an installation"]):
        bootstrap.check(*git, *step, env=env)
    return f"git+{folder.as_uri()}"


def check_installation(commands, scratch):
    installed = files_in(next(commands.parent.glob("lib/*/site-packages/repldrive")))
    expect("the installed files", installed, files_in(bootstrap.ROOT / "repldrive") | set(DATA))
    env = {**os.environ, "PATH": f"{commands}{os.pathsep}{os.environ.get('PATH', os.defpath)}"}
    env |= {"HOME": str(scratch), "REPLDRIVE_DIR": str(scratch / "servers")}
    if (answer := run([commands / "repldrive", "ask", "-p", "6*7", "--", "python3"], env)) != "42\n":
        sys.exit(f"`repldrive ask` printed {answer!r}, not 42")
    run([commands / "repldrive-tmux", "-V"], env)
    run([commands / "mini-term", "--help"], env)
    for extra in ("mcp", "web"):
        said = run([commands / "repldrive", extra], env, must_fail=True)
        if f'pip install ".[{extra}]"' not in said or "Traceback" in said:
            sys.exit(f"without its extra, `repldrive {extra}` said:\n{said}")


def files_in(package):
    paths = (path for path in package.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(package).as_posix() for path in paths if path.name != ".DS_Store"}


def expect(what, found, wanted):
    if found != wanted:
        missing, extra = (", ".join(sorted(map(str, names))) or "none" for names in (wanted - found, found - wanted))
        sys.exit(f"Something is wrong with {what}. Missing: {missing}. Not wanted: {extra}.")


def run(command, env, must_fail=False):
    """Returns both of its outputs."""
    words = [*map(str, command)]
    done = subprocess.run(
        words, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    )
    if bool(done.returncode) != must_fail:
        sys.exit(f"{done.stdout}`{' '.join(words)}` ended with status {done.returncode}")
    return done.stdout


if __name__ == "__main__":
    main()
