"""Records the screens of real agents into tests/golden/agents, where the quick tests play them back.

These are the agents whose turns can be read from the screen alone. The others are pinned by their traces.
"""

import json
import sys

import bootstrap

RECORDED = ("claude", "codex", "gemini")
ROWS, COLS = 30, 100
PROMPTS = {"answer": "SAY two\n\nparts", "long": "LONG 60", "error": "FAIL 400", "permission": "TOOL touch made"}


def record(installed, model):
    import repldrive as rd

    options = installed.options(model)
    arguments = ["--permission-mode", "default"] * (installed.name == "claude")
    events = []
    with rd.new("agent", [installed.program, *arguments], rows=ROWS, cols=COLS, **options) as session:

        def keep(name, history=False):
            snapshot = session.snapshot()
            state = json.loads(snapshot.render("json"))
            modes = "\x1b[?1049h" * ("ALT_SCREEN" in state["modes"]) + "\x1b[?25l" * (not snapshot.cursor.visible)
            text = session.capture(ansi=True, history=history).replace("\n", "\r\n")
            cursor = f"\x1b[{snapshot.cursor.row + 1};{snapshot.cursor.col + 1}H"
            paint = f"{modes}\x1b[?2004h\x1b]2;{session.info().title}\a\x1b[H\x1b[2J{text}{cursor}"
            for folder in (options["cwd"].parent.name, installed.root.name):
                paint = paint.replace(folder, "x" * len(folder))
            events.extend([[len(events), "m", name], [len(events), "o", paint]])

        try:
            session.wait_for_ready(dismiss=False)
        except rd.NotReadyError:
            keep("trust")
        session.wait_for_ready()
        for name, prompt in PROMPTS.items():
            keep(f"{name}: ready")
            session.paste(prompt)
            session.wait_for_quiet(0.5)
            keep(f"{name}: draft")
            model.may_answer.clear()
            session.send_enter()
            session.wait_for("esc to", anywhere=True)
            keep(f"{name}: busy")
            model.may_answer.set()
            try:
                session.finish()
                session.wait_for_quiet(0.5)
            except rd.BlockedError:
                pass
            keep(f"{name}: end", history=name == "long")
    lines = [{"version": 2, "width": COLS, "height": ROWS}, *events]
    return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)


def main():
    sys.path.insert(0, str(bootstrap.ROOT))
    from tests.live.mock_model import MockModel
    from tests.live.sandbox import AGENTS

    for name in RECORDED:
        with AGENTS[name](bootstrap.install_agent(name)) as installed, MockModel() as model:
            (bootstrap.ROOT / "tests" / "golden" / "agents" / f"{name}.cast").write_text(record(installed, model))


if __name__ == "__main__":
    bootstrap.enter_offline()
    main()
