"""Where we differ from tmux, or do more: the library beside it, its limits, and what it refuses."""

import json
import subprocess
import sys

import pytest

from tests.servers import cli
from tests.tmux.driving import servers  # noqa: F401 (a fixture)


def test_panes_are_listed_and_the_library_drives_them(tmux, server):
    server.new("taken", ["true"]).wait_for_exit()
    tmux("new", "-d", "-s", "work", ";", "splitw", sys.executable, "-q", ";", "new", "-d", "-s", "taken", "cat")
    assert [info["name"] for info in json.loads(cli("ls", "--json").stdout)] == ["taken", "work", "work%1", "taken%2"]
    assert server.get("work").run("echo $TMUX_PANE").output == "%0"
    assert server.get("work%1").run("6 * 7").output == "42"
    tmux("set-hook", "-g", "pane-exited", "wait -S gone")
    server.kill("work%1")
    assert tmux("wait", "gone", ";", "lsp", "-t", "work", "-F", "#{repldrive_name}") == "work"


def test_a_panes_shell_gives_exit_codes_and_keeps_its_history(tmux, server, tmp_path):
    (tmp_path / ".bash_profile").write_text("PS1='$ '; HISTFILE=~/saved; PROMPT_COMMAND='history -a'")
    tmux("new", "-d", "-s", "work")
    tmux.wait_for("$")
    tmux("send", "(exit 7)", "Enter")
    result = server.get("work").run("echo $?; false")
    assert (result.output, result.exit_code) == ("7", 1)
    assert (tmp_path / "saved").read_text() == "(exit 7)\necho $?; false\n"
    assert "__r" not in tmux("capturep", "-p")


def test_a_session_gets_its_callers_environment_and_what_has_been_set(tmux, monkeypatch, tmp_path):
    told = 'echo "$FIRST|$LATER|$BOTH|$UNSET|$CLAUDE_PID" >>report; tmux wait -S told; cat'
    for name in ("FIRST", "BOTH", "UNSET", "CLAUDE_PID"):
        monkeypatch.setenv(name, "1")
    monkeypatch.delenv("CLAUDECODE", raising=False)
    tmux("new", "-d", "-s", "a", told, ";", "wait", "told", ";", "setenv", "-gu", "UNSET")
    monkeypatch.delenv("FIRST")
    for name in ("LATER", "BOTH", "CLAUDECODE"):
        monkeypatch.setenv(name, "2")
    tmux("new", "-d", "-s", "b", told, ";", "wait", "told", ";", "neww", "-t", "a:", told, ";", "wait", "told")
    assert (tmp_path / "report").read_text().split() == ["1||1|1|1", "|2|2||", "1||1||1"]


def test_kill_server_ends_only_what_tmux_made(tmux, server):
    server.new("pipeline", ["cat"])
    assert tmux.error("has", "-t", "pipeline").startswith("no server running on ")
    tmux("new", "-d", "cat", ";", "set", "-g", "@old", "1", ";", "kill-server")
    assert [info.name for info in server.list_sessions()] == ["pipeline"]
    assert tmux("new", "-dPF", "#D #{repldrive_name} [#{@old}]", "cat") == "%0 0 []"


def test_a_panes_access_level_holds(tmux, server):
    tmux("new", "-d", "-s", "a", "echo secret; cat")
    tmux.wait_for("secret")
    person = server.get("a").human()
    person.set_access("observe")
    assert tmux("capturep", "-pE0") == "secret"
    for words in (["send", "x"], ["clear-history"], ["resizew", "-x", "9"], ["pipep", "cat", ";", "send", "-R"]):
        assert "only a person can write" in tmux.error(*words)
    person.set_access("sealed")
    for words in (["send", "x"], ["capturep", "-p"], ["pipep", "cat"]):
        assert "is sealed" in tmux.error(*words)
    assert tmux.show("#S #{C:secret} [#{pane_current_path}]") == "a 0 []"
    assert person.capture() == "secret"


def test_keys_wait_in_order_for_a_person_without_holding_up_the_sender(tmux, server):
    tmux("new", "-d", "-s", "a", "cat")
    person = server.get("a").human()
    person.take_over()
    tmux("send", "one", ";", "send", "two")
    assert person.capture() == ""
    person.hand_back()
    assert tmux.wait_for("onetwo")


def test_a_paste_does_not_wait_for_a_program_that_is_not_reading(tmux, gate):
    tmux("new", "-d", f"stty raw -echo; tmux wait -S raw; {gate.wait}; head -c 300000 | wc -c; cat", ";", "wait", "raw")
    tmux("loadb", "-", ";", "pasteb", stdin="x" * 300_000)
    gate.open()
    assert tmux.wait_for("300000")


def test_a_window_is_named_after_its_program_until_it_is_given_a_name(tmux):
    tmux("new", "-d", "exec sed s/a/b/", ";", "send", "aha", "Enter")
    tmux.wait_for("bha")
    assert tmux.show("#W", ":sed") == "sed"
    tmux("renamew", "mine", ";", "respawnp", "-k", "cat")
    assert tmux.show("#W #{automatic-rename}") == "mine 0"


def test_a_pane_can_respawn_itself(tmux):
    tmux("new", "-d", "tmux respawnp -k 'tmux wait -S again; cat' \\; set @after yes", ";", "wait", "again")
    assert tmux.show("#D #{@after}") == "%0 yes"


