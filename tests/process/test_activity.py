"""The kernel's view, of a process that moves on while it is being looked at."""

import os

import pytest

from repldrive.process import activity
from repldrive.process.interface import Activity
from tests.support import child


@pytest.mark.skipif(not activity.is_available(), reason="only Linux shows this")
def test_a_descriptor_that_becomes_the_terminal_after_its_read_is_no_reader(start, gate, monkeypatch):
    session = start(child(f"echo begun; {gate.wait}; echo over; exec sleep 600"))
    session.wait_for("begun")
    pid, is_terminal = session.info().pid, activity._is_terminal
    device = os.stat(f"/proc/{pid}/fd/1").st_rdev
    writer = os.open(gate.path, os.O_WRONLY)

    def moving_on(path, device):
        monkeypatch.undo()
        os.close(writer)
        session.wait_for("over")
        return is_terminal(path, device)

    monkeypatch.setattr(activity, "_is_terminal", moving_on)
    while activity._is_terminal is moving_on:
        assert activity.activity(pid, pid, device, canonical=True) is Activity.WORKING
