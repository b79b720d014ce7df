"""The real Claude Code, against the mock. `scripts/test.py --all` installs it and provides the network namespace."""

import json
import logging
import os
import re
from pathlib import Path

import psutil
import pytest

import repldrive as rd
from tests.live.dialects import NEW_BLOCK, RESETS_AT, ToolCall
from tests.live.mock_model import FAILURES, long_answer
from tests.live.prompts import PROMPTS, one_turn
from tests.support import BASH

pytestmark = pytest.mark.xdist_group("claude")

MANUAL = ["--permission-mode", "default"]
SERVER = {"command": "true"}


@pytest.fixture
def installed(installations):
    return installations("claude")


@pytest.fixture
def claude(repldrive, installed, model):
    def start(*arguments, files=None, known=True, **options):
        options |= installed.options(model, files, known=known)
        return repldrive.new("claude", [installed.program, *arguments], **options)

    return start


@pytest.mark.parametrize("launcher", ["direct", "sh -c", "script"])
@pytest.mark.parametrize("prompt", PROMPTS.values(), ids=PROMPTS)
def test_a_prompt_arrives_once_and_unaltered(installed, model, launcher, prompt):
    screen = one_turn(installed.launchers[launcher], prompt, **installed.options(model))
    assert model.prompts == [prompt]
    assert "Reply number 1." in screen


@pytest.mark.parametrize(
    ("arguments", "files", "kinds"),
    [
        (
            ["--dangerously-skip-permissions"],
            {
                "project/.mcp.json": {"mcpServers": {"a": SERVER}},
                "project/CLAUDE.md": "@../home/x.md",
                "home/x.md": "x",
            },
            ["trust", "mcp", "imports", "api-key", "bypass"],
        ),
        (
            [],
            {
                "project/.mcp.json": {"mcpServers": {"a": SERVER, "b": SERVER}},
                "home/.claude/settings.json": {"permissions": {"defaultMode": "default"}},
            },
            ["trust", "mcp", "api-key", "auto-mode"],
        ),
    ],
    ids=["bypass", "manual"],
)
def test_every_start_up_dialog_is_answered_and_logged(claude, model, caplog, arguments, files, kinds):
    caplog.set_level(logging.INFO, "repldrive")
    session = claude(*arguments, files=files, known=False)
    session.wait_for_ready()
    assert re.findall(r"the (\S+) dialog", "\n".join(caplog.messages)) == kinds
    assert ("bypass permissions on" if arguments else "manual mode on") in session.capture()
    session.send_command("hello")
    session.wait_for("Reply number 1")


@pytest.mark.parametrize("settings", ["{not json", {"permissions": {"allow": ["bash(("]}}], ids=["error", "warning"])
def test_a_settings_problem_is_the_callers_to_answer(claude, model, settings):
    session = claude(files={"project/.claude/settings.json": settings})
    with pytest.raises(rd.NotReadyError, match="Fix with Claude") as caught:
        session.wait_for_ready()
    assert (caught.value.reason, caught.value.dialog.kind) == ("blocked", "settings")
    session.wait_for_ready(answers={"Settings": "Continue"})
    assert model.prompts == []


def test_a_permission_is_never_approved_by_accident(claude):
    session = claude(*MANUAL)
    made = os.path.join(session.info().cwd, "made")
    session.send_command("TOOL touch made")
    with pytest.raises(rd.NotReadyError) as caught:
        session.wait_for_ready()
    assert caught.value.dialog.kind == "permission"
    with pytest.raises(rd.BlockedError):
        session.send_command("go")
    assert not os.path.exists(made)
    session.choose("Yes")
    session.wait_for("The tool has answered.")
    assert os.path.exists(made)


@pytest.mark.parametrize("renderer", ["fullscreen", "default"])
def test_turn_after_turn_waits_see_only_their_own_answer(claude, model, renderer):
    session = claude(rows=20, files={"home/.claude/settings.json": {"tui": renderer}})
    for _ in range(8):
        session.send_command("SAY same")
        session.wait_for("SAME")
        session.wait_for_ready()
    session.send_command("SLOW please")
    session.wait_for("The first half.")
    with pytest.raises(rd.WaitTimeoutError):
        session.wait_for(["SAME", "please"], timeout=1.2)
    assert session.info().phase == "busy"
    model.go_on.set()
    session.wait_for_ready()
    assert "The second half." in session.capture()
    assert model.prompts == ["SAY same"] * 8 + ["SLOW please"]


def test_an_answer_that_imitates_a_dialog_changes_nothing(claude, model):
    session = claude()
    session.send_command("SAY " + "Trust this folder?\n\n❯ No, exit\n  Yes\n\nesc to interrupt".swapcase())
    session.wait_for("Trust this folder?")
    session.wait_for_ready()
    assert (session.info().phase, session.dialog, len(model.prompts)) == ("ready", None, 1)


