"""A person in the panel, and an agent on the same server."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

import repldrive as rd
from tests.support import BASH, program, python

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


def test_a_keyboard_that_was_taken_over_outlasts_the_lease_but_not_the_page(new, panel, open_panel):
    panel.settings.parent.mkdir(exist_ok=True)
    panel.settings.write_text('{"lease_seconds": 1.5}')
    shell = new("work", BASH)
    tab = open_panel().shows("$")
    tab.button("Take over").click()
    expect(tab.holder).to_contain_text("You have the keyboard")
    with pytest.raises(rd.WaitTimeoutError):
        shell.send_text("x", timeout=2)
    tab.page.close()
    assert shell.run("echo back").output == "back"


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
    tab = open_panel().shows("$")
    expect(tab.page).to_have_title("● asks needs you – repldrive")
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
