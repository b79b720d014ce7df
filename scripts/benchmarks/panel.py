"""The browser panel, in real Chromium."""

import contextlib
import os
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import psutil

import repldrive as rd

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from tests.servers import server_process
from tests.web.panel import TERMINAL, Tab, chromium, running_panel

KEYS = 150
#: Seconds between keys: a fast typist's pace.
KEY_INTERVAL = 0.08
FLOOD = "seq -f $'\\e[32mINFO\\e[0m request %.0f took a while and said little' 500000"
FLOOD_ROUNDS = 5
#: Seconds into an endless flood at which memory is read.
MEMORY_AT = (3, 20)
VIEWERS = ("none", "watching", "stalled")
SESSIONS = 100
#: Of those, the ones that print ten lines a second in the last round.
BUSY = 20
#: Seconds for which the idle overview is measured.
IDLE = 20

_TIME_TILE = """([name, text]) => {
    window.shownAt = null;
    const observer = new MutationObserver(() => {
        if (!document.querySelector(`.tile[aria-label=${name}]`).textContent.includes(text)) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => (window.shownAt = Date.now())));
    });
    observer.observe(document.querySelector(".overview"), { subtree: true, childList: true, characterData: true });
}"""

# From the browser's own time for the key, to the end of the animation frame that has drawn its echo.
_TIME_KEYS = f"""() => {{
    const terminal = {TERMINAL};
    const row = terminal.element.querySelector(".xterm-rows > div");
    let pressedAt, length = row.textContent.trim().length;
    addEventListener("keydown", (event) => (pressedAt = event.timeStamp), true);
    window.delays = [];
    terminal.onRender(() => {{
        if (row.textContent.trim().length === length) return;
        length = row.textContent.trim().length;
        setTimeout(() => delays.push(performance.now() - pressedAt));
    }});
}}"""


@contextlib.contextmanager
def _rig():
    with (
        tempfile.TemporaryDirectory(prefix="rd-") as folder,
        mock.patch.dict(os.environ, REPLDRIVE_DIR=folder, REPLDRIVE_SERVER="default"),
        rd.connect() as table,
    ):
        server = server_process()
        try:
            with running_panel(Path(folder)) as panel, chromium() as browser:
                context = browser.new_context(viewport={"width": 1600, "height": 900})
                yield SimpleNamespace(table=table, server=server, panel=panel, context=context)
        finally:
            server.terminate()


@contextlib.contextmanager
def _shell(rig, viewer):
    """A shell, with no page open, with one that shows it, or with one whose script has been stopped."""
    with rig.table.new("bench", ["bash", "--norc"], env={"PS1": "$ ", "HISTFILE": ""}) as shell:
        shell.wait_for_ready()
        if viewer == "none":
            yield shell, None
            return
        with contextlib.closing(rig.context.new_page()) as page:
            page.goto(rig.panel.url)
            tab = Tab(page).shows("$")
            if viewer == "stalled":
                debugger = rig.context.new_cdp_session(page)
                debugger.send("Debugger.enable")
                debugger.send("Debugger.pause")
            page.wait_for_timeout(500)  # the browser is still busy with the page's start
            yield shell, tab


def _timed(shell, command):
    """By the shell's own clock."""
    shell.send_command(f"TIMEFORMAT='real %R s'; LC_ALL=C; time {command}")
    return float(shell.wait_for(re.compile(r"real ([0-9.]+) s"), timeout=300).groups[0])


def keystroke_to_paint():
    """Milliseconds from a key in the page to its echo from bash being drawn: median, 95th percentile and worst."""
    with _rig() as rig, _shell(rig, "watching") as (_, tab):
        tab.page.evaluate(_TIME_KEYS)
        for count in range(1, KEYS + 1):
            tab.keyboard.press("x")
            time.sleep(KEY_INTERVAL)
            tab.page.wait_for_function("count => delays.length >= count", arg=count)
        delays = tab.page.evaluate("delays")
    return statistics.median(delays), statistics.quantiles(delays, n=20)[-1], max(delays)


