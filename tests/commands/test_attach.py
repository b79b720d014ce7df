"""`attach`, driven by repldrive itself, and inside real tmux."""

import re
import shlex
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

import repldrive as rd
from repldrive.console.keystrokes import Keystrokes, Mouse, Pasted
from repldrive.formats.painting import Painter, crop
from repldrive.vt.styled import pack
from tests.servers import REPLDRIVE, server_process, suspend
from tests.support import BASH, PLAIN_ENV, child, need, program, terminal

PREFIX = "\x1d"


@pytest.fixture
def shared(servers):
    """Starts a session in a table that is being served."""
    with rd.Table() as table, rd.serve(table=table):
        yield lambda argv, **options: table.new("s", argv, **{"rows": 10, "cols": 60, "env": PLAIN_ENV} | options)


@pytest.fixture
def attach(start):
    def attach(*flags, rows=11, cols=60):
        viewer = start([*REPLDRIVE, "attach", "s", *flags], rows=rows, cols=cols)
        viewer.wait_for(re.compile(r"^ s \|"), anywhere=True)
        return viewer

    return attach


def sees(session, text):
    session.wait_for(text, anywhere=True)


def test_vim_with_colours_wide_characters_and_the_mouse(shared, attach, tmp_path):
    (path := tmp_path / "a.py").write_text("import os\n# 中文 ❯\nlast = 1\n")
    settings = "set nocp enc=utf-8 mouse=a ttymouse=sgr noswapfile ruler | syntax on"
    session = shared([need("vim"), "-u", "NONE", "-i", "NONE", "--cmd", settings, path])
    viewer = attach()
    sees(viewer, "last = 1")
    viewer.click(2, 5)
    sees(viewer, "3,6")
    viewer.send_keys("Up", "A")
    sees(viewer, "INSERT")
    viewer.paste(" é")
    sees(viewer, "❯ é")
    ours, theirs = viewer.snapshot(), session.snapshot()
    cells = [(row, col) for row in range(3) for col in range(14)]
    assert [ours.cell(*at) for at in cells] == [theirs.cell(*at) for at in cells]
    assert ours.cell(0, 0).fg is not None
    viewer.send_keys("Escape")
    viewer.wait_until_gone("INSERT")
    viewer.send_text(":wq\r")
    assert (viewer.wait_for_exit(), path.read_text().splitlines()[1]) == (0, "# 中文 ❯ é")
    assert viewer.capture().endswith("[s exited with code 0]")


def test_keys_arrive_once_and_in_the_programs_modes(shared, attach):
    session = shared(program("keys", "\x1b[?1h\x1b[?2004h\x1b[?1000h\x1b[6n"), rows=20)
    session.wait_for("read")
    viewer = attach(rows=21)
    for send, expected in [
        (lambda: viewer.send_keys("Up"), r"b'\x1bOA'"),
        (lambda: viewer.paste(f"a{PREFIX}d"), r"b'\x1b[200~a\x1dd\x1b[201~'"),
        (lambda: viewer.send_text(PREFIX * 2), r"b'\x1d'"),
        (lambda: viewer.send_text("\x1b[<0;3;2M"), r"""b'\x1b[M #"'"""),
        (lambda: viewer.send_keys("C-c"), r"b'\x03'"),
    ]:
        send()
        sees(session, expected)
    assert session.capture().count("read") == 6  # the first is the one answer to its query


def test_read_only_and_several_viewers(shared, attach):
    session = shared(BASH)
    watcher, typist = attach("--read-only"), attach()
    watcher.send_text("echo no\r")
    sees(watcher, "nothing was sent")
    typist.send_text("echo $((6 * 7))\r")
    sees(watcher, "42")
    watcher.send_text(PREFIX + "d")
    assert (watcher.wait_for_exit(), watcher.capture(), typist.has()) == (0, "[detached from s]", True)
    assert "no" not in session.capture()


