import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import repldrive as rd
from repldrive.commands import grammar
from tests.servers import REPLDRIVE, cli
from tests.support import BASH, PLAIN_ENV, PYTHON, child, need, program


@pytest.fixture
def served(repldrive, servers):
    """The commands reach the test's own table, so that it can look at what they did."""
    with rd.serve(table=repldrive):
        yield repldrive


def outcome(*words, **options):
    done = cli(*words, **options)
    return done.returncode, done.stdout


def test_run_passes_on_a_shells_status(served, bash):
    assert outcome("run", bash.name, "echo out; (exit 7)") == (7, "out\n")
    assert outcome("run", bash.name, "-", stdin="echo a\r\necho é\r\n") == (0, "a\né\n")
    assert json.loads(cli("run", bash.name, "--json", "echo hi").stdout)["output"] == "hi"
    assert outcome("run", bash.name, "echo last; exit 3")[0] == 1


def test_a_failed_turn_in_a_repl(served, start):
    status, output = outcome("run", start(PYTHON).name, "1 / 0")
    assert (status, output.splitlines()[-1]) == (1, "ZeroDivisionError: division by zero")


def test_a_timeout_names_the_way_on_in_commands(served, bash, gate):
    late = cli("run", bash.name, f"{gate.wait}; echo done", "--timeout", 0.5)
    assert (late.returncode, f"`finish {bash.name}`" in late.stderr, "--- screen" in late.stderr) == (124, True, True)
    gate.open()
    assert outcome("finish", bash.name) == (0, "done\n")
    cli("send", bash.name, "sleep 600")
    assert (outcome("interrupt", bash.name), bash.info().phase) == ((0, ""), "ready")


@pytest.mark.parametrize(
    "text", ["--help", "-h", "-Lother", "--json", "--", "a;", "Enter", "C-c", "/clear", "$HOME 'é'"]
)
def test_text_stays_text(served, start, text):
    session = start(["cat"])
    assert outcome("send", session.name, text) == (0, "")
    session.wait_for(text)
    assert session.capture() == f"{text}\n{text}"


def test_send_without_enter_and_keys(served, bash):
    cli("send", bash.name, "--no-enter", "--", "echo -n $((6 * 7))x")
    cli("keys", bash.name, "BSpace", "Enter")
    assert outcome("wait", bash.name, "--pattern", r"4\d") == (0, "42\n")
    assert cli("keys", bash.name, "Entre").stderr == "repldrive: unknown key 'Entre'; did you mean 'enter'?\n"


def test_a_secret_comes_only_on_standard_input(served, bash):
    assert outcome("run", bash.name, "read -sp Password: p; echo ${#p}")[0] == 123
    assert outcome("send", bash.name, "hunter2", "--secret")[0] == 2
    assert outcome("send", bash.name, "-", "--secret", stdin="hunter2\n") == (0, "")
    assert cli("finish", bash.name).stdout.endswith("7\n")


def test_a_dialog_shows_in_the_list_and_is_answered_by_label(served, start):
    name, other = start(program("menu", 0, "Allow?", "No", "Yes")).name, start(child("exit 3"))
    other.wait_for_exit()
    blocked = cli("wait", name, "--json")
    assert (blocked.returncode, json.loads(blocked.stdout)["dialog"]["options"]) == (123, ["No", "Yes"])
    assert f"`choose {name} LABEL`" in blocked.stderr
    header, first, second = cli("ls").stdout.splitlines()
    assert (first[0], first.endswith("needs an answer"), second[0]) == ("!", True, " ")
    assert (second.endswith("exit code 3"), header.index("PHASE")) == (True, first.index("dialog"))
    assert outcome("choose", name, "yes") == outcome("wait", name, "--text", "chose Yes") == (0, "")


def test_new_with_its_options(served, tmp_path):
    (tmp_path / "db.toml").write_text("ready = 'db> $'\n")
    options = ["--cwd", ".", "--env", "A=b=c", "--rows", 5, "--cols", 60, "--profile", "db.toml", "--record", "a.cast"]
    script = child("printf '%s db> ' $A; read")
    info = json.loads(cli("new", "db", "--wait", "--json", *options, "--", *script, cwd=tmp_path).stdout)
    assert [info[key] for key in ("phase", "profile", "cwd", "rows", "cols")] == ["ready", "db", str(tmp_path), 5, 60]
    assert (outcome("capture", "db"), (tmp_path / "a.cast").exists()) == ((0, "b=c db>\n"), True)
    assert outcome("resize", "db", 2, 30) == (0, "")
    assert cli("capture", "db", "--format", "debug").stdout.startswith("=== TERMINAL 2x30 ===")
    assert [outcome(*words)[0] for words in (["has", "db"], ["kill", "db"], ["has", "db"], ["kill", "db"])] == [
        0,
        0,
        1,
        0,
    ]


def test_access_binds_the_commands(served):
    cli("new", "s", "--access", "observe", "--", "cat")
    assert (outcome("capture", "s"), "only a person" in cli("send", "s", "x").stderr) == ((0, ""), True)


