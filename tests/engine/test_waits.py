"""A wait is satisfied by what the program drew since the send, and by nothing else."""

import asyncio
import re

import pytest

import repldrive as rd
from repldrive import aio
from tests.support import BASH, PYTHON, child, program, python, recorded


def assert_not_seen(session, what, **options):
    with pytest.raises(rd.WaitTimeoutError) as caught:
        session.wait_for(what, timeout=0.3, **options)
    return caught.value


def test_neither_the_echo_nor_the_last_output_satisfies_a_wait(start_anyhow, gate):
    bash = start_anyhow(BASH)
    for _ in range(2):
        bash.send_command(f"{gate.wait}; echo DONE")
        assert "anywhere=True" in str(assert_not_seen(bash, ["DONE", "$ "]))
        gate.open()
        bash.wait_for("DONE\n$ ")


@pytest.mark.parametrize("how", ["text and enter", "text with newline", "paste", "keys", "wrapped", "lines", "ahead"])
def test_the_echo_is_left_out_however_it_was_typed(bash, gate, how):
    command = f"{gate.wait}; echo DONE"
    if how == "text and enter":
        bash.send_text(command[:-2])
        bash.send_text(command[-2:])
        bash.send_enter()
    elif how == "text with newline":
        bash.send_text(command + "\n")
    elif how == "paste":
        bash.paste(command)
        bash.send_enter()
    elif how == "keys":
        bash.send_keys(*command, "Enter")
    elif how == "wrapped":
        bash.send_command(f": {'DONE ' * 3000}; {command}")
    elif how == "lines":
        bash.send_command(f": DONE\n{command}\n: DONE")
    else:
        bash.send_command(f"{gate.wait}; seq 500")
        bash.send_command(f"echo begun; {command}", type_ahead=True)
        gate.open()
        bash.wait_for("begun")
    assert_not_seen(bash, "DONE")
    gate.open()
    bash.wait_for("DONE")


def test_the_echo_of_each_line_of_a_block_is_left_out(start):
    py = start(PYTHON)
    py.send_command("def f():\n    return 'DONE'\n")
    py.wait_for_ready()
    assert_not_seen(py, "DONE")


def test_output_that_equals_the_echo_counts(start):
    cat = start(child("echo ❯; cat"))
    cat.send_command("hello")
    cat.wait_for("hello")
    assert cat.capture() == "❯\nhello\nhello"


def test_output_that_starts_like_a_key_that_was_not_echoed_counts(start):
    asker = start(child("read -rsn1 -p 'Go? '; echo yes; sleep 30"))
    asker.wait_for("Go? ")
    asker.send_keys("y")
    asker.wait_for("yes")
    assert_not_seen(asker, "Go?")


def test_text_drawn_again_in_the_same_place_counts(bash):
    for _ in range(3):
        bash.send_command("printf '\\e[H\\e[2J'; echo same")
        bash.wait_for("same\n$ ")


def test_words_placed_by_cursor_movement_match(start):
    start(child("printf 'trust\\e[Cthis'; read")).wait_for("trust this")


def test_a_match_says_which_and_what(bash):
    bash.send_command("echo id=$((6 * 7)) ok")
    match = bash.wait_for(["ok", re.compile(r"^ID=(\d+)( no)?", re.IGNORECASE), "absent"])
    assert (match.index, match.text, match.groups) == (1, "id=42", ("42", None))


def test_since_reaches_back_to_an_earlier_send(bash):
    mark = bash.send_command("echo $((6 * 7))")
    bash.wait_for("42")
    assert bash.send_command("echo other") > mark
    assert_not_seen(bash, "42")
    bash.wait_for("42", since=mark)
    assert_not_seen(bash, "echo", since=mark)
    bash.wait_for("echo $((6", anywhere=True)


@pytest.mark.parametrize("history", [0, 10_000])
def test_a_pending_wait_sees_lines_that_no_history_holds(start, history):
    flood = start(child("read; sleep 0.3; seq 300000; sleep 30"), history=history)
    flood.send_enter()
    flood.wait_for(re.compile("^149999\n150000$"))


def test_a_timeout_says_that_lines_were_lost(start):
    flood = start(child("seq 1000"), history=10)
    flood.wait_for_exit()
    with pytest.raises(rd.ExitedError, match="941 lines had left the history"):
        flood.wait_for("\n5\n")


def test_text_is_found_in_an_endless_line(start):
    line = start(python("print('x' * 3_000_000 + 'needle' + 'x' * 3_000_000, end='', flush=True); input()"))
    line.wait_for("xneedlex")


