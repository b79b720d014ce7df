"""A person and an agent at one keyboard."""

import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import repldrive as rd
from repldrive.api.calling import without_loop
from repldrive.engine.sharing import queue
from repldrive.protocol.requests import Type
from tests.support import BASH, PYTHON, child, need, program


@pytest.fixture
def pool(repldrive):
    with ThreadPoolExecutor(8) as pool:
        yield pool
        repldrive.close()  # whatever still waits


def enqueue(pool, person, call, *arguments, **options):
    """Returns once it is in the queue."""
    count = len(person.queued())
    future = pool.submit(call, *arguments, **options)
    while len(person.queued()) == count:
        assert not future.done(), future.result()
    return future


def holding(session):
    person = session.human()
    person.take_over(lease=600)
    return person


def test_writes_queue_visibly_and_run_in_order(bash, pool):
    person = holding(bash)
    calls = [(bash.run, "echo 1"), (bash.send_text, "echo 2"), (bash.send_keys, "Enter"), (bash.run, "echo 3")]
    futures = [enqueue(pool, person, *call) for call in calls]
    shown = [(queued.action, queued.text) for queued in person.queued()]
    assert shown == [("run", "echo 1"), ("send_text", "echo 2"), ("send_keys", "Enter"), ("run", "echo 3")]
    assert (bash.info().keyboard, bash.info().queued, person.run("echo 0").output) == ("human", 4, "0")
    person.hand_back()
    assert (futures[0].result().output, futures[3].result().output) == ("1", "3")
    assert [line for line in bash.capture().splitlines() if line.isdigit()] == ["0", "1", "2", "3"]


def test_an_interrupt_keeps_its_place_but_is_never_stuck_behind_the_queue(bash, pool):
    person = holding(bash)
    stuck, following = (
        enqueue(pool, person, bash.run, text) for text in ("sh -c 'echo $0; exec sleep 600' be''gun", "echo next")
    )
    person.hand_back()
    bash.wait_for("begun", anywhere=True)
    bash.send_keys("C-c")
    assert (stuck.result().exit_code, following.result().output) == (130, "next")


def test_a_lease_of_ones_own_ends_with_the_hold_that_it_was_for(bash):
    person = bash.human()
    person.take_over(lease=600)
    person.hand_back()
    person.send_enter()
    assert bash.run("echo bot").output == "bot"


def test_the_lease_runs_out_by_itself(bash):
    bash.human().take_over(lease=0.2)
    assert (bash.run("echo back").output, bash.info().keyboard) == ("back", "agent")


def test_a_cancelled_write_is_told_and_never_made(bash, pool):
    person = holding(bash)
    first, second = (enqueue(pool, person, bash.run, f"echo {word}") for word in ("first", "second"))
    doomed = person.queued()[0].id
    assert (person.cancel_queued(doomed), person.cancel_queued(doomed)) == (True, False)
    with pytest.raises(rd.NotSubmittedError, match=r"cancelled.*Nothing was written"):
        first.result()
    person.hand_back()
    assert (second.result().output, "first" in bash.capture()) == ("second", False)


HALF_LINES = {
    "text": ["echo hum"],
    "history": ["\x1b[A"],
    "cursor at the start": ["echo hum", "\x01"],
    "killed only behind the cursor": ["echo hum", "\x01", "\x15"],
    "paste": ["\x1b[200~echo a\rb\x1b[201~"],
    "escape": ["\x1b"],
    "half a chord": ["\x18"],
    "open quote": ["echo 'hum\r"],
}


@pytest.mark.parametrize("keys", HALF_LINES.values(), ids=HALF_LINES)
def test_nothing_fuses_with_a_half_typed_line(start_anyhow, keys):
    session = start_anyhow(BASH)
    session.run("echo earlier")
    person = session.human()
    for key in keys:
        person.send_text(key)
    person.hand_back()
    with pytest.raises(rd.WaitTimeoutError, match="finish the line"):
        session.send_command("echo bot", timeout=1)
    person.send_text("\x07")  # Ctrl-G, since readline would take Ctrl-C for the rest of a key
    person.hand_back()
    session.interrupt()
    assert session.run("echo bot").output == "bot"


@pytest.mark.parametrize("argv", [["cat"], PYTHON, program("agent", "reports")], ids=["cat", "python", "agent"])
def test_the_queue_goes_on_when_the_line_is_entered(start, pool, argv):
    session = start(argv)
    session.wait_for_ready()
    person = session.human()
    person.send_text("111")
    person.hand_back()
    waiting = enqueue(pool, person, session.send_command, "222")
    session.wait_for_quiet(0.7)
    assert (waiting.done(), len(person.queued())) == (False, 1)
    person.send_enter()
    waiting.result()
    session.wait_for("222", anywhere=True)
    assert "111222" not in session.capture()


@pytest.mark.parametrize("keys", ["ab\x7f\x7f", "ab\x15", "ab\x03", "ab\x17", "\x1b[A\x1b[B", "\x0c"])
def test_a_line_that_the_person_has_emptied_holds_nothing_up(bash, keys):
    bash.run("echo earlier")
    bash.human().send_text(keys)
    bash.human().hand_back()
    assert bash.run("echo bot").output == "bot"


