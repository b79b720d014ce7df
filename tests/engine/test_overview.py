"""The overview's requests, which the panel and `ls --watch` are made of."""

import asyncio
import gc
import weakref

import pytest

import repldrive as rd
from repldrive.api.calling import without_loop
from repldrive.engine.sharing import arbiter
from repldrive.protocol import persons
from repldrive.protocol import requests as r
from repldrive.protocol.overview import Respond, Survey
from tests.support import PYTHON, child, need, program, python


class Supervisor:
    def __init__(self, table):
        self.caller = table._aio._call.acting_as(r.Actor.HUMAN)
        self.overview, self.summaries = None, {}

    def call(self, request, timeout=30):
        return without_loop(self.caller.run(asyncio.wait_for(self.caller.client.handle(request), timeout)))

    def survey(self, timeout=30):
        self.overview = self.call(Survey(self.overview and self.overview.moment), timeout)
        self.summaries |= {summary.ref.name: summary for summary in self.overview.changed}
        return self.overview

    def until(self, session, accept):
        while not ((summary := self.summaries.get(session.name)) and accept(summary)):
            self.survey()
        return summary

    def need_of(self, session, other_than=None):
        return self.until(session, lambda summary: summary.need and summary.need != other_than).need

    def respond(self, session, need, how=None, labels=(), text=None):
        self.call(Respond(session.name, need.dialog.id, how or need.how, list(labels), text))


@pytest.fixture
def supervisor(repldrive):
    return Supervisor(repldrive)


def test_only_what_has_changed_is_sent_and_nothing_while_nothing_does(supervisor, bash, start):
    other = start(PYTHON)
    for session in (bash, other):
        supervisor.until(session, lambda summary: summary.status.phase == "ready" and summary.lines)
    with pytest.raises(TimeoutError):
        supervisor.survey(timeout=0.5)
    bash.send_command("echo $((6 * 7))")
    assert [summary.ref.name for summary in supervisor.survey().changed] == [bash.name]
    assert supervisor.until(bash, lambda summary: len(summary.lines) == 3).lines == ["$ echo $((6 * 7))", "42", "$"]
    other.send_command("exit(3)")
    assert supervisor.until(other, lambda summary: summary.status.phase == "exited").status.exit_code == 3
    other.kill()
    assert supervisor.survey().ids == [supervisor.summaries[bash.name].ref.id]


def test_a_killed_session_is_not_kept():
    with rd.Table() as table:
        supervisor = Supervisor(table)
        supervisor.until(table.new("py", PYTHON), lambda summary: summary.lines)
        kept = weakref.ref(supervisor.caller.client.engine.table.sessions()[0])
        table.kill("py")
        supervisor.survey()
        table.list_sessions()
        gc.collect()
        assert kept() is None


def test_it_is_for_a_person_only(repldrive, bash):
    for request in (Survey(None), Respond(bash.name, "dialog-0-00000000", "interrupt", [])):
        with pytest.raises(rd.InputError, match="only a person"):
            without_loop(repldrive._aio._call(request))


@pytest.mark.parametrize(
    ("script", "how"),
    [
        ("read -p 'Continue? [y/N] ' x", "text"),
        ("read -n1 -p 'Continue? [y/N] ' x", "text"),
        ('read -p "Name $n: " x', "text"),
        ("echo 'Who is it?'; read x", "text"),
        ("read -sp 'Password: ' x", "secret"),
    ],
)
@pytest.mark.parametrize("is_own_program", [False, True])
def test_every_question_is_a_need_and_is_answered_once(supervisor, bash, start, script, how, is_own_program):
    script = f'for n in 1 2; do {script}; echo " got$n=$x."; done; sleep 600'
    session = start(child(script)) if is_own_program else bash
    if not is_own_program:
        bash.send_command(script)
    first = supervisor.need_of(session)
    assert first.how == how
    supervisor.respond(session, first, text="y")
    second = supervisor.need_of(session, other_than=first)
    for way in (how, "interrupt"):
        with pytest.raises(rd.NotSubmittedError, match="no longer asking"):
            supervisor.respond(session, first, way, text="")
    supervisor.respond(session, second, text="n")
    session.wait_for("got2=n.", anywhere=True)
    assert "got1=y." in session.capture()


