"""Compares `run` on shells with `subprocess.run`.

table:  seeded commands on each shell: direct, nested in bash, and behind sshd; with the kernel's view and without.
floods: the time that 5 MB and 50 MB of output take, and the memory.
"""

import argparse
import contextlib
import itertools
import os
import resource
import shlex
import signal
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import bootstrap

ROUTES = ["direct", "nested", "ssh"]
#: Seconds for which some commands pause behind what looks like a prompt.
LONGEST_PAUSE = 2.5


def grades(name, route, kernel_view, count):
    import repldrive as rd
    from tests import shells, sshd

    os.environ["REPLDRIVE_KERNEL_VIEW"] = kernel_view
    found = Counter()
    with contextlib.ExitStack() as stack:
        home, argv = shells.fresh_home(Path(stack.enter_context(tempfile.TemporaryDirectory()))), shells.argv_of(name)
        if route == "ssh":
            argv = stack.enter_context(sshd.account(home))(argv)
        env = {"HOME": home, "LANG": "C.UTF-8", "PATH": "/usr/bin:/bin"}
        options = {"cwd": home, "env": env, "inherit_env": False, "rows": 24, "cols": 80, "history": 100}
        session = stack.enter_context(rd.new("s", argv if route == "direct" else ["bash"], **options))
        if route != "direct":
            session.run(shlex.join(argv))
        for case in shells.cases(count, home, longest_pause=LONGEST_PAUSE):
            output, code = shells.expected(case, home)
            try:
                result = session.run(case.command, timeout=20)
            except rd.ReplDriveError as error:
                grade, result = "raised", error
                session.interrupt()
            else:
                grade = shells.grade(case, result, output, code)
            found[grade] += 1
            if grade in ("raised", "wrong"):
                print(f"{name} {route} {kernel_view}: {case} {grade}: {result!r:.600}", file=sys.stderr)
    return found


def table(arguments):
    from tests import shells

    columns, total = [*itertools.product("10", ROUTES)], Counter()
    print(f"| Shell | {' | '.join(route + ', no kernel' * (view == '0') for view, route in columns)} |")
    print("|---" * (len(columns) + 1) + "|")
    with ProcessPoolExecutor(os.cpu_count() * 2) as pool:
        names = arguments.shells or shells.NAMES + shells.OTHERS
        rows = {name: [pool.submit(grades, name, r, view, arguments.count) for view, r in columns] for name in names}
        for name, row in rows.items():
            cells = [cell.result() for cell in row]
            total = sum(cells, total)
            shown = (
                " / ".join(str(cell[grade]) for grade in ("exact", "flagged", "raised", "wrong")) for cell in cells
            )
            print(f"| {name} | {' | '.join(shown)} |", flush=True)
    print("Each cell: exact / differs, with `truncated` / raised an error / silently wrong")
    return bool(total["wrong"])


def floods(_):
    import repldrive as rd

    with tempfile.TemporaryDirectory() as home, rd.new("s", ["bash"], cwd=home, env={"HOME": home}) as session:
        for megabytes in (5, 50):
            session.run(f"yes 'a line of a log,\tforty bytes in length.' | head -c {megabytes}000000 > log")
            began = time.monotonic()
            size = len(session.run("cat log").output)
            seconds, peak = time.monotonic() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
            print(f"{megabytes} MB: {seconds:.2f} s, {size:,} characters, peak memory {peak:.0f} MB")
    return False


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["table", "floods"])
    parser.add_argument("shells", nargs="*")
    parser.add_argument("--count", type=int, default=500, help="commands for each cell")
    arguments = parser.parse_args()
    bootstrap.enter("test", "test", bootstrap.ASCIINEMA, bootstrap.IPYTHON)
    bootstrap.install_programs(browser=False)
    os.environ["PATH"] += f"{os.pathsep}{bootstrap.install_from_conda_forge()}"
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # under nohup, the commands of `subprocess.run` would ignore it
    sys.path.insert(0, str(bootstrap.ROOT))
    sys.exit(globals()[arguments.what](arguments))
