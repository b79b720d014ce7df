"""Takes the pictures of the panel in docs/images. The agents are real Claude Codes, and their model is the mock."""

import contextlib
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import bootstrap

IMAGES = bootstrap.ROOT / "docs" / "images"
#: The folders are this machine's.
NO_FOLDERS = ".folder, .where { visibility: hidden }"

ANSWERED = {
    "docs": ("Check the links in docs/", "Two links were broken, and I have mended both:\n- install.md\n- api.md"),
    "triage": ("Label the new issues", "I labelled 14 issues. Three are duplicates of #212."),
}
COMMANDS = {
    "deploy": "echo '3 services will restart.'; read -p 'Continue? [y/N] '",
    "backup": "read -sp 'Enter passphrase for key id_ed25519: '",
    "tests": "for n in auth billing export search; do echo $n ... ok; done; sleep 600",
    "server": "echo 'Listening on port 8000'; sleep 600",
    "lint": "echo 'app.py:12: unused import'; exit 1",
    "work": "echo 'On branch main, 2 files changed'",
}


def start_sessions(table, claude, model, folder):
    from repldrive import BlockedError
    from tests.live.dialects import ToolCall

    def agent(name, prompt, step):
        session = table.new(name, [claude.program, *claude.asking], **claude.options(model))
        session.wait_for_ready()
        model.answer = lambda dialect, request: step if request.get("tools") else ["Title"]
        session.send_command(prompt)
        with contextlib.suppress(BlockedError):
            session.finish()

    install = ToolCall(name="Bash", arguments={"command": "npm install --save-dev vitest"})
    agent("migrate", "Move the tests from Jest to Vitest", [install])
    for name, (prompt, answer) in ANSWERED.items():
        agent(name, prompt, [answer])
    for name, command in COMMANDS.items():
        shell = table.new(name, ["bash", "--norc"], cwd=folder, env={"PS1": "$ ", "HISTFILE": ""}, rows=20, cols=70)
        shell.send_command(f"clear; {command}")


def take(table, tab):
    tab.page.add_style_tag(content=NO_FOLDERS)
    tab.page.wait_for_timeout(6000)
    tab.page.screenshot(path=IMAGES / "overview.png")

    tab.select("work").button("Take over").click()
    tab.keyboard.type("git diff --stat")
    with ThreadPoolExecutor() as agent:
        for command in ("git add -A", "for f in *.md; do\n  wc -w $f\ndone"):
            agent.submit(table.get("work").run, command)
            tab.page.wait_for_timeout(800)
        tab.page.set_viewport_size({"width": 1200, "height": 420})
        tab.page.wait_for_timeout(800)
        tab.page.screenshot(path=IMAGES / "panel.png")
        table.close()


def main(folder):
    sys.path.insert(0, str(bootstrap.ROOT))
    os.environ["REPLDRIVE_DIR"] = folder
    import repldrive as rd
    from tests.live.mock_model import MockModel
    from tests.live.sandbox import Claude
    from tests.web.panel import Tab, chromium, running_panel

    with (
        Claude(bootstrap.install_agent("claude")) as claude,
        MockModel() as model,
        rd.Table() as table,
        rd.serve(table=table),
        running_panel(Path(folder)) as panel,
        chromium() as browser,
    ):
        start_sessions(table, claude, model, folder)
        tab = Tab(browser.new_page(viewport={"width": 1200, "height": 930}, color_scheme="dark"))
        tab.page.goto(panel.url)
        take(table, tab)


if __name__ == "__main__":
    bootstrap.enter_offline()
    with tempfile.TemporaryDirectory(prefix="rd-") as scratch:
        main(scratch)
