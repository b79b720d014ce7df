import pytest

from repldrive.errors import InputError
from repldrive.web import settings
from repldrive.web.settings import Settings


@pytest.fixture
def path(tmp_path):
    return tmp_path / "config" / "panel.json"


def write(path, data):
    path.parent.mkdir()
    path.write_bytes(data)


def test_a_change_keeps_what_another_panel_has_stored(path):
    assert settings.load(path) == (Settings(), [])
    settings.store(path, "theme", "dark")
    settings.store(path, "font_family", "Ｍ Plus 1")
    assert settings.load(path) == (Settings(theme="dark", font_family="Ｍ Plus 1"), [])
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_version_1_is_read_however_it_was_saved(path, encoding):
    write(path, '{"version": 1,\r\n"bell": "off", "key_new": "", "lease_seconds": 2.5}'.encode(encoding))
    assert settings.load(path) == (Settings(bell="off", key_new="", lease_seconds=2.5), [])


@pytest.mark.parametrize(
    ("data", "fault", "bell"),
    [
        (b'{"bell": "off", "font_size": "big"}', 'font_size cannot be "big"', "off"),
        (b'{"bell": "off", "lease_seconds": NaN}', "lease_seconds cannot be NaN", "off"),
        (b'{"bell": "off", "thme": "dark"}', "no setting 'thme'", "off"),
        (b'{"bell": "off", "font_family": "\\ud800"}', "font_family cannot be", "off"),
        (b'{"bell": "off", "theme": "\\ud800"}', "theme cannot be", "off"),
        (b'{"bell": "off", "version": 2}', "its version is 2", "off"),
        (b'{"bell": "off",\n', "line 2", "flash"),
        (b"[]", "JSON object", "flash"),
        (b'{"font_family": "Caf\xe9"}', "not UTF-8", "flash"),
        pytest.param(b"[" * 50_000, "not JSON", "flash", id="deep"),
        pytest.param(b" " * 100_000, "larger than", "flash", id="large"),
    ],
)
def test_a_damaged_file_is_reported_used_in_part_and_kept(path, data, fault, bell):
    write(path, data)
    loaded, faults = settings.load(path)
    assert loaded == Settings(bell=bell)
    assert fault in faults[0]
    assert settings.store(path, "theme", "dark").read_bytes() == data
    assert settings.load(path) == (Settings(bell=bell, theme="dark"), [])


@pytest.mark.parametrize(("keys", "loser"), [("Alt+Shift+N", "key_new"), ("Alt+Shift+7", "key_first_tab")])
def test_no_two_actions_share_a_shortcut(path, keys, loser):
    settings.store(path, "key_fit", keys)
    assert settings.load(path) == (Settings(key_fit=keys, **{loser: ""}), [])


def test_a_stored_shortcut_beats_a_default_and_of_two_stored_ones_the_first_stays(path):
    write(path, b'{"key_new": "Alt+Shift+O", "key_close": "Alt+Shift+N", "key_fit": "Alt+Shift+N"}')
    loaded, faults = settings.load(path)
    assert loaded == Settings(key_new="Alt+Shift+O", key_close="Alt+Shift+N", key_fit="", key_overview="")
    assert faults == [f"{path}: key_fit has the keys of key_close, and is turned off"]


def test_a_second_damaged_file_does_not_replace_the_first(path):
    write(path, b"one")
    first = settings.store(path, "theme", "dark")
    path.write_bytes(b"two")
    second = settings.store(path, "theme", "dark")
    assert (first.read_bytes(), second.read_bytes()) == (b"one", b"two")


def test_a_link_stays_a_link(path, tmp_path):
    write(path, b"{}")
    (link := tmp_path / "link.json").symlink_to(path)
    settings.store(link, "theme", "dark")
    assert link.is_symlink()
    assert settings.load(path)[0].theme == "dark"


@pytest.mark.parametrize(
    ("name", "value"),
    [("font_family", 'x"} * {color: red'), ("key_new", "N"), ("key_new", "Shift+N"), ("scrollback", -1)],
)
def test_a_bad_value_is_refused_and_nothing_is_written(path, name, value):
    with pytest.raises(InputError, match=f"{name} cannot be"):
        settings.store(path, name, value)
    assert not path.exists()
