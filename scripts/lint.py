"""Runs ruff on all code, mypy on the source, import-linter and actionlint, in a virtual environment of their own."""

import shutil

import bootstrap

if __name__ == "__main__":
    tools = bootstrap.environment("lint", "lint,test").parent
    for tool, *arguments in (
        ["ruff", "check", "."],
        ["ruff", "format", "--check", "."],
        ["python", "scripts/stubs.py", "--check"],
        ["mypy"],
        ["mypy", "--platform", "darwin"],
        ["mypy", "--platform", "win32"],
        ["lint-imports"],
    ):
        bootstrap.check(tools / tool, *arguments, cwd=bootstrap.ROOT)
    if shutil.which("micromamba"):
        actionlint = bootstrap.install_from_conda_forge() / "actionlint"
        bootstrap.check(actionlint, *(bootstrap.ROOT / ".github" / "workflows").glob("*.yml"))
    else:
        print("The workflow was not checked: actionlint is installed with micromamba, which is not here.")
