"""Rules that turn on seconds of silence. Their traces, in tests/traces, are what every run of the tests checks."""

import pytest

import repldrive as rd
from tests.support import BASH, child, linux_only, program, python, recorded

pytestmark = recorded


@pytest.fixture
def no_kernel(monkeypatch):
    monkeypatch.setenv("REPLDRIVE_KERNEL_VIEW", "0")


def test_a_prompt_that_does_not_come_back_ends_no_wait(start, no_kernel):
    shell = start(BASH)
    with pytest.raises(rd.WaitTimeoutError, match="has not come back"):
        shell.run("echo begun; sleep 60", timeout=3.5)


def test_a_line_editor_at_some_other_prompt_is_asking(start, no_kernel):
    session = start(python("import readline\nwhile True: input('db> '); input('tell me more about that ')"))
    with pytest.raises(rd.BlockedError, match="not at its usual prompt"):
        session.run("go")


@linux_only
def test_a_program_that_only_peeks_is_guessed_to_be_ready(start):
    source = """
        import select, tty
        tty.setcbreak(0)
        print("db> ", end="", flush=True)
        while not select.select([0], [], [], 0)[0]:
            pass
    """
    session = start(python(source))
    session.wait_for_ready()
    assert session.info().certainty == "guessed"


def test_an_agent_whose_box_is_covered_is_at_a_dialog(start):
    box = f"{'─' * 30}\\n❯\xa0\\n{'─' * 30}"
    script = (
        f"stty -icanon -echo; printf '\\e]7501;state=idle:app=claude-code\\a{box}'; read -n1; clear; echo Help; read"
    )
    agent = start(child(script))
    agent.wait_for_ready()
    agent.send_keys("?")
    agent.wait_for("Help")
    with pytest.raises(rd.NotReadyError) as caught:
        agent.wait_for_ready()
    assert caught.value.dialog.text == "Help"


def test_a_screen_may_trail_a_report_that_the_turn_is_done(start):
    script = (
        r"printf '\e]7501;state=idle\a'; read; printf 'spinner\e]7501;state=done\a'; sleep 0.1; clear; echo 42; read"
    )
    session = start(child(script), profile=rd.Profile(busy="spinner"))
    session.send_command("go")
    session.wait_for_ready()
    assert "spinner" not in session.capture()


def test_half_of_a_prompt_is_not_believed_at_once(start, no_kernel):
    source = """
        import os, termios, time, tty
        tty.setcbreak(0)
        modes = termios.tcgetattr(0)
        modes[6][termios.VLNEXT] = b"\\0"  # as readline does
        termios.tcsetattr(0, termios.TCSANOW, modes)
        for character in b">>> ":
            os.write(1, bytes([character]))
            time.sleep(0.03)
        os.read(0, 1)
    """
    session = start(python(source))
    session.wait_for_ready()
    assert session.capture() == ">>>"


def test_a_menu_that_a_command_puts_up_is_no_slow_command(start_anyhow):
    shell = start_anyhow(BASH)
    with pytest.raises(rd.BlockedError, match="'Yes', 'No'"):
        shell.run(" ".join(program("picker", "sideways")))


def test_an_interrupt_that_an_editor_has_only_echoed_is_pressed_again(start):
    """bash does this now and then, if the signal comes between two of its reads."""
    source = r"""
        import os, tty
        tty.setraw(0)
        for reply in (b"$ ", b"x", b"^C\r\033[?2004h\033[3C", b"\r\n$ "):
            os.write(1, reply)
            os.read(0, 1)
    """
    session = start(python(source))
    session.wait_for_ready()
    session.send_text("x")
    session.wait_for("$ x", anywhere=True)
    session.interrupt(timeout=10)
    assert session.capture() == "$ x^C\n$"


def test_a_wait_that_looks_before_a_clear_leaves_no_stale_page(start):
    """The clear and the text that follows it come in one read."""
    box = f"{'─' * 30}\\n❯\xa0\\n{'─' * 30}"
    report = r"\e]7501;state=idle:app=claude-code\a"
    agent = start(
        child(rf"stty -icanon -echo; printf '{report}{box}'; read -n1; sleep 0.1; printf '\e[H\e[2JHelp'; read")
    )
    agent.wait_for_ready()
    agent.send_keys("?")
    agent.wait_for("Help")
    assert agent.info().phase != "ready"


def agent_that_spins(seconds, sign, footer, watched):
    """Between frames it waits on the descriptors in `watched`."""
    return python(f"""
        import os, select, time, tty
        tty.setraw(0)
        def draw(row, text, column=3):
            os.write(1, f"\\033[{{row}};1H{{text}}\\033[K\\033[5;{{column}}H".encode())
        os.write(1, b"\\033[?1049h")
        for row, text in {{4: "─" * 30, 6: "─" * 30, 7: "  ? for shortcuts", 5: "❯ "}}.items():
            draw(row, text)
        os.read(0, 2), draw(5, "❯ go", 5), os.read(0, 1)
        draw(1, "❯ go"), draw(5, "❯ "), draw(7, {footer!r})
        began = time.monotonic()
        while (taken := time.monotonic() - began) < {seconds}:
            draw(2, {sign!r}.format("✢✳✶✻"[int(taken / 0.3) % 4]))
            select.select({watched}, [], [], 0.301 - taken % 0.3)
        draw(2, "● 42"), draw(7, "  ? for shortcuts")
        os.read(0, 1)
    """)


@linux_only
@pytest.mark.parametrize("profile", ["claude", None])
def test_an_agent_at_work_is_not_taken_for_a_program_that_peeks(start, profile):
    agent = start(agent_that_spins(6.5, "{} Thinking…", "  esc to interrupt", []), profile=profile)
    agent.wait_for_ready()
    agent.send_command("go")
    agent.wait_for_ready()
    assert "● 42" in agent.capture()


def test_a_spinner_with_no_words_is_work_though_it_comes_round(start):
    """If its frames were put off for a second at a time, each look would find the same sign."""
    agent = start(agent_that_spins(6, "{}", "  ? for shortcuts", [0]))
    agent.wait_for_ready()
    agent.send_command("go")
    agent.wait_for_ready()
    assert "● 42" in agent.capture()
