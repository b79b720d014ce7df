"""Writing a trace, and `repldrive explain`."""

import contextlib
import json
import logging
import random
import stat

import pytest

import repldrive as rd
from repldrive.cli.main import main
from tests.support import BASH, ROOT, child, need, program, python

SAMPLE = ROOT / "tests" / "release" / "stored" / "trace-1.trace"


@pytest.fixture
def explain(capfd):
    def explain(path, *options):
        code = main(["explain", str(path), *options])
        out, err = capfd.readouterr()
        return (out, code) if not err else (err, code)

    return explain


@pytest.fixture
def path(tmp_path):
    return tmp_path / "bug.trace"


def test_it_says_why_a_turn_ended_and_why_one_did_not(start, explain, path, gate):
    shell = start(BASH, trace=path)
    shell.run("echo one; false")
    with pytest.raises(rd.WaitTimeoutError):
        shell.run(f"echo two; {gate.wait}", timeout=0.3)
    text, code = explain(path, "--at", "0")
    assert (
        "run returned 'one', ok=False, exit_code=1, error='exit code 1'; reported: the shell marks its prompt" in text
    )
    assert "ready    shell-prompt (reported)" in text
    assert "run raised WaitTimeoutError" in text and "The phase is busy" in text
    assert "the trace ends here, before the program did" in text
    assert (text.endswith("--- screen at 0 s ---\n(blank)\n"), "When it was traced" in text, code) == (True, False, 0)
    assert explain(path, "--at", "1e6")[0].endswith("\ntwo\n")


def test_it_tells_of_phases_that_no_call_asked_about(start, explain, path):
    session = start(program("menu", 0, "Go on?", "Yes", "No"), trace=path)
    session.wait_for("No")
    session.wait_for_quiet(0.05)
    session.kill()
    assert "dialog   dialog (inferred)" in explain(path)[0]


def test_it_is_private_and_holds_no_secret(start, explain, path):
    path.write_text("an older file\n" * 1000)
    path.chmod(0o644)
    shell = start(["bash", "-c", "exec bash --norc", "in-argv"], trace=path, env={"TOKEN": "in-env"})
    ask = "read -rsp 'Password: ' x; echo ${#x}"
    for give in (
        lambda: shell.send_secret("by-secret"),
        lambda: shell.send_text("by-text\r"),
        lambda: (shell.human().send_text("by-person\r"), shell.human().hand_back()),
    ):
        with pytest.raises(rd.HumanRequiredError):
            shell.run(ask)
        with pytest.raises(rd.HumanRequiredError):
            shell.send_command("by-command")
        give()
        shell.finish()
    assert shell.run(ask, answers={"Password": "by-answers"}).output.endswith("10")
    shell.kill()
    text = path.read_text()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert [word for word in ("by-", "in-argv", "in-env", "an older") if word in text] == []
    story = explain(path)[0]
    assert (story.count("write    (hidden)"), story.count("finish returned"), "parts" in story) == (4, 3, False)


def test_a_folder_gets_a_trace_of_every_session(start, tmp_path, monkeypatch, repldrive):
    monkeypatch.setenv("REPLDRIVE_TRACE", str(folder := tmp_path / "new" / "traces"))
    for _ in range(2):
        repldrive.new("../odd name", ["true"]).kill()
    assert [path.name.split("-")[0] for path in folder.iterdir()] == ["_odd_name"] * 2
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700


def test_a_trace_that_cannot_be_written_is_an_error_and_starts_nothing(start, tmp_path, path, repldrive):
    with pytest.raises(rd.InputError, match=r"cannot write a trace to .*missing"):
        start(BASH, trace=tmp_path / "missing" / "a.trace")
    with pytest.raises(rd.SpawnError):
        start(["./no-such-program"], trace=path)
    assert (repldrive.list_sessions(), path.exists()) == ([], False)


def test_at_its_limit_it_stops_and_says_so_and_the_session_goes_on(start, explain, path, monkeypatch, caplog):
    monkeypatch.setattr("repldrive.engine.io.trace.MAX_SIZE", 2**20)
    caplog.set_level(logging.WARNING)
    shell = start(BASH, trace=path)
    assert shell.run("seq 300000").output.endswith("300000")
    assert "tracing stopped at the limit of 1 MiB" in explain(path)[0]
    assert "at the limit of its size" in caplog.text


def test_what_a_program_wrote_stays_text(start, explain, path):
    session = start(child(r"printf 'a\xff\xc2\x9b\e]2;x\a> '; read; printf '\xe2\x80\xa8b> '; read"), trace=path)
    session.run("é")
    session.kill()
    text, code = explain(path, "--at", "99")
    assert (code, "parts" in text, "When it was" in text, text.replace("\n", "").isprintable()) == (
        0,
        False,
        False,
        True,
    )