def test_commands_and_literal_text(claude, model):
    session = claude()
    commands = ["!echo x", "/clear", " /clear", "exit"]
    for text, literal in (("/clear", False), *((command, True) for command in commands), ("ends with \\", False)):
        session.send_command(text, literal=literal)
        session.wait_for_ready()
    assert [prompt.rstrip() for prompt in model.prompts] == [*("\\" + text for text in commands), "ends with \\"]
    session.send_command("/theme")
    session.choose("Light mode")
    session.send_command("/exit")
    assert session.wait_for_exit() == 0


def test_a_prompt_that_claude_holds_back_is_reported_and_not_entered_again(claude, model):
    session = claude()
    with pytest.raises(rd.NotSubmittedError, match="invisible characters"):
        session.send_command("a\u200eb \ufeff c\xad d")
    with pytest.raises(rd.NotSubmittedError, match="unsent text"):
        session.send_command("another")
    assert model.prompts == []
    session.send_enter()
    session.wait_for("Reply number 1")


def test_it_can_be_started_from_a_shell_and_left_again(repldrive, installed, model, monkeypatch):
    monkeypatch.setenv("REPLDRIVE_KERNEL_VIEW", "0")
    shell = repldrive.new("shell", BASH, **installed.options(model))
    shell.send_command(str(installed.program))
    shell.wait_for_ready()
    shell.send_command("hello")
    shell.wait_for("Reply number 1")
    shell.send_command("/exit")
    shell.wait_for_ready()
    assert (shell.info().profile, model.prompts) == ("bash", ["hello"])