def test_waits_and_history(served, start):
    name = start(child("seq 30; exit 5"), rows=4).name
    assert (outcome("wait", name, "--exit"), outcome("wait", name, "--quiet", 600)) == ((0, "5\n"), (0, ""))
    assert cli("capture", name, "--history").stdout.split() == [str(n) for n in range(1, 31)]
    assert json.loads(cli("capture", name, "--json").stdout) == {"name": name, "text": "28\n29\n30"}
    assert (outcome("wait", name)[0], outcome("wait", name, "--text", "never")[0]) == (1, 1)


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("", 2, "required: COMMAND"),
        ("nonsense", 2, "no command 'nonsense'"),
        ("send-keys -t cat x", 2, "repldrive-tmux"),
        ("send cat x --literal --no-enter", 2, "--literal does not go with"),
        ("wait cat --anywhere", 2, "needs --text or --pattern"),
        ("wait cat --exit --answer a=b", 2, "--answer is only for"),
        ("new s python3", 2, "put -- before the program"),
        ("new s -- no-such-program", 127, "not on PATH"),
        ("new s -- /dev/null", 126, "not an executable file"),
        ("new s --profile /dev/zero", 2, "neither a file nor one of"),
        ("new s --rows 0", 2, "rows must be"),
        ("new s --env A", 2, "NAME=VALUE"),
        ("new cat", 125, "already running"),
        ("run other x", 125, "there is 'cat'"),
        ("wait cat --pattern (", 2, "not a valid regular expression"),
        ("wait cat --timeout nan", 2, "--timeout must be"),
        ("wait cat --exit --timeout 0", 124, "`kill cat` ends it"),
        ("capture cat --history --format svg", 2, "formats text and ansi"),
        ("attach cat", 2, "needs a terminal"),
        ("server stop --linger 1", 2, "takes no settings"),
        ("-L a/b ls", 2, "server's name"),
        ("has \x1b[2J", 2, r"\x1b[2J"),
    ],
)
def test_a_failure_is_a_few_lines_and_a_status(served, words, status, cause):
    served.new("cat", ["cat"])
    done = cli(*words.split())
    assert (done.returncode, done.stdout, cause in done.stderr) == (status, "", True), done.stderr
    assert len(done.stderr.partition("--- screen")[0].splitlines()) <= 2


def test_the_server_can_be_named_anywhere(repldrive, servers, monkeypatch):
    repldrive.new("cat", ["cat"])
    with rd.serve("other", table=repldrive):
        for words in ("-L other has cat", "-Lother has cat", "has -L other cat", "has cat --server=other"):
            assert outcome(*words.split()) == (0, ""), words
        monkeypatch.setenv("REPLDRIVE_SERVER", "other")
        assert outcome("has", "cat") == (0, "")


def test_a_reader_that_stops_early_gets_no_complaint(served, start):
    session = start(child("seq -f %0150g 9000"))
    session.wait_for_exit()
    line = f"{shlex.join(REPLDRIVE)} capture {session.name} --history | head -c 3"
    done = subprocess.run(child(line), capture_output=True)
    assert (done.stdout, done.stderr) == (b"000", b"")


@pytest.mark.parametrize("command", [name for name, sub in grammar.subcommands().items() if sub.description])
def test_the_help_has_examples_that_parse(command):
    with pytest.raises(grammar.Said) as said:
        grammar.parse([command, "--help"])
    examples = said.value.text.partition("examples:\n")[2].partition("\n\n")[0].splitlines()
    for example in examples:
        words = shlex.split(example.rpartition("repldrive ")[2].removesuffix(')"'))
        end = next((at for at, word in enumerate(words) if word in ("|", "&&", ">")), None)
        assert grammar.parse(words[:end]).command == command
    assert examples


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion(served, start, shell):
    served.new("my build", ["cat"])
    argv = {"bash": BASH, "zsh": ["zsh", "-f"], "fish": ["fish", "--no-config"]}[shell]
    need(shell)
    session = start(argv, env=PLAIN_ENV | {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin"})
    load = "repldrive completion fish | source" if shell == "fish" else f'eval "$(repldrive completion {shell})"'
    session.run(load, check=True)
    for typed, completed in (("repldrive capt", "capture"), ("my", r"my\ build"), ("--fo", "--format"), ("sv", "svg")):
        session.send_text(typed + "\t")
        session.wait_for(completed + " ", anywhere=True)
    assert session.capture().endswith(r"repldrive capture my\ build --format svg")


def test_an_error_quotes_the_users_text_unchanged_and_gives_advice_in_commands(servers):
    text = "proc.kill()  send_keys finish() {0}"
    cli("new", "e", "--", "cat")
    assert repr(text) in cli("wait", "e", "--text", text, "--timeout", "0.1").stderr
    assert "`kill e` ends it" in cli("wait", "e", "--exit", "--timeout", "0.1").stderr


def test_send_waits_for_a_busy_program_unless_it_may_type_ahead(servers):
    cli("new", "sh", "--", "sh")
    cli("send", "sh", "sleep 600")
    assert "--type-ahead" in cli("send", "sh", "true", "--timeout", "0.1").stderr
    assert cli("send", "sh", "true", "--type-ahead").returncode == 0
