"""Runs our own copy of an agent: with a new home, an empty environment, a fake key, and never as root."""

import json
import os
import re
import shlex
import shutil
import socket
import tempfile
from pathlib import Path

FAKE_KEY = "sk-ant-api03-not-a-real-key-00000000000000000000"
NOBODY = 65534
#: What goes before a command, so that it does not run as root.
UNPRIVILEGED = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"] * (os.geteuid() == 0)


def has_only_loopback():
    return [name for _, name in socket.if_nameindex()] == ["lo"]


class Installation:
    """A copy of its folder where an unprivileged user can reach it, behind a launcher with the agent's name."""

    name: str
    #: Where the program is in that folder, and what runs it.
    entry: str
    interpreter = ""
    #: With these it asks before it runs a command.
    asking = ()

    def __init__(self, folder):
        assert has_only_loopback(), "an agent runs only in a network namespace that has nothing but loopback"
        self.root = Path(tempfile.mkdtemp(prefix="repldrive-live-", dir="/tmp"))
        self.root.chmod(0o755)
        copy = shutil.copytree(folder, self.root / "copy", symlinks=True, copy_function=_link)
        entry = min(copy.glob(self.entry), key=lambda path: ("musl" in str(path), len(str(path))))
        runner = shutil.which(self.interpreter, path=f"{copy}/env/bin:{os.environ['PATH']}") or ""
        self.command = [*filter(None, [runner]), str(entry)]
        self.program = self._script(self.name, f'exec {shlex.join([*UNPRIVILEGED, *self.command])} "$@"')
        self.launchers = {
            "direct": [str(self.program)],
            "sh -c": ["sh", "-c", f"{shlex.quote(str(self.program))}; exit $?"],
            "script": [str(self._script("start-agent", f'echo starting\n{self.program} "$@"'))],
        }

    def _script(self, name, body):
        path = self.root / name
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def __enter__(self):
        return self

    def __exit__(self, *_):
        shutil.rmtree(self.root)

    def options(self, model, files=None, *, known=False):
        """Keywords for `new`. Unless `known`, the agent has never seen the folder or the key.

        `files` maps paths under `home/` and `project/` to text, or to what is to be stored as JSON.
        """
        base = Path(tempfile.mkdtemp(dir=self.root))
        for name in ("home", "project"):
            (base / name).mkdir()
        for name, content in {**self.files(model, str(base / "project"), known), **(files or {})}.items():
            (base / name).parent.mkdir(parents=True, exist_ok=True)
            (base / name).write_text(content if isinstance(content, str) else json.dumps(content))
        if os.geteuid() == 0:
            for path in (base, *base.rglob("*")):
                os.chown(path, NOBODY, NOBODY)
        env = {"HOME": base / "home", "TMPDIR": base, "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
        return {"cwd": base / "project", "env": env | self.environment(model), "inherit_env": False}


def _link(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy(source, target)


class Claude(Installation):
    name = "claude"
    entry = "node_modules/@anthropic-ai/claude-code-linux-*/claude"
    asking = ("--permission-mode", "default")

    def environment(self, model):
        offline = (
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC DISABLE_TELEMETRY DISABLE_ERROR_REPORTING DISABLE_AUTOUPDATER "
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL"
        )
        return {"ANTHROPIC_API_KEY": FAKE_KEY, "ANTHROPIC_BASE_URL": model.url, **dict.fromkeys(offline.split(), "1")}

    def files(self, model, project, known):
        config = {"hasCompletedOnboarding": True}  # onboarding calls out
        if known:
            config["customApiKeyResponses"] = {"approved": [FAKE_KEY[-20:]]}
            config["projects"] = {project: {"hasTrustDialogAccepted": True}}
        return {"home/.claude.json": config}


class Codex(Installation):
    name = "codex"
    entry, interpreter = "node_modules/@openai/codex/bin/codex.js", "node"

    def environment(self, model):
        return {"MOCK_KEY": FAKE_KEY}

    def files(self, model, project, known):
        offline = "plugins apps remote_plugin daemon_auto_start daemon_updates in_app_updates api_key_model_discovery"
        config = [
            'model = "mock"',
            'model_provider = "mock"',
            "check_for_update_on_startup = false",
            "analytics.enabled = false",
            "feedback.enabled = false",
            *(f"features.{feature} = false" for feature in offline.split()),
            "[model_providers.mock]",
            f'name = "mock"\nbase_url = "{model.url}/v1"\nwire_api = "responses"\nenv_key = "MOCK_KEY"',
            "request_max_retries = 0\nstream_max_retries = 0",
            *[f'[projects."{project}"]\ntrust_level = "trusted"'] * known,
        ]
        # It asks for trust only in a git repository.
        return {"home/.codex/config.toml": "\n".join(config), "project/.git/HEAD": "ref: refs/heads/main\n"}


class Gemini(Installation):
    name = "gemini"
    entry, interpreter = "node_modules/@google/gemini-cli/bundle/gemini.js", "node"

    def environment(self, model):
        return {"GEMINI_API_KEY": FAKE_KEY, "GOOGLE_GEMINI_BASE_URL": model.url}

    def files(self, model, project, known):
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "tools": {"useRipgrep": False},
            "model": {"name": "gemini-2.5-pro"},
        }
        if not known:
            return {"home/.gemini/settings.json": settings}
        return {
            "home/.gemini/settings.json": {**settings, "security": {"auth": {"selectedType": "gemini-api-key"}}},
            "home/.gemini/trustedFolders.json": {project: "TRUST_FOLDER"},
        }


class Opencode(Installation):
    name = "opencode"
    entry = "node_modules/opencode-linux-*/bin/opencode"

    def environment(self, model):
        offline = "AUTOUPDATE MODELS_FETCH LSP_DOWNLOAD DEFAULT_PLUGINS SHARE"
        return {f"OPENCODE_DISABLE_{feature}": "1" for feature in offline.split()}

    def files(self, model, project, known):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{model.url}/v1", "apiKey": FAKE_KEY},
            "models": {"mock": {}},
        }
        config = {"provider": {"mock": provider}, "model": "mock/mock", "permission": {"bash": "ask", "edit": "ask"}}
        return {"home/.config/opencode/opencode.json": config}