def test_of_callers_that_race_for_a_name_one_wins(tmux):
    racers = [subprocess.Popen(["tmux", "new", "-d", "-s", "a", "cat"], stderr=subprocess.PIPE) for _ in range(5)]
    assert sorted(racer.communicate()[1] for racer in racers) == [b""] + [b"duplicate session: a\n"] * 4


def test_a_tmux_conf_is_obeyed_and_what_we_lack_does_no_harm(tmux, tmp_path):
    (tmp_path / ".tmux.conf").write_bytes(
        b"\xef\xbb\xbfset -g base-index 1\r\n"
        b"set -g status-right '#[fg=colour233,bold] caf\xe9 #(uptime) %H:%M'\r\n"
        b"set -g default-terminal screen-256color\n"
        b"bind -n M-Left select-pane -L\n"
        b"bind x confirm-before -p 'kill? (y/n)' kill-pane\n"
        b"set -g status-utf8 on\n"
        b"lock-server\n"
        b"set -s escape-time 0\n"
        b"run 'tmux set -g @plugin loaded'\n"
        b"run ~/.tmux/plugins/tpm/tpm\n"
        b"setw -g pane-base-index \\\r\n 2\n"
    )
    assert tmux("new", "-dPF", "#I.#P #{@plugin}", "echo $TERM; cat") == "1.2 loaded"
    assert tmux.wait_for("screen-256color")
    assert tmux("show-messages").splitlines() == [
        f"{tmp_path}/.tmux.conf:6: invalid option: status-utf8",
        f"{tmp_path}/.tmux.conf:7: repldrive-tmux does not support lock-server",
        "escape-time is stored, and has no effect in repldrive-tmux",
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["display-popup", "-E", "top"], "no current client"),
        (["customize-mode"], "repldrive-tmux does not support customize-mode"),
        (["copy-mode", ";", "send", "-X", "fly"], "unknown copy mode command: fly"),
        (["copy-mode", ";", "send", "-X", "search-forward", "("], "invalid pattern '('"),
        (["capturep", "-pP"], "repldrive-tmux does not support capture-pane -P"),
        (["selectl", "nope"], "invalid layout: nope"),
        (["send", "-t"], "command send-keys: -t expects an argument"),
        (["new", "-d", "-x", "2001"], "width too large"),
        (["send", "-N", "2000000000", "x"], "send-keys takes at most 16,777,216 bytes"),
        (["send", "x" * 5000, "Enter"], "a line of 5,000 bytes cannot reach 'a' whole"),
        (["loadb", "/dev/zero"], "/dev/zero is larger than the limit of 16,777,216 bytes"),
        (["source", "/dev/zero"], "/dev/zero is larger than the limit of 1,048,576 bytes"),
        (["source", "loop.conf"], "too many nested commands"),
        (["display", "-p", "#{E:@twice}"], "the format takes more than"),
        (["display", "-p", "#{m/r:^(a|aa)+\\1$," + "a" * 80 + "b}"], "a pattern in the format took more than"),
    ],
    ids=lambda value: " ".join(value)[:30] if isinstance(value, list) else "",
)
def test_what_cannot_be_done_fails_loudly_and_changes_nothing(tmux, tmp_path, words, message):
    (tmp_path / "loop.conf").write_text("source loop.conf\nsource loop.conf\n")
    tmux("new", "-d", "-s", "a", "cat", ";", "set", "@twice", "#{E:@twice}#{E:@twice}")
    assert tmux.error(*words).startswith(message)
    assert tmux("lsp", "-aF", "#S #D", ";", "capturep", "-pE0") == "a %0\n"


def test_a_pipe_gets_the_last_words_of_a_pane_that_exits_at_once(tmux, tmp_path):
    tmux("new", "-d", "-s", "stays", "cat")
    tmux("new", "-d", "echo last words", ";", "pipe-pane", "cat >log; tmux wait -S closed")
    tmux("wait", "closed")
    assert (tmp_path / "log").read_bytes() == b"last words\r\n"


def test_a_panes_shell_saves_its_history_as_under_tmux(tmux, tmp_path):
    (tmp_path / ".bash_profile").write_text("trap 'history -a; tmux wait -S left' EXIT\n")
    tmux("new", "-d", "-s", "stays", "cat", ";", "new", "-d", "-s", "shell")
    tmux("send", "-t", "shell", "echo kept; exit", "Enter", ";", "wait", "left")
    assert "echo kept" in (tmp_path / ".bash_history").read_text()


@pytest.mark.parametrize(
    ("mode", "text", "message"),
    [
        ("copy-mode", "echo quit", "pane %0 is in copy-mode, which has no use for these keys"),
        ("choose-tree", "echo quit", "pane %0 is in tree-mode, which has no use for these keys"),
        ("copy-mode", "qq", "not in a mode after 1 of these keys"),
        ("clock-mode", "echo", "not in a mode after 1 of these keys"),
    ],
)
def test_a_text_for_a_pane_in_a_mode_fails_and_its_program_gets_no_part_of_it(tmux, mode, text, message):
    tmux("new", "-d", "cat", ";", mode)
    assert tmux.error("send", text).startswith(message)
    tmux("copy-mode", "-q", ";", "send", "next")
    tmux.wait_for("next")
    assert tmux("capturep", "-p").strip() == "next"
