"""Supervising several sessions, at a desk and on a phone."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import BASH, child, need, program, python
from tests.web.panel import PANEL, TERMINAL
from tests.web.test_page import HOSTILE

pytestmark = pytest.mark.xdist_group("web")

ASKS = """read -p 'Continue? [y/N] ' x; echo "got $x" """
MENU = program("menu", 0, "Proceed?", "1. Yes", "2. No")

# A browser with no screen shows none, and its page always has the focus.
NOTIFICATIONS = """() => {
    document.hasFocus = () => false;
    window.notified = [];
    window.Notification = class {
        static requestPermission = async () => (Notification.permission = "granted");
        constructor(title, options) { notified.push(Object.assign(this, options, { title })); }
        close() { this.isClosed = true; }
    };
}"""


def names(tab):
    return tab.tiles.locator(".name")


def test_it_is_the_first_page_and_follows_the_sessions(new, open_panel):
    work, ends = new("work", BASH), new("ends", BASH)
    tab = open_panel()
    expect(names(tab)).to_have_text(["work", "ends"])
    work.send_command("echo $((6 * 7)); sleep 600")
    expect(tab.tile("work")).to_contain_text(re.compile(r"bash\s*busy\s*\d+ s.*42", re.DOTALL))
    ends.send_command("exit 3")
    expect(tab.tile("ends")).to_contain_text("Exited with code 3")
    tab.button("Close ends").click()
    expect(names(tab)).to_have_text(["work"])
    tab.tile("work").click()
    tab.shows("42")
    tab.keyboard.press("Alt+Shift+O")
    expect(tab.tiles).to_have_count(1)


def test_needs_come_first_are_counted_and_are_answered_in_place(new, open_panel):
    _, asks, menu = new("work", BASH), new("asks", BASH), new("menu", MENU)
    tab = open_panel()
    expect(tab.page).to_have_title("(1) menu needs you – repldrive")
    asks.send_command(ASKS)
    expect(tab.page).to_have_title("(2) menu and 1 more need you – repldrive")
    expect(names(tab)).to_have_text(["menu", "asks", "work"])

    tab.page.get_by_role("searchbox", name="Filter").fill("WOR bash")
    expect(names(tab)).to_have_text(["work"])
    tab.keyboard.press("Alt+Shift+J")
    expect(tab.tile("menu")).to_be_focused()
    tab.keyboard.press("Alt+Shift+J")
    expect(tab.tile("asks").get_by_role("textbox")).to_be_focused()
    tab.enter("y")
    expect(tab.tile("asks")).to_contain_text("got y")
    tab.button("No").click()
    menu.wait_for("chose 2. No", anywhere=True)
    expect(tab.page).to_have_title("repldrive")


def test_from_a_terminal_the_key_goes_to_the_next_that_needs_you(new, open_panel):
    new("work", BASH), new("menu", MENU)
    tab = open_panel().select("work")
    expect(tab.page).to_have_title(re.compile("menu needs"))
    tab.keyboard.press("Alt+Shift+J")
    expect(tab.current).to_contain_text("menu")


def test_checkboxes_are_ticked_and_submitted(new, open_panel):
    script = f'{need("whiptail")} --checklist Pick 10 40 3 a "" on b "" off c "" off 2>picked; cat picked; read'
    new("picks", child(script)), new("work", BASH)
    tab = open_panel()
    for label in "ac":
        tab.page.get_by_role("checkbox", name=label, exact=True).click()
    tab.button("Submit").click()
    expect(tab.tile("picks").locator("pre")).to_have_text('"c"')


def test_a_button_takes_no_click_as_it_slides_under_the_pointer(new, open_panel):
    first = new("first", MENU)
    tab = open_panel()
    expect(tab.button("Yes")).to_be_enabled()
    second = new("second", MENU)
    tab.button("Overview").click()
    button = tab.tile("second").get_by_role("button", name="Yes")
    expect(button).to_be_enabled()
    button.evaluate("button => new MutationObserver(() => button.ariaDisabled && (button.click(), window.tried = 1))"
                    ".observe(button, {attributes: true})")  # fmt: skip
    first.kill()
    tab.page.wait_for_function("window.tried")
    tab.button("No").click()
    second.wait_for("chose 2. No", anywhere=True)


def test_a_notification_tells_of_a_need_leads_to_it_and_goes_with_it(new, open_panel):
    new("work", BASH)
    asks = new("asks", BASH)
    tab = open_panel()
    tab.page.evaluate(NOTIFICATIONS)
    switch = tab.page.get_by_role("switch", name="Notifications")
    switch.click()
    expect(switch).to_be_checked()
    asks.send_command(ASKS)
    told = tab.page.wait_for_function("notified[0] && [notified[0].title, notified[0].body]").json_value()
    assert told == ["asks: an answer is needed", "Continue? [y/N]"]
    tab.page.evaluate("notified[0].onclick()")
    expect(tab.current).to_contain_text("asks")
    asks.send_command("y")
    tab.page.wait_for_function("notified[0].isClosed")


def test_all_that_a_program_shows_stays_text(new, open_panel, tmp_path):
    (folder := tmp_path / "<img src=x onerror=hacked=1>\udcff").mkdir()
    new(
        HOSTILE, python("import sys; print(sys.argv[1]); input(sys.argv[1] + '? [y/N] ')", HOSTILE), cwd=folder, cols=99
    )
    new("menu", program("menu", 0, f"{HOSTILE}?", "1. Yes", f"2. {HOSTILE}"), cols=99)
    tab = open_panel()
    expect(tab.tile(HOSTILE).locator(".need pre")).to_have_text(f"{HOSTILE}\n{HOSTILE}? [y/N]")
    expect(tab.tile(HOSTILE).locator(".folder")).to_contain_text("<img src=x onerror=hacked=1>?")
    expect(tab.tile("menu").locator(".option")).to_have_text(["Yes", HOSTILE])
    # As an agent's, which tests/live has for real.
    tab.page.evaluate(
        f"""text => {{
            const [session, ...others] = {PANEL}.callers;
            const dialog = {{...session.need.dialog, tool: {{name: text, input: {{[text]: text, more: [text]}}}}}};
            {PANEL}.sessions = [{{...session, prompt: text, need: {{...session.need, dialog}}}}, ...others];
            window.socket.disconnect();
        }}""",
        HOSTILE,
    )
    expect(tab.page.locator(".prompt, .tool, dt:first-child, dd:nth-child(2)")).to_have_text([HOSTILE] * 4)
    assert tab.page.evaluate("[window.hacked, document.querySelector('img')]") == [None, None]


# On a phone


def swipe_down(tab, pixels):
    touches = tab.page.context.new_cdp_session(tab.page)
    for kind, y in [("touchStart", 0), *(("touchMove", y) for y in range(10, pixels, 10))]:
        touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 100, "y": 70 + y}]})
    touches.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_a_phone_answers_reads_scrolls_back_and_types(new, panel, visit, phone):
    work, menu = new("work", BASH), new("menu", MENU)
    work.run("seq 100")
    tab = visit(panel.url, phone)
    tab.button("No").tap()
    menu.wait_for("chose 2. No", anywhere=True)
    assert tab.page.evaluate("document.querySelector('.groups').scrollWidth") == 390
    tab.tile("work").tap()
    tab.shows("100")
    swipe_down(tab, 200)
    tab.page.wait_for_function(f"{TERMINAL}.buffer.active.viewportY < {TERMINAL}.buffer.active.baseY - 10")
    tab.page.get_by_role("textbox", name="A line to type").fill("echo $((6 * 7))é")
    for name in ("Enter", "Take over", "Fit", "Settings"):
        expect(tab.button(name)).to_be_in_viewport(ratio=1)
    tab.button("Enter").tap()
    tab.shows("42é")
    for name in ("Up", "Ctrl-C"):
        tab.button(name).tap()
    tab.shows("é^C")


def test_on_a_phone_no_tap_on_a_tab_closes_it(new, table, panel, visit, phone):
    new("ended", child("echo last words")).wait_for_exit()
    new("work", BASH)
    tab = visit(panel.url, phone)
    ended = tab.tabs.first
    ended.tap(position={"x": ended.bounding_box()["width"] - 12, "y": 16})
    tab.shows("last words")
    tab.button("Close ended").tap()
    tab.button("Cancel").tap()
    assert len(table.list_sessions()) == 2
