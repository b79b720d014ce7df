"""examples/parallel_agents.py as a user runs it, on the real Claude Code and the mock."""

import json
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.live.dialects import ToolCall
from tests.live.mock_model import FAILURES, long_answer

pytestmark = pytest.mark.xdist_group("example")

EXAMPLE = Path(__file__).parents[2] / "examples" / "parallel_agents.py"


@pytest.fixture
def example(installations, model):
    """Runs it, and gives its status, what it printed for each job, and the files that were made."""
    installed = installations("claude")
    options = installed.options(model, known=True)
    project = options["cwd"]
    env = options["env"] | {"PATH": f"{installed.root}:{options['env']['PATH']}"}  # so `claude` is the launcher

    def run(*arguments):
        done = subprocess.run([sys.executable, EXAMPLE, *arguments], cwd=project, env=env, stdout=subprocess.PIPE)
        jobs = [json.loads(line) for line in done.stdout.splitlines()]
        return done.returncode, jobs, {path.name for path in project.iterdir()}

    return run


def test_jobs_run_at_once_and_answers_come_whole_and_in_order(example, model, monkeypatch):
    answer, both_asked = model.answer, threading.Event()

    def once_both_have_asked(dialect, request):
        pieces = answer(dialect, request)
        if len(set(model.prompts)) == 2:
            both_asked.set()
        if request.get("tools"):
            both_asked.wait()
        return pieces

    monkeypatch.setattr(model, "answer", once_both_have_asked)
    try:
        status, jobs, _ = example("--timeout", "150", "LONG 300", "SAY hello")
    finally:
        both_asked.set()
    assert jobs == [{"prompt": "LONG 300", "answer": long_answer(300)}, {"prompt": "SAY hello", "answer": "HELLO"}]
    assert status == 0


def test_only_the_listed_commands_are_allowed(example, model):
    model.script = [ToolCall("touch one"), ToolCall("touch two")]
    status, (allowed, refused), made = example(
        "--allow", "touch one", "--allow", "touch two", "SCRIPT", "TOOL touch one three"
    )
    assert allowed["answer"] == "The tool has answered."
    assert (refused["error"], "touch one three" in refused["asked"]) == ("permission refused", True)
    assert (status, made) == (1, {"one", "two"})


def test_a_command_whose_start_is_out_of_sight_is_refused(example, model):
    model.script = [ToolCall("touch hidden" + "\n" * 60 + "touch one")]
    status, (job,), made = example("--allow", "touch one", "SCRIPT")
    assert (status, job["error"], made) == (1, "permission refused", set())


def test_an_api_error_or_a_death_fails_only_its_own_job(example):
    crash = "kill -KILL $PPID"  # the parent of the tool's shell is Claude
    status, (failed, died, fine), _ = example("--jobs", "2", "--allow", crash, "FAIL 400", f"TOOL {crash}", "SAY on")
    assert FAILURES[400] in failed["error"]
    assert "signal 9" in died["error"]
    assert (status, fine["answer"]) == (1, "ON")


def test_a_job_that_never_ends_is_given_up(example):
    status, jobs, _ = example("--timeout", "3", "SLOW")
    assert (status, jobs) == (1, [{"prompt": "SLOW", "error": "no answer in 3 s"}])
