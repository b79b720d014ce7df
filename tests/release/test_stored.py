"""What users have stored opens whole. A file in stored/ is never changed; a new version of a format adds one."""

import tomllib
from pathlib import Path

import msgspec
import pytest

import repldrive as rd
from repldrive.engine.io import trace
from repldrive.formats import diff
from repldrive.programs import registry
from repldrive.replay.player import replay
from repldrive.web import settings
from tests.support import mini_term

STORED = Path(__file__).with_name("stored")

TEXT = ["red 中 link", "curly rgb", "a line that wraps ov", "er", "typed"]


@pytest.mark.parametrize(("name", "form"), [("snapshot-1.json", "json"), ("snapshot-1.debug.txt", "debug")])
def test_a_snapshot(name, form):
    snapshot = diff.load(STORED / name, form).snapshot
    assert (snapshot.lines[:5], snapshot.title, snapshot.cursor) == (TEXT, "A title", rd.Cursor(5, 0))
    assert snapshot.cell(0, 0) == rd.Cell(char="r", fg=1, bold=True)
    assert (snapshot.cell(0, 4).width, snapshot.cell(0, 7).link) == (2, "https://example.com")
    assert (snapshot.cell(1, 0).underline, snapshot.cell(1, 6).bg) == (3, (1, 2, 3))


@pytest.mark.parametrize(("name", "form"), [("json", "json"), ("debug.txt", "debug"), ("txt", "text")])
def test_a_recording_still_draws_its_snapshots(name, form, tmp_path):
    replayed = tmp_path / f"now.{name}"
    replayed.write_text(mini_term("replay", "--format", form, STORED / "recording-2.cast").stdout, "utf-8")
    compared = mini_term("diff", STORED / f"snapshot-1.{name}", replayed)
    assert (compared.returncode, compared.stdout) == (0, "")


def test_a_profile():
    path = STORED / "profile-1.toml"
    written, loaded = (
        tomllib.loads(path.read_text("utf-8")),
        msgspec.json.decode(msgspec.json.encode(registry.built_in().load(path))),
    )
    (dialog,) = written.pop("dialogs")
    assert {key: loaded[key] for key in written} == written
    assert {key: loaded["dialogs"][0][key] for key in dialog} == dialog


def test_the_panels_settings():
    path = STORED / "panel-1.json"
    written, (loaded, faults) = msgspec.json.decode(path.read_bytes()), settings.load(path)
    del written["version"]
    assert ({key: getattr(loaded, key) for key in written}, faults) == (written, [])


def test_a_trace():
    recorded = trace.read(STORED / "trace-1.trace")
    story = replay(recorded)
    results = [(each.output, each.exit_code) for each in story.outcomes.values() if isinstance(each, rd.Result)]
    assert (recorded.damage, story.has_parted, results) == (None, False, [("hello", 0), ("Sure? \nPassword: yes 7", 3)])
