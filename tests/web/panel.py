"""A real `repldrive web`, and a real browser on it. The benchmark uses them too."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

#: Or Chromium keeps trying to reach its maker.
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"]

#: Seconds.
TIMEOUT = 30
#: Expressions, in the page, for the panel's component and the xterm.js terminal.
PANEL = "getElement(document.querySelector('.panel'))"
TERMINAL = "getElement(document.querySelector('.xterm').parentElement).terminal"


def find_chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@contextlib.contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=_QUIET)


@contextlib.contextmanager
def running_panel(folder, *arguments, **env):
    """Its home, settings, log and current folder are all under `folder`."""
    home, cwd, log = folder / "home", folder / "cwd", folder / "panel.log"
    home.mkdir(exist_ok=True)
    cwd.mkdir(exist_ok=True)
    env = {**os.environ, **dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "APPDATA"), str(home)), **env}
    env.pop("PYTEST_CURRENT_TEST", None)  # NiceGUI behaves otherwise when it sees this
    command = [sys.executable, "-m", "repldrive", "web", "--json", *map(str, arguments)]
    with (
        log.open("w") as errors,
        subprocess.Popen(command, cwd=cwd, env=env, stdout=subprocess.PIPE, stderr=errors) as process,
    ):
        try:
            line = process.stdout.readline()
            assert line, log.read_text()
            settings = home / "repldrive" / "panel.json"
            yield SimpleNamespace(url=json.loads(line)["url"], process=process, cwd=cwd, log=log, settings=settings)
        finally:
            process.terminate()


class Tab:
    """The panel, open in the browser."""

    def __init__(self, page):
        self.page = page
        self.keyboard = page.keyboard
        self.tabs = page.get_by_role("tab")
        self.current = page.get_by_role("tab", selected=True)
        self.holder = page.get_by_role("status")
        self.screen = page.locator(".xterm-rows")
        self.notice = page.locator(".notice")
        self.tiles = page.get_by_role("article")

    def tile(self, name):
        return self.page.get_by_role("article", name=name, exact=True)

    def select(self, name):
        self.tabs.filter(has=self.page.get_by_text(name, exact=True)).click()
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def shows(self, text):
        self.screen.get_by_text(text).first.wait_for()
        return self

    def enter(self, line):
        self.keyboard.type(line + "\n")

    def lines(self):
        """The scrollback and the screen, with soft wraps undone."""
        return self.page.evaluate(_LINES).rstrip("\n").split("\n")

    def wait_for_lines(self, lines):
        self.page.wait_for_function(f"text => ({_LINES})().trimEnd() === text", arg="\n".join(lines).rstrip())

    def option(self, name):
        return self.page.evaluate(f"name => {TERMINAL}.options[name]", name)


_LINES = f"""() => {{
    const buffer = {TERMINAL}.buffer.active;
    const rows = Array.from({{length: buffer.length}}, (_, y) => buffer.getLine(y));
    return rows.map((row, y) => (y && !row.isWrapped ? "\\n" : "") + row.translateToString(true)).join("");
}}"""
