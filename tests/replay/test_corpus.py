"""Traces of real programs, played through the real engine on a virtual clock.

Beside each trace in tests/traces is its story: every call, write and verdict. After a change that is meant to alter
those, run this file with --repldrive-update, and read the difference.
"""

import random
from functools import cache

import pytest

from repldrive.engine.detect import rules
from repldrive.engine.io import trace
from repldrive.protocol.results import Result
from repldrive.replay.player import replay
from tests.replay.distortions import distorted
from tests.support import ROOT

FOLDER = ROOT / "tests" / "traces"
TRACES = sorted(FOLDER.rglob("*.trace"))
RULES = [*(rule for group in rules.RULES for rule in group.rules), *rules.KEY_RULES]
#: Traces are many and quick, so each test takes a folder of them.
each_folder = pytest.mark.parametrize("folder", sorted({path.parent.name for path in TRACES}))


@cache
def expected(path):
    return path.with_suffix(".txt").read_text("utf-8")


@each_folder
def test_each_trace_tells_its_story(folder, request):
    for path in sorted((FOLDER / folder).glob("*.trace")):
        story = replay(trace.read(path))
        if request.config.getoption("repldrive_update"):
            path.with_suffix(".txt").write_text(story.render(times=False), "utf-8", newline="\n")
        assert not story.has_parted, f"{path}\n{story.render()}"
        assert story.render(times=False) == expected(path), path


def decisions(story):
    """All that a caller could tell apart, which the names of the rules are not."""
    steps = [line[1:] for line in story.lines if line.subject in ("call", "write")]
    verdicts = [(verdict.wants, verdict.certainty) for verdict in story.verdicts]
    return steps, [each for each, last in zip(verdicts, [None, *verdicts], strict=False) if each != last]


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_no_rule_can_go(rule, monkeypatch):
    """Without it, some trace is decided otherwise, and not merely by a rule of another name."""
    paths = sorted(
        (path for path in TRACES if f" {rule.name} (" in expected(path)), key=lambda path: path.stat().st_size
    )
    assert paths, "record a trace in which it decides, or delete it"
    fallback = rules.Group(lambda seen: True, [rules.RULES[0].rules[0]._replace(applies=lambda seen: True)])
    others = [group._replace(rules=[each for each in group.rules if each is not rule]) for group in rules.RULES]

    def matters(path):
        with_it = decisions(replay(trace.read(path)))
        with monkeypatch.context() as patch:
            patch.setattr(rules, "RULES", [*others, fallback])
            patch.setattr(rules, "KEY_RULES", [each for each in rules.KEY_RULES if each is not rule])
            return decisions(replay(trace.read(path))) != with_it

    assert any(map(matters, paths))


@each_folder
def test_other_reads_and_other_delays_make_no_result_wrong(folder):
    seeds = 1 if folder.startswith("zoo") else 2  # those are long
    for path in sorted((FOLDER / folder).glob("*.trace")):
        recorded = trace.read(path)
        before = replay(recorded).outcomes if " returned '" in expected(path) or ' returned "' in expected(path) else {}
        results = {call: outcome for call, outcome in before.items() if isinstance(outcome, Result)}
        for seed in range(seeds if results else 0):
            story = replay(distorted(recorded, random.Random(f"{path.name} {seed}")))
            for call, then in results.items():
                now, where = story.outcomes.get(call), f"{path}, seed {seed}\n{story.render()}"
                if then.certainty in ("reported", "observed"):
                    assert getattr(now, "certainty", now) == then.certainty, where
                if isinstance(now, Result) and now.certainty != "guessed":
                    assert (now.output, now.ok, now.exit_code) == (then.output, then.ok, then.exit_code), where
