"""`run` on REPLs that are given no configuration."""

import sys
from importlib.util import find_spec
from typing import NamedTuple

import pytest

import repldrive as rd
from repldrive.engine.drivers.python_lines import python_lines
from tests.support import PYTHON, linux_only, missing, need, python, recorded

NUMBERS = "\n".join(map(str, range(1, 5001)))


class Repl(NamedTuple):
    argv: list[str]
    #: Commands, each with its output.
    cases: list[tuple[str, str]]
    #: A command that fails, and a piece of the message.
    failure: tuple[str, str] | None = None
    incomplete: str | None = None


def python_cases(prompt):
    return [
        ("x = 6", ""),
        ("print(x * 7)", "42"),
        ("print('no newline', end='')", "no newline"),
        ("print(*range(1, 5001), sep='\\n')", NUMBERS),
        (f"import time; print({prompt!r}, end='', flush=True); time.sleep(0.4); print('on')", f"{prompt}on"),
    ]


BLOCKS = [
    ("def f():\n    a = 1\n\n    return a", ""),
    ("print(f())", "1"),
    ("for n in (1,\n\n  2):\n\tprint(n)\nelse:\n\tprint('''a\n\nb''')\nprint('end')\n", "1\n2\na\n\nb\nend"),
    ("print(len('" + "é" * 600 + "'))", "600"),
]
DIVISION = ("1 / 0", "ZeroDivisionError: division by zero")
REPLS = {
    "python": Repl(PYTHON, python_cases(">>> ") + BLOCKS, DIVISION, "x = (1,"),
    "python 3.13": Repl(["python3.13", "-q"], python_cases(">>> ") + BLOCKS, DIVISION, "x = (1,"),
    "ipython": Repl(["ipython"], python_cases("In [9]: ") + BLOCKS, DIVISION, "x = (1,"),
    "pdb": Repl(
        [sys.executable, "-c", "breakpoint(); pass"], [*python_cases("(Pdb) "), ("p 1\n\np 2", "1\n2")], DIVISION
    ),
    "node": Repl(
        ["node"],
        [
            ("6 * 7", "42"),
            ("function f() {\n\treturn 1\n\n}\nf()", "undefined\n1"),
            ("void process.stdout.write('a')", "aundefined"),
            ("for (let n = 1; n <= 5000; n++) console.log(n)", NUMBERS + "\nundefined"),
            ("process.stdout.write('> '); await new Promise(go => setTimeout(go, 400)); 'on'", "> 'on'"),
        ],
        ("nothing", "ReferenceError: nothing is not defined"),
        "({a: 1,",
    ),
    "sqlite3": Repl(
        ["sqlite3"],
        [
            ("create table t(a);", ""),
            ("select\n6 * 7\n\n;\nselect 'a\n\nb';", "42\na\n\nb"),
            (".shell printf 'no newline'", "no newline"),
            ("with recursive c(x) as (select 1 union all select x + 1 from c limit 5000) select * from c;", NUMBERS),
            (".shell printf sqlite\\\\\\> ; sleep 0.4; echo on", "sqlite>on"),
        ],
        ("select nothing_here;", "no such column: nothing_here"),
        "select 'a",
    ),
}
#: No profile knows these.
STRANGERS = {
    "lua": Repl(
        ["lua5.4"],
        [
            ("function f()\n  return 42\n\nend\nprint(f())", "42"),
            ("do io.write('no newline') end", "no newline"),
            ("do io.write('> '):flush(); os.execute('sleep 0.4'); print('on') end", "> on"),
        ],
    ),
    "tcl": Repl(
        ["tclsh8.6"],
        [
            ("proc f {} {\n  return 42\n}\nf", "42"),
            ("puts -nonewline a", "a"),
            ("puts -nonewline {% }; flush stdout; after 400", "% "),
        ],
    ),
    "bc": Repl(["bc", "-q"], [("x = 6", ""), ("x * 7", "42"), ("1\n2", "1\n2"), ('print "a"', "a"), ("3", "3")]),
    "ed": Repl(["ed", "-p", "*"], [("a\none\n\ntwo\n.", ""), (",p", "one\n\ntwo")]),
    "prompt_toolkit": Repl(
        ["python", "-c", "from prompt_toolkit import prompt\nwhile True: exec(prompt('app> '))"],
        [("print('abc', end='')", "abc"), ("print(1)\nprint(2)", "1\n2")],
    ),
    "cat": Repl(["cat"], [("same", "same"), ("a\nb", "a\nb")]),
    "counting prompt": Repl(
        python("for n in range(8, 99): print(input(f'[{n}] ').upper(), end='')"), [("a", "A"), ("b", "B"), ("c", "C")]
    ),
}


