"""A person in the panel's overview supervises a real agent."""

import json

import pytest
from playwright.sync_api import expect

import repldrive as rd
from tests.live.dialects import ToolCall
from tests.support import BASH, missing
from tests.web.panel import TIMEOUT, Tab, chromium, find_chromium, running_panel

pytestmark = pytest.mark.xdist_group("panel")


def test_permissions_and_questions_are_answered_in_place(installations, model, servers, tmp_path):
    if not find_chromium():
        missing("chromium")
    claude, command = installations("claude"), "touch 'made  <b>'"
    expect.set_options(timeout=TIMEOUT * 1000)
    with rd.Table() as table, rd.serve(table=table), running_panel(tmp_path) as panel, chromium() as browser:
        place = claude.options(model)
        session = table.new("review", [claude.program, *claude.asking], **place)
        table.new("other", BASH)
        session.wait_for_ready()
        tab = Tab(browser.new_page())
        tab.page.goto(panel.url)
        tile = tab.tile("review")

        session.send_command(f"TOOL {command}")
        expect(tile.locator(".tool")).to_have_text("Bash")
        assert tile.locator("dd").first.inner_text() == command
        expect(tile.locator(".prompt")).to_have_text(f"TOOL {command}")
        tab.button("Yes").dblclick()
        expect(tile.locator(".last")).to_have_text("The tool has answered.")
        expect(tile.locator(".usage")).to_contain_text(" in · ")
        assert (place["cwd"] / "made  <b>").exists()

        turn = session.submit("TOOL touch refused")
        tile.get_by_role("textbox").fill("Use pnpm instead.")
        tab.button("Send").click()
        expect(tile.locator(".last")).to_have_text("The tool has answered.")
        assert [call.ok for call in turn.result().tool_calls] == [False]
        assert "Use pnpm instead." in json.dumps(model.request)

        options = [{"label": label, "description": "A database"} for label in ("Postgres", "SQLite", "Redis")]
        question = {"question": "Which?", "header": "DB", "multiSelect": True, "options": options}
        model.script = [ToolCall(name="AskUserQuestion", arguments={"questions": [question]}), ["Noted."]]
        session.send_command("SCRIPT")
        tile.get_by_role("checkbox", name="Redis").check()
        tab.button("Submit").click()
        expect(tile.locator(".last")).to_have_text("Noted.")
        assert '=\\"Redis\\"' in json.dumps(model.request)
