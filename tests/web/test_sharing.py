"""A person in the panel, and an agent on the same server."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

import repldrive as rd
from tests.support import BASH, child, program, python
from tests.web.panel import PANEL

pytestmark = pytest.mark.xdist_group("web")

SECRET = "correct-horse-ünï"
ASKS_PASSWORD = python("import getpass; print('reversed', getpass.getpass('Password: ')[::-1]); input()")


def test_a_person_watches_takes_over_cancels_a_write_and_hands_back(new, open_panel):
    shell = new("work", BASH)
    tab = open_panel()
    shell.run("echo $((6 * 7))")
    tab.shows("42")
    expect(tab.holder).to_contain_text("The agent has the keyboard")

    tab.button("Take over").click()
    expect(tab.holder).to_contain_text("You have the keyboard")
    rows = tab.page.get_by_role("listitem")
    with ThreadPoolExecutor() as agent:
        unwanted = agent.submit(shell.run, 'echo "<b>unwanted"')
        expect(rows).to_contain_text(['echo "<b>unwanted"'])
        wanted = agent.submit(shell.run, "echo $word")
        expect(rows).to_have_count(2)
        rows.first.get_by_role("button", name="Cancel").click()
        assert isinstance(unwanted.exception(), rd.NotSubmittedError)
        tab.enter("word=mine; echo ${word}1")
        tab.shows("mine1")
        assert not wanted.done()
        tab.button("Hand back").click()
        assert wanted.result().output == "mine"
    assert "unwanted" not in shell.capture()


def test_a_key_takes_the_keyboard_for_the_lease_that_is_set(new, panel, open_panel):
    panel.settings.parent.mkdir(exist_ok=True)
    panel.settings.write_text('{"lease_seconds": 600}')
    shell = new("work", BASH)
    tab = open_panel().shows("$")
    tab.enter("")
    expect(tab.holder).to_contain_text("You have the keyboard")
    with pytest.raises(rd.WaitTimeoutError, match="hand the keyboard back"):
        shell.send_text("x", timeout=3.5)  # longer than the usual lease
    tab.keyboard.press("Alt+Shift+K")
    assert shell.run("echo back").output == "back"


def test_a_keyboard_that_was_taken_over_outlasts_the_lease_a_reload_and_a_lost_connection(new, panel, open_panel):
    panel.settings.parent.mkdir(exist_ok=True)
    panel.settings.write_text('{"lease_seconds": 1.5}')
    shell = new("work", BASH)
    tab = open_panel().shows("$")
    tab.button("Take over").click()
    expect(tab.holder).to_contain_text("You have the keyboard")
    with ThreadPoolExecutor() as agent:
        queued = agent.submit(shell.run, "echo back")
        expect(tab.page.get_by_role("listitem")).to_have_count(1)
        tab.page.evaluate("void socket.disconnect()")
        with pytest.raises(rd.WaitTimeoutError):
            shell.send_text("x", timeout=3.5)
        tab.page.reload()
        expect(tab.page.locator(".holder")).to_contain_text("You have the keyboard until you hand back")
        assert not queued.done()
        tab.button("Hand back").click()
        expect(tab.notice).to_have_text("The agent has the keyboard again. Its queued write goes on.")
        assert queued.result().output == "back"


def test_the_lease_shows_its_time_and_hand_back_says_why_writes_still_wait(new, panel, open_panel):
    panel.settings.parent.mkdir(exist_ok=True)
    panel.settings.write_text('{"lease_seconds": 600}')
    new("work", BASH)
    tab = open_panel().shows("$")
    tab.keyboard.type("echo half")
    tab.shows("half")
    expect(tab.page.locator(".until")).to_have_text(re.compile(r"for 59\d s more"))
    tab.button("Hand back").click()
    expect(tab.notice).to_contain_text("because your line is unfinished")
    expect(tab.page.locator(".until")).to_have_text("until you finish your line")


def test_a_queued_command_is_shown_whole_and_exactly(new, open_panel):
    shell, text = new("work", BASH), "  if true; then\n    echo  " + "x" * 2000 + " \u202e\n\tls\nfi"
    tab = open_panel().shows("$")
    tab.button("Take over").click()
    expect(tab.holder).to_contain_text("You have the keyboard")
    with ThreadPoolExecutor() as agent:
        agent.submit(shell.run, text)
        expect(tab.page.get_by_role("listitem")).to_contain_text(f"Command{len(text):,} characters")
        assert tab.page.locator("li pre").inner_text() == text.replace("\u202e", "U+202E")
        tab.button("Cancel").click()


def slow_double_click(tab, button, has_acted):
    """The second click comes when the page has moved on, and lands on whatever is there by then."""
    expect(button).to_be_enabled()
    box = button.bounding_box()
    tab.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    for count in (1, 2):
        tab.page.mouse.down(click_count=count)
        tab.page.mouse.up(click_count=count)
        has_acted()
        expect(button).to_be_enabled()


@pytest.mark.parametrize("pace", ["quick", "slow"])
@pytest.mark.parametrize(
    ("asking", "name"),
    [(r"printf 'Which?\n❯ 1. Red\n  2. Blue\n'; read x", "Blue"), ("read -sp Password: x", "Send")],
    ids=["option", "password"],
)
def test_a_double_click_answers_one_question(new, open_panel, pace, asking, name):
    session = new("asks", child(f'for n in 1 2; do {asking}; clear; echo "got$n=$x." >>got; done; cat got; read'))
    tab = open_panel()
    if pace == "quick":
        tab.button(name).dblclick()
    else:
        slow_double_click(tab, tab.button(name), lambda: wait_for_another_need(tab))
    wait_for_another_need(tab)
    tab.page.locator(".xterm-screen").click(position={"x": 5, "y": 5})
    tab.enter("mine")
    session.wait_for("got2=mine.", anywhere=True)


def wait_for_another_need(tab):
    tab.page.wait_for_function(f"/dialog-[1-9]/.test({PANEL}.current.need?.dialog.id)")


def test_a_double_click_cancels_one_write(new, open_panel):
    shell = new("work", BASH)
    tab = open_panel().shows("$")
    tab.button("Take over").click()
    expect(tab.holder).to_contain_text("You have the keyboard")
    rows = tab.page.get_by_role("listitem")
    with ThreadPoolExecutor() as agent:
        for count, text in enumerate(("echo one", "echo two"), 1):
            last = agent.submit(shell.run, text)
            expect(rows).to_have_count(count)
        slow_double_click(tab, tab.button("Cancel").first, lambda: expect(rows).to_have_count(1))
        tab.button("Hand back").click()
        assert last.result().output == "two"


def test_an_option_that_is_clicked_is_not_joined_to_a_typed_number(new, open_panel):
    new("asks", child(r"""printf 'Which?\n❯ 1. Red\n  2. Blue\n'; read -p 'Number: ' n; echo "chose [$n]"; read"""))
    tab = open_panel().shows("Number:")
    tab.keyboard.type("1")
    wait_for_another_need(tab)
    tab.button("Blue").click()
    tab.shows("chose [2]")


def test_the_access_switch_binds_the_agent_and_not_the_person(new, open_panel):
    shell = new("work", BASH)
    tab = open_panel().shows("$")
    for level, error, attempt in (
        ("observe", rd.ReadOnlyError, shell.send_enter),
        ("sealed", rd.SealedError, shell.capture),
    ):
        switch = tab.page.get_by_role("radio", name=level)
        switch.click()
        expect(switch).to_be_checked()
        with pytest.raises(error):
            attempt()
    tab.enter("echo $((6 * 7))")
    tab.shows("42")


def test_a_dialog_calls_from_another_tab_and_is_answered_by_a_click(new, open_panel):
    new("work", BASH)
    menu = new("asks", program("menu", 0, "Proceed?", "1. Yes", "2. No"))
    tab = open_panel().select("work").shows("$")
    expect(tab.page).to_have_title("(1) asks needs you – repldrive")
    tab.tabs.filter(has_text="dialog").click()
    tab.button("No").click()
    tab.shows("chose 2. No")
    expect(tab.page).to_have_title("asks – repldrive")
    assert menu.dialog is None


@pytest.mark.parametrize("place", ["field", "terminal"])
def test_a_password_reaches_the_program_and_nothing_else(place, new, panel, visit, tmp_path):
    new("login", ASKS_PASSWORD, record=tmp_path / "login.cast")
    tab, received = visit(panel.url), []
    tab.page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: received.append(frame)))
    tab.page.reload()
    field = tab.page.get_by_role("textbox", name="Password")
    expect(field).to_be_focused()
    expect(field).to_have_attribute("type", "password")
    if place == "terminal":
        tab.page.locator(".xterm-screen").click(position={"x": 5, "y": 5})
    tab.keyboard.insert_text(SECRET)
    tab.keyboard.press("Enter")
    tab.shows(f"reversed {SECRET[::-1]}")
    expect(field).to_have_count(0)
    expect(tab.page.locator(".xterm textarea")).to_be_focused()

    values = "[...document.querySelectorAll('input, textarea')].map((field) => field.value)"
    state = f"JSON.stringify([localStorage, sessionStorage, {values}])"
    files = [path for folder in (panel.servers, panel.log.parent, tmp_path) for path in folder.rglob("*")]
    texts = [tab.page.content(), tab.page.evaluate(state), json.dumps(received)]
    texts += [path.read_text(errors="replace") for path in files if path.is_file()]
    assert "reversed" in texts[2]
    assert not [text for text in texts if "correct-horse" in text]


def test_a_password_that_nothing_reads_goes_nowhere(new, open_panel, gate):
    shell = new("work", BASH)
    shell.send_command(f"stty -echo; printf 'Password: '; {gate.wait}; stty echo")
    tab = open_panel()
    expect(tab.page.get_by_role("textbox", name="Password")).to_be_focused()
    tab.keyboard.insert_text(SECRET)
    tab.keyboard.press("Enter")
    expect(tab.page.get_by_text("nothing was written")).to_be_visible()
    gate.open()
    shell.wait_for("$ ")
    assert (shell.run("echo on").output, SECRET in shell.capture()) == ("on", False)


def test_when_a_prompt_goes_away_the_rest_of_the_password_is_not_typed(new, open_panel):
    shell = new("work", BASH)
    shell.send_command("read -rsp Password:")
    tab = open_panel()
    field = tab.page.get_by_role("textbox", name="Password")
    expect(field).to_be_focused()
    tab.keyboard.type("correct")
    shell.interrupt()
    expect(field).to_have_count(0)
    tab.keyboard.type("horse")
    tab.current.click()
    tab.enter("echo $((6 * 7))")
    tab.shows("42")
    assert "horse" not in shell.capture()
