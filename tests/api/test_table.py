import gc
import pickle
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import repldrive as rd
from repldrive.engine.session import Session as EngineSession
from tests.support import PLAIN_ENV, PYTHON, child, python


def test_the_module_level_functions_drive_a_repl_by_name(tmp_path):
    with rd.new_session("py", PYTHON, env={**PLAIN_ENV, "HOME": tmp_path}):
        rd.wait_for_ready("py")
        rd.send_text("py", "6 * ")
        rd.send_command("py", "7")
        rd.get("py").wait_for("42")
        rd.send_enter("py")
        assert rd.has("py")
        assert rd.capture_pane("py").startswith(">>> 6 * 7\n42")
        assert [info.name for info in rd.list_sessions()] == ["py"]
    assert not rd.has_session("py")


def test_names_match_exactly(repldrive):
    repldrive.new("job-10", ["cat"])
    assert not repldrive.has("job-1")
    assert repldrive.session_done("job-1") is None
    with pytest.raises(rd.NoSuchSessionError, match="'job-10'"):
        repldrive.capture("job-1")
    repldrive.kill("job-1")
    assert repldrive.has("job-10")


def test_one_of_many_racers_gets_a_name(repldrive):
    with ThreadPoolExecutor(8) as pool:
        attempts = [pool.submit(repldrive.new, "one", ["cat"]) for _ in range(8)]
    assert (
        sorted(type(attempt.exception()).__name__ for attempt in attempts) == ["NoneType"] + ["SessionExistsError"] * 7
    )


def test_an_exited_session_is_readable_until_it_is_replaced(repldrive):
    old = repldrive.new("job", child("echo old"))
    assert repldrive.session_done("job").wait(30)
    assert (repldrive.has("job"), repldrive.capture("job")) == (False, "old")
    new = repldrive.new("job", ["cat"])
    old.kill()
    assert (old.capture(), old.has(), new.has(), repldrive.has("job")) == ("old", False, True, True)


def test_a_killed_session_is_readable_through_its_handle_and_freed_with_it():
    def count():
        gc.collect()
        return sum(isinstance(item, EngineSession) and item.name == "freed" for item in gc.get_objects())

    with rd.Table() as table:
        session = table.new("freed", child("echo last; sleep 80"))
        session.wait_for("last")
        done = session.session_done()
        assert not done.is_set()
        table.kill("freed")
        assert done.is_set()
        assert table.list_sessions() == []
        assert (count(), session.capture(), session.wait_for_exit()) == (1, "last", -1)
        del session
        table.has("freed")
        assert count() == 0


def test_a_kill_ends_a_pending_wait(start):
    cat = start(["cat"])
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(cat.wait_for, "never", timeout=None)
        cat.kill()
        assert isinstance(waiting.exception(), rd.ExitedError)


def test_a_private_table_has_a_limit_and_kills_its_sessions():
    with rd.Table(max_sessions=2) as table:
        pids = [table.new(name, ["cat"]).pid for name in "ab"]
        assert not rd.has("a")
        with pytest.raises(rd.LimitError, match="2"):
            table.new("c", ["cat"])
        table.kill("a")
        pids.append(table.new("c", ["cat"]).pid)
    assert not any(map(psutil.pid_exists, pids))


def test_none_is_the_users_shell(repldrive, monkeypatch):
    monkeypatch.setenv("SHELL", "/bin/sh")
    assert repldrive.new("shell").info().argv == ["/bin/sh"]


def test_info(bash, tmp_path):
    (tmp_path / "below").mkdir()
    before = time.time()
    bash.send_command("cd below; printf '\\e]2;a title\\a'")
    bash.wait_for_ready()
    info = bash.info()
    assert (info.name, info.pid, info.cwd) == (bash.name, bash.pid, str(tmp_path / "below"))
    assert (info.rows, info.cols, info.phase, info.exit_code) == (50, 200, rd.Phase.READY, None)
    assert (info.title, info.profile, info.access) == ("a title", "bash", "collaborate")
    assert before <= info.last_output_at <= time.time()


