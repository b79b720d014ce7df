"""A person at `tmux attach`: what is drawn, and where keys and the mouse go."""

import re
import subprocess
import sys

import pytest

import repldrive as rd
from tests.support import program
from tests.tmux.driving import servers  # noqa: F401 (a fixture)

#: It says who it is, and then who got each line.
ECHO = "stty -echo; echo {0} here; while read -r line; do echo {0}:$line; done"


@pytest.fixture
def attach(tmux, repldrive):
    def attach(*words, rows=9, cols=41):
        terminal = repldrive.new("terminal", ["tmux", "attach", *words], rows=rows, cols=cols)
        sees(terminal, "here")
        return terminal

    tmux("new", "-d", "-s", "s", "-n", "w", ECHO.format("a"), ";", "set", "status-right", "")
    return attach


@pytest.fixture
def team(tmux, attach):
    """One pane on the left, and two on the right."""
    terminal = attach()
    tmux("splitw", "-h", ECHO.format("b"), ";", "splitw", ECHO.format("c"))
    sees(terminal, "b here", "c here")
    return terminal


def sees(terminal, *texts):
    for text in texts:
        terminal.wait_for(text, anywhere=True)


def mouse(terminal, *events):
    terminal.send_text("".join(f"\x1b[<{button};{col + 1};{row + 1}{end}" for button, row, col, end in events))


def test_every_pane_is_drawn_with_its_border_and_title(tmux, team):
    tmux("set", "pane-border-status", "top", ";", "set", "pane-border-format", " #T ")
    for pane, title in enumerate(["lead", "中文", "last"]):
        tmux("selectp", "-t", pane, "-T", title)
    sees(team, " last ")
    assert team.capture().splitlines() == [
        "── lead ────────────┬── 中文 ────────────",
        "a here              │b here",
        "                    │",
        "                    │",
        "                    ├── last ────────────",
        "                    │c here",
        "                    │",
        "                    │",
        "[s] 0:w*",
    ]
    cursor = team.snapshot().cursor
    assert (cursor.row, cursor.col) == (6, 21)


def test_keys_that_come_in_one_read_each_reach_the_pane_that_is_active_by_then(team):
    team.send_text("1\r\x02\x1b[A2\r\x02o3\r\x02;4\r\x02\x1b[D5\r")
    sees(team, "a:5", "b:4", "c:3")
    assert sorted(re.findall(r"\w:\d", team.capture())) == ["a:5", "b:2", "b:4", "c:1", "c:3"]


def test_a_pane_is_zoomed_and_put_back(tmux, team):
    team.send_keys("C-b", "z")
    sees(team, "w*Z")
    assert ("a here" in team.capture(), tmux.show("#{pane_width}x#{pane_height}")) == (False, "41x8")
    team.send_keys("C-b", "z")
    sees(team, "a here")


def test_a_click_selects_a_pane(team):
    team.click(1, 3)
    team.send_text("left\r")
    sees(team, "a:left")


def test_a_program_gets_the_mouse_in_its_own_coordinates(tmux, team):
    tmux("respawnp", "-k", r"stty raw -echo; printf '\033[?1000;1006hready '; cat -v")
    sees(team, "ready")
    team.click(6, 25)
    sees(team, "ready ^[[<0;5;2M")


def test_with_the_mouse_on_a_border_is_dragged_and_text_is_copied(tmux, team):
    tmux("set", "mouse", "on", ";", "set-hook", "-g", "pane-set-clipboard", "wait -S copied")
    mouse(team, (0, 2, 20, "M"), (32, 2, 15, "M"), (32, 2, 10, "M"), (0, 2, 10, "m"))
    sees(team, "a here    │b here")
    mouse(team, (0, 0, 13, "M"), (32, 0, 15, "M"), (32, 0, 17, "M"), (0, 0, 17, "m"))
    assert tmux("wait", "copied", ";", "showb") == "here"


def test_it_scrolls_back_searches_and_then_types_again(tmux, attach):
    terminal = attach()
    terminal.send_text("".join(f"{n}\r" for n in range(50)))
    sees(terminal, "a:49")
    terminal.send_text("\x02[\x12a:17\r")
    sees(terminal, "a:17")
    assert tmux.show("#{pane_mode} #{copy_cursor_line}") == "copy-mode a:17"
    terminal.send_text("qtyped\r")
    sees(terminal, "a:typed")


def test_a_prompt_takes_its_keys_and_a_kill_is_confirmed(tmux, team):
    team.send_text('\x02,\x15say "hi"; $HOME\r\x02xnkept\r')
    sees(team, "c:kept", 'say "hi"; ')
    team.send_text("\x02xyafter\r")
    sees(team, "b:after")
    assert tmux.show("#{window_panes}") == "2"


def test_a_menu_and_the_tree_run_what_is_picked(tmux, attach):
    terminal = attach()
    tmux(
        "neww",
        "-d",
        "-n",
        "other",
        ECHO.format("b"),
        ";",
        "bind",
        "m",
        "menu one 1 'send one Enter' two 2 'send two Enter'",
    )
    terminal.send_keys("C-b", "m")
    sees(terminal, "two")
    terminal.send_keys("Down", "Enter")
    sees(terminal, "a:two")
    terminal.send_keys("C-b", "w", "Down", "Enter")
    sees(terminal, "b here")