def test_a_small_viewer_follows_the_cursor_and_resizes_only_when_asked(shared, attach):
    session = shared(BASH, rows=30, cols=100)
    session.run("seq 20")
    viewer = attach(rows=6, cols=40)
    assert viewer.snapshot().lines[:5] == ["17", "18", "19", "20", "$"]
    viewer.send_text("echo " + "x" * 60 + "END")
    sees(viewer, "xEND")
    assert (session.info().rows, session.info().cols) == (30, 100)
    viewer.send_text(f"\x15{PREFIX}rstty size\r")
    sees(viewer, "5 40")
    follower = attach("--resize", rows=13, cols=70)
    follower.resize(rows=16, cols=50)
    follower.send_text("stty size\r")
    sees(follower, "15 50")


def test_scrollback(shared, attach):
    session = shared(BASH)
    session.run("seq 1000 1500")
    viewer = attach()
    viewer.send_text(PREFIX + "[g")
    sees(viewer, "$ seq 1000 1500\n1000")
    viewer.scroll(1)
    sees(viewer, "row 4 of")
    viewer.send_text("/12.4\r")
    sees(viewer, "1204")
    viewer.send_text("nn")
    sees(viewer, "1224")
    viewer.send_text("q")
    sees(viewer, "1500\n$")
    assert session.info().keyboard == "agent"


def test_a_stopped_viewer_does_not_slow_the_session(shared, attach):
    session = shared(BASH, rows=50, cols=200)
    viewer = attach(rows=51, cols=200)
    suspend(psutil.Process(viewer.pid))
    noise = "for n in $(seq 300); do head -c 7000 /dev/urandom | base64 -w 199; sleep 0.003; done; echo fini''shed"
    assert session.run(noise).output.endswith("finished")
    psutil.Process(viewer.pid).resume()
    sees(viewer, "finished")


def test_a_program_that_does_not_read_cannot_keep_the_viewer(shared, attach):
    shared(child("stty raw -echo; echo deaf; sleep 600")).wait_for("deaf")
    viewer = attach()
    viewer.send_text("x" * 200_000 + PREFIX + "d")
    assert viewer.wait_for_exit() == 0


def test_a_keystroke_takes_the_keyboard_and_the_queue_shows(shared, attach):
    session = shared(BASH)
    session.wait_for_ready()
    viewer = attach("--lease", "600", cols=100)
    viewer.send_text("echo hum")
    sees(viewer, "a person has the keyboard")
    with ThreadPoolExecutor() as pool:
        first = pool.submit(session.run, "echo first")
        sees(viewer, "1 queued: echo first")
        second = pool.submit(session.run, "echo second")
        sees(viewer, "2 queued")
        viewer.send_text(f"{PREFIX}c\r{PREFIX}h")
        assert (type(first.exception()), second.result().output) == (rd.NotSubmittedError, "second")
    viewer.send_text(PREFIX + "a")
    sees(viewer, "access is now: observe")
    assert session.capture() == "$ echo hum\nhum\n$ echo second\nsecond\n$"


def test_the_whole_queue_can_be_read_and_hand_back_says_why_it_waits(shared, attach):
    session = shared(BASH)
    session.wait_for_ready()
    viewer = attach("--lease", "600", cols=100)
    viewer.send_text("echo hum")
    sees(viewer, "a person has the keyboard")
    with ThreadPoolExecutor() as pool:
        pool.submit(session.run, f"if true; then\n    echo \u202e {'x' * 600} the end\nfi")
        sees(viewer, "1 queued")
        viewer.send_text(PREFIX + "q")
        sees(viewer, "if true; then\n    echo \\u202e xxx")
        viewer.send_text("G")
        sees(viewer, "the end\nfi")
        viewer.send_text(f"q{PREFIX}h")
        sees(viewer, "your line is unfinished")
        session.kill()