def test_a_half_drawn_frame_is_not_seen(start):
    source = (
        "import time; print('\\033[?2026hhalf', end='', flush=True); time.sleep(0.1); print('\\rwhole\\033[?2026l')"
    )
    assert start(python(source)).wait_for(["half", "whole"]).text == "whole"


def test_a_frame_that_is_never_finished_is_seen_in_the_end(start):
    start(child("printf '\\e[?2026hstuck'; sleep 30")).wait_for("stuck")


def test_a_wait_ends_at_exit(start):
    with pytest.raises(rd.ExitedError, match="last words") as caught:
        start(child("echo last words; exit 2")).wait_for("never", timeout=None)
    assert caught.value.exit_code == 2


def test_a_pattern_that_backtracks_without_end_is_stopped(bash):
    bash.send_command("echo $(printf 'a%.0s' {1..60})b")
    with pytest.raises(rd.InputError, match="too long"):
        bash.wait_for(re.compile("^(a|aa)+$"))
    bash.wait_for("ab")


def test_wait_until_gone(start, gate):
    session = start(child(f"printf Loading; {gate.wait}; printf '\\r\\e[Kdone'; read"))
    session.wait_for("Loading")
    with pytest.raises(rd.WaitTimeoutError, match="to leave the screen"):
        session.wait_until_gone("Loading", timeout=0.1)
    gate.open()
    session.wait_until_gone("Loading")
    assert "Loading" not in session.capture()


def test_wait_for_quiet(start):
    with pytest.raises(rd.WaitTimeoutError, match="without output"):
        start(["yes"]).wait_for_quiet(5, timeout=0.2)
    finite = start(child("seq 50000; read"))
    finite.wait_for("1")
    finite.wait_for_quiet(1)
    assert finite.capture().endswith("50000")


def test_wait_for_exit(start):
    assert start(child("kill -TERM $$")).wait_for_exit() == -15
    with pytest.raises(TimeoutError, match="still running"):
        start(["cat"]).wait_for_exit(timeout=0)


@pytest.mark.parametrize(
    ("modes", "send", "expected"),
    [
        ("", lambda s: s.send_keys("Up", "C-c", "page-down"), b"\x1b[A\x03\x1b[6~"),
        ("\x1b[?1h", lambda s: s.send_keys("up"), b"\x1bOA"),
        ("", lambda s: s.paste("a"), b"a"),
        ("\x1b[?2004h", lambda s: s.paste("a"), b"\x1b[200~a\x1b[201~"),
        ("\x1b[?1049h", lambda s: s.scroll(-2), b"\x1b[A\x1b[A"),
    ],
)
def test_input_is_encoded_for_the_programs_modes(start, modes, send, expected):
    keys = start(program("keys", modes))
    keys.wait_for("listening")
    send(keys)
    keys.wait_for(f"read {expected!a}\n")


@pytest.mark.parametrize("prompt", ["$ ", "[db] ", "x", ""])
def test_the_echo_of_earlier_queued_commands_is_left_out_at_any_prompt(start, gate, prompt):
    bash = start(BASH, env={"PS1": prompt})
    for command in (gate.wait, f"echo begun; {gate.wait}; echo DONE", "true"):
        bash.send_command(command, type_ahead=True)
    gate.open()
    bash.wait_for(re.compile("^begun"))
    assert_not_seen(bash, "DONE")
    gate.open()
    bash.wait_for("DONE")


@pytest.mark.parametrize("filler", [": DONE\n" * 3 + "".join(f": {n}\n" for n in range(20)), ": DONE; " * 50])
@pytest.mark.parametrize("cols", [27, 30, 33])
def test_an_echo_taller_than_the_screen_is_left_out(start, gate, filler, cols):
    bash = start(BASH, rows=5, cols=cols)
    bash.send_command(f"{filler}{gate.wait}; echo DONE")
    assert_not_seen(bash, "DONE")
    gate.open()
    bash.wait_for("DONE")


def test_the_echo_is_left_out_after_a_background_job_has_printed(bash, gate):
    bash.send_command(f"( ({gate.wait}; echo note) & )")
    bash.wait_for_ready()
    gate.open()
    bash.wait_for("note\n")
    bash.send_command(f"{gate.wait}; echo DONE")
    assert_not_seen(bash, "DONE")


@pytest.mark.parametrize("clear", ["\\e[H\\e[2J", "\\e[H\\e[J", "\\ec", "\\e[?1049h"])
def test_a_pending_wait_sees_text_that_is_cleared_at_once(clear):
    async def main():
        async with aio.new("cleared", child(f"read; printf 'RESULT\\n{clear}'; read")) as session:
            waiting = asyncio.ensure_future(session.wait_for("RESULT"))
            await asyncio.wait([waiting], timeout=0)
            await session.send_enter()
            return (await waiting).text

    assert asyncio.run(main()) == "RESULT"


