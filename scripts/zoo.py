"""Puts real REPLs and prompt libraries through the same turns, and prints how many were right, loud and silently wrong.

It installs them from Debian, conda-forge, PyPI and npm, and runs them with no network. What was not right goes to
standard error. tests/zoo has the turns.

A REPL's turns are a value, no output, an error, 300 and 5,000 lines, several lines in, an incomplete statement, a slow
one, output that imitates the prompt, wide text, a line printed at the prompt, a changed prompt and an interrupt, each
followed by a plain turn. A wizard's steps are run with no answer and with one, by themselves and from bash.

With profiles off, an error counts as right if `ok` is None, and an incomplete statement if it is reported.
"""

import argparse
import contextlib
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import bootstrap
import record_traces

DEBIAN = {
    "redis-server": ("redis-server", None),
    "r-base-core": ("R", None),
    "guile-3.0": ("guile", None),
    "erlang-base": ("erl", None),
    "gdb": ("gdb", None),
    "dialog": ("dialog", None),
    "fzf": ("fzf", None),
}
CONDA = ["duckdb-cli=1.5.1"]
PYPI = [bootstrap.IPYTHON, "bpython==0.26", "litecli==1.17.1", "questionary==2.1.1", "click==8.5.1", "pick==2.6.0"]
NPM = ["inquirer@13.4.3", "@clack/prompts@1.9.1", "enquirer@2.4.1", "prompts@2.4.2"]
#: How much of the kernel's view there is, and whether the programs' profiles are.
VIEWS = {"kernel": (1, 1), "weak": ("weak", 1), "no kernel": (0, 1), "kernel, no profile": (1, 0), "neither": (0, 0)}
MARKS = ("right", "loud", "wrong")


def install():
    """Returns the folder of duckdb, and that of `node_modules`."""
    bootstrap.install_programs(browser=False, more=DEBIAN)
    npm = ["npm", "install", "--silent", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"]
    conda = bootstrap.tool("zoo-conda", CONDA, lambda folder: bootstrap.conda_create(folder / "env", *CONDA))
    return conda / "env" / "bin", bootstrap.tool("zoo-npm", NPM, lambda folder: bootstrap.check(*npm, folder, *NPM))


@contextlib.contextmanager
def server(command, is_up, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options) as process:
        try:
            if not any(is_up in line.lower() for line in process.stdout):
                sys.exit(f"{command[0]} did not start")
            yield
        finally:
            process.terminate()
            process.stdout.read()


def postgres(folder):
    programs, owner = next(Path("/usr/lib/postgresql").glob("*/bin")), {"cwd": folder}
    if os.geteuid() == 0:  # it refuses to run as root
        owner |= {"user": "nobody"}
        shutil.chown(folder, "nobody")
    initdb = [programs / "initdb", "-NU", "zoo", "-A", "trust", "-E", "UTF8", "--no-locale", "data"]
    bootstrap.check(*initdb, stdout=subprocess.DEVNULL, **owner)
    return server([programs / "postgres", "-D", "data", "-k", folder, "-h", ""], "ready to accept", **owner)


def visit(name, view, traces):
    import repldrive as rd
    from tests.zoo import steps, turns

    kernel_view, has_profile = VIEWS[view]
    os.environ["REPLDRIVE_KERNEL_VIEW"] = str(kernel_view)
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="zoo")))
        home, servers, numbers = folder / "home", folder / "servers", itertools.count()
        folder.chmod(0o755), home.mkdir(), servers.mkdir()
        env = {"HOME": home, "LANG": "C.UTF-8", "PATH": os.environ["PATH"], "PGHOST": servers, "PGUSER": "zoo"}

        def start(argv, **options):
            file = f"{view.replace(',', '').replace(' ', '-')}-{next(numbers)}.trace"
            # Of a wizard's sessions, half show enough: its own with the kernel's view, and bash's without.
            is_traced = traces and (name in turns.REPLS or (argv == steps.BASH) != kernel_view)
            trace = traces / f"zoo-{name}" / file if is_traced else None
            argv = [word.replace("{servers}", str(servers)) for word in argv]
            options |= {"cwd": home, "env": env, "inherit_env": False, "rows": 24, "cols": 80, "trace": trace}
            return rd.new(name, argv, **options)

        if name == "psql":
            stack.enter_context(postgres(servers))
        if name == "redis-cli":
            redis = ["redis-server", "--port", "0", "--unixsocket", servers / "redis", "--save", ""]
            stack.enter_context(server(redis, "ready to accept", cwd=servers))
        if name in turns.REPLS:
            repl, profile = turns.REPLS[name], None if has_profile else "generic"
            return list(turns.grades(repl, lambda: start(repl["argv"], profile=profile), has_profile=has_profile))
        wizards = shutil.copytree(bootstrap.ROOT / "tests" / "zoo" / "wizards", folder / "wizards")
        (wizards / "node_modules").symlink_to(Path(os.environ["ZOO_NPM"], "node_modules"))
        return list(steps.grades(name, start, wizards))


def main(arguments):
    from tests.zoo import steps, turns

    wizards = [*steps.LIBRARIES, "npm"]
    names, views = arguments.programs or [*turns.REPLS, *wizards], arguments.view or list(VIEWS)
    for name in names if arguments.traces else ():
        shutil.rmtree(arguments.traces / f"zoo-{name}", ignore_errors=True)
        (arguments.traces / f"zoo-{name}").mkdir(parents=True)
    totals = {view: Counter() for view in views}
    print(f"| Program | {' | '.join(views)} |\n{'|---' * (len(views) + 1)}|")
    with ProcessPoolExecutor(os.cpu_count() * 2) as pool:
        visits = {}
        for name, view in itertools.product(names, views):
            # No wizard has a profile to switch off.
            same = name in wizards and next((v for v in views if VIEWS[v][0] == VIEWS[view][0]), view)
            visits[name, view] = visits.get((name, same)) or pool.submit(visit, name, view, arguments.traces)
        for name in names:
            cells = []
            for view in views:
                grades = visits[name, view].result()
                for grade in (grade for grade in grades if grade.mark != "right"):
                    print(f"## {name}, {view}, {grade.step}: {grade.mark}: {grade.detail}", file=sys.stderr)
                cells.append(Counter(grade.mark for grade in grades))
                totals[view] += cells[-1]
            print(f"| {name} | {' | '.join(map(counts, cells))} |", flush=True)
    shares = (f"{counts(total)} ({total['right'] / total.total():.1%})" for total in totals.values())
    print(f"| All | {' | '.join(shares)} |\nEach cell: right / loud / silently wrong")
    for trace in arguments.traces.glob("zoo-*/*.trace") if arguments.traces else ():
        record_traces.blank(trace)
    return any(total["wrong"] for total in totals.values())


def counts(cell):
    return " / ".join(str(cell[mark]) for mark in MARKS)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("programs", nargs="*", help="by default, all")
    parser.add_argument("--view", action="append", choices=VIEWS, help="by default, all")
    parser.add_argument("--traces", type=lambda path: Path(path).resolve(), help="a folder for each session's trace")
    arguments = parser.parse_args()
    bootstrap.enter("zoo", "", *PYPI)
    if "ZOO_NPM" not in os.environ:
        duckdb, packages = install()
        path = os.pathsep.join([f"{sys.prefix}/bin", os.environ["PATH"], str(duckdb)])
        command = bootstrap.offline([sys.executable, *sys.argv])
        os.execvpe(command[0], command, os.environ | {"ZOO_NPM": str(packages), "PATH": path})
    sys.path.insert(0, str(bootstrap.ROOT))
    sys.exit(main(arguments))
