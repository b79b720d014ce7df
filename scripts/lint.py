"""Runs ruff on all code, mypy on the source, and import-linter, in a virtual environment of their own."""

import bootstrap

if __name__ == "__main__":
    tools = bootstrap.environment("lint", "lint,test").parent
    for tool, *arguments in (
        ["ruff", "check", "."],
        ["ruff", "format", "--check", "."],
        ["mypy"],
        ["mypy", "--platform", "darwin"],
        ["lint-imports"],
    ):
        bootstrap.check(tools / tool, *arguments, cwd=bootstrap.ROOT)