def test_what_an_earlier_program_left_on_the_alternate_screen_is_never_seen():
    async def main():
        script = r"printf '\e[?1049hSTALE\e[?1049lback'; read; printf '\e[?1049hFRESH'; read"
        async with aio.new("twice", child(script)) as session:
            await session.wait_for("back")
            waiting = asyncio.ensure_future(session.wait_for(re.compile("STALE|FRESH"), anywhere=True))
            await asyncio.wait([waiting], timeout=0)
            await session.send_enter()
            return (await waiting).text

    assert asyncio.run(main()) == "FRESH"


def test_the_echo_of_a_line_that_waits_behind_a_slow_one_is_left_out(start, gate):
    py = start(PYTHON)
    block = f"__import__('pathlib').Path('{gate.path}').read_text()"
    py.send_command(f"{block}\nprint('begun'.upper()); {block}; print('DONE')", type_ahead=True)
    gate.open()
    py.wait_for("BEGUN")
    assert_not_seen(py, "DONE")


def test_a_wait_for_a_condition_sees_a_change_of_style_alone(start):
    session = start(["bash", "-c", r"stty -echo; printf ab; read -rn1; printf '\r\e[7ma'; read -rn1"])
    session.wait_for("ab")
    with pytest.raises(rd.WaitTimeoutError, match=r"waited 0\.1 s"):
        session.wait_until(lambda screen: screen.cell(0, 0).reverse, timeout=0.1)
    session.send_text("x")
    assert "ab" in session.wait_until(lambda screen: screen.cell(0, 0).reverse)
    session.send_text("x")
    with pytest.raises(rd.ExitedError):
        session.wait_until(lambda screen: False)


def test_a_wait_for_a_condition_runs_out_in_a_flood(start):
    with pytest.raises(rd.WaitTimeoutError):
        start(["yes"]).wait_until(lambda screen: False, timeout=0.2)


@recorded
def test_a_program_that_redraws_on_a_timer_is_ready(start):
    source = "import curses\ns = curses.initscr(); curses.cbreak(); s.timeout(450)\nfor n in range(999):"
    session = start(python(f"{source} s.addstr(0, 0, f'Tick {{n}}'); s.getch()"))
    session.wait_for("Tick 7", anywhere=True)
    session.wait_for_ready(20)
    assert "Tick" in session.capture()


def test_a_timeout_says_that_a_str_is_no_pattern(bash):
    with pytest.raises(rd.WaitTimeoutError, match=r"re\.compile"):
        bash.wait_for(r"n=\d", timeout=0)


def test_a_click_is_a_press_and_a_release(start):
    keys = start(program("keys", "\x1b[?1000;1006h"))
    keys.wait_for("listening")
    keys.click(2, 4)
    keys.wait_for(re.compile(r"(?s)<0;5;3M.*<0;5;3m"))


def test_a_repeated_answer_is_found_though_the_agent_reports_no_turn(start):
    source = r"""
        import os, tty
        def draw(draft):
            rule = "─" * 40
            rows = "❯ again", "● SAME", rule, f"❯ {draft}\033[K", rule
            print("\033[H" + "\r\n".join(rows) + f"\033[4;{3 + len(draft)}H", end="", flush=True)
        tty.setraw(0)
        draw("")
        print("\033]7501;state=done\007", end="", flush=True)
        while keys := os.read(0, 99).decode():
            draw("" if keys == "\r" else keys)
    """
    agent = start(python(source), cols=40, profile="claude")
    agent.send_command("again")
    with pytest.raises(rd.WaitTimeoutError):
        agent.wait_for("SAME", timeout=0)
    assert agent.wait_for("SAME", timeout=10).text == "SAME"


def test_a_pattern_does_not_match_a_line_that_a_read_has_cut(start):
    """Each line has a thousand digits, and nearly every read ends among them."""
    session = start(python("import sys; input(); sys.stdout.write(('7' * 1000 + '\\n') * 2000 + '42\\n'); input()"))
    session.send_command("go")
    assert session.wait_for(re.compile(r"^\d{1,999}$")).text == "42"


def test_a_pattern_matches_a_line_that_is_never_ended(start):
    session = start(["sh", "-c", "printf total=42; sleep 600"])
    assert session.wait_for(re.compile(r"total=(\d+)$")).groups == ("42",)
