import json
import os
import sys

import pytest

import repldrive as rd
from repldrive.programs import history, registry

CALLERS = {
    "CLAUDECODE": "1",
    "CLAUDE_EFFORT": "high",
    "CLAUDE_CODE_ENTRYPOINT": "cli",
    "CLAUDE_CODE_OAUTH_TOKEN": "fake",
    "CLAUDE_CODE_USE_BEDROCK": "1",
    "CLAUDE_CODE_SKIP_VERTEX_AUTH": "1",
    "CLAUDE_CONFIG_DIR": "/config",
    "ANTHROPIC_API_KEY": "fake",
    "TMUX": "/socket,1,0",
    "COLUMNS": "20",
    "TERM_PROGRAM": "other",
    "KITTY_WINDOW_ID": "3",
    "TERM": "dumb",
    "PATH": "/usr/bin:/bin",
    "HOME": "/home/someone",
}


@pytest.fixture
def child_env(repldrive, monkeypatch):
    for name in os.environ:
        monkeypatch.delenv(name)
    for name, value in CALLERS.items():
        monkeypatch.setenv(name, value)

    def child_env(**options):
        session = repldrive.new("env", ["/usr/bin/env"], **options)
        session.wait_for_exit()
        return dict(line.split("=", 1) for line in session.read().text.splitlines())

    return child_env


def test_scrubbing_takes_only_claude_codes_own_state():
    original = json.dumps(CALLERS)
    gone = {name for name in CALLERS if name.startswith("CLAUDE") and name != "CLAUDE_CONFIG_DIR"}
    assert CALLERS.keys() - rd.scrub_claude_code_env(CALLERS).keys() == gone
    kept_login = rd.scrub_claude_code_env(CALLERS, keep=rd.CLAUDE_LOGIN_ENV)
    assert CALLERS.keys() - kept_login.keys() == {"CLAUDECODE", "CLAUDE_EFFORT", "CLAUDE_CODE_ENTRYPOINT"}
    assert rd.scrub_claude_code_env({}) == {}
    assert json.dumps(CALLERS) == original


def test_the_child_keeps_the_login_and_loses_the_parents_state_and_terminal(child_env, repldrive):
    env = child_env()
    gone = [
        "CLAUDECODE",
        "CLAUDE_CODE_ENTRYPOINT",
        "CLAUDE_EFFORT",
        "COLUMNS",
        "KITTY_WINDOW_ID",
        "TERM_PROGRAM",
        "TMUX",
    ]
    assert sorted(CALLERS.keys() - env.keys()) == repldrive.get("env").info().scrubbed == gone
    assert env["TERM"] == "xterm-256color"
    assert env["LANG"].endswith("UTF-8")


SETTINGS = (
    "CLAUDE_CODE_SUBPROCESS_ENV_SCRUB CLAUDE_CODE_SKIP_PROMPT_HISTORY CLAUDE_CODE_CLIENT_CERT CLAUDE_CODE_PLUGIN_DIRS "
    "CLAUDE_CODE_PROXY_RESOLVES_HOSTS CLAUDE_CODE_SHELL_PREFIX CLAUDE_CODE_EFFORT_LEVEL CLAUDE_CODE_NOT_INVENTED_YET"
)
STATE = "CLAUDE_PID CLAUDE_ENV_FILE CLAUDE_PROJECT_DIR CLAUDE_CODE_CHILD_SESSION CLAUDE_PLUGIN_OPTION_TOKEN"


def test_the_users_settings_for_claude_code_stay_and_a_parents_state_goes(child_env, monkeypatch):
    names = {*SETTINGS.split(), *STATE.split()}
    for name in names:
        monkeypatch.setenv(name, "1")
    assert child_env().keys() & names == set(SETTINGS.split())


def test_keep_env_keeps_and_env_always_wins(child_env):
    env = child_env(keep_env=["CLAUDE_CODE_E*", "TMUX"], env={"CLAUDECODE": "x", "TERM": "vt100", "HOME": None})
    assert (env["CLAUDE_CODE_ENTRYPOINT"], env["TMUX"]) == ("cli", "/socket,1,0")
    assert (env["CLAUDECODE"], env["TERM"], env.get("HOME")) == ("x", "vt100", None)


def test_without_inheritance_only_the_essentials_remain(child_env):
    env = child_env(inherit_env=False, keep_env="ANTHROPIC_*", env={"A": "b"})
    names = env.keys() - set(history.variables(registry.built_in()))
    assert names == {
        "PATH",
        "HOME",
        "TERM",
        "LANG",
        "REPLDRIVE_SESSION",
        "ANTHROPIC_API_KEY",
        "A",
    }


def test_it_is_the_callers_at_the_time_of_the_call(child_env, monkeypatch, tmp_path):
    child_env()
    monkeypatch.setenv("LATER", "é")
    monkeypatch.setenv("PWD", "/stale")
    monkeypatch.chdir(tmp_path)
    env = child_env()
    assert (env["LATER"], env["PWD"]) == ("é", str(tmp_path))


@pytest.mark.parametrize(("name", "value"), [("LC_ALL", "C"), ("LC_CTYPE", "POSIX"), ("LANG", "xx_XX.UTF-8")])
def test_a_locale_that_would_mangle_utf8_is_replaced(child_env, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    assert child_env()[name] == ("en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8")