def flood_seconds():
    """For each of VIEWERS, the median seconds that a child takes to print a coloured log. They take turns."""
    seconds = {viewer: [] for viewer in VIEWERS}
    with _rig() as rig:
        for viewer in VIEWERS * FLOOD_ROUNDS:
            with _shell(rig, viewer) as (shell, _):
                seconds[viewer].append(_timed(shell, FLOOD))
    return {viewer: statistics.median(times) for viewer, times in seconds.items()}


def flood_memory():
    """For a watching and a stalled page: megabytes of the panel and of the server, at each of MEMORY_AT under `yes`."""
    sizes = {}
    with _rig() as rig:
        processes = {"panel": psutil.Process(rig.panel.process.pid), "server": rig.server}
        for viewer in VIEWERS[1:]:
            with _shell(rig, viewer) as (shell, _):
                shell.send_command('yes "$(seq -s " " 40)"')
                began = time.monotonic()
                for moment in MEMORY_AT:
                    time.sleep(max(began + moment - time.monotonic(), 0))
                    for name, process in processes.items():
                        sizes.setdefault(viewer, {}).setdefault(name, []).append(process.memory_info().rss / 1e6)
    return sizes


def _delay(tab, shell, text, command):
    """Milliseconds from the call that sends the command, to the end of the animation frame that shows `text`."""
    tab.page.evaluate(_TIME_TILE, [shell.name, text])
    began = time.time() * 1000
    shell.send_command(command)
    return tab.page.wait_for_function("window.shownAt").json_value() - began


def _shares_of_a_core(groups):
    def used():
        return [sum(sum(process.cpu_times()[:2]) for process in group) for group in groups]

    before = used()
    time.sleep(IDLE)
    return [100 * (late - early) / IDLE for early, late in zip(before, used(), strict=True)]


def overview():
    """With SESSIONS shells: the delays of each kind of change, and the shares of a core while idle."""
    with _rig() as rig:
        env = {"PS1": "$ ", "HISTFILE": ""}
        shells = [rig.table.new(f"s{number}", ["bash", "--norc"], env=env) for number in range(SESSIONS)]
        tab = Tab(rig.context.new_page())
        tab.page.goto(rig.panel.url)
        tab.tile(shells[-1].name).wait_for()
        time.sleep(10)  # until every session is at rest
        browser = [child for child in psutil.Process().children(recursive=True) if "chrom" in child.name()]
        shares = _shares_of_a_core([[rig.server], [psutil.Process(rig.panel.process.pid)], browser])
        changes = [_delay(tab, shell, "line 42", "echo line $((6 * 7))") for shell in shells[:40]]
        questions = [_delay(tab, shell, "An answer is needed", "read -p 'Go on? [y/N] '") for shell in shells[40:60]]
        for shell in shells[:BUSY]:
            shell.send_command("while sleep 0.1; do date +%N; done")
        amid = [_delay(tab, shell, "line 42", "echo line $((6 * 7))") for shell in shells[60:]]
    return {"a line of output": changes, "a question": questions, f"a line beside {BUSY} that print": amid}, shares


def supervising(bench):
    kinds, shares = overview()
    for what, delays in kinds.items():
        figure = f"{statistics.median(delays):.0f} ms; the worst is {max(delays):.0f}"
        bench.note(f"Among {SESSIONS} sessions, from {what} to the overview", figure)
    figure = "server {:.1f}%, panel {:.1f}%, browser {:.1f}%".format(*shares)
    bench.note(f"An idle overview of {SESSIONS} sessions, of a core", figure)


def panel(bench):
    supervising(bench)
    figure = "{:.0f} ms; the 95th percentile is {:.0f}, and the worst {:.0f}".format(*keystroke_to_paint())
    bench.note("From a key in the panel to its echo being painted", figure)
    figure = ", ".join(f"{seconds:.2f}" for seconds in flood_seconds().values())
    bench.note("A child's flood, with no page, a watching one and a stalled one", f"{figure} s")
    for viewer, sizes in flood_memory().items():
        figure = "; ".join(f"{name} {early:.0f} and {late:.0f} MB" for name, (early, late) in sizes.items())
        bench.note(f"Under `yes` with a {viewer} page, after {MEMORY_AT[0]} s and {MEMORY_AT[1]} s", figure)
