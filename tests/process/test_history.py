"""A driven program neither trims nor adds to the user's history files."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support import BASH, missing, need

TOKEN = "s3cr3t"
FILES = {
    ".bash_history": "true\n" * 20_000,
    ".zsh_history": "true\n" * 20_000,
    ".python_history": "1\n",
    ".node_repl_history": "1",
    ".sqlite_history": "select 1;\n",
}
ELSEWHERE = "NODE_REPL_HISTORY=$HOME/n SQLITE_HISTORY=$HOME/s PYTHON_HISTORY=$HOME/p PYTHONSTARTUP=$HOME/rc.py"
RC_FILES = {
    ".bashrc": f"""
        PS1='$ '
        export HISTFILE=~/.bash_history HISTFILESIZE=100 HISTSIZE=100 {ELSEWHERE}
        shopt -s histappend
        PROMPT_COMMAND="history -a; history -c; history -r"
    """,
    ".zshrc": f"PS1='%% '; HISTFILE=~/.zsh_history SAVEHIST=10; setopt share_history; export {ELSEWHERE}",
    ".shrc": f"export {ELSEWHERE}",
    ".config/fish/config.fish": f"set -g fish_history work; export {ELSEWHERE}",
    "rc.py": """if True:
        import atexit, os, readline
        mine = os.path.expanduser("~/.python_history")
        readline.read_history_file(mine)
        atexit.register(readline.write_history_file, mine)
    """,
}
SHELLS = {"bash": ["bash"], "zsh": ["zsh"], "fish": ["fish"], "dash": ["dash"], "pwsh": ["pwsh", "-NoLogo"]}
REPLS = {
    "python": ([sys.executable, "-q"], f"'{TOKEN}'"),
    "python3.13": (["python3.13", "-q"], f"'{TOKEN}'"),
    "ipython": (["ipython", "--no-banner", "--no-confirm-exit"], f"'{TOKEN}'"),
    "node": (["node"], f"'{TOKEN}'"),
    "sqlite3": (["sqlite3"], f"select '{TOKEN}';"),
}
USUAL = {"HISTFILE": None, "PYTHON_BASIC_REPL": None}


@pytest.fixture
def home(tmp_path):
    """Afterwards its history files must be as they were, and no file may have what was typed."""
    for name, text in (FILES | RC_FILES).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    yield tmp_path
    assert [name for name, text in FILES.items() if (tmp_path / name).read_text() != text] == []
    assert [path for path in tmp_path.rglob("*") if path.is_file() and TOKEN.encode() in path.read_bytes()] == []


@pytest.fixture
def launch(home, start_shell):
    return lambda argv, **options: start_shell(argv, USUAL | {"ENV": home / ".shrc"}, **options)


def recall_and_leave(session, line):
    session.run(line)
    session.send_keys("Up")
    session.wait_for(TOKEN)
    session.send_keys("C-u", "C-d")


@pytest.mark.parametrize(
    ("argv", "profile"),
    [(argv, None) for argv in (BASH, *(argv for name, argv in SHELLS.items() if name != "dash"))]
    + [(["bash"], "generic"), (["zsh"], "generic"), (["bash", "-O", "extglob"], None), (["zsh", "-o", "emacs"], None)],
    ids=str,
)
def test_a_shell_keeps_its_history_to_itself(launch, argv, profile):
    shell = launch(argv, profile=profile)
    recall_and_leave(shell, f"echo {TOKEN}")
    shell.wait_for_exit()


@pytest.mark.parametrize("name", REPLS)
def test_so_does_a_repl(launch, name):
    argv, line = REPLS[name]
    repl = launch(argv)
    recall_and_leave(repl, line)
    repl.wait_for_exit()


def test_so_does_python_after_a_script(launch):
    python = launch([sys.executable, "-i", "-c", "import os, sys"])
    assert python.run("os.getenv('PYTHONPATH', ''), 'hooks' in str(sys.path)").output == repr(
        (os.getenv("PYTHONPATH", ""), False)
    )
    recall_and_leave(python, f"'{TOKEN}'")
    python.wait_for_exit()


@pytest.mark.parametrize("name", ["bash", "zsh", "fish", "dash"])
def test_so_do_repls_that_a_shell_starts_whatever_its_rc_file_exports(launch, name):
    shell = launch(SHELLS[name])
    for repl in ("python", "node", "sqlite3"):
        (program, *arguments), line = REPLS[repl]
        shell.run(shlex.join([need(program), *arguments]))
        if repl == "python":
            assert shell.run("mine[-7:]").output == "'history'"  # the user's own start-up file has run
        shell.run(line)
        shell.send_keys("C-d")
        shell.wait_for_ready()
        assert shell.info().profile in (name, "sh")


@pytest.mark.parametrize("outer", ["bash", "zsh"])
@pytest.mark.parametrize("command", ["cd . && bash", "exec zsh", "/bin/bash -i", "fish", "pwsh -NoLogo"])
def test_so_does_a_shell_that_a_shell_starts(launch, outer, command):
    need(re.search("bash|zsh|fish|pwsh", command)[0])
    shell = launch(SHELLS[outer])
    shell.send_command(command)
    shell.wait_until(lambda screen: re.search(r"\n.*[$%#>]$", screen.text))
    assert TOKEN in shell.run(f"echo {TOKEN}").output
    shell.send_command("exit")
    if "exec" not in command:
        shell.wait_for_ready()
        assert "OSC 133" in shell.info().evidence
        assert shell.run("command -v bash").output == need("bash")
        shell.send_command("exit")
    shell.wait_for_exit()
    assert not re.search("REPLDRIVE|__repldrive", shell.read().text)


@pytest.mark.parametrize("name", ["bash", "zsh"])
def test_reading_the_rc_file_again_and_a_kill_change_nothing(launch, name):
    shell = launch([name])
    assert shell.run(f"source ~/.{name}rc").output == ""
    assert shell.run(f"echo {TOKEN}").output == TOKEN
    shell.kill()


@pytest.mark.parametrize("name", ["bash", "zsh"])
def test_a_shell_that_is_not_started_after_all_leaves_no_trace(launch, name):
    shell = launch([name])
    assert shell.run("false && bash").exit_code == 1
    assert shell.run("echo $?; command -v bash").output == f"1\n{need('bash')}"


def test_a_read_only_variable_changes_nothing(launch, home):
    (home / ".bashrc").write_text("HISTFILE=~/.bash_history; readonly HISTFILE")
    shell = launch(["bash"])
    recall_and_leave(shell, f"echo {TOKEN}")
    shell.wait_for_exit()


@pytest.mark.parametrize(
    ("argv", "variable"), [(["bash"], "HISTFILE"), (["zsh"], "HISTFILE"), ([sys.executable], "PYTHON_HISTORY")]
)
def test_a_file_that_the_caller_names_is_used(home, start_shell, argv, variable):
    (home / ".bashrc").write_text("HISTFILE=~/.bash_history")
    session = start_shell(argv, {variable: home / "chosen"})
    session.run("12345")
    session.send_keys("C-d")
    session.wait_for_exit()
    assert "12345" in (home / "chosen").read_text()


@pytest.fixture
def postgres():
    """The folder of a server's socket."""
    tools = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or missing("PostgreSQL's server")
    as_user = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] * (os.geteuid() == 0)
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o777)
        options = {"cwd": "/", "stderr": subprocess.PIPE, "stdout": subprocess.DEVNULL}
        subprocess.run([*as_user, tools, "-N", "-U", "me", f"{folder}/data"], check=True, **options)
        argv = [*as_user, tools.with_name("postgres"), "-D", f"{folder}/data", "-k", folder, "-h", "", "-F"]
        with subprocess.Popen(argv, **options) as server:
            assert any(b"ready to accept" in line for line in server.stderr)
            yield folder
            server.terminate()
            server.stderr.read()


def test_psql_keeps_its_history_to_itself_and_reads_the_users_rc_file(launch, home, postgres):
    (home / ".psqlrc").write_text("\\set HISTFILE ~/.psql_history- :DBNAME\n\\set greeting hello\n")
    psql = launch(["psql", "-h", postgres, "-U", "me", "postgres"])
    assert psql.run(r"\echo :greeting").output == "hello"
    recall_and_leave(psql, f"select '{TOKEN}';")
    assert psql.wait_for_exit() == 0


@pytest.mark.parametrize("rc_file", [".irbrc", "named.rb"])
def test_so_does_irb(launch, home, rc_file):
    (home / rc_file).write_text("IRB.conf[:SAVE_HISTORY] = 10; IRB.conf[:HISTORY_FILE] = '~/h'; $greeting = 'hello'")
    (home / ".bashrc").write_text("export IRBRC=~/named.rb" * (rc_file == "named.rb"))
    shell = launch(["bash"])
    shell.run(need("irb"))
    assert shell.run("$greeting").output == '=> "hello"'
    shell.run(f"'{TOKEN}'")
    assert shell.run("exit").exit_code == 0