def started(start, repl):
    argv = [need(repl.argv[0]), *repl.argv[1:]]
    return start(argv, env={"PYTHON_BASIC_REPL": None if "3.13" in repl.argv[0] else "1", "IPYTHONDIR": "ipython"})


@pytest.mark.parametrize("kernel_view", ["1", "0"])
@pytest.mark.parametrize("repl", REPLS.values(), ids=REPLS)
def test_a_known_repl(start, monkeypatch, repl, kernel_view):
    monkeypatch.setenv("REPLDRIVE_KERNEL_VIEW", kernel_view)
    session = started(start, repl)
    for command, output in repl.cases:
        result = session.run(command)
        assert (result.output, result.ok, result.exit_code, result.truncated) == (output, True, None, False), command
        assert not result.evidence.startswith("guess")
    result = session.run(repl.failure[0])
    assert (result.ok, repl.failure[1] in result.error, repl.failure[1] in result.output) == (False, True, True)
    if repl.incomplete:
        with pytest.raises(rd.NotSubmittedError, match="incomplete"):
            session.run(repl.incomplete)
    assert session.run(repl.cases[1][0]).output == repl.cases[1][1]


@linux_only
@pytest.mark.parametrize("repl", STRANGERS.values(), ids=STRANGERS)
def test_a_repl_that_no_profile_knows(start, repl):
    if "prompt_toolkit" in repl.argv[-1]:
        find_spec("prompt_toolkit") or missing("prompt_toolkit")
    session = start([need(repl.argv[0]), *repl.argv[1:]], profile="generic")
    assert [session.run(command).output for command, _ in repl.cases] == [output for _, output in repl.cases]


@recorded
@linux_only
@pytest.mark.parametrize("name", ["python", "python 3.13", "ipython"])
@pytest.mark.parametrize("question", ["Name? ", "Name", "", "name> ", "Pick [1] "])
def test_a_question_is_not_the_end(start, name, question):
    session = started(start, REPLS[name])
    with pytest.raises(rd.BlockedError):
        session.run(f"name = input({question!r})\nprint(name * 2)")
    session.send_command("ab")
    assert session.finish().output == f"{question}\nabab".lstrip()


@linux_only
def test_a_sentence_is_not_a_prompt(start):
    session = start(python("import readline\nwhile True: input('(db) '); input('--Type <RET> to delete all of it--')"))
    with pytest.raises(rd.BlockedError):
        session.run("help")


@linux_only
def test_a_prompt_that_comes_back_is_a_repl_of_its_own(start):
    session = start(PYTHON)
    with pytest.raises(rd.BlockedError):
        session.run("while True: print(input('echo> '))")
    session.send_command("a")
    assert (session.finish().output, session.run("b").output) == ("echo> \na", "b")


def test_an_editor_that_indents_by_itself_and_takes_no_paste(start):
    """As Python 3.13's is on Windows."""
    profile = rd.Profile(extends="python", line_by_line=".")
    session = start([need("python3.13"), "-q"], env={"PYTHON_BASIC_REPL": None}, profile=profile)
    assert session.run("for n in 1, 2:\n    m = n\n    if m > 1:\n        print(m)\nprint(3)").output == "2\n3"


def test_an_indented_echo_that_comes_a_character_at_a_time_is_no_prompt(start_anyhow):
    session = start_anyhow(PYTHON, env={"PYTHONUNBUFFERED": "1"})
    assert {session.run("if 1:\n        print(6 * 7)").output for _ in range(100)} == {"42"}