class Copilot(Installation):
    name = "copilot"
    entry = "node_modules/@github/copilot-linux*/copilot"

    def environment(self, model):
        model.users_words = lambda text: re.sub(r"\A<current_datetime>.*\n\n", "", text)
        return {
            "COPILOT_PROVIDER_BASE_URL": f"{model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": FAKE_KEY,
            "COPILOT_MODEL": "mock",
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
        }

    def files(self, model, project, known):
        return {"home/.copilot/config.json": {"trustedFolders": [project] * known}}


class Qwen(Installation):
    name = "qwen"
    entry, interpreter = "node_modules/@qwen-code/qwen-code/cli-entry.js", "node"
    asking = ("--approval-mode", "default")

    def environment(self, model):
        return {"OPENAI_API_KEY": FAKE_KEY, "OPENAI_BASE_URL": f"{model.url}/v1", "OPENAI_MODEL": "mock"}

    def files(self, model, project, known):
        settings = {
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
            "tools": {"useRipgrep": False},
            # Each of these asks the model something after every turn.
            "memory": {"enableManagedAutoMemory": False},
            "ui": {"enableFollowupSuggestions": False},
            "security": {"auth": {"selectedType": "openai"}, "folderTrust": {"enabled": not known}},
        }
        return {"home/.qwen/settings.json": settings}


class Aider(Installation):
    name = "aider"
    entry, interpreter = "env/bin/aider", "python"

    def environment(self, model):
        model.offers_tools = False
        offline = {"AIDER_CHECK_UPDATE": "false", "AIDER_ANALYTICS": "false", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
        return offline | {"OPENAI_API_KEY": FAKE_KEY, "OPENAI_API_BASE": f"{model.url}/v1", "AIDER_MODEL": "gpt-4o"}

    def files(self, model, project, known):
        return {"home/.aider.conf.yml": "git: false\nshow-release-notes: false\n" if known else "{}"}


AGENTS = {kind.name: kind for kind in (Claude, Codex, Gemini, Opencode, Copilot, Qwen, Aider)}
