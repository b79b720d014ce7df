"""Runs our own copy of Claude Code: with a new home, an empty environment, a fake key, and never as root."""

import json
import os
import shlex
import shutil
import socket
import tempfile
from pathlib import Path

FAKE_KEY = "sk-ant-api03-not-a-real-key-00000000000000000000"
NOBODY = 65534

_OFFLINE = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC DISABLE_TELEMETRY DISABLE_ERROR_REPORTING DISABLE_AUTOUPDATER "
    "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL"
).split()


def has_only_loopback():
    return [name for _, name in socket.if_nameindex()] == ["lo"]


class Installation:
    """A copy of the binary where an unprivileged user can reach it, behind a launcher named `claude`."""

    def __init__(self, binary):
        assert has_only_loopback(), "Claude Code runs only in a network namespace that has nothing but loopback"
        self.root = Path(tempfile.mkdtemp(prefix="repldrive-live-", dir="/tmp"))
        self.root.chmod(0o755)
        shutil.copy(binary, self.root / "binary")
        drop = f"setpriv --reuid={NOBODY} --regid={NOBODY} --clear-groups " if os.geteuid() == 0 else ""
        self.claude = self._script("claude", f'exec {drop}{self.root}/binary "$@"')
        self.launchers = {
            "direct": [str(self.claude)],
            "sh -c": ["sh", "-c", f"{shlex.quote(str(self.claude))}; exit $?"],
            "script": [str(self._script("start-agent", f'echo starting\n{self.claude} "$@"'))],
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
        """Keywords for `new`. Unless `known`, Claude has never seen the folder and has not approved the key.

        `files` maps paths under `home/` and `project/` to text, or to what is to be stored as JSON.
        """
        base = Path(tempfile.mkdtemp(dir=self.root))
        config = {"hasCompletedOnboarding": True}  # onboarding calls out
        if known:
            config["customApiKeyResponses"] = {"approved": [FAKE_KEY[-20:]]}
            config["projects"] = {str(base / "project"): {"hasTrustDialogAccepted": True}}
        (base / "project").mkdir()
        for name, content in {"home/.claude.json": config, **(files or {})}.items():
            (base / name).parent.mkdir(parents=True, exist_ok=True)
            (base / name).write_text(content if isinstance(content, str) else json.dumps(content))
        if os.geteuid() == 0:
            for path in (base, *base.rglob("*")):
                os.chown(path, NOBODY, NOBODY)
        env = {"HOME": base / "home", "TMPDIR": base, "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
        env |= {"ANTHROPIC_API_KEY": FAKE_KEY, "ANTHROPIC_BASE_URL": model.url, **dict.fromkeys(_OFFLINE, "1")}
        return {"cwd": base / "project", "env": env, "inherit_env": False}