def test_a_popup_runs_its_command_takes_the_keys_and_gives_its_status(tmux, attach, server):
    terminal = attach()
    words = ["tmux", "popup", "-E", "-w", "22", "-h", "5", "-T", "ask", "stty size; read code; exit $code"]
    with subprocess.Popen(words) as caller:
        sees(terminal, "┌─ask", "│3 20")
        terminal.send_text("7\r")
    assert caller.returncode == 7
    terminal.send_text("back\r")
    sees(terminal, "a here\na:back")


def test_a_popups_program_ends_with_its_client(tmux, attach, server):
    terminal = attach()
    with subprocess.Popen(["tmux", "popup", "echo inside; cat"]) as caller:
        sees(terminal, "inside")
        popup = server.get("s%popup")
        terminal.kill()
    assert caller.returncode == 129
    with pytest.raises(rd.ExitedError):
        popup.wait_for("never")


def test_a_title_or_a_name_cannot_command_the_terminal(tmux, attach):
    terminal = attach()
    tmux("set", "status-right", "#T#{@raw}", ";", "set", "@raw", "\x1b]2;owned\a\x1b[2Jend")
    sees(terminal, "end")
    assert (terminal.info().title, terminal.capture().splitlines()[0]) == ("", "a here")


def test_a_reader_can_only_look_and_leave(tmux, attach):
    terminal = attach("-r")
    terminal.send_text("typed\r\x02%\x02:kill-server\r\x02d")
    assert terminal.wait_for_exit() == 0
    assert (tmux.show("#{window_panes}"), tmux("capturep", "-p").strip()) == ("1", "a here")


def test_a_client_that_never_reads_its_terminal_can_still_type(tmux):
    noise = "import os, select\nwhile not select.select([0], [], [], 0)[0]: print(os.urandom(3000).hex())"
    tmux("new", "-d", "-x", 500, "-y", 500, f"{sys.executable} -c '{noise}'; while read x; do tmux wait -S $x; done")
    tmux("set-hook", "client-attached", "wait -S attached")
    with subprocess.Popen(program("holder", "tmux", "attach"), stdin=subprocess.PIPE, text=True) as holder:
        tmux("wait", "attached")
        for word in ("one", "two", "three"):
            # Each change of size repaints all of it, which is more than the terminal and the socket hold.
            print(f"size {1000 + len(word)} 1000\ntype {word}\\r", file=holder.stdin, flush=True)
            tmux("wait", word)
        assert tmux.show("#{pane_height} #{session_attached}") == "1004 1"
        tmux("set-hook", "client-detached", "wait -S detached")
    assert tmux("wait", "detached", ";", "display", "-p", "#{session_attached}") == "0"


def test_an_attached_client_obeys_the_prefix_and_bindings_of_a_tmux_conf(tmux, tmp_path, repldrive):
    (tmp_path / ".tmux.conf").write_text(
        "set -g prefix C-a\nbind d if -F 1 {\n  neww -n made 'echo second; cat' # a comment\n}\nbind q detach\n"
    )
    terminal = repldrive.new("terminal", ["tmux", "new", "-s", "a", "echo first; cat"], rows=10, cols=40)
    terminal.wait_for("first", anywhere=True)
    terminal.send_keys("C-a", "d")
    terminal.wait_for("second", anywhere=True)
    assert "1:made*" in terminal.capture().splitlines()[9]
    terminal.send_keys("C-a", "q")
    assert (terminal.wait_for_exit(), terminal.capture()) == (0, "[detached (from session a)]")


def test_the_status_line_follows_its_options(tmux, attach):
    terminal = attach(cols=50)
    tmux("neww", "-d", "-n", "v", "cat", ";", "set", "-g", "window-status-current-style", "fg=red,bold")
    tmux(
        "set", "status-left", "a long, long name", ";", "set", "status", "2", ";", "set", "status-right", "#(echo ran)"
    )
    sees(terminal, "ran")
    assert terminal.capture().splitlines()[7:] == [f"{'a long, lo0:w* 1:v':47}ran", f"{'0[50x7]':>28}"]
    cells = [terminal.snapshot().cell(7, col) for col in (0, 10, 15)]
    assert [(cell.fg, cell.bold) for cell in cells] == [(0, False), (1, True), (0, False)]


def test_hooks_follow_the_focus_and_the_server_can_end_with_its_last_client(tmux, team):
    tmux("set-hook", "-g", "pane-focus-out", "set -gF @left '#D'", ";", "set", "exit-unattached", "on")
    tmux("set-hook", "-g", "pane-focus-in", "set -gF @entered '#D'; wait -S moved")
    team.send_keys("C-b", "Left")
    assert tmux("wait", "moved", ";", "display", "-p", "#{@left} #{@entered}") == "%2 %0"
    team.send_keys("C-b", "d")
    team.wait_for_exit()
    assert tmux.error("ls").startswith("no server running")


def test_a_message_can_outlast_keys(tmux, attach):
    terminal = attach()
    tmux("display", "-N", "-d", "600000", "it stays")
    terminal.send_text("key\r")
    sees(terminal, "a:key")
    assert terminal.capture().endswith("it stays")


def test_a_pane_is_picked_by_its_number_and_a_dead_one_says_so(tmux, team):
    tmux("set", "remain-on-exit", "on", ";", "set", "display-panes-time", "600000")
    team.send_text("\x02q0picked\r\x04")
    sees(team, "a:picked", "Pane is dead")
    assert "dead" not in tmux("capturep", "-p")
