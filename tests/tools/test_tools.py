import re
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest

from repldrive.tools import create_terminal_tools, replies
from tests.support import PYTHON, need, program
from tests.tools.conftest import Model


def test_there_are_eight_with_valid_schemas():
    tools = create_terminal_tools()
    assert " ".join(tool.name[9:] for tool in tools) == "open send wait snapshot key resize close list"
    for tool in tools:
        jsonschema.Draft202012Validator.check_schema(tool.input_schema)
        assert (len(tool.description) > 20, "null" in str(tool.input_schema)) == (True, False)


def test_a_reply_is_a_status_line_and_the_output(shell, tmp_path):
    reply = shell("send", text="printf '\\e[31mred\\e[0m\\n'; (exit 3)\n")
    assert re.fullmatch(
        rf"name=t phase=ready outcome=ready exit_code=3 size=12x80 cwd={tmp_path} version=\d+\nred", reply
    )
    assert (reply.is_error, shell("wait").text) == (False, "[Nothing new.]")
    assert shell("resize", rows=5, cols=30).status["size"] == "5x30"
    assert 'command="bash --norc --noprofile"' in shell("list")
    assert (shell("send", text="exit 4").outcome, shell("wait").status["exit_code"]) == ("exited", "4")
    assert (shell("close").is_error, "no terminals" in shell("list")) == (False, True)


def test_a_timeout_is_an_outcome_and_the_wait_goes_on(shell, gate):
    assert shell("send", text=f"echo a; {gate.wait}; echo b", timeout=0).outcome == "timeout"
    gate.open()
    assert (shell("wait").text, shell.replies[-1].status["exit_code"]) == ("a\nb", "0")


def test_match_ignores_the_echo_and_outlasts_the_prompt(shell, gate):
    assert shell("send", text=f"({gate.wait}; echo up 80) &", match=r"up \d+", timeout=0.5).outcome == "timeout"
    gate.open()
    assert shell("wait", match=r"up \d+").outcome == "matched"
    assert shell("send", text="read -p 'Name? '", match="never").outcome == "input"


def test_a_match_that_does_not_come_and_one_that_comes_again(shell, gate):
    reply = shell("send", text="false", match="never", timeout=1)
    assert (reply.outcome, reply.status["exit_code"], "back at its prompt" in reply) == ("timeout", "1", True)
    assert shell("send", text=f"echo built; {gate.wait}; echo built", match="built").outcome == "matched"
    assert shell("wait", match="built", timeout=0.1).outcome == "timeout"
    gate.open()
    assert shell("wait", match="built").outcome == "matched"


def test_the_first_send_to_anothers_terminal_gets_all_of_its_output(shell, repldrive):
    assert Model(repldrive)("send", text="seq 200").text.split() == [str(n) for n in range(1, 201)]


def test_text_for_a_busy_shell_waits_and_answers_no_unseen_question(shell, gate):
    for question, outcome in (("read -p 'Overwrite? ' a", "input"), ("read -s a", "human_required")):
        shell("send", text=f"echo go; {gate.wait}; {question}", match="go\n")
        assert "nothing was written" in shell("send", text="echo next", timeout=0)
        gate.open()
        assert (shell("send", text="echo next").is_error, shell.replies[-1].outcome) == (True, outcome)
        shell("key", key="C-c")
    assert "next" not in shell("snapshot", tail=99)


@pytest.mark.parametrize("threads", [2, 6])
def test_parallel_calls_each_get_their_own_result(shell, threads):
    with ThreadPoolExecutor(threads) as pool:
        replies = list(pool.map(lambda n: shell("send", text=f"echo out{n}; (exit {n})"), range(1, 41)))
    for n, reply in enumerate(replies, 1):
        assert (reply.status["exit_code"], f"out{n}" in reply.text.splitlines()) == (str(n), True)


def test_output_between_two_calls_is_not_skipped(shell, gate, repldrive):
    shell("send", text=f"({gate.wait}; echo bet''ween) &")
    gate.open()
    repldrive.get("t").wait_for("between")
    assert "between" in shell("send", text="echo next").text


