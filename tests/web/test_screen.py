"""What the browser's terminal shows, and what it sends."""

import pytest
from playwright.sync_api import expect

from tests.support import BASH, need, python
from tests.web.panel import TERMINAL

pytestmark = pytest.mark.xdist_group("web")


def logs_input(start):
    """Prints `start`, and then, at each q, all that it has read."""
    source = """
        import os, sys, tty
        tty.setraw(0)
        os.write(1, sys.argv[1].encode() + b"\\r\\nlistening\\r\\n")
        read = b""
        while True:
            read += os.read(0, 65536)
            if read.endswith(b"q"):
                os.write(1, b"read %d: %a\\r\\n" % (len(read), read[-30:].decode(errors="replace")))
    """
    return python(source, start)


def test_the_scrollback_equals_the_history_as_it_grows_after_a_flood_and_after_a_reload(new, open_panel):
    shell = new("work", BASH)
    shell.run("seq 30")
    tab = open_panel()
    for command in ("printf '\\e[31m%0150d\\e[0m\\n' 1 2 3; seq 20", "seq 3000", "seq 15; printf '%090d\\n' 4"):
        shell.run(command)
        history = shell.capture(history=True, join=True).split("\n")
        tab.wait_for_lines(history)
    tab.page.reload()
    tab.shows("15").wait_for_lines(history)


def test_the_view_stays_where_it_was_scrolled_back_to(new, open_panel):
    shell = new("work", BASH)
    shell.run("seq 100")
    tab = open_panel().shows("100")
    tab.page.evaluate(f"{TERMINAL}.scrollToLine(40)")
    expect(tab.screen).to_contain_text("404142")
    shell.run("seq 1000 3000")
    expect(tab.button("New output")).to_be_visible()
    expect(tab.screen).to_contain_text("404142")
    tab.button("New output").click()
    tab.shows("3000").wait_for_lines(shell.capture(history=True).split("\n"))


def test_vim_is_driven_from_the_page_and_leaves_the_screen_as_it_was(new, open_panel, tmp_path):
    shell = new("work", BASH)
    shell.run("seq 30")
    tab = open_panel().shows("30")
    tab.enter(f"{need('vim')} -u NONE -N -n -i NONE note")
    tab.shows("~")
    tab.keyboard.type("iac")
    tab.keyboard.press("ArrowLeft")
    tab.keyboard.type("b")
    tab.keyboard.press("Escape")
    tab.enter(":wq")
    tab.shows("$ /")
    shell.wait_for_ready()
    assert (tmp_path / "note").read_text() == "abc\n"
    tab.wait_for_lines(shell.capture(history=True, join=True).split("\n"))


def test_the_browser_answers_none_of_the_programs_queries(new, open_panel):
    # The emulator answers the first. The rest are 8-bit controls, which xterm.js would take if they reached it.
    new("asks", logs_input("\x1b[5n\x1b[?1004ha\x9b6n \x9bc \x1b]8;;http://x/\x9c\x9b6n\x1b\\link"))
    tab = open_panel().shows("listening")
    tab.button("Settings").focus()
    tab.current.click()
    tab.keyboard.type("q")
    tab.shows(r"read 5: '\x1b[0nq'")


def test_a_click_goes_in_the_programs_own_encoding(new, open_panel):
    new("mouse", logs_input("\x1b[?1000h"))
    tab = open_panel().shows("listening")
    tab.page.locator(".xterm-screen").click(position={"x": 2, "y": 2})
    tab.keyboard.type("q")
    tab.shows(r"'\x1b[M !!\x1b[M#!!q'")


def test_characters_take_as_many_columns_as_in_the_emulator(new, open_panel):
    samples = ["😀", "漢", "👩‍👩‍👧", "🇩🇪", "❤️", "e\u0301", "👍🏽", "❯", "✻"]
    session = new("wide", logs_input("\r\n".join(f"{sample}|" for sample in samples)))
    tab = open_panel().shows("listening")
    snapshot = session.snapshot()
    ours = [[snapshot.cell(row, col).char for col in range(9)].index("|") for row in range(len(samples))]
    bar = f"y => [...Array(9).keys()].find(x => {TERMINAL}.buffer.active.getLine(y).getCell(x).getChars() === '|')"
    assert [tab.page.evaluate(bar, row) for row in range(len(samples))] == ours


def test_only_fit_resizes_a_session(new, open_panel):
    shell = new("work", BASH, rows=50, cols=200)
    tab = open_panel().shows("$")
    assert tab.option("fontSize") < 14
    assert (shell.info().rows, shell.info().cols) == (50, 200)
    tab.button("Fit").click()
    tab.page.wait_for_function(f"{TERMINAL}.cols < 200")
    assert tab.page.evaluate(f"[{TERMINAL}.rows, {TERMINAL}.cols]") == [shell.info().rows, shell.info().cols]
    assert tab.option("fontSize") == 14


def test_a_long_paste_arrives_whole_and_cannot_end_its_own_brackets(new, open_panel):
    new("reads", logs_input("\x1b[?2004h"))
    tab = open_panel().shows("listening")
    tab.page.evaluate("navigator.clipboard.writeText('😀'.repeat(50000) + 'a\\x1b[201~b')")
    tab.keyboard.press("Control+Shift+V")
    tab.keyboard.type("q")
    tab.shows("read 200020:").shows(r"a[201~b\x1b[201~q")


def test_a_paste_that_would_run_at_once_is_asked_about(new, open_panel):
    new("reads", logs_input(""))
    tab = open_panel().shows("listening")
    for text, answer in (("no\n", "Cancel"), ("yes\nq", "Paste")):
        tab.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        tab.keyboard.press("Control+Shift+V")
        tab.button(answer).click()
    tab.shows(r"read 5: 'yes\rq'")


def test_a_word_that_wraps_is_copied_whole(new, open_panel):
    new("prints", logs_input(word := "copyme" * 25))
    tab = open_panel().shows("listening")
    tab.page.locator(".xterm-screen").dblclick(position={"x": 10, "y": 5})
    tab.keyboard.press("Control+Shift+C")
    expect(tab.page.locator(".xterm-selection div")).to_have_count(0)
    assert tab.page.evaluate("navigator.clipboard.readText()") == word


def test_a_page_that_does_not_paint_is_sent_no_more_frames(new, open_panel):
    shell = new("work", BASH)
    tab = open_panel().shows("$")
    stall = f"""() => {{
        const terminal = {TERMINAL};
        window.held = [];
        terminal.write = (...what) => held.push(what);
        window.release = () => delete terminal.write && held.forEach((what) => terminal.write(...what));
    }}"""
    tab.page.evaluate(stall)
    for number in range(5):
        shell.run(f"seq {number}000")
    new("later", BASH)
    expect(tab.tabs).to_have_count(2)  # so all that was sent before this has arrived
    assert tab.page.evaluate("held.length") == 1
    tab.page.evaluate("release()")
    tab.shows("4000")
