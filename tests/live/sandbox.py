"""Runs our own copy of an agent: with a new home, an empty environment, a fake key, and never as root."""

import json
import os
import shlex
import shutil
import socket
import tempfile
from pathlib import Path

FAKE_KEY = "sk-ant-api03-not-a-real-key-00000000000000000000"
NOBODY = 65534


def has_only_loopback():
    return [name for _, name in socket.if_nameindex()] == ["lo"]


class Installation:
    """A copy of npm's folder where an unprivileged user can reach it, behind a launcher with the agent's name."""

    name: str
    #: Where npm puts the program.
    entry: str

    def __init__(self, folder):
        assert has_only_loopback(), "an agent runs only in a network namespace that has nothing but loopback"
        self.root = Path(tempfile.mkdtemp(prefix="repldrive-live-", dir="/tmp"))
        self.root.chmod(0o755)
        shutil.copytree(Path(folder, "node_modules"), self.root / "node_modules", symlinks=True, copy_function=_link)
        entry = min(self.root.glob(f"node_modules/{self.entry}"), key=lambda path: "musl" in str(path))
        drop = f"setpriv --reuid={NOBODY} --regid={NOBODY} --clear-groups " if os.geteuid() == 0 else ""
        node = f"{shutil.which('node')} " if entry.suffix == ".js" else ""
        self.program = self._script(self.name, f'exec {drop}{node}{entry} "$@"')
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
        (base / "project").mkdir()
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
    entry = "@anthropic-ai/claude-code-linux-*/claude"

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
    entry = "@openai/codex/bin/codex.js"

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
    entry = "@google/gemini-cli/bundle/gemini.js"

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


AGENTS = {kind.name: kind for kind in (Claude, Codex, Gemini)}