def test_a_question_a_repl_and_an_interrupt(shell):
    assert shell("send", text="read -p 'Name? ' n; echo hi $n").outcome == "input"
    assert shell("send", text="Ada").text.endswith("hi Ada")
    assert shell("send", text=f"PYTHON_BASIC_REPL=1 {' '.join(PYTHON)}").text.endswith(">>>")
    assert shell("send", text="def f():\n    a = 1\n\n    return a\nf()").text == "1"
    shell("send", text="import time; print('go'); time.sleep(600)", match="go\n")
    assert (shell("key", key="C-c").outcome, "KeyboardInterrupt" in shell.replies[-1]) == ("ready", True)


def test_text_without_enter(shell):
    shell("send", text="echo ha", submit=False)
    assert "half" in shell("send", text="lf").text.splitlines()


def test_a_dialog_is_shown_and_answered_only_by_a_label_that_was_seen(model, repldrive, tmp_path):
    opened = model.open(program("menu", 0, "Allow?", "Yes", "No"))
    assert (opened.outcome, "Options: 'Yes' (selected), 'No'" in opened) == ("dialog", True)
    for refused in (model("send", text="status?"), model("send", text=""), Model(repldrive)("send", text="yes")):
        assert (refused.is_error, refused.outcome, (tmp_path / "keys").read_bytes()) == (True, "dialog", b"")
    assert "'No' (selected)" in model("key", key="Down")
    assert "chose Yes" in model("send", text="yes")


def test_a_full_screen_program_gives_the_rows_that_changed(shell):
    screen = shell("send", text=f"{need('vim')} -u NONE -i NONE -n a.txt")
    assert screen.text.count("~") == 10
    assert "\n1| hello\n" in shell("send", text="ihello\x1b", submit=False)
    assert "~" not in shell("snapshot", since=int(screen.status["version"])).text
    assert shell("send", text=":q!").outcome == "ready"


def test_snapshots(shell):
    version = int(shell("send", text="seq 100").status["version"])
    shell("send", text="echo new")
    assert shell("snapshot", since=version).text == "$ echo new\nnew\n$"
    assert shell("snapshot", tail=23).text.split("\n")[:2] == ["81", "82"]
    assert len(shell("snapshot").text.splitlines()) == 12


def test_what_is_cut_can_all_be_got(shell):
    reply = shell("send", text="seq 9000")
    assert (len(reply) < replies.MAX_TEXT + 500, reply.endswith("\n9000")) == (True, True)
    lines = []
    while start := re.search(r"start=(\d+)", reply):
        reply = shell("snapshot", start=int(start[1]))
        lines += filter(str.isdigit, reply.text.splitlines())
    assert lines == [str(n) for n in range(1, 9001)]


def test_a_long_line_and_a_full_history_are_bounded_and_told(shell):
    assert "38,000 characters of this line are cut" in shell("send", text="printf %050000d 0")
    assert "has left the history" in shell("send", text="seq 30000")
    assert "have left the history" in shell("snapshot", tail=10**9)
    assert max(map(len, shell.replies)) < replies.MAX_TEXT + 500


def test_a_name_or_a_folder_cannot_forge_the_status(model, tmp_path):
    (folder := tmp_path / "a\nphase=x").mkdir()
    reply = model.open(["cat"], name='t" outcome=x', cwd=str(folder))
    assert reply.startswith(r'name="t\" outcome=x" phase=ready ') and r'a\nphase=x"' in reply.splitlines()[0]


@pytest.mark.parametrize(
    ("tool", "arguments", "advice"),
    [
        ("send", {}, "missing required field `text`"),
        ("send", {"text": "x", "txet": 1}, "takes name, text, submit, match, timeout"),
        ("send", {"text": 5}, "$.text"),
        ("send", {"text": "\x03"}, "use terminal_key"),
        ("send", {"text": "\ud800"}, "surrogate"),
        ("send", {"text": "x", "match": "("}, "not a valid regular expression"),
        ("wait", {"timeout": 30000}, "<= 600"),
        ("wait", {"name": "other"}, "there is 't'"),
        ("key", {"key": "Entr"}, "did you mean 'enter'"),
        ("snapshot", {"tail": 1, "since": 1}, "at most one"),
        ("snapshot", {"since": 10**9}, "is no version"),
        ("resize", {"rows": 0, "cols": 1}, "$.rows"),
        ("open", {}, "already running"),
        ("open", {"name": "u", "command": "no-such-program"}, "not on PATH"),
        ("open", {"name": "u", "command": "echo a | wc"}, "give this line to terminal_send"),
        ("open", {"name": "u", "access": "sealed"}, "unknown field `access`"),
    ],
)
def test_a_bad_argument_is_an_error_to_act_on(shell, tool, arguments, advice):
    reply = shell(tool, **arguments)
    assert (reply.is_error, advice in reply, shell("snapshot").text) == (True, True, "$"), reply


