"""Submitted turns and events are the same by every way to an engine."""

import asyncio
import json

import pytest

import repldrive as rd
from repldrive import aio
from tests.servers import cli
from tests.support import PYTHON


def test_each_submitted_text_has_its_own_result(start):
    session = start(PYTHON)
    asking, queued, withdrawn = (session.submit(text) for text in ("input('Name? ')", "6 * 7", "1 / 0"))
    with pytest.raises(rd.BlockedError) as caught:
        asking.result()
    assert (caught.value.question.text, queued.done, withdrawn.cancel()) == ("Name?", False, True)
    assert asking.result(on_dialog=lambda _: rd.Choice(text="Ada")).output.endswith("'Ada'")
    assert (queued.result().output, queued.done) == ("42", True)


def test_events_tell_a_sessions_story_and_a_cursor_goes_on_from_the_middle(start, table):
    session = start(PYTHON)
    turn = session.submit("6 * 7")
    turn.result()
    session.kill()
    story = list(session.events())
    assert [event.kind for event in story if event.kind != "phase"] == ["turn_started", "turn_ended", "exit"]
    ended = next(event for event in story if event.kind == "turn_ended")
    assert (ended.turn, ended.session, ended.result.output, story[0].phase) == (turn.id, session.name, "42", "starting")
    assert list(table.events(story[1].cursor, timeout=0)) == story[2:]


def test_a_fleet_in_asyncio_across_a_table_and_a_server(server):
    async def answer(dialog):
        return dialog.text[0]

    async def fleet():
        async with aio.Table() as here, aio.connect() as there:
            sessions = [await table.new("py", PYTHON, env={"PYTHON_BASIC_REPL": "1"}) for table in (here, there)]
            turns = [await each.submit(f"input('{n}? ')", on_dialog=answer) for n, each in enumerate(sessions)]
            assert await aio.wait_any(turns, timeout=60) in turns
            return {(await turn.result()).output[-3:] async for turn in aio.as_completed(turns, timeout=60)}

    assert asyncio.run(fleet()) == {"'0'", "'1'"}


def test_the_command_line_has_them_too(servers):
    cli("new", "py", "--env", "PYTHON_BASIC_REPL=1", "--", *PYTHON)
    assert [cli("submit", "py", text).stdout.strip() for text in ("input('Go? ')", "6 * 7", "1 / 0")] == ["1", "2", "3"]
    assert (cli("cancel", "py", "3").returncode, cli("finish", "py", "--turn", "1").returncode) == (0, 123)
    cli("finish", "py", "--turn", "1", "--answer", "Go=y")
    assert cli("finish", "py", "--turn", "2", "--stall-timeout", "30").stdout.strip() == "42"
    assert "no submitted turn 9" in cli("finish", "py", "--turn", "9").stderr
    events = [json.loads(line) for line in cli("events", "--timeout", "0").stdout.splitlines()]
    assert [event["text"] for event in events if event["kind"] == "turn_started"] == ["input('Go? ')", "6 * 7"]
