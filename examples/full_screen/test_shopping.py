"""Run with `pytest examples/full_screen`. The `repldrive` fixture comes with the package, and kills what it starts."""

import sys
from pathlib import Path

import pytest

PROGRAM = [sys.executable, Path(__file__).with_name("shopping.py")]
GREEN = 2


@pytest.fixture
def app(repldrive):
    session = repldrive.new("shopping", PROGRAM, rows=7, cols=30, inherit_env=False)
    session.wait_for("3 to buy")
    session.wait_for_ready()
    return session


def test_the_first_screen(app, repldrive):
    repldrive.assert_snapshot(app)  # `pytest --repldrive-update` stores it in snapshots/
    assert app.snapshot().cell(0, 0).reverse


def test_the_arrows_move_the_cursor(app):
    app.send_keys("Down", "Down", "Up")
    app.wait_for_ready()  # no text changes, so wait until the program reads its next key
    cursor = app.snapshot().cursor
    assert (cursor.row, cursor.col) == (3, 1)


def test_space_ticks_an_item_in_green(app):
    app.send_keys("Down", "Space")
    app.wait_for("2 to buy")  # the lowest row is drawn last, so the rest is there too
    screen = app.snapshot()
    assert screen.lines[3] == "[x] bread"
    assert screen.cell(3, 4).fg == GREEN


def test_a_click_ticks_an_item(app):
    app.click(4, 6)
    app.wait_for("[x] cheese")


def test_the_count_stays_on_the_last_row(app):
    app.resize(rows=12, cols=40)
    app.wait_for("[ ] cheese" + "\n" * 7 + "3 to buy", anywhere=True)
    assert app.snapshot().lines[11] == "3 to buy"


@pytest.mark.parametrize(("keys", "exit_code"), [([], 1), (["Space", "Down"] * 3, 0)])
def test_the_exit_code_says_whether_all_was_bought(app, keys, exit_code):
    app.send_keys(*keys, "q")
    assert app.wait_for_exit() == exit_code
