"""Runs before a frozen program's own code. That has no Python beside it, so repldrive's helpers are the program too."""


def _run_helper() -> None:
    import importlib
    import sys

    vars(sys)["_repldrive_runs_helpers"] = True
    if sys.argv[1:2] == ["--repldrive-helper"] and "".join(sys.argv[2:3]).startswith("repldrive."):
        _, module, *sys.argv[1:] = sys.argv[1:]
        importlib.import_module(module).main()
        sys.exit()


_run_helper()
del _run_helper
