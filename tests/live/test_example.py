"""examples/parallel_agents.py as a user runs it, on the real Claude Code and the mock."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.live.dialects import INPUT_TOKENS, OUTPUT_TOKENS, ToolCall
from tests.live.mock_model import FAILURES, long_answer
from tests.live.sandbox import NOBODY

pytestmark = pytest.mark.xdist_group("example")

EXAMPLE = Path(__file__).parents[2] / "examples" / "parallel_agents.py"


@pytest.fixture
def example(installations, model):
    """Runs it in a repository, and gives its status, what it printed for each task, and its total."""
    installed = installations("claude")
    options = installed.options(model)
    # So `claude` is the launcher, and the worktrees belong to the user that it runs as.
    env = options["env"] | {"PATH": f"{options['cwd'].parent}:{installed.root}:{options['env']['PATH']}"}
    if os.geteuid() == 0:
        git = options["cwd"].parent / "git"
        git.write_text(
            f'#!/bin/sh\n[ $(id -u) = 0 ] && as="setpriv --reuid={NOBODY}"\nexec $as {shutil.which("git")} "$@"'
        )
        git.chmod(0o755)
    commit = "git init -q && git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m first"
    subprocess.run(commit, shell=True, cwd=options["cwd"], env=env, check=True)

    def run(*arguments):
        argv = [sys.executable, EXAMPLE, "--timeout", "120", *arguments]
        done = subprocess.run(argv, cwd=options["cwd"], env=env, stdout=subprocess.PIPE)
        *tasks, total = map(json.loads, done.stdout.splitlines())
        return done.returncode, {task.pop("task"): task for task in tasks}, total

    run.trees = options["cwd"].with_name("project-worktrees")
    return run


def test_each_task_has_a_worktree_and_a_conversation_that_is_resumed(example):
    status, tasks, total = example("long=LONG 300", "short=SAY hello")
    assert (status, tasks["long"]["answer"], tasks["short"]["answer"]) == (0, long_answer(300), "HELLO")
    assert total == {"input_tokens": 2 * INPUT_TOKENS, "output_tokens": 2 * OUTPUT_TOKENS}
    _, tasks, _ = example("short=RECALL", "new=RECALL")
    assert (tasks["short"]["answer"], tasks["new"]["answer"]) == ("hello", "Nothing.")


def test_the_policy_allows_only_the_listed_commands_and_files_of_its_own(example, model):
    def write(path):
        return ToolCall(name="Write", arguments={"file_path": str(example.trees / path), "content": "x"})

    hidden = ToolCall("touch hidden" + "\n" * 60 + "touch one")
    model.script = [ToolCall("touch one"), ToolCall("touch one two"), hidden, write("a/own"), write("a/../outside")]
    status, tasks, _ = example("--allow", "touch one", "a=SCRIPT")
    assert (status, tasks["a"]["answer"]) == (0, "The tool has answered."), model.prompts
    assert {path.name for path in example.trees.glob("**/[!.]*")} == {"a", "a.conversation", "one", "own"}
    blocks = [block for message in model.request["messages"] for block in message["content"] if "tool_use_id" in block]
    assert sum("You may only edit your own files" in json.dumps(block) for block in blocks) == 3


def test_an_api_error_or_a_death_fails_only_its_own_task(example):
    crash = "kill -KILL $PPID"  # the parent of the tool's shell is Claude
    status, tasks, _ = example("--allow", crash, "a=FAIL 400", f"b=TOOL {crash}", "c=SAY on")
    assert (FAILURES[400] in tasks["a"]["error"], tasks["b"]) == (True, {"error": "it did not finish"})
    assert (status, tasks["c"]["answer"]) == (1, "ON")
