"""What macOS and Windows show of a program: only whether it uses the processor."""

import ctypes
import errno
import struct
from types import SimpleNamespace

import pytest

import repldrive as rd
from repldrive.process import usage
from repldrive.process.interface import TerminalView
from repldrive.process.load import Meter, Usage
from tests.support import python, recorded

BURN = "import time\ndef burn(seconds):\n    end = time.time() + seconds\n    while time.time() < end: pass\n"


@pytest.fixture(autouse=True)
def weak_view(monkeypatch):
    monkeypatch.setenv("REPLDRIVE_KERNEL_VIEW", "weak")


def test_the_usual_prompt_is_output_while_the_program_computes(start):
    source = BURN + "while input('> '): print('> ', end='', flush=True); burn(0.5); print('late')"
    assert start(python(source)).run("go").output == "> late"


@recorded
def test_silence_does_not_end_a_turn_while_the_program_computes(start):
    session = start(python(BURN + "while input(): burn(3); print('late')"))
    assert session.run("go").output == "late"


@recorded
def test_a_busy_thread_delays_a_question_and_does_not_hide_it(start):
    source = BURN + "import threading\ninput('> ')\nthreading.Thread(target=burn, args=[60]).start()\ninput('Name? ')"
    with pytest.raises(rd.BlockedError):
        start(python(source)).run("go")


def test_a_verdict_says_when_the_system_would_not_tell(start, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(usage, "of_group", refuse)
    session = start(python("while True: print(input('> ').upper())"))
    assert session.run("go").output == "GO"
    assert session.info().evidence.endswith("(its use of the processor is hidden: Operation not permitted)")


def test_processor_time_counts_only_since_the_last_output_and_over_a_while():
    now, used = 0.0, 5.0
    meter = Meter(lambda: Usage(used), lambda: now)

    def after(seconds, share):
        nonlocal now, used
        now, used = now + seconds, used + seconds * share
        return meter.add_to(TerminalView()).is_computing

    assert [after(0, 0), after(0.05, 1), after(0.06, 1), after(0.01, 0), after(0.2, 0.05)] == [0, 0, 1, 1, 0]
    assert after(0.2, 1)
    meter.restart()
    assert not after(0.2, 1)


def test_libproc_is_read_as_its_header_lays_it_out():
    """<sys/proc_info.h>: six fields of 64 bits, two of them times, and twelve of 32. Apple's chips tick at 24 MHz."""

    def give(buffer, data):
        ctypes.memmove(buffer, data, len(data))
        return len(data)

    def pidinfo(pid, flavor, argument, buffer, size):
        assert (flavor, size) == (4, 96)
        ctypes.set_errno({8: errno.ESRCH, 9: errno.EPERM}.get(pid, 0))
        return give(buffer, struct.pack("6Q12i", 1, 1, 24_000_000, 12_000_000, 1, 1, *[0] * 10, 1, 31)) * (pid == 7)

    library = SimpleNamespace(
        mach_timebase_info=lambda buffer: give(buffer, struct.pack("2I", 125, 3)),
        proc_listpids=lambda kind, group, buffer, size: give(buffer, struct.pack("3i", group, 8, 0)),
        proc_pidinfo=pidinfo,
    )
    assert list(usage.Libproc(library).usages(7)) == [(pytest.approx(1.5), True)]
    with pytest.raises(PermissionError):
        list(usage.Libproc(library).usages(9))
