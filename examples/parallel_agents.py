"""Gives each task to a Claude Code in a git worktree of its own, and prints a line of JSON as each one ends.

    python examples/parallel_agents.py --allow 'npm test' docs='Bring the README up to date.' lint='Fix all warnings.'

Run it in a repository. An agent may change files in its own worktree, and run the commands in --allow. All else that
it asks for is refused, with a reason, and it goes on. Give a task's name again later, and its conversation is resumed.
"""

import argparse
import json
import subprocess
import sys
from functools import partial
from pathlib import Path

import repldrive as rd

CLAUDE = ["claude", "--permission-mode", "default"]  # in auto mode, Claude would decide for itself
TREES = Path.cwd().with_name(Path.cwd().name + "-worktrees")


def policy(tree, commands, dialog):
    if dialog.kind != "permission":
        return None  # a question is for a person
    tool = dialog.tool or rd.Tool("unknown", {})
    is_own_file = tool.name in ("Edit", "Write") and (tree / tool.input["file_path"]).resolve().is_relative_to(tree)
    if is_own_file or (tool.name == "Bash" and tool.input["command"] in commands):
        return "Yes"
    return rd.Choice("No", text=f"You may only edit your own files, and run these commands: {json.dumps(commands)}")


def begin(table, name, prompt, commands):
    tree, saved = (TREES / name).resolve(), TREES / f"{name}.conversation"
    if not tree.exists():
        subprocess.run(["git", "worktree", "add", "--quiet", "-b", name, tree], check=True)
    claude = table.new(name, CLAUDE, cwd=tree, resume=saved.read_text() if saved.exists() else None)
    return claude.submit(prompt, literal=True, on_dialog=partial(policy, tree, commands))


def outcome(turn):
    try:
        return turn.result(timeout=0)
    except rd.ReplDriveError as error:  # it died, or asked a question
        print(error, file=sys.stderr)  # with the screen
    finally:
        if conversation := turn.session.info().conversation_id:
            (TREES / f"{turn.session.name}.conversation").write_text(conversation)


def main(tasks, commands, timeout):
    total, failures = rd.Usage(), 0
    with rd.Table() as table:  # however this block is left, every agent and all that it started is ended
        turns = [begin(table, *task.split("=", 1), commands) for task in tasks]
        for turn in rd.as_completed(turns, timeout):
            result = outcome(turn)
            total += (result and result.usage) or rd.Usage()
            failures += not (result and result.ok)
            told = {"answer": result.output, "error": result.error} if result else {"error": "it did not finish"}
            print(json.dumps({"task": turn.session.name, **told}), flush=True)
    print(json.dumps({"input_tokens": total.input_tokens, "output_tokens": total.output_tokens}))
    return 1 if failures else 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", nargs="+", metavar="NAME=PROMPT")
    parser.add_argument("--allow", action="append", default=[], metavar="COMMAND", help="may be repeated")
    parser.add_argument("--timeout", type=float, default=3600, metavar="S", help="for all tasks; default: 3600")
    options = parser.parse_args()
    if not all(task.partition("=")[2] for task in options.tasks):
        parser.error("write each task as NAME=PROMPT")
    sys.exit(main(options.tasks, options.allow, options.timeout))
