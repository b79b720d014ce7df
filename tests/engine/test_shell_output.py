"""A shell's output is what the command wrote, and no command spoils the next."""

import shlex

import pytest

import repldrive as rd
from tests import shells
from tests.support import BASH, need, program


@pytest.fixture
def small(start):
    return start(BASH, rows=5, cols=20, history=10)


@pytest.mark.parametrize("name", shells.NAMES + shells.OTHERS)
@pytest.mark.parametrize("route", ["direct", "nested", "ssh"])
def test_seeded_commands_give_what_subprocess_does(start, request, tmp_path, monkeypatch, name, route):
    """scripts/exactness.py runs many more, and each route both with the kernel's view and without."""
    monkeypatch.setenv("REPLDRIVE_KERNEL_VIEW", "0" if route == "nested" else "1")
    home, argv = shells.fresh_home(tmp_path), shells.argv_of(name)
    if route == "ssh":
        home, argv = tmp_path / "far", request.getfixturevalue("ssh_to")(argv)
    shell = start(BASH if route == "nested" else argv, env={"LANG": "C.UTF-8"}, cols=80, history=10)
    if route == "nested":
        shell.run(shlex.join(argv))
    for case in shells.cases(20, home):
        assert shells.grade(case, shell.run(case.command), *shells.expected(case, home)) != "wrong", case
    assert "__r" not in shell.read().text


