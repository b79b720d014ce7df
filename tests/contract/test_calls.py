"""Each reply and each error is the same by every way to an engine."""

import pickle
import re

import pytest

import repldrive as rd
from repldrive.tools import create_terminal_tools
from tests.support import PYTHON, python


def test_replies_keep_their_types(start, table):
    session = start(PYTHON, rows=6, cols=40, profile=rd.Profile(extends="python", name="mine"))
    session.wait_for_ready(float("inf"))
    mark = session.send_command("print('é中', 6 * 7)")
    assert session.wait_for(re.compile(r"(x)?(\d\d)"), since=mark) == rd.Match(0, "42", (None, "42"))
    assert isinstance(session.finish(), rd.Result)
    assert session.read(mark).text.endswith("é中 42\n>>> ")
    info, snapshot = table.list_sessions()[0], session.snapshot()
    assert (info.phase is rd.Phase.READY, info.profile, info.pid, session.dialog) == (True, "mine", session.pid, None)
    assert (snapshot.text, snapshot.cursor.col, snapshot.cell(1, 1).width) == (session.capture(join=1), 4, 2)
    assert snapshot.version > 0


def test_errors_keep_their_class_and_their_details(start, table):
    session = start(PYTHON)

    def error_of(kind, call):
        with pytest.raises(kind) as caught:
            call()
        assert type(pickle.loads(pickle.dumps(caught.value))) is type(caught.value) is kind
        return caught.value

    assert error_of(rd.SessionExistsError, lambda: table.new(session.name, PYTHON)).name == session.name
    assert session.name in str(error_of(rd.NoSuchSessionError, lambda: table.capture("other")))
    assert "rows" in str(error_of(rd.InputError, lambda: session.resize(rows="1", cols=1)))
    assert "name" in str(error_of(rd.InputError, lambda: table.has(7)))
    assert "mouse" in str(error_of(rd.InputError, lambda: session.click(0, 0)))
    failed = error_of(rd.CommandError, lambda: session.run("1 / 0", check=True))
    assert (failed.result.ok, "ZeroDivisionError" in failed.pane) == (False, True)
    assert error_of(rd.BlockedError, lambda: session.run("input('Name? ')")).phase is rd.Phase.INPUT
    assert "Name?" in str(error_of(rd.WaitTimeoutError, lambda: session.wait_for("never", timeout=0)))
    exited = error_of(rd.NotReadyError, start(python("import time; time.sleep(0.3); exit(3)")).wait_for_ready)
    assert (exited.reason, exited.exit_code, exited.__cause__) == ("exited", 3, None)
    late = error_of(rd.NotReadyError, lambda: start(python("import time; time.sleep(99)")).wait_for_ready(0))
    assert isinstance(late.__cause__, TimeoutError)


def test_a_handle_outlives_its_name(start, table):
    old = start(PYTHON)
    old.run("'old'")
    old.kill()
    table.new(old.name, PYTHON)
    assert ("'old'" in old.capture(), old.has(), table.has(old.name)) == (True, False, True)
    assert old.human().capture() == old.capture()


def test_a_person_and_an_agent(start):
    session = start(PYTHON)
    session.wait_for_ready()
    person = session.human()
    person.take_over(lease=600)
    with pytest.raises(rd.WaitTimeoutError, match="hand the keyboard back"):
        session.run("'too soon'", timeout=0.1)
    assert (person.run("1 + 1").output, session.info().keyboard) == ("2", "human")
    person.hand_back()
    assert session.run("2 + 2").output == "4"
    person.set_access("sealed")
    with pytest.raises(rd.SealedError):
        session.capture()
    assert "too soon" not in person.capture()


def test_the_tools(table):
    tools = {tool.name: tool for tool in create_terminal_tools(getattr(table, "_target", table))}
    tools["terminal_open"].call({"name": "py", "command": PYTHON, "env": {"PYTHON_BASIC_REPL": "1"}})
    reply = tools["terminal_send"].call({"name": "py", "text": "import getpass; len(getpass.getpass())"})
    assert "outcome=human_required" in reply
    table.get("py").human().send_secret("hunter2")
    assert "\n7" in tools["terminal_wait"].call({"name": "py"})