WAYS_OUT = {
    "detach": lambda viewer, process, session: viewer.send_text(PREFIX + "d"),
    "exit": lambda viewer, process, session: session.kill(),
    "server killed": lambda viewer, process, session: server_process().kill(),
    **{
        number.name: lambda viewer, process, session, number=number: process.send_signal(number)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT)
    },
}


@pytest.mark.parametrize("way", WAYS_OUT)
def test_the_terminal_is_restored(server, start, way):
    session = server.new("s", program("keys", "\x1b[?1h\x1b=\x1b[?2004h\x1b[?1003h\x1b[?25l\x1b[31m"))
    script = f"echo mine; before=$(stty -g); {shlex.join(REPLDRIVE)} attach s; [ $before = $(stty -g) ] && echo same"
    viewer = start(child(script))
    sees(viewer, "listening")
    assert "MOUSE_MOTION" in viewer.snapshot().modes
    WAYS_OUT[way](viewer, psutil.Process(viewer.pid).children()[0], session)
    viewer.wait_for_exit()
    after = viewer.snapshot()
    assert (after.modes, after.lines[0], after.text[-4:]) == (("AUTO_WRAP", "CURSOR_VISIBLE"), "mine", "same")
    assert (after.cell(after.cursor.row - 1, 0).fg, "Traceback" in after.text) == (None, False)


def test_inside_real_tmux(shared, servers, start):
    session = shared(BASH)
    tmux = [need("tmux"), "-u", "-f", "/dev/null", "-S", str(servers / "tmux")]
    outer = start([*tmux, "new-session", shlex.join([*REPLDRIVE, "attach", "s"])], rows=12, cols=60)
    try:
        sees(outer, "detaches")
        outer.send_text("printf '\\e[32m%s\\e[0m\\n' 中$((6 * 7))\r")
        sees(outer, "中42")
        assert (outer.snapshot().cell(1, 0).fg, outer.snapshot().lines[1]) == (2, session.snapshot().lines[1])
        outer.send_text(PREFIX + "d")
        assert (outer.wait_for_exit(), session.has()) == (0, True)
    finally:
        subprocess.run([*tmux, "kill-server"], capture_output=True)


PIECES = ["a", "é", "中", " ", "\x1b[31m", "\x1b[44m", "\x1b[0m", "\r\n", "\x1b[K", "\x1b[A", "\x1b[2J"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), max_size=4), st.integers(0, 5))
def test_painting_what_changed_gives_the_same_cells(bursts, left):
    source, viewer, painter = terminal(""), terminal("\x1b[?7l", cols=5), Painter()
    for burst in bursts:
        source.feed(burst.encode())
        whole = source.snapshot()
        lines = [crop(pack(row, row.used_width), left, 5) for row in whole._rows]
        viewer.feed(painter.paint(lines, None).encode())
        part = viewer.snapshot()
        for row, col in ((row, col) for row in range(4) for col in range(5)):
            cell = whole.cell(row, left + col)
            is_cut = (col, cell.width) in ((0, 0), (4, 2))
            assert part.cell(row, col).char == " " if is_cut else part.cell(row, col) == cell


@given(st.lists(st.integers(0, 40), max_size=6))
def test_keys_are_told_apart_wherever_a_read_ends(cuts):
    data = b"a\x1b[<0;12;3M\x1b[200~x\x1d\x1b[201~\x1b[5~"
    cuts = sorted({cut for cut in cuts if not data[:cut].endswith((b"\x1b", b"\x1b[")) or 17 < cut < 25})
    keystrokes = Keystrokes()
    keys = [key for a, b in zip([0, *cuts], [*cuts, None], strict=True) for key in keystrokes.split(data[a:b])]
    assert [key for key in keys if not isinstance(key, Pasted)] == [b"a", Mouse(0, 2, 11, False), b"\x1b[5~"]
    assert b"".join(key.data for key in keys if isinstance(key, Pasted)) == b"\x1b[200~x\x1d\x1b[201~"
