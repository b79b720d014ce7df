import json
import re
import sys

import pytest

import repldrive as rd
from repldrive.cli.mini_term.assertions import Assertion
from tests.support import mini_term, terminal


@pytest.fixture
def cast(tmp_path):
    def cast(*events):
        lines = [{"version": 2, "width": 10, "height": 3}]
        lines += [[0, *event] if isinstance(event, tuple) else [0, "o", event] for event in events]
        (tmp_path / "a.cast").write_text("".join(json.dumps(line) + "\n" for line in lines))
        return tmp_path / "a.cast"

    return cast


@pytest.fixture
def diff(tmp_path):
    def diff(old, new, formats):
        for name, data, format in zip("ab", (old, new), formats.split(), strict=True):
            (tmp_path / name).write_bytes(terminal(data).snapshot().render(format).encode())
        done = mini_term("diff", "a", "b", cwd=tmp_path)
        assert done.returncode == bool(done.stdout)
        return done.stdout.split("\n")[2:-1]

    return diff


def test_feed_takes_the_bytes_as_they_are():
    assert mini_term("feed", "--rows=2", stdin=b"a\nb").stdout == "a\n b\n"
    assert mini_term("feed", "--rows=2", "--crlf", stdin=b"a\nb").stdout == "a\nb\n"
    assert mini_term("feed").stdout == "\n" * 24


def test_replay_follows_the_recordings_size_unless_told_another(cast):
    path = cast("0123456789ab", ("r", "6x4"), "c")
    assert mini_term("replay", path).stdout == "012345\n6789ab\nc\n\n"
    assert mini_term("replay", "--cols=20", "-", stdin=path.read_bytes()).stdout == "0123456789abc\n\n\n\n"


def test_a_bad_file_is_a_line_and_a_status(cast, tmp_path):
    for arguments, cause in [
        (["replay", cast("a", ("r", "big"))], "line 3"),
        (["replay", tmp_path], "cannot read"),
        (["bisect", "--assert=cursor is hidden", tmp_path / "absent"], "cannot read"),
        (["bisect", "--assert=cursor is hidden", "--assert=cursor is visible", tmp_path], "one --assert"),
        (["diff", tmp_path / "absent", tmp_path / "absent"], "cannot read"),
    ]:
        done = mini_term(*arguments)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
        assert cause in done.stderr


def test_a_slow_read_shows_progress_on_a_terminal(start, gate):
    feed = start(
        ["bash", "-c", '"$@" < ' + str(gate.path), "_", sys.executable, "-m", "repldrive.cli.mini_term", "feed"]
    )
    with gate.path.open("wb", buffering=0) as pipe:
        while not re.search(r"read [\d,.]+ MB", feed.capture()):
            pipe.write(b"line\r\n" * 20_000)
    assert feed.wait_for_exit() == 0
    assert " MB" not in feed.capture()


def test_diff_marks_the_cells(diff):
    assert diff("same\r\n中 cat", "same\r\n中 cut!", "text text") == [
        "row 1, from column 4:",
        "- 中 cat",
        "+ 中 cut!",
        "      ^ ^",
    ]


@pytest.mark.parametrize("formats", ["json json", "debug debug", "json debug"])
def test_diff_shows_styles_and_the_cursor_where_the_files_have_them(diff, formats):
    assert diff("a\x1b[31mbc", "a\x1b[31mbc", formats) == []
    assert diff("a\x1b[31mbc", "a\x1b[1mbc\r", formats) == [
        "- cursor (0,3)",
        "+ cursor (0,0)",
        "- (0,1)..(0,2) fg=Indexed(1)",
        "+ (0,1)..(0,2) bold",
    ]


@pytest.mark.parametrize("formats", ["json json", "debug debug"])
def test_diff_shows_a_mode_left_on_and_another_title(diff, formats):
    assert diff("x", '\x1b]2;"T"\a\x1b[?1000hx', formats)[1::2] == [
        "+ modes AUTO_WRAP | CURSOR_VISIBLE | MOUSE_CLICK",
        "+ title '\"T\"'",
    ]


def test_diff_compares_only_text_with_a_text_file(diff):
    assert diff("abc", "\x1b[1mabc\r", "text json") == []


