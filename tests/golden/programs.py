"""Real programs, and what is done to each, for the golden recordings and for the comparison with tmux."""

import os
import random
import re
import subprocess
import sys
import tempfile

from tests.support import missing, need

ROWS, COLS = 24, 80
CASES = {}


def case(function):
    CASES[function.__name__] = function
    return function


def record(name, table, folder, path):
    """Runs one case in `folder`, and leaves its recording at `path`."""

    def start(*argv, **env):
        env = {"HOME": folder, "PATH": "/usr/local/bin:/usr/bin:/bin", "LC_ALL": "C.UTF-8", **env}
        program = need(argv[0])
        options = {"cwd": folder, "env": env, "inherit_env": False, "rows": ROWS, "cols": COLS}
        return table.new(name, [program, *argv[1:]], record=path, **options)

    with CASES[name](start, folder) as session:
        session.wait_for_quiet(0.3)
        recorded = path.read_bytes()  # without what the program prints as it is killed
    path.write_bytes(recorded)


def _exited(session):
    session.wait_for_exit()
    return session


def _alone(*argv):
    """In a process namespace of its own, so that the recording shows nothing of the machine's processes."""
    need(argv[0])
    unshare = (need("unshare"), "--user", "--map-root-user", "--pid", "--fork", "--mount-proc")
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        missing("unshare, with user namespaces allowed")
    return (*unshare, *argv)


@case
def coloured_ls(start, folder):
    for name in ("notes.txt", "archive.tar", "run.sh", "photo.png"):
        (folder / name).touch(0o755 if name == "run.sh" else 0o644)
    (folder / "src").mkdir()
    (folder / "link").symlink_to("src")
    return _exited(start("ls", "--color=always", "-F"))


@case
def vim_start(start, folder):
    vim = start("vim", "--clean")
    vim.wait_for("Vi IMproved")
    return vim


@case
def vim_editing(start, folder):
    functions = (f'def function_{n}(text):\n    """Número {n}: 中文."""\n    return text * {n}\n\n' for n in range(30))
    (folder / "example.py").write_text("\n".join(functions))
    vim = start("vim", "--clean", "-n", "-c", "set number bg=dark hlsearch | vsplit", "example.py")
    vim.wait_for("function_3")
    vim.send_text("\x04\x04\x05\x19dd/return\rO# added\x1b:echo 'fin' . 'ished'\r")
    vim.wait_for("finished", anywhere=True)
    return vim


@case
def top_frame(start, folder):
    top = start(*_alone("top", "-d", "100"))
    top.wait_for("COMMAND")
    return top


@case
def htop_mouse(start, folder):
    htop = start(*_alone("htop", "-d", "100"))
    htop.wait_for("F10Quit")
    htop.click(ROWS - 1, htop.snapshot().lines[-1].index("SortBy"))
    htop.wait_for("Sort by")
    htop.scroll(1)
    return htop


@case
def less_scrolling(start, folder):
    (folder / "lines.txt").write_text("".join(f"line {n} {'long ' * (n % 7 * 4)}\n" for n in range(200)))
    less = start("less", "lines.txt")
    less.wait_for("lines.txt")
    less.send_text("  kkkb/line 60\r")
    less.wait_for("line 70", anywhere=True)
    return less


@case
def tmux_panes(start, folder):
    (folder / "tmux.conf").write_text("set -g status-right ''\nset -as terminal-features '*:margins:rectfill'\n")
    with tempfile.TemporaryDirectory(dir="/tmp") as short:  # a socket's path must be short
        counting = "sh -c 'read go; seq 60; echo 中文 done; read go'"
        panes = ["new", "-n", "work", counting, ";", "set", "destroy-unattached", ";", "split-window", "-h", counting]
        tmux = start("tmux", "-u", "-f", "tmux.conf", "-S", f"{short}/socket", *panes)
        tmux.wait_for("│", anywhere=True)
    tmux.send_keys("Enter")
    tmux.wait_for("done", anywhere=True)
    return tmux


def _vttest(start, choice, screens):
    vttest = start("vttest")
    vttest.wait_for("Enter choice")
    for keys in [f"{choice}\r", *"\r" * (screens - 1)]:
        vttest.wait_for_quiet(0.2)  # it throws away what is typed before it reads
        vttest.send_text(keys)
        vttest.wait_for("<RETURN>", anywhere=True)
    return vttest


@case
def vttest_cursor(start, folder):
    return _vttest(start, 1, 6)


@case
def vttest_screen(start, folder):
    return _vttest(start, 2, 15)


@case
def vttest_editing(start, folder):
    return _vttest(start, 8, 7)


@case
def git_log_graph(start, folder):
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.com", f"GIT_{role}_DATE": "@0 +0000"}
    commit = "commit --allow-empty -m"
    steps = f"init -b main,{commit} first,switch -c side,{commit} aside,switch main,{commit} second,merge side -m join"
    for step in steps.split(","):
        subprocess.run([need("git"), *step.split()], cwd=folder, env=env, check=True, capture_output=True)
    return _exited(start("git", "--no-pager", "log", "--graph", "--oneline", "--decorate", "--color"))


@case
def cjk(start, folder):
    (folder / "text").write_text("中文 日本語 한국어 ｆｕｌｌ ﾊﾝｶｸ\n" + "x" + "漢字" * 30 + "\n上書き\rab\n")
    return _exited(start("cat", "text"))


@case
def zwj_emoji(start, folder):
    (folder / "text").write_text(
        "".join(f"{emoji}|\n" for emoji in ["👩‍👩‍👧‍👦", "👨🏽‍💻", "🏳️‍🌈", "🇯🇵", "⚠️", "1️⃣", "😀"])
    )
    return _exited(start("cat", "text"))


@case
def python_repl(start, folder):
    python = start(sys.executable, "-q", "-S", PYTHON_BASIC_REPL="1")
    for text in ("6 * 7", "def f(x):\n    return 'é' * x\n", "f(100)", "1 / 0"):
        python.send_command(text)
        python.wait_for(re.compile(">>> $"))
    return python


@case
def random_bytes(start, folder):
    (folder / "noise").write_bytes(random.Random(0).randbytes(4096))
    return _exited(start("sh", "-c", "stty -echo; cat noise"))
