import subprocess
import sys

import pytest

import repldrive as rd


class Tmux:
    """Whichever `tmux` is on PATH."""

    def run(self, *words, stdin="", **options):
        return subprocess.run(["tmux", *map(str, words)], input=stdin, capture_output=True, encoding="utf-8", **options)

    def __call__(self, *words, **options):
        done = self.run(*words, **options)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.removesuffix("\n")

    def error(self, *words, **options):
        done = self.run(*words, **options)
        assert done.returncode == 1
        return done.stderr.removesuffix("\n")

    def show(self, format, target=""):
        return self("display-message", "-p", "-t", target, format)

    def wait_for(self, text, target=""):
        """tmux has no way to wait for a screen, but the library has."""
        with rd.connect() as server:
            return server.get(self.show("#{repldrive_name}", target)).wait_for(text, anywhere=True)


@pytest.fixture
def servers(shared_servers, monkeypatch):
    """Starting a server is most of a test's time, so these share one, and leave it empty."""
    monkeypatch.setenv("REPLDRIVE_DIR", str(shared_servers))
    yield shared_servers
    with rd.connect() as server:
        subprocess.run([sys.executable, "-m", "repldrive.cli.tmux", "kill-server"], capture_output=True)
        for info in server.list_sessions():
            server.kill(info.name)
