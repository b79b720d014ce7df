"""No output is lost silently."""

import pytest

import repldrive as rd
from tests.support import child, python


def finished(start, script, **options):
    session = start(child(script), **options)
    assert session.wait_for_exit() == 0
    return session


def test_the_last_output_before_an_exit_is_always_there(start):
    for _ in range(50):
        assert finished(start, "printf %020480d 0").read().text == "0" * 20480


def test_a_background_process_does_not_hold_up_the_exit(start):
    assert finished(start, "trap '' HUP; sleep 80 & echo bye").capture() == "bye"


def test_a_program_may_close_its_terminal_and_open_it_again(start):
    session = finished(start, "exec <&- >&- 2>&-; sleep 0.3; seq 20000 > /dev/tty")
    assert session.capture().endswith("20000")


def test_bad_bytes_and_split_characters(start):
    session = finished(start, "printf 'a\\377b \\342\\235'; sleep 0.1; printf '\\257'")
    assert session.capture() == "a\ufffdb ❯"


def test_a_query_is_answered_while_nobody_waits(start, tmp_path, gate):
    start(child(f"stty -icanon; printf '\\e[6n'; IFS= read -rsd R -t 20 r && echo ok > {gate.path}"))
    assert gate.path.read_text() == "ok\n"


def test_a_program_that_asks_and_never_reads_is_not_stalled(start):
    source = "import tty; tty.setraw(0); print('\\033[6n' * 100_000, 'through')"
    start(python(source)).wait_for("through")


def test_capture_options(start):
    session = finished(start, "seq 5; printf '\\e[31mred\\e[0m 0123456789  \\n'", rows=4, cols=10)
    assert session.capture() == "5\nred 012345\n6789"
    assert session.capture(join=True) == "5\nred 0123456789"
    assert session.capture(history=2) == "3\n4\n5\nred 012345\n6789"
    assert session.capture(history=True, join=True) == "1\n2\n3\n4\n5\nred 0123456789"
    assert session.capture(ansi=True) == "5\n\x1b[0;31mred\x1b[0m 012345\n6789"


def test_reads_join_up_to_the_whole_output(start):
    session = start(child("for n in $(seq 300); do printf '%s ' $(seq $n); echo; done"), rows=5, cols=30)
    text, cursor = "", 0
    while True:
        running = session.has()
        chunk = session.read(cursor, limit=997)
        assert len(chunk.text) <= 997
        assert chunk.dropped == 0
        text, cursor = text + chunk.text, chunk.cursor
        if not (running or chunk.text):
            break
    assert text == "".join("".join(f"{n} " for n in range(1, last + 1)) + "\n" for last in range(1, 301))


def test_a_read_reports_what_the_history_limit_took(start):
    chunk = finished(start, "seq 5000", rows=10, history=100).read()
    assert chunk.dropped == 4891
    assert chunk.text.split() == [str(n) for n in range(4892, 5001)]


def test_a_read_reports_that_an_endless_line_lost_its_start(start):
    chunk = finished(start, "printf %0500000d 7", history=10).read()
    assert chunk.dropped == 1
    assert chunk.text.endswith("07")


def test_a_read_gives_a_redrawn_line_again(start, gate):
    session = start(child(f"printf 'one\\n10%%'; {gate.wait}; printf '\\r99%%'; {gate.wait}; printf '\\e[H\\e[2Jnew'"))
    session.wait_for("10%")
    first = session.read()
    gate.open()
    session.wait_for("99%")
    second = session.read(first.cursor)
    gate.open()
    session.wait_for_exit()
    assert [first.text, second.text, session.read(second.cursor).text] == ["one\n10%", "99%", "new"]


def test_a_cursor_outlives_a_resize(start, gate):
    session = start(child(f"printf '%030d\\nab' 1; {gate.wait}; printf 'cd\\nef'"), rows=3, cols=20)
    session.wait_for("ab")
    cursor = session.read().cursor
    session.resize(rows=2, cols=7)
    gate.open()
    session.wait_for_exit()
    assert session.read(cursor).text == "cd\nef"


def test_a_read_takes_a_sends_mark(bash):
    mark = bash.send_command("echo hi")
    bash.wait_for("hi\n$ ")
    assert bash.read(mark).text == "echo hi\nhi\n$ "
    with pytest.raises(rd.InputError, match="not a mark"):
        bash.read(7)


def test_the_program_sees_a_resize(bash):
    bash.resize(rows=11, cols=77)
    bash.send_command("stty size")
    bash.wait_for("11 77")
    assert (bash.info().rows, bash.snapshot().cols) == (11, 77)


def test_a_quiet_session_works_beside_floods(start, bash):
    for _ in range(4):
        start(["yes", "\x1b[Hflood"])
    for n in range(10):
        bash.send_command(f"echo $(({n} + 100))")
        bash.wait_for(str(n + 100))