@pytest.mark.parametrize("filler", ["x", "中"])
@pytest.mark.parametrize(
    ("argv", "command"),
    [
        (PYTHON, "if 1:\n  print(len('{}'))"),
        (PYTHON, "len('{}')"),
        (["sqlite3"], "select\nlength('{}')\n;"),
        (["bash", "--norc"], "x={}; echo ${{#x}}"),
    ],
    ids=["block", "line", "sqlite3", "bash"],
)
def test_an_echo_that_ends_at_the_margin(start_anyhow, argv, command, filler):
    session = start_anyhow([need(argv[0]), *argv[1:]], cols=30)
    for text in (pad + filler * count for count in range(1, 45) for pad in ("", "y")):
        assert session.run(command.format(text), timeout=20).output == str(len(text))


@recorded
def test_silence_at_the_start_is_not_taken_for_a_prompt(start, monkeypatch):
    monkeypatch.setenv("REPLDRIVE_KERNEL_VIEW", "0")
    session = start(python("import time; time.sleep(2.5)\nwhile True: print(input('slow> ').upper())"))
    assert session.run("a").output == "A"


@recorded
def test_a_banner_that_comes_after_the_first_text_is_not_its_output(start, monkeypatch):
    monkeypatch.setenv("REPLDRIVE_KERNEL_VIEW", "0")
    session = start(python("import code, readline, select; select.select([0], [], []); code.interact('Welcome')"))
    assert session.run("print('>>> 1')").output == ">>> 1"
    assert "Welcome" in session.capture()


def test_the_profile_follows_a_repl_into_its_debugger(start):
    session = start(PYTHON)
    session.run("def f():\n    x = 5\n    breakpoint()\n    return x + 1\nf()")
    assert (session.run("p x").output, session.info().profile) == ("5", "pdb")
    assert (session.run("c").output, session.info().profile) == ("6", "python")


def test_a_repl_behind_a_relay_or_without_the_kernels_view(start_anyhow):
    session = start_anyhow(["bash", "--norc"])
    assert session.run("printf '$ '; sleep 0.4; printf on").output == "$ on"
    session.run(f"{sys.executable} -q")
    assert session.run("if 1:\n    print(6 * 7)").output == "42"


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("if a:\n    b\n\n    c\nd", ["if a:", "    b", "    c", "", "d"]),
        ("try: a\n# note\nexcept E: b\nc", ["try: a", "except E: b", "", "c"]),
        ("@d\n\ndef f(): pass\n@e\nclass C: pass", ["@d", "def f(): pass", "", "@e", "class C: pass"]),
        ("match x:\n  case 1: a\nmatch = 1\nb", ["match x:", "  case 1: a", "", "match = 1", "b"]),
        ("s = '''a\n\n'''\nt", ["s = '''a", "", "'''", "t"]),
        ("if a:\n  b\n\nx = (1,\n2", ["if a:", "  b", "", "x = (1,", "2"]),
    ],
)
def test_python_is_divided_as_its_basic_repl_needs(source, lines):
    assert python_lines(source) == lines


@pytest.mark.parametrize("length", [22, 23, 24, 63])
def test_a_command_that_ends_at_the_margin_adds_no_blank_line(start, length):
    irb = start([need("irb")], cols=40)
    assert irb.run("1 + 1 #".ljust(length, "x")).output == "=> 2"
    assert irb.run("puts #".ljust(length, "x")).output == "\n=> nil"


def test_sqlites_dot_commands_can_fail(start, tmp_path):
    (tmp_path / "twice.csv").write_text("1,a\n1,b\n")
    (tmp_path / "short.csv").write_text("2\n")
    sqlite = start([need("sqlite3")], cwd=tmp_path)
    assert sqlite.run("create table t(a primary key, b);").ok
    failing = [".import --csv twice.csv t", ".import --csv short.csv t", ".cd nowhere", ".separator", ".dump --what"]
    assert [text for text in failing if sqlite.run(text).ok is not False] == []