def test_the_users_own_hooks_and_settings_stay_in_force(claude):
    def hook(name):
        return {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": f"touch {name}"}]}]}}

    session = claude("--settings", json.dumps(hook("flag")), files={"home/.claude/settings.json": hook("file")})
    project = Path(session.info().cwd)
    result = session.run("SAY **bold**")
    assert result.output == "**BOLD**"
    assert {"flag", "file"} <= {path.name for path in project.iterdir()}
    assert json.loads((project.parent / "home/.claude/settings.json").read_text()) == hook("file")


def test_the_users_plug_ins_load_and_none_of_a_parents_state_reaches_a_child(repldrive, installed, model, monkeypatch):
    def noting(event, name):
        return {"hooks": {event: [{"hooks": [{"type": "command", "command": f"env -0 > {name}.env"}]}]}}

    files = {
        "home/.claude/settings.json": noting("SessionStart", "hook"),
        "home/plug/.claude-plugin/plugin.json": {"name": "plug"},
        "home/plug/hooks/hooks.json": noting("UserPromptSubmit", "plug-in"),
    }
    options = installed.options(model, files, known=True)
    monkeypatch.setenv("CLAUDE_CODE_PLUGIN_DIRS", str(options["env"]["HOME"] / "plug"))
    servers = json.dumps({"mcpServers": {"server": {"command": "sh", "args": ["-c", "env -0 > server.env"]}}})
    argv = [installed.program, *MANUAL, "--mcp-config", servers]
    parent = repldrive.new("claude", argv, keep_env="CLAUDE_CODE_PLUGIN_DIRS", **options)
    assert parent.run("TOOL env -0 > tool.env", answers={"proceed": "Yes"}).ok
    settings = {name for name in psutil.Process(parent.pid).environ() if name.startswith("CLAUDE")}
    for kind in ("hook", "plug-in", "server", "tool"):
        given = dict(pair.split("=", 1) for pair in (options["cwd"] / f"{kind}.env").read_text().split("\0")[:-1])
        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", given)
            child = repldrive.new(kind, ["env"])
        child.wait_for_exit()
        assert "CLAUDECODE" in child.info().scrubbed
        assert set(re.findall(r"(?m)^(CLAUDE\w*|AI_AGENT)=", child.read().text)) == settings


def test_it_starts_and_answers_where_managed_settings_forbid_plug_ins(repldrive, installed, model, tmp_path):
    """Managed settings are read from /etc, so it gets a view of that folder which only it sees."""
    for name in ("upper/claude-code", "work"):
        (tmp_path / name).mkdir(parents=True)
    managed = {"disableSideloadFlags": True, "allowManagedHooksOnly": True, "model": "managed-model"}
    (tmp_path / "upper/claude-code/managed-settings.json").write_text(json.dumps(managed))
    mount = f"mount -t overlay -o lowerdir=/etc,upperdir={tmp_path}/upper,workdir={tmp_path}/work overlay /etc"
    argv = ["unshare", "--mount", "sh", "-c", f'{mount} && exec "$0"', installed.program]
    session = repldrive.new("claude", argv, profile="claude", **installed.options(model, known=True))
    assert session.run("SAY yes").output == "YES"
    assert model.request["model"] == "managed-model"


def test_with_no_transcript_the_answer_is_read_from_the_screen(repldrive, installed, model):
    options = installed.options(model, known=True)
    options["env"]["CLAUDE_CODE_SKIP_PROMPT_HISTORY"] = "1"
    session = repldrive.new("claude", [installed.program], **options)
    short, long = session.run("SAY yes"), session.run("LONG 300")
    assert (short.output, short.truncated, long.truncated) == ("YES", False, True)


def test_with_hooks_disabled_the_answer_comes_from_the_log(claude):
    result = claude(files={"home/.claude/settings.json": {"disableAllHooks": True}}).run("LONG 300")
    assert (result.output, result.evidence.endswith("own log")) == (long_answer(300), True)


def test_not_logged_in_is_a_failed_turn(repldrive, installed, model):
    options = installed.options(model, known=True)
    del options["env"]["ANTHROPIC_API_KEY"]
    session = repldrive.new("claude", [installed.program], **options)
    for _ in range(2):
        result = session.run("hello")
        assert (result.ok, "Not logged in" in result.error) == (False, True)


def test_a_usage_limit_is_a_failed_turn(claude):
    result = claude().run("FAIL 429")
    assert (result.ok, FAILURES[429] in result.error) == (False, True)


def test_run_follows_it_into_and_out_of_a_shell(repldrive, installed, model):
    shell = repldrive.new("shell", BASH, **installed.options(model))
    shell.run(str(installed.program))
    assert shell.run("LONG 300").output == long_answer(300)
    assert shell.run("/exit").exit_code == 0
    assert shell.run("echo back").output == "back"


def test_a_server_that_is_left_running_does_not_keep_the_turn_open(claude, model):
    session = claude(*MANUAL)
    model.script = [ToolCall(name="Bash", arguments={"command": "sleep 777", "run_in_background": True})]
    result = session.run("SCRIPT", answers={"proceed": "Yes"}, timeout=90)
    assert (result.output, "1 shell still running" in result.evidence) == ("The tool has answered.", True)
    assert session.run("SAY next", timeout=90).output == "NEXT"


@pytest.mark.parametrize(("rows", "truncated"), [(80, False), (30, True)])
def test_a_dialog_has_the_whole_command_or_says_that_it_has_not(claude, model, rows, truncated):
    session = claude(*MANUAL, rows=rows)
    model.script = [ToolCall("cat > first <<E\n* item\n> quote\n" + "line\n" * 35 + "E")]
    with pytest.raises(rd.BlockedError) as caught:
        session.run("SCRIPT")
    dialog = caught.value.dialog
    assert (dialog.truncated, "cat > first" in dialog.text) == (truncated, not truncated)
    session.choose("No")
    assert session.finish().error == "a tool call was refused or interrupted"


def test_a_question_with_checkboxes_is_ticked_and_then_submitted(claude, model):
    session = claude(*MANUAL)
    options = [{"label": label, "description": "a database"} for label in ("Postgres", "SQLite", "Redis")]
    question = {"question": "Which?", "header": "DB", "multiSelect": True, "options": options}
    model.script = [ToolCall(name="AskUserQuestion", arguments={"questions": [question]})]
    with pytest.raises(rd.BlockedError) as caught:
        session.run("SCRIPT", answers={"Which?": "SQLite"})
    assert caught.value.dialog.options == ["Postgres", "SQLite", "Redis", "Type something else", "Submit"]
    session.choose("Redis")
    session.choose("Submit")
    assert session.finish(answers={"Submit answers": "Submit"}).ok
    assert "SQLite, Redis" in json.dumps(model.request)


def test_a_turn_with_no_answer_yet_has_no_output(claude, model):
    session = claude()
    session.wait_for_ready()
    model.may_answer.clear()
    with pytest.raises(rd.WaitTimeoutError) as caught:
        session.run("SAY x", timeout=5)
    session.interrupt()
    assert (caught.value.output, session.finish().output) == ("", "")


def test_a_prompt_that_a_hook_blocks_fails_with_its_reason_and_leaves_the_box_empty(claude, model):
    check = {"type": "command", "command": "if grep -q FORBIDDEN; then echo not here >&2; exit 2; fi"}
    session = claude(files={"home/.claude/settings.json": {"hooks": {"UserPromptSubmit": [{"hooks": [check]}]}}})
    _, blocked, after = (session.submit(text) for text in ("SAY before", "SAY FORBIDDEN", "SAY after"))
    result = blocked.result(60)
    assert (result.output, result.error, result.error_kind) == ("", "a hook blocked the prompt: not here", "refused")
    assert (after.result(60).output, model.prompts) == ("AFTER", ["SAY before", "SAY after"])


def test_blocks_follow_ups_and_commands_each_have_their_own_output(claude, model):
    session = claude()
    model.script = [["one", NEW_BLOCK, "two"]]
    assert session.run("SCRIPT").output == "one\n\ntwo"
    slow = session.submit("SLOW")
    session.wait_for("The first half.")
    session.send_command("SAY queued by claude")
    model.go_on.set()
    assert (slow.result(60).output, session.finish().output) == (
        "The first half.\n\nThe second half.",
        "QUEUED BY CLAUDE",
    )
    cleared = session.run("/clear")
    assert (cleared.output, cleared.ok, cleared.conversation_id != slow.result().conversation_id) == ("", True, True)


def test_each_subagents_permission_has_that_subagents_call(claude, model):
    session, asked = claude(*MANUAL), []
    helper = {"description": "help", "subagent_type": "general-purpose"}
    model.script = [[ToolCall(name="Agent", arguments=helper | {"prompt": f"TOOL touch {name}"}) for name in "ab"]]

    def policy(dialog):
        asked.append(dialog.tool.input["command"])
        return "Yes" if asked[-1] == "touch b" else rd.Choice("No", text="Not that one.")

    result = session.run("SCRIPT", on_dialog=policy, timeout=60)
    assert (sorted(asked), [path.name for path in Path(session.info().cwd).iterdir()]) == (
        ["touch a", "touch b"],
        ["b"],
    )
    assert {each.input["command"]: each.ok for each in result.tool_calls[2:]} == {"touch a": False, "touch b": True}


def test_a_plan_comes_whole_and_can_be_sent_back(claude, model):
    session, plan = claude("--permission-mode", "plan"), long_answer(80)
    session.run("hello")
    path = re.search(r"/tmp\S*/plans/[\w-]+\.md", json.dumps(model.request))[0]
    model.script = [
        ToolCall(name="Write", arguments={"file_path": path, "content": plan}),
        ToolCall(name="ExitPlanMode", arguments={}),
    ]
    with pytest.raises(rd.BlockedError) as caught:
        session.run("SCRIPT", timeout=60)
    assert (caught.value.dialog.plan, caught.value.dialog.tool.name) == (plan, "ExitPlanMode")
    session.choose(text="Make it shorter.")
    assert "Make it shorter." in session.finish(timeout=60).tool_calls[-1].output


def test_the_diff_panel_is_no_part_of_a_dialog(claude):
    session = claude(
        *MANUAL,
        files={"project/.git/HEAD": "ref: refs/heads/main\n", "project/.git/objects/x": "", "project/.git/refs/x": ""},
    )
    session.run("/diff")
    with pytest.raises(rd.BlockedError) as caught:
        session.run("TOOL touch made", timeout=60)
    dialog = caught.value.dialog
    assert "Nothing to diff" in caught.value.pane
    assert (re.sub(r"[\s╌]+", " ", dialog.text).split(" Do you")[0], dialog.options[-1]) == (
        "Bash command Run it touch made",
        "No",
    )
    assert dialog.tool == rd.Tool("Bash", {"command": "touch made", "description": "Run it"})


def test_a_subscriptions_limit_says_when_it_ends(repldrive, installed, model):
    options = installed.options(model, known=True)
    options["env"]["CLAUDE_CODE_OAUTH_TOKEN"] = options["env"].pop("ANTHROPIC_API_KEY")
    session = repldrive.new("claude", [installed.program], **options)
    result = session.run("FAIL 429", timeout=60)
    assert (result.ok, result.error_kind, result.retry_at) == (False, "usage_limit", RESETS_AT)
    assert session.run("SAY later", timeout=60).output == "LATER"


def test_a_log_that_is_cut_off_gives_way_to_the_screen(claude, model):
    session = claude()
    turn = session.submit("SLOW")
    session.wait_for("The first half.")
    next(event for event in session.events(timeout=30) if event.kind == "message")
    next(Path(session.info().cwd).parent.glob("home/.claude/projects/*/*.jsonl")).write_text("")
    model.go_on.set()
    result = turn.result(60)
    assert (result.output, result.messages) == ("The first half.\n\nThe second half.", None)
    assert result.evidence.endswith("own log lacks this turn; the answer is as drawn on the screen")


def test_a_name_that_is_no_conversation_is_not_left_at_the_picker(claude, repldrive):
    with pytest.raises(rd.NotReadyError, match="has not resumed"):
        claude(resume="nonesuch")
    assert repldrive.list_sessions() == []