@pytest.mark.parametrize("command", ["seq 999 | LESS= less", "read -n1 -p 'Go on? '"])
def test_a_key_that_was_a_whole_answer_holds_nothing_up(bash, command):
    need("less")
    bash.send_command(command)
    bash.wait_for_ready()
    bash.human().send_text("q")
    bash.human().hand_back()
    bash.finish()
    assert bash.run("echo bot").output == "bot"


def test_a_write_is_checked_again_as_it_leaves_the_queue(bash, pool):
    person = holding(bash)
    waiting = enqueue(pool, person, bash.send_command, "echo bot")
    with pytest.raises(rd.HumanRequiredError):
        person.run("read -sp Password: p")
    person.hand_back()
    assert type(waiting.exception()) is rd.HumanRequiredError


@pytest.mark.parametrize("call", ["run", "send_command"])
def test_a_queued_command_does_not_go_to_a_repl_that_the_person_has_opened(bash, pool, call):
    person = holding(bash)
    waiting = enqueue(pool, person, getattr(bash, call), "echo for-bash")
    person.run(" ".join(PYTHON))
    person.hand_back()
    assert ("started or left a program" in str(waiting.exception()), "for-bash" in bash.capture()) == (True, False)


PERSONS_COMMANDS = {"vim": "vim -u NONE -n -i NONE", "cat": "cat", "read": "read x", "question": "read -p 'Go on? ' x"}


def enter_as_person(session, command, lease):
    """As in a viewer: raw keys, and nothing that the agent sees."""
    person = session.human()
    person.take_over(lease=lease)
    person.send_text(command + "\r")
    person.wait_for_ready()
    return person


@pytest.mark.parametrize("call", ["send_command", "run", "send_text", "interrupt"])
@pytest.mark.parametrize("name", PERSONS_COMMANDS)
def test_what_was_queued_is_not_typed_into_the_persons_command(bash, pool, name, call):
    need("vim")
    person = enter_as_person(bash, PERSONS_COMMANDS[name], 600)
    before = person.capture()
    waiting = pool.submit(getattr(bash, call), *["echo for-bash"] * (call != "interrupt"))
    while not (person.queued() or waiting.done()):
        pass
    person.take_over(lease=0)
    assert isinstance(waiting.exception(), rd.NotSubmittedError | rd.BlockedError)
    assert person.capture() == before


@pytest.mark.parametrize("name", PERSONS_COMMANDS)
def test_a_command_is_kept_from_the_persons_until_they_hand_back(bash, name):
    need("vim")
    person = enter_as_person(bash, PERSONS_COMMANDS[name], 0)
    for _ in range(2):
        with pytest.raises(rd.NotSubmittedError, match="a person's command is reading"):
            bash.send_command("ianswer")
        assert "answer" not in bash.capture()
    person.hand_back()
    bash.send_command("ianswer")
    bash.wait_for("answer", anywhere=True)


@pytest.mark.parametrize("command", [" ".join(PYTHON), " ".join(BASH)], ids=["python", "bash"])
@pytest.mark.parametrize("call", ["run", "send_command"])
def test_a_prompt_that_a_person_has_opened_gets_commands_once_the_agent_has_seen_it(bash, call, command):
    enter_as_person(bash, command, 0)
    with pytest.raises(rd.NotSubmittedError, match="started or left a program"):
        getattr(bash, call)("# unaware")
    bash.run("# aware")
    assert "unaware" not in bash.capture()


def test_an_agent_that_has_looked_may_use_the_persons_repl(bash):
    enter_as_person(bash, " ".join(PYTHON), 0)
    bash.wait_for(">>>", anywhere=True)
    assert bash.run("6 * 7").output == "42"


def test_the_program_behind_a_question_that_the_person_answered_is_the_agents(bash):
    with pytest.raises(rd.HumanRequiredError):
        bash.run(f"read -sp Password: p; {' '.join(PYTHON)}")
    enter_as_person(bash, "secret", 0)
    assert bash.run("6 * 7").output == "42"


def test_the_queue_has_each_text_whole(bash, pool):
    person, text = holding(bash), "if true; then\n    echo " + "x" * 5000 + "\nfi"
    enqueue(pool, person, bash.run, text)
    assert [queued.text for queued in person.queued()] == [text]


def test_the_queue_shows_raw_keys_as_the_tmux_dialect_sends_them(repldrive, bash, pool):
    person = holding(bash)
    enqueue(pool, person, without_loop, repldrive._aio._call(Type(bash.name, None, b"  echo hi\r")))
    assert [queued.text for queued in person.queued()] == ["  echo hi\r"]


def test_a_continued_line_in_fish_is_the_persons(start):
    session = start([need("fish"), "--no-config"])
    session.wait_for_ready()
    session.human().send_text("echo hum \\\r")
    session.human().hand_back()
    with pytest.raises(rd.WaitTimeoutError, match="finish the line"):
        session.run("echo bot", timeout=1)


