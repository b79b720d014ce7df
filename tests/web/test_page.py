"""Tabs, settings, and what happens when something goes away."""

import contextlib
import json
import subprocess

import psutil
import pytest
from playwright.sync_api import expect

import repldrive as rd
from tests.servers import server_process
from tests.support import BASH, program, python
from tests.web.panel import TERMINAL, running_panel

pytestmark = pytest.mark.xdist_group("web")

PIPELINE = """
    import sys, repldrive as rd
    rd.serve("other")
    rd.new("work", ["sh", "-c", "echo of a pipeline; cat"])
    sys.stdin.read()
"""
HOSTILE = "<img src=x onerror=hacked=1>{{hacked=1}}`${hacked=1}`</script>\"'"


@contextlib.contextmanager
def replies_held(panel):
    process = psutil.Process(panel.process.pid)
    process.suspend()
    try:
        yield
    finally:
        process.resume()


def test_terminals_are_opened_numbered_chosen_and_closed(table, open_panel):
    tab = open_panel()
    tab.button("Open a terminal").click()
    expect(tab.current).to_contain_text("1shell-1ready")
    tab.page.wait_for_function(f"{TERMINAL}.cols === {table.get('shell-1').info().cols}")
    assert tab.option("fontSize") == 14  # so it was started at a size that fits
    tab.keyboard.press("Alt+Shift+N")
    expect(tab.current).to_contain_text("2shell-2ready")
    tab.enter("exit 3")
    expect(tab.holder).to_contain_text("Exited with code 3")
    tab.keyboard.press("Alt+Shift+1")
    expect(tab.current).to_contain_text("shell-1")
    tab.keyboard.press("Alt+Shift+2")
    expect(tab.current).to_contain_text("shell-2")
    tab.current.click(button="middle")
    expect(tab.tabs).to_have_count(1)
    tab.current.click(button="middle")
    tab.button("Cancel").click()
    assert table.has("shell-1")
    tab.current.click(button="middle")
    tab.button("Close it").click()
    expect(tab.page.get_by_text("No sessions yet")).to_be_visible()
    assert table.list_sessions() == []


@pytest.mark.parametrize("way_out", ["Cancel", "Escape", "Enter"])
def test_after_a_close_that_is_called_off_keys_go_to_the_terminal(new, open_panel, way_out):
    shell = new("work", BASH)
    tab = open_panel().shows("$")
    tab.button("Close work").click()
    tab.button("Cancel").click() if way_out == "Cancel" else tab.keyboard.press(way_out)
    expect(tab.page.locator(".xterm textarea")).to_be_focused()
    tab.enter("echo $((6 * 7))")
    tab.shows("42")
    assert shell.has()


def test_twenty_tabs_are_all_in_sight(new, open_panel):
    for number in range(20):
        new(f"worker-{number}", ["cat"])
    tab = open_panel()
    expect(tab.tabs).to_have_count(20)
    for each in tab.tabs.all():
        expect(each).to_be_in_viewport(ratio=1)


def test_the_keyboard_can_leave_the_terminal_and_come_back(new, open_panel):
    new("work", BASH)
    tab = open_panel().shows("$")
    tab.keyboard.press("Alt+Shift+L")
    expect(tab.current).to_be_focused()
    tab.keyboard.press("Tab")
    expect(tab.button("Close work")).to_be_focused()
    tab.keyboard.press("Shift+Tab")
    tab.keyboard.press("Enter")
    expect(tab.page.locator(".xterm textarea")).to_be_focused()


def test_a_font_size_that_is_chosen_is_not_shrunk_away(new, open_panel):
    new("work", BASH, rows=50, cols=200)
    tab = open_panel().shows("$")
    tab.button("Settings").click()
    tab.page.locator("[name=font_size]").fill("20")
    tab.keyboard.press("Tab")
    expect(tab.notice).to_contain_text("no longer shrunk")
    tab.page.wait_for_function(f"{TERMINAL}.options.fontSize === 20")


def test_a_shortcut_is_taken_from_the_action_that_had_it(table, open_panel):
    tab = open_panel()
    tab.button("Settings").click()
    tab.page.locator("[name=key_fit]").press("Alt+Shift+N")
    expect(tab.notice).to_have_text("“New terminal” had those keys, and has no shortcut now")
    expect(tab.page.locator("[name=key_new]")).to_have_value("")


def test_keys_for_a_session_that_has_gone_do_not_go_to_the_next(new, open_panel):
    first, second = new("first", BASH), new("second", python("print('hello'); print('got', input()); input()"))
    tab = open_panel().select("first").shows("$")
    first.kill()
    tab.shows("hello")
    tab.keyboard.type("stray")
    tab.current.click()
    tab.enter("meant")
    assert second.wait_for("got meant", anywhere=True)


def test_names_titles_and_options_stay_text(new, open_panel):
    session = new(HOSTILE, program("menu", 0, f"\x1b]2;{HOSTILE}\x07Proceed?", "1. Yes", f"2. {HOSTILE}"), cols=100)
    tab = open_panel()
    expect(tab.current.locator(".name")).to_have_text(HOSTILE)
    expect(tab.page.locator(".where .title")).to_have_text(HOSTILE)
    expect(tab.page).to_have_title(f"(1) {HOSTILE} needs you – repldrive")
    tab.button(HOSTILE).click()
    tab.shows("chose")
    tab.button("Close " + HOSTILE).click()
    expect(tab.page.get_by_role("heading", name=f"Close {HOSTILE}?")).to_be_visible()
    assert tab.page.evaluate("[window.hacked, document.querySelector('img')]") == [None, None]
    assert session.has()


