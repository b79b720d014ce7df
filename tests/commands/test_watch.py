"""`ls --watch`, driven by repldrive itself."""

import re

import pytest

import repldrive as rd
from tests.servers import REPLDRIVE, cli
from tests.support import BASH, PLAIN_ENV, program, python


@pytest.fixture
def new(servers, tmp_path):
    with rd.Table() as table, rd.serve(table=table):
        yield lambda name, argv: table.new(name, argv, rows=10, cols=60, env=PLAIN_ENV, cwd=tmp_path)


@pytest.fixture
def watch(new, start):
    return start([*REPLDRIVE, "ls", "--watch"], rows=20, cols=90)


def sees(session, pattern):
    session.wait_for(re.compile(pattern, re.MULTILINE), anywhere=True)


def test_sessions_come_change_and_go_and_those_that_need_someone_are_first(new, watch):
    work, asks = new("work", BASH), new("asks", BASH)
    sees(watch, r"^  work +bash +ready +\d+s +\$\n  asks ")
    asks.send_command("read -p 'Continue? [y/N] '")
    sees(watch, r"^! asks +bash +input +\d+s +Continue\? \[y/N\]\n  work ")
    sees(watch, "1 needs you")
    watch.send_text("/wor\r")
    sees(watch, r"LAST\n  work .*\n\n")
    work.kill()
    sees(watch, r"LAST\n\n")
    watch.send_text("q")
    assert watch.wait_for_exit() == 0


def test_a_menu_and_a_password_are_answered_in_place(new, watch):
    menu = new("menu", program("menu", 0, "Proceed?", "1. Yes", "2. No"))
    sees(watch, "^2  No")
    login = new("login", python("import getpass; print('reversed', getpass.getpass()[::-1]); input()"))
    sees(watch, r"^! menu .* [1-9]s .*\n! login ")
    watch.send_text("2")
    menu.wait_for("chose 2. No", anywhere=True)
    watch.send_text("na")
    sees(watch, r"Password \(not shown\)")
    watch.send_text("qn/1")
    watch.paste("é")
    watch.send_text("\r")
    login.wait_for("reversed é1/nq", anywhere=True)
    assert "qn/1" not in watch.capture()


def test_enter_attaches_and_detaching_comes_back(new, watch):
    work = new("work", BASH)
    sees(watch, "work +bash +ready")
    for number in (6, 7):
        watch.send_text("\r")
        sees(watch, r"^ work \|")
        watch.send_text(f"echo $(({number} * 7))\r\x1dd")
        sees(watch, f"NAME +PROGRAM[\\s\\S]*^{number * 7}$")
    watch.send_text("q")
    assert (watch.wait_for_exit(), watch.capture(), work.has()) == (0, "", True)


def test_it_needs_a_server_and_a_terminal(servers):
    assert "is not running" in cli("ls", "--watch").stderr
    with rd.Table() as table, rd.serve(table=table):
        assert "needs a terminal" in cli("ls", "--watch").stderr
