"""Clients in control mode that are slow, hasty or on a terminal. `scripts/control.bash` has the usual ones."""

import re
import subprocess

import pytest

from repldrive.tmux.control_output import MAX_BEHIND
from tests.tmux.driving import servers  # noqa: F401 (a fixture)

FLOOD = f"head -c {MAX_BEHIND + 2**22} /dev/zero | tr '\\0' x | fold -w 79; tmux wait -S flooded; cat"


@pytest.fixture
def client(tmux):
    started = []

    def start(*words):
        started.append(subprocess.Popen(["tmux", "-C", *words], stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        return started[-1]

    yield start
    for each in started:
        with each:
            each.kill()


def tell(client, line):
    client.stdin.write(line.encode() + b"\n")
    client.stdin.flush()


def until(client, start):
    lines = []
    for line in client.stdout:
        lines.append(line.removesuffix(b"\n"))
        if line.startswith(start):
            return lines
    pytest.fail(f"it ended with {lines[-3:]}")


def printed(lines):
    escaped = b"".join(line.split(b" ", 2)[2] for line in lines if line.startswith(b"%output "))
    return re.sub(rb"\\([0-7]{3})", lambda found: bytes([int(found[1], 8)]), escaped)


def test_every_byte_of_a_pane_comes_from_its_first_to_its_last(client, tmp_path):
    (tmp_path / "all").write_bytes(data := bytes(byte for byte in range(256) if byte not in b"\n\x1b\x05") * 2000)
    assert printed(until(client("new", "cat all"), b"%exit")) == data


def test_commands_that_are_piped_in_are_all_answered_in_order(tmux):
    tmux("new", "-d", "cat")
    replies = tmux("-C", "attach", stdin="".join(f"display -p n{n}\n" for n in range(300))).splitlines()
    assert [line for line in replies if line[0] != "%"] == [f"n{n}" for n in range(300)]
    assert (sum(line.startswith("%end") for line in replies), replies[-1]) == (301, "%exit")


def test_one_that_stops_reading_slows_no_pane_and_is_told_why_it_is_dropped(tmux, client):
    stalled = client("new", FLOOD)
    until(stalled, b"%session-changed")
    tmux("wait", "flooded")
    lines = until(stalled, b"%exit")
    assert lines[-1] == b"%exit too far behind"
    assert len(printed(lines)) < MAX_BEHIND / 4


def test_with_pause_after_its_pane_is_paused_and_can_be_continued(tmux, client):
    stalled = client("new", "-f", "pause-after=600", FLOOD)
    until(stalled, b"%session-changed")
    tmux("wait", "flooded")
    until(stalled, b"%pause %0")
    tell(stalled, "refresh-client -A '%0:continue'")
    until(stalled, b"%continue %0")
    tell(stalled, "send again")
    assert re.fullmatch(rb"%extended-output %0 \d+ : a[gain]*", until(stalled, b"%extended-output")[-1])


def test_on_a_terminal_it_is_one_control_string_and_the_terminal_is_put_back(tmux, repldrive, tmp_path):
    script = "tmux -CC new 'echo hello; tmux wait -S started; cat' >said; stty -a | grep -o ' icanon'"
    tmux("start", ";", "set", "exit-empty", "off")
    terminal = repldrive.new("terminal", ["sh", "-c", script])
    tmux("wait", "started")
    tmux.wait_for("hello")
    terminal.send_text("detach\r")
    assert (terminal.wait_for_exit(), terminal.capture()) == (0, " icanon")
    said = (tmp_path / "said").read_bytes()
    assert re.fullmatch(rb"(?s)\x1bP1000p%begin .*%output %0 hello.*\r\n%exit\r\n\x1b\\", said)


def test_one_that_is_killed_is_detached(tmux, client):
    tmux("new", "-d", "cat", ";", "set-hook", "-g", "client-detached", "wait -S gone")
    until(killed := client("attach"), b"%session-changed")
    killed.kill()
    assert tmux("wait", "gone", ";", "lsc") == ""