@pytest.mark.parametrize(
    ("damage", "note"),
    [
        (lambda lines: [*lines[:-4], lines[-4][:9]], "is cut off"),
        (lambda lines: [*lines[:-4], '["out", "soon", 1]\n', *lines[-4:]], "is damaged"),
        (lambda lines: [*lines[:-4], "\0\0\0\n"], "is damaged"),
    ],
)
def test_a_damaged_trace_is_read_as_far_as_it_goes(explain, path, damage, note):
    path.write_text("".join(damage(SAMPLE.read_text("utf-8").splitlines(keepends=True))), "utf-8")
    text, code = explain(path)
    assert ("run returned 'hello'" in text, "read only this far: line" in text, note in text, code) == (
        True,
        True,
        True,
        0,
    )


def test_no_damage_gives_a_traceback(explain, path):
    pick, (header, *events) = random.Random(1), map(json.loads, SAMPLE.read_text("utf-8").splitlines())
    for _ in range(150):
        changed = [list(event) for event in events if pick.random() > 0.05]
        event = pick.choice(changed)
        event[pick.randrange(1, len(event))] = pick.choice(
            [None, 0, 7, 99999, "", "\r", {}, {"type": "Run"}, {"text": 1}, []]
        )
        path.write_text("".join(json.dumps(line) + "\n" for line in (header, *changed)))
        assert explain(path)[1] == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is not a trace"),
        ('{"version": 2, "width": 80, "height": 24}\n', "is not a trace"),
        ('{"repldrive_trace": 2}\n', "version 2 is not known"),
        ('{"repldrive_trace": 1}\n', "header is damaged"),
    ],
)
def test_a_file_that_is_no_trace_is_named(explain, path, text, cause):
    path.write_text(text)
    message, code = explain(path)
    assert (str(path) in message, cause in message, code) == (True, True, 2)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\n\n")])
def test_a_trace_that_went_through_an_editor_is_the_same(explain, path, encoding, newline):
    path.write_bytes(SAMPLE.read_text("utf-8").replace("\n", newline).encode(encoding))
    assert explain(path) == explain(SAMPLE)


def test_a_masked_password_that_is_typed_key_by_key_stays_out(start, path):
    source = """
        import os, tty
        tty.setcbreak(0)
        os.write(1, b"Password: ")
        while os.read(0, 1) != b"\\n":
            os.write(1, b"*")
    """
    session = start(python(source), trace=path)
    for count, key in enumerate("§¶¤"):
        session.wait_for("Password: " + "*" * 2 * count, anywhere=True)
        session.send_text(key)
    session.send_enter()
    session.wait_for_exit()
    assert not set("§¶¤") & set(path.read_text("utf-8"))


def test_so_does_one_that_is_typed_into_a_box(start, path):
    box = start([need("whiptail"), "--passwordbox", "Password:", "10", "40"], trace=path)
    box.wait_for("Ok")
    box.send_text("hunter2\r")
    assert (box.wait_for_exit(), '["in"' in path.read_text("utf-8"), '["text"' in path.read_text("utf-8")) == (
        0,
        False,
        False,
    )


@pytest.mark.parametrize("by_answers", [False, True])
def test_so_does_one_that_only_its_masks_give_away(start, explain, path, tmp_path, caplog, by_answers):
    caplog.set_level(logging.INFO, "repldrive.audit")
    ask = "printf 'Kennwort? '; while read -rsn1 c && [ -n \"$c\" ]; do x+=$c; printf '*'; done; echo \" ${#x}\""
    shell = start(BASH, cols=14, trace=path, record=(recording := tmp_path / "bug.cast"))
    command = f"stty -icanon -echo; {ask}; stty sane"
    if by_answers:
        result = shell.run(command, answers={"Kennwort": "hunter2"})
    else:
        with pytest.raises(rd.BlockedError):
            shell.run(command)
        shell.send_command("hunter2")
        result = shell.finish()
    shell.kill()
    assert result.output == "Kennwort? ******* 7"
    assert "hunter" not in path.read_text("utf-8") + recording.read_text("utf-8") + caplog.text
    assert "Kennwort" in caplog.text
    story = explain(path)[0]
    assert ("returned 'Kennwort? ******* 7'" in story, "parts" in story) == (True, False)


@pytest.mark.parametrize("flags", ["-es", "-sn99"])
def test_so_does_one_that_is_not_shown_at_all(start, path, flags):
    shell = start(BASH, trace=path)
    with contextlib.suppress(rd.NotSubmittedError):  # a reader that is no editor gets no Enter
        shell.run(f"read {flags} -p 'Kennwort? ' x", answers={"Kennwort": "hunter2"})
    shell.kill()
    events = [json.loads(line) for line in path.read_text("utf-8").splitlines()[1:]]
    assert "(not in the trace)" in [event[2] for event in events if event[0] == "in"][1]
    assert "hunter" not in str(events)


def test_a_trace_is_read_where_its_added_profile_is_not_installed(start, explain, path, tmp_path):
    (profile := tmp_path / ".config/repldrive/profiles/odd.toml").parent.mkdir(parents=True)
    profile.write_text("error = '^got (junk)'")
    start(child('while read -p "> " line; do echo "got $line"; done'), profile="odd", trace=path).run("junk")
    profile.unlink()
    assert "ok=False, error='junk'" in explain(path)[0]