def test_access_restricts_all_but_the_person(repldrive):
    observed = repldrive.new("observed", ["cat"], access="observe")
    sealed = repldrive.new("sealed", ["cat", "-u"], access="sealed")
    for session, error in ((observed, rd.ReadOnlyError), (sealed, rd.SealedError)):
        with pytest.raises(error):
            session.send_text("agent\n")
        session.human().send_text("private\n")
        session.human().wait_for("private")
    assert observed.capture() == "private\nprivate"
    with pytest.raises(rd.SealedError) as caught:
        sealed.capture()
    assert "private" not in str(caught.value)
    assert [info.argv for info in repldrive.list_sessions()] == [["cat"], []]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"argv": []}, "argv is empty"),
        ({"argv": " "}, "argv is empty"),
        ({"argv": "cat 'a"}, "closing quotation"),
        ({"argv": ["cat", 1]}, r"argv\[1\]"),
        ({"argv": ["cat", "a\0"]}, "NUL"),
        ({"argv": ["cat", "\ud800"]}, "surrogate"),
        ({"argv": b"cat"}, "argv must be"),
        ({"name": ""}, "name"),
        ({"name": "a\0b"}, "name"),
        ({"name": "x" * 300}, "256"),
        ({"name": None}, "name"),
        ({"env": {"A\0": "b"}}, "NUL"),
        ({"env": {"A=": "b"}}, "'='"),
        ({"env": {"A": "b\0"}}, "NUL"),
        ({"env": {"A": "\ud800"}}, "surrogate"),
        ({"env": {"A": 1}}, "value of A"),
        ({"env": ["A=b"]}, "mapping"),
        ({"cwd": "a\0"}, "cwd"),
        ({"rows": 0}, "rows"),
        ({"cols": 10**9}, "2,000"),
        ({"cols": "80"}, "cols"),
        ({"history": -1}, "history"),
        ({"profile": "nonesuch"}, "bash, claude"),
        ({"access": "open"}, "collaborate"),
        ({"record": "/no/such/folder/a.cast"}, "cannot record"),
    ],
)
def test_a_bad_argument_to_new_is_named_and_starts_nothing(repldrive, arguments, cause):
    before = set(psutil.Process().children(recursive=True))
    with pytest.raises(rd.InputError, match=cause):
        repldrive.new(**{"name": "s", "argv": ["cat"], **arguments})
    assert repldrive.list_sessions() == []
    assert set(psutil.Process().children(recursive=True)) <= before


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda s: s.send_text(b"x"), "must be a str"),
        (lambda s: s.send_text("\ud800"), "surrogate"),
        (lambda s: s.send_text("x" * 2**25), "limit"),
        (lambda s: s.send_command("a\x03"), "control character"),
        (lambda s: s.send_command("a", settle=-1), "settle"),
        (lambda s: s.send_keys("a", "Entr"), "did you mean 'enter'"),
        (lambda s: s.send_keys(), "at least one"),
        (lambda s: s.click(50, 0), "row"),
        (lambda s: s.click(0, 0), "mouse"),
        (lambda s: s.scroll(1), "wheel"),
        (lambda s: s.wait_for(""), "wait for some text"),
        (lambda s: s.wait_for([]), "empty"),
        (lambda s: s.wait_for(re.compile(b"x")), "must be a str"),
        (lambda s: s.wait_for("x", timeout=float("nan")), "timeout"),
        (lambda s: s.wait_for_ready(answers=["Yes"]), "answers"),
        (lambda s: s.capture(history=-1), "history"),
        (lambda s: s.resize(rows=0, cols=1), "rows"),
    ],
)
def test_a_bad_argument_to_a_session_is_named_and_writes_nothing(start, call, cause):
    counter = start(["wc", "-c"])
    with pytest.raises(rd.InputError, match=cause):
        call(counter)
    counter.send_keys("C-d")
    counter.wait_for(re.compile(r"^\s*0$"))


@pytest.mark.parametrize("name", [name for name in rd.__all__ if name.endswith("Error")])
def test_every_error_pickles(name):
    error = getattr(rd, name)("what happened", name="s", pane="the screen")
    copy = pickle.loads(pickle.dumps(error))
    assert isinstance(copy, rd.ReplDriveError)
    assert (type(copy), str(copy), copy.name, copy.pane) == (type(error), str(error), "s", "the screen")


def test_importing_the_package_loads_nothing_else():
    source = "import sys; before = set(sys.modules); import repldrive; print(*set(sys.modules) - before)"
    assert subprocess.check_output(python(source), text=True).split() == ["repldrive"]


def test_a_session_has_one_exit_event(repldrive):
    repldrive.new("cat", ["cat"])
    assert repldrive.session_done("cat") is repldrive.session_done("cat")


def test_a_killed_sessions_large_output_is_freed_with_its_last_handle():
    source = """if True:
        import gc, threading, repldrive as rd
        from repldrive.engine.session import Session

        gc.disable()
        freed = threading.Event()
        Session.__del__ = lambda _: freed.set()
        with rd.new("sh", ["bash", "--norc"]) as sh:
            sh.run("seq 1500000")
        del sh
        assert freed.wait(60)
    """
    subprocess.run(python(source), check=True)