def test_a_pattern_that_never_ends_is_an_error(shell):
    reply = shell("send", text="echo $(printf 'a%.0s' $(seq 60))b", match="^(a|aa)+$")
    assert (reply.is_error, shell("send", text="echo ok").text.count("ok") > 0) == (True, True)


def test_the_limit_and_the_idle_timeout(repldrive):
    model = Model(repldrive, max_sessions=2, idle_timeout=1)
    repldrive.new("t1", ["cat"])
    assert [model.open(["cat"], name=None).status["name"] for _ in range(2)] == ["t2", "t3"]
    assert "use or close one of t2, t3" in model.open(["cat"])
    assert all(done is None or done.wait(60) for done in map(repldrive.session_done, ("t2", "t3")))
    assert not model.open(["cat"]).is_error
    assert (repldrive.has("t1"), "killed after 1 s unused" in model("wait", name="t2")) == (True, True)


def test_queued_input_runs_later_and_its_fate_is_told(shell, person):
    person.take_over(lease=600)
    assert [shell("send", text=f"echo {word}").outcome for word in ("one", "two", "three")] == ["queued"] * 3
    assert shell("wait", timeout=0.1).status | {"outcome": "queued", "queued": "3"} == shell.replies[-1].status
    person.cancel_queued(person.queued()[1].id)
    person.hand_back()
    reply = shell("wait")
    assert (reply.outcome, person.capture()) == ("ready", "$ echo one\none\n$ echo three\nthree\n$")
    assert re.search(r"(?s)\none\n.*\nthree\n.*'echo two' \(#\d+\) failed: a person cancelled", reply)


def test_queued_input_does_not_go_to_what_the_person_has_started(shell, person):
    person.take_over(lease=600)
    shell("send", text="echo bot")
    person.send_command("cat")
    person.wait_for_ready()
    person.hand_back()
    assert ("failed" in shell("wait"), "bot" in person.capture()) == (True, False)


def test_a_queued_key_does_not_answer_a_dialog_that_has_come_since(shell, person, tmp_path):
    person.take_over(lease=600)
    shell("key", key="Enter")
    person.send_command(" ".join(program("menu", 0, "Allow?", "Yes", "No")))
    person.wait_for("No")
    person.hand_back()
    assert (shell("wait").outcome, "is asking changed" in shell.replies[-1]) == ("dialog", True)
    assert (tmp_path / "keys").read_bytes() == b""


def test_a_queued_answer_is_dropped_if_the_person_has_answered(shell, person):
    shell("send", text="read -p 'Name? ' n")
    person.take_over(lease=600)
    shell("send", text="touch oops")
    person.send_command("Ada")
    person.hand_back()
    assert ("has answered" in shell("wait"), "oops" in person.capture()) == (True, False)


def test_a_queued_interrupt_is_no_secret(shell, person):
    shell("send", text="read -s p")
    person.take_over(lease=600)
    shell("key", key="C-c")
    assert person.queued()[0].text == "C-c"


def test_observe_and_sealed(shell, person):
    writes = [("send", {"text": "x"}), ("key", {"key": "x"}), ("resize", {"rows": 5, "cols": 5}), ("close", {})]
    person.run("echo private")
    person.set_access("observe")
    assert {shell(tool, **given).status["error"] for tool, given in writes} == {"ReadOnlyError"}
    assert ("private" in shell("snapshot"), shell("wait").outcome) == (True, "ready")
    person.set_access("sealed")
    refusals = [shell(tool, **given) for tool, given in [*writes, ("snapshot", {}), ("wait", {})]]
    assert ({reply.status["error"] for reply in refusals}, "private" in str(refusals)) == ({"SealedError"}, False)
    assert (shell("list"), person.queued()) == ("name=t phase=unknown size=12x80 access=sealed", [])