def test_a_reload_and_a_reconnection_keep_the_tab_and_drop_keys_typed_meanwhile(new, open_panel):
    new("first", BASH)
    second = new("second", BASH)
    tab = open_panel()
    tab.tabs.nth(1).click()
    second.run("echo $((6 * 7))")
    tab.page.reload()
    tab.shows("42")
    tab.page.evaluate("void socket.disconnect()")
    expect(tab.page.get_by_text("connection to the panel is lost")).to_be_visible()
    tab.keyboard.type("stray")
    second.run("echo $((7 * 8))")
    with tab.page.expect_event("load"):  # connected by hand, it seems to have missed messages, and starts afresh
        tab.page.evaluate("void socket.connect()")
    tab.shows("56")
    tab.enter("echo $((8 * 9))")
    tab.shows("72")
    assert "stray" not in second.capture()


def test_settings_take_effect_and_are_remembered(new, panel, open_panel):
    new("work", BASH)
    tab = open_panel().shows("$")
    for scheme in ("dark", "light"):
        tab.page.emulate_media(color_scheme=scheme)
        expect(tab.page.locator("html")).to_have_attribute("data-scheme", scheme)
    tab.button("Settings").click()
    tab.page.locator("[name=theme]").select_option("solarized-dark")
    tab.page.locator("[name=cursor_style]").select_option("bar")
    tab.page.locator("[name=key_new]").press("Control+Alt+J")
    size = tab.page.locator("[name=font_size]")
    for value in ("18", "1000"):
        size.fill(value)
        size.press("Tab")
    expect(tab.notice).to_contain_text("“Font size” cannot be 1000; it takes a whole number from 8 to 40")
    expect(size).to_have_value("18")

    tab = open_panel().shows("$")
    assert tab.option("theme")["background"] == "#002b36"
    assert (tab.option("cursorStyle"), tab.option("fontSize")) == ("bar", 18)
    assert json.loads(panel.settings.read_text())["version"] == 1
    tab.keyboard.press("Control+Alt+J")
    expect(tab.tabs).to_have_count(2)


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [("font_size", "18", "20"), ("font_size", "99", "20"), ("font_family", "One", "Two"), ("font_family", ";", "Two")],
)
def test_a_late_reply_leaves_alone_the_setting_that_is_being_typed(name, first, second, table, panel, open_panel):
    tab = open_panel()
    tab.button("Open a terminal").wait_for()
    tab.button("Settings").click()
    field, blink = tab.page.locator(f"[name={name}]"), tab.page.locator("[name=cursor_blink]")
    with replies_held(panel):
        field.fill(first)
        blink.click()  # replies come in order, so its effect shows that the first has come
        field.fill(second[0])
    tab.page.wait_for_function(f"{TERMINAL}.options.cursorBlink")
    tab.keyboard.type(second[1:])
    blink.click()
    tab.page.wait_for_function(f"!{TERMINAL}.options.cursorBlink")
    assert str(json.loads(panel.settings.read_text())[name]) == second


def test_changes_that_await_their_reply_are_shown_and_built_on(table, panel, open_panel):
    tab = open_panel()
    tab.button("Open a terminal").wait_for()
    tab.button("Settings").click()
    size = tab.page.locator("[name=font_size]")
    with replies_held(panel):
        size.fill("18")
        for name in ("key_new", "key_fit"):
            tab.page.locator(f"[name={name}]").press("Control+Alt+J")
        assert size.input_value() == "18"
        tab.page.locator("[name=cursor_blink]").click()
    tab.page.wait_for_function(f"{TERMINAL}.options.cursorBlink")
    stored = json.loads(panel.settings.read_text())
    assert (stored["font_size"], stored["key_new"], stored["key_fit"]) == (18, "", "Ctrl+Alt+J")


def test_a_change_that_could_not_be_sent_is_taken_back(table, open_panel):
    tab = open_panel()
    tab.button("Open a terminal").wait_for()
    tab.button("Settings").click()
    tab.page.evaluate("void socket.disconnect()")
    switch = tab.page.locator("[name=cursor_blink]")
    switch.check()
    # As when it reconnects by itself: at that event it notes what it has seen, and so need not reload.
    tab.page.evaluate("window.isSamePage = true; socket.io.emit('reconnect_attempt'); void socket.connect()")
    expect(switch).not_to_be_checked()
    assert tab.page.evaluate("window.isSamePage")


def test_a_fault_in_the_settings_is_shown_and_the_rest_apply(table, panel, open_panel):
    panel.settings.parent.mkdir(exist_ok=True)
    panel.settings.write_text('{"version": 1, "theme": "<b>neon</b>", "scrollback": 7}')
    tab = open_panel()
    expect(tab.page.locator(".banner")).to_contain_text('theme cannot be "<b>neon</b>"')
    assert tab.page.evaluate(f"{TERMINAL}.options.scrollback") == 7


def test_the_bell_flashes(new, open_panel):
    shell = new("work", BASH)
    tab = open_panel().shows("$")
    tab.page.evaluate("void (document.querySelector('.frame').animate = () => (window.flashed = true))")
    shell.run("printf '\\a'")
    assert tab.page.wait_for_function("window.flashed").json_value()


def test_it_waits_for_a_server_says_when_that_goes_and_finds_the_next(servers, visit, tmp_path):
    with running_panel(tmp_path, "-L", "other") as panel:
        tab = visit(panel.url)
        expect(tab.page.get_by_text("No sessions yet")).to_be_visible()
        assert server_process("other") is None
        with subprocess.Popen(python(PIPELINE), stdin=subprocess.PIPE):
            tab.shows("of a pipeline")
        expect(tab.page.locator(".banner")).to_contain_text("has gone")
        with rd.connect("other") as table:
            table.new("work", python("print('of a background server'); input()"))
        tab.shows("of a background server")
        expect(tab.page.locator(".banner")).to_have_count(0)
    assert panel.log.read_text() == ""