def test_half_a_password_is_not_left_to_the_shell_when_its_prompt_ends(bash, start):
    with pytest.raises(rd.HumanRequiredError):
        bash.run("sh -c 'stty -echo; echo $$ >pid; printf Password:; read p'; stty echo")
    person = holding(bash)
    person.send_text("SEK")
    os.kill(int(Path(bash.info().cwd, "pid").read_text()), signal.SIGKILL)
    bash.wait_for("$ ")
    for keys in ("RIT", "\r"):
        with pytest.raises(rd.NotSubmittedError, match="prompt has gone"):
            person.send_text(keys)
    assert (person.run("echo ok").output, re.search("SEK|RIT", bash.capture())) == ("ok", None)


def test_a_queued_choice_does_not_answer_the_next_dialog(start, pool):
    menus = [" ".join(program("menu", 0, title, "Yes", "No")) for title in ("Read?", "Delete?")]
    session = start(child(f"{menus[0]} 2>/dev/null; {menus[1]}"))
    with pytest.raises(rd.NotReadyError):
        session.wait_for_ready()
    person = holding(session)
    waiting = enqueue(pool, person, session.choose, "Yes")
    person.choose("No")
    person.wait_for("chose No", anywhere=True)
    person.send_keys("C-d")
    person.wait_for("Delete?")
    person.hand_back()
    assert (type(waiting.exception()), session.dialog.selected) == (rd.NotSubmittedError, "Yes")


def test_a_person_need_not_wait_for_an_agent_that_is_only_waiting(start, pool):
    session = start(
        child("read -r x; printf '%s db> ' $x; read -r y; echo got $y; cat"), profile=rd.Profile(ready="db> $")
    )
    waiting = pool.submit(session.send_secret, "never", timeout=600)  # it holds the keyboard until there is a prompt
    person = session.human()
    person.send_text("mine\r")
    person.wait_for("mine db>")
    assert not isinstance(waiting.done() and waiting.exception(), rd.NotSubmittedError)


def test_a_person_overtakes_a_write_that_is_stuck(start, pool, monkeypatch):
    monkeypatch.setattr(queue, "PATIENCE", 0.1)
    session = start(child("stty raw -echo; echo go; head -c 1 >/dev/null; echo begun; sleep 600"))
    session.wait_for("go")
    stuck = pool.submit(session.send_text, "x" * 10**6, timeout=600)
    session.wait_for("begun", anywhere=True)
    session.human().set_access("observe")
    with pytest.raises(rd.NotSubmittedError, match=r"in mid-write.*Some of"):
        stuck.result()


@pytest.mark.parametrize(("level", "error"), [("observe", rd.ReadOnlyError), ("sealed", rd.SealedError)])
def test_less_access_refuses_at_once_and_empties_the_queue(bash, pool, level, error):
    person = holding(bash)
    waiting = enqueue(pool, person, bash.run, "echo queued")
    person.set_access(level)
    assert (type(waiting.exception()), person.queued()) == (error, [])
    for refused in (lambda: bash.send_text("x"), bash.interrupt, lambda: bash.resize(rows=5, cols=5)):
        with pytest.raises(error):
            refused()
    person.set_access("collaborate")
    person.hand_back()
    assert (bash.run("echo again").output, "queued" in bash.capture()) == ("again", False)


def test_sealing_ends_a_wait_and_shows_it_nothing(bash, pool, gate):
    turn = pool.submit(bash.run, f"echo pri''vate; {gate.wait}")
    bash.wait_for("private", anywhere=True)
    bash.human().set_access("sealed")
    error = turn.exception()
    assert (type(error), error.pane, error.output, "private" in str(error)) == (rd.SealedError, None, None, False)


def test_only_a_person_changes_access_or_the_queue(bash):
    for call in (lambda: bash.set_access("observe"), bash.take_over, bash.hand_back, lambda: bash.cancel_queued(1)):
        with pytest.raises(rd.InputError, match="only a person"):
            call()


def test_the_queue_is_bounded(bash, pool, monkeypatch):
    monkeypatch.setattr(queue, "MAX_QUEUED", 2)
    person = holding(bash)
    for _ in range(2):
        enqueue(pool, person, bash.send_enter)
    with pytest.raises(rd.LimitError):
        bash.send_enter()


def test_queued_writes_end_with_the_program(bash, pool):
    person = holding(bash)
    waiting = [enqueue(pool, person, call, "x") for call in (bash.run, bash.send_text)]
    person.send_command("exit")
    assert [type(future.exception()) for future in waiting] == [rd.ExitedError] * 2


def test_the_queue_does_not_show_a_secret(bash, pool):
    with pytest.raises(rd.HumanRequiredError):
        bash.run("read -sp Password: p")
    person = holding(bash)
    for call in (bash.send_secret, bash.send_text):
        enqueue(pool, person, call, "hunter2")
    assert [queued.text for queued in person.queued()] == ["(a secret)"] * 2


@pytest.mark.parametrize("key", ["C-c", "control+c", "\x03"])
def test_ctrl_c_passes_an_unfinished_line_however_it_is_spelled(bash, key):
    person = bash.human()
    person.send_text("echo hum")
    person.hand_back()
    bash.send_keys(key)
    bash.wait_for("^C", anywhere=True)