@pytest.mark.parametrize(
    ("format", "old", "new", "cause"),
    [
        ("json", '"version": 1', '"version": 2', "version 2"),
        ("json", '"rows": 4', '"rows": 5', "4 lines"),
        ("json", '"text": "ab",', '"text": "edited",', "differs"),
        ("debug", " 2 |\n", "", "line 11"),
        ("debug", "bold", "shiny", "line 13.*shiny"),
    ],
)
def test_diff_reports_a_damaged_snapshot(tmp_path, format, old, new, cause):
    (tmp_path / "a").write_text(terminal("a\x1b[1mb").snapshot().render(format).replace(old, new))
    done = mini_term("diff", "a", "a", cwd=tmp_path)
    assert done.returncode == 2
    assert re.search(cause, done.stderr)


@pytest.mark.parametrize("padding", [0, 300_000])
def test_bisect_finds_the_byte_and_shows_the_sequence_and_screens(cast, padding):
    path = cast("\0" * padding, "héllo\r\n", "more\x1b[", "2Jafter" + "\0" * 9)
    done = mini_term("bisect", "--assert", 'row 0 contains "llo"', path)
    assert done.returncode == 0
    assert f"at byte {padding + 15} " in done.stdout
    assert f"sequence: '\\x1b[2J'  (bytes {padding + 12} to {padding + 15})" in done.stdout
    assert done.stdout.endswith(
        "--- before, cursor at 1,4 ---\n 0 | héllo\n 1 | more\n--- after, cursor at 1,4 ---\n 0 |\n"
    )


def test_bisect_finds_a_failure_that_comes_and_goes_between_its_steps(cast):
    path = cast("hello\b\b\x1b[Klo", "\0" * 600_000)
    assert "at byte 9 " in mini_term("bisect", "--assert", 'row 0 contains "hello"', path).stdout


def test_bisect_can_blame_a_character_or_a_resize(cast):
    path = cast("0123456中", ("r", "5x3"))
    assert "sequence: '中'  (bytes 7 to 9)" in mini_term("bisect", "--assert=not screen contains '中'", path).stdout
    assert "resize to 3x5" in mini_term("bisect", "--assert=row 1 is empty", path).stdout


def test_bisect_says_when_there_is_no_such_byte(cast):
    for assertion, outcome in (("cursor is visible", "holds at the end"), ("cursor is hidden", "never holds")):
        done = mini_term("bisect", "--assert", assertion, cast("text"))
        assert done.returncode == 1
        assert outcome in done.stderr


SCREEN = terminal('\x1b]2;T\a\x1b[1;91;48;2;0;0;255ma\x1b[m "b"\r\n$ ').snapshot()


@pytest.mark.parametrize(
    "source",
    [
        'row 0 contains "\\"b\\""',
        "row 0 equals 'a \"b\"'",
        'row 1 contains "$ "',
        'row 0 matches "^\\w\\s"',
        "row -1 is empty",
        "row 0 is not empty",
        'row 1 does not contain "a"',
        'screen contains "\\"\\n$"',
        'title equals "T"',
        "cursor at 1,2",
        "cursor is visible",
        'cell 0,0 equals "a"',
        "cell (0, 0) is bold",
        "cell 0,1 is not bold",
        "cell 0,0 fg bright-red",
        "cell 0,0 fg 9",
        "cell 0,0 bg #0000FF",
        "cell 0,1 fg default",
    ],
)
def test_assertions(source):
    assert Assertion(source).holds(SCREEN)
    assert not Assertion(f"not {source}").holds(SCREEN)


@pytest.mark.parametrize("source", ["row 9 is empty", "not row 9 is empty", "cell 0,99 is not bold"])
def test_nothing_holds_outside_the_screen(source):
    assert not Assertion(source).holds(SCREEN)
    assert "only 4 rows" in Assertion(source).actual(SCREEN)


@pytest.mark.parametrize(
    "source", ["", "row", "row 0 contains hello", 'row 0 matches "("', "cursor at 1", "cell 0,0 fg 256", "cell 0,0 is"]
)
def test_a_bad_assertion_says_what_was_expected(source):
    with pytest.raises(rd.InputError, match="is not valid: "):
        Assertion(source)