@pytest.mark.parametrize(
    ("command", "output"),
    [
        (r"printf '%019d\tb \t\n' 0", "0" * 19 + "\tb \t"),
        ("seq 20000", "\n".join(map(str, range(1, 20001)))),
        ("echo a; clear; echo b; clear; echo c", "a\nb\nc"),
        ("echo a; reset; echo b", "a\nb"),
        (r"echo a; printf '\e[H\e[J'; echo b; printf '\e[H\e[J'; echo c", "a\nb\nc"),
        (r"for n in 1 50 100; do printf '\r%030d%%' $n; done; echo", f"{100:030}%"),
        (r"printf 'a\n'; seq 9; printf '\e[9A'; for n in {1..9}; do printf '\e[2K%s done\n' $n; done", None),
        (r"printf 'top\n%030d\n\e[A\e[2K\e[A\e[2Knew\n' 0", "top\nnew"),
        (r"printf 'a\n\e[?1049hdrawn\e[?1049lb\n'", "a\nb"),
        (r"printf 'a\e]0;title\ab\eP+q\e\\c\n'", "abc"),
        (r"printf 'a\ePb\nc\e]d\ne\n'", "ab\ncd\ne"),
        (r"printf 'a\0b\fc\xffd'", "a\0b\fc\ufffdd"),
        (r"printf 'a\n\e7\e[5;1fProgress 9%%\e8b\n'", "a\nb\nProgress 9%"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_the_terminals_size_and_history_do_not_matter(small, command, output):
    result = small.run(command)
    assert (result.output, result.truncated) == (output or "a\n" + "\n".join(f"{n} done" for n in range(1, 10)), False)


def test_past_the_limit_the_head_and_the_tail_are_kept(small, monkeypatch):
    monkeypatch.setattr("repldrive.vt.spool.LIMIT", 100_000)
    assert not small.run("yes 123456789 | head -c 100000").truncated
    result = small.run("seq 100000")
    numbers = [*map(int, result.output.split("\n"))]
    head = next(index for index, number in enumerate(numbers) if number != index + 1)
    assert (result.truncated, result.ok, 99_000 < len(result.output) < 100_000) == (True, True, True)
    assert head > 9000 and numbers[head:] == list(range(numbers[head], 100_001))


@pytest.mark.parametrize("command", [r"printf '\e[?1049h'; echo lost", r"printf 'lost \xff\rkept text'"])
def test_what_is_missing_is_told(bash, command):
    result = bash.run(command)
    assert ("lost" in result.output, result.truncated) == (False, True)


LEFT_BEHIND = ["[?7l", "(0", ")0\\016", "[?1049h", "[?1049l", "Pabc", "]0;abc", "[", "[2;3r\\033[?6h", "[4h", "[20h"]
LEFT_BEHIND += ["[?2026h", "[?2004h", "[?25l", "[H"]


@pytest.mark.parametrize("name", ["bash", "zsh", "dash", "fish3"])
def test_no_command_spoils_the_next(start_anyhow, tmp_path, name):
    shells.fresh_home(tmp_path)
    shell, line = start_anyhow(shells.argv_of(name), cols=40, rows=8), "quick lqk " * 9
    for command in [*(f"printf '\\033{sequence}'" for sequence in LEFT_BEHIND), "stty raw", "stty sane -echo"]:
        shell.run(command)
        result = shell.run(f"echo '{line}'; echo two")
        assert (result.output, result.exit_code, result.truncated) == (f"{line}\ntwo", 0, False), command
        assert "stty" in command or f"{line}\ntwo" in shell.read().text, command


def test_nor_the_turn_of_a_repl_that_follows(bash):
    bash.run(r"printf '\e[?1049h\e(0\e[?7l'")
    bash.run(need("sqlite3"))
    assert bash.run(f"select '{'quick ' * 50}x';").output == "quick " * 50 + "x"


def test_what_a_repl_prints_as_it_starts_is_whole(small):
    assert small.run(f"seq 100; {need('sqlite3')} -batch -interactive").output.startswith("1\n2\n3\n")


@pytest.mark.parametrize("name", ["bash", "zsh"])
def test_output_that_goes_through_a_pipe_is_waited_for(start, tmp_path, name):
    shells.fresh_home(tmp_path)
    shell = start([need(name)])
    shell.run("exec > >(tee log)")
    assert [shell.run(f"echo {number}").output for number in range(5)] == list("01234")
    assert "rd=" not in (tmp_path / "log").read_text()


def test_the_notice_of_a_stopped_job_is_left_out(bash, gate):
    bash.run(f"stty tostop; ({gate.wait}; echo bg) &")
    gate.open()
    assert bash.run("until grep -q '^State:.T' /proc/$!/status; do :; done; echo a").output == "a"
    assert bash.run("echo b").output == "b"


@pytest.mark.parametrize("name", ["fish3", "fish4"])
def test_fish_refuses_a_line_with_its_own_words_alone(start, tmp_path, name):
    shells.fresh_home(tmp_path)
    fish = start(shells.argv_of(name))
    with pytest.raises(rd.NotSubmittedError, match="incomplete"):
        fish.run("echo 'abc")
    wrong = fish.run("echo )")
    assert (wrong.ok, wrong.output.split("\n")[0]) == (False, "fish: Unexpected ')' for unopened parenthesis")
    assert wrong.output.split("\n")[1:] == ["echo )", "     ^"]
    assert fish.run("printf '%s' 'a\tb\n  c'").output == "a\tb\n  c"


@pytest.mark.parametrize("name", ["dash", "ksh93", "tcsh", "busybox"])
def test_a_line_that_would_be_cut_on_its_way_is_refused(start, name):
    shell = start(program("relay", *shells.argv_of(name)), env={"LANG": "C.UTF-8"})
    assert shell.run("echo " + "é" * 400).output == "é" * 400
    with pytest.raises(rd.InputError, match="Nothing was written"):
        shell.run("echo " + "x" * 5000)


LOOPS = {"tcsh": "foreach i (1 2)\necho $i\nend", "fish": "for i in 1 2\necho $i\nend"}


@pytest.mark.parametrize("name", shells.NAMES + shells.OTHERS)
def test_blocks_comments_and_jobs_behind_a_relay(start, tmp_path, name):
    shells.fresh_home(tmp_path)
    shell = start(program("relay", *shells.argv_of(name)))
    assert shell.run(LOOPS.get(name[:4], "for i in 1 2\ndo\necho $i\ndone")).output == "1\n2"
    for command in ("# a note", "set x", "true &"):
        assert (shell.run("false").exit_code, shell.run(command).exit_code) == (1, 0), command
    assert [shell.run("sleep 0.05; echo a").output for _ in range(2)] == ["a", "a"]
    with pytest.raises(rd.NotSubmittedError, match="incomplete"):
        shell.run("echo a \\")
    assert shell.run("echo b").output == "b"


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("bash", "unset PROMPT_COMMAND"),
        ("bash", "PROMPT_COMMAND=(true)"),
        ("bash", "exec 2> >(tee log >&2)"),
        ("bash", "exec > >(tee out) 2> >(tee err >&2)"),
        ("bash", "bash | cat"),
        ("bash", "set -k"),
        ("zsh", "precmd_functions=()"),
        ("dash", "unset PS1"),
        ("tcsh", "alias precmd :"),
        ("busybox", "true"),
    ],
)
def test_several_lines_are_whole_after_a_change(start, tmp_path, name, change):
    shells.fresh_home(tmp_path)
    shell = start(shells.argv_of(name))
    shell.run(change)
    for _ in range(3):
        result = shell.run("printf 'a\\r\\nb\\r\\n'\necho c; false")
        assert (result.output, result.exit_code) == ("a\nb\nc", 1)


@pytest.mark.parametrize(("text", "code"), [("fi\necho b", 0), ("echo b\nfi", 2), ("echo a\nfi\necho b", 0)])
def test_a_line_that_bash_cannot_parse_is_told_of(bash, text, code):
    result = bash.run(text)
    assert ("syntax error" in result.output, "b" in result.output.split("\n"), result.exit_code) == (True, True, code)


@pytest.mark.parametrize("name", ["dash", "ksh93"])
def test_an_echo_is_known_whatever_it_begins_with(start, name):
    shell = start(program("relay", *shells.argv_of(name)), env={"LANG": "C.UTF-8"})
    assert [shell.run(command).output for command in ("echo e\u0301", "é 2>&- || echo a", "  echo b")] == [
        "e\u0301",
        "a",
        "b",
    ]


@pytest.mark.parametrize("name", shells.NAMES + shells.OTHERS)
def test_wherever_in_its_row_an_echo_ends(start, tmp_path, name):
    shells.fresh_home(tmp_path)
    shell = start(shells.argv_of(name), cols=30)
    assert [shell.run(f"echo {'x' * count}").output for count in range(62)] == ["x" * count for count in range(62)]