def test_an_answer_for_a_question_that_has_gone_is_no_command(supervisor, bash):
    bash.send_command("read -p 'Name? ' x")
    asked = supervisor.need_of(bash)
    bash.interrupt()
    with pytest.raises(rd.NotSubmittedError, match="no longer asking"):
        supervisor.respond(bash, asked, text="echo leaked")
    assert "leaked" not in bash.capture()


def test_of_two_answers_at_once_one_is_given(supervisor, start):
    session = start(child(r"""for n in 1 2; do printf 'Which?\n❯ 1. Red\n  2. Blue\n'; read x; echo "got$n"; done"""))
    request = Respond(session.name, supervisor.need_of(session).dialog.id, "option", ["Blue"])

    async def twice():
        return await asyncio.gather(*(supervisor.caller.client.handle(request) for _ in "12"), return_exceptions=True)

    assert {type(outcome) for outcome in without_loop(supervisor.caller.run(twice()))} == {
        type(None),
        rd.NotSubmittedError,
    }
    assert "got2" not in session.capture()


def test_a_prompt_a_command_at_work_and_the_persons_own_pager_need_nobody(supervisor, bash, start):
    sessions = {"ready": start(PYTHON), "busy": start(python("import time; print('Working'); time.sleep(600)"))}
    sessions["busy"].send_enter()
    bash.human().send_text(f"seq 999 | LESS= {need('less')}\r")
    for phase, session in {**sessions, "input": bash}.items():
        assert supervisor.until(session, lambda summary, phase=phase: summary.status.phase == phase).need is None


def test_an_answer_that_was_begun_in_the_terminal_is_left_to_it(supervisor, bash):
    bash.send_command("read -p 'Name? ' x")
    asked = supervisor.need_of(bash)
    bash.human().send_text("Ad")
    assert supervisor.need_of(bash, other_than=asked).how == "terminal"


def test_checkboxes_are_ticked_exactly(supervisor, start):
    script = 'whiptail --checklist Pick 12 40 3 a "" on b "" off c "" off 2>picked; echo "picked $(<picked)"; read'
    need("whiptail")
    session = start(child(script))
    asked = supervisor.need_of(session)
    assert (asked.how, asked.checkboxes, asked.dialog.checked) == ("ticks", ["a", "b", "c"], ["a"])
    supervisor.respond(session, asked, labels=["c"])
    session.wait_for('picked "c"', anywhere=True)


def test_a_kept_keyboard_outlasts_its_viewer_but_not_for_ever(supervisor, bash, monkeypatch):
    supervisor.call(persons.TakeOver(bash.name, 0, keep=True))
    monkeypatch.setattr(arbiter, "GRACE", 1.5)
    with pytest.raises(TimeoutError):
        supervisor.call(persons.KeepKeyboard(bash.name), timeout=0.1)
    with pytest.raises(rd.WaitTimeoutError, match="hand the keyboard back"):
        bash.send_text("x", timeout=0.1)
    assert bash.run("echo back").output == "back"
    supervisor.call(persons.KeepKeyboard(bash.name))  # too late, so it returns, and takes nothing
    assert bash.info().keyboard == "agent"


def test_hand_back_says_what_came_of_it(supervisor, bash):
    person, hand_back = bash.human(), persons.HandBack(bash.name)
    assert supervisor.call(hand_back) == "The agent had the keyboard already."
    person.send_text("echo half")
    assert "your line is unfinished" in supervisor.call(hand_back)
    supervisor.until(bash, lambda summary: summary.status.hold == "line")
    person.wait_for("echo half", anywhere=True)
    person.send_keys("C-u")
    person.wait_until_gone("echo half")
    person.wait_for_ready()
    assert supervisor.call(hand_back) == "The agent has the keyboard again."


def test_a_menu_is_a_need_with_its_options(supervisor, start):
    session = start(program("menu", 0, "Proceed?", "1. Yes", "2. No"))
    asked = supervisor.need_of(session)
    assert (asked.how, asked.dialog.options) == ("option", ["Yes", "No"])
    supervisor.respond(session, asked, labels=["No"])
    supervisor.until(session, lambda summary: not summary.need and "chose 2. No" in summary.lines)
