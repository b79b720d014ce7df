import io
import json
import os
import shlex
import stat
import subprocess

import pytest

import repldrive as rd
from repldrive.formats.asciicast import Recording, Size
from tests.support import child, mini_term, need, python

V2 = '{"version": 2, "width": 10, "height": 3}\n[0.1, "o", "é"]\n[0.2, "i", "x"]\n[1, "r", "5x2"]\n[2.5, "o", "b"]\n'
V3 = (
    '{"version": 3, "term": {"cols": 10, "rows": 3}}\n# note\n'
    '[0.1, "o", "é"]\n[0, "r", "5x2"]\n[0, "o", "b"]\n[0, "x", "0"]\n'
)


def read(data):
    recording = Recording(io.BufferedReader(io.BytesIO(data)), "a.cast")
    return [recording.size, *recording.events()]


def events(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@pytest.mark.parametrize("text", [V2, V3], ids=["v2", "v3"])
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
        lambda text: text.rstrip().encode(),
        lambda text: (text + '[3, "o", "cut\n\n').encode(),
    ],
    ids=["plain", "BOM", "UTF-16", "CRLF", "blank lines", "no final newline", "cut off"],
)
def test_how_a_file_was_saved_does_no_harm(text, saved):
    assert read(saved(text)) == [Size(3, 10), "é".encode(), Size(2, 5), b"b"]


def test_the_last_line_may_be_cut_anywhere():
    last = '[3.25, "o", "中\\u001b\\"]"]'.encode()
    for length in range(len(last)):
        assert read(V2.encode() + last[:length]) == read(V2.encode())


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"\x1b[31mraw", "line 1.*mini-term feed"),
        (b'{"version": 4}', "line 1.*version 4"),
        (b'{"version": 2, "width": 0, "height": 3}', "line 1.*width"),
        (b'{"version": 3, "term": {"cols": 99999, "rows": 3}}', "line 1.*cols"),
        (V2.encode() + b'[3, "o", "cut\n[4, "o", "x"]\n', "line 6"),
        (V2.encode() + b"\nnonsense", "line 7"),
        (V2.encode() + b'[3, "o"]\n', "line 6"),
        (V2.encode() + b'[3, "o", 5]\n', "line 6.*string"),
        (V2.encode() + b'[3, "o", "\xff"]\n', "line 6.*UTF-8"),
        (V2.encode() + b'[3, "o", oops]\n', "line 6"),
        (V2.encode() + b'[3, "r", "0x9"]\n', "line 6.*COLSxROWS"),
        (V2.encode() + b"# only version 3 has comments\n", "line 6"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_anything_else_wrong_is_reported_with_its_line(data, message):
    with pytest.raises(rd.InputError, match=f"a.cast.*{message}"):
        read(data)


def test_a_recording_is_private_and_replays_to_the_same_screen(start, tmp_path):
    path = tmp_path / "a.cast"
    path.write_text("an older, longer, readable file" * 100)
    session = start(child("read -p '> '; printf '\\342\\235'; sleep 0.1; printf '\\257\\377'"), record=path)
    session.wait_for_ready()
    session.resize(rows=5, cols=30)
    session.send_command("hi")
    session.wait_for_exit()
    header, *rest = events(path)
    assert (header["version"], header["width"], header["height"]) == (2, 200, 50)
    assert [event[1:] for event in rest if event[1] != "o"] == [["r", "30x5"], ["i", "hi\r"]]
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert mini_term("replay", path).stdout == session.snapshot().render("text") == "> hi\n❯\ufffd\n\n\n\n"


def test_a_password_is_not_recorded(start_anyhow, tmp_path):
    session = start_anyhow(child("read -rsp 'Password: ' x; echo ${#x}"), record=tmp_path / "a.cast")
    session.wait_for("Password:")
    session.send_text("hunter")
    session.send_keys("2", "Enter")
    session.wait_for("7")
    assert [event for event in events(tmp_path / "a.cast")[1:] if event[1] == "i"] == []


def test_a_failed_start_leaves_files_as_they_were(start, tmp_path):
    (tmp_path / "bad").touch(0o755)
    (tmp_path / "old.cast").write_text("kept")
    for name in ("old.cast", "new.cast"):
        with pytest.raises(rd.SpawnError):
            start(["./bad"], record=tmp_path / name)
    assert {path.name: path.read_text() for path in tmp_path.glob("*.cast")} == {"old.cast": "kept"}


def test_a_killed_host_leaves_a_playable_file(tmp_path):
    source = """
        import os, repldrive as rd
        rd.new("s", "sh -c 'echo so far; sleep 80'", record="a.cast").wait_for("so far")
        os.kill(os.getpid(), 9)
    """
    assert subprocess.run(python(source), cwd=tmp_path).returncode == -9
    assert mini_term("replay", tmp_path / "a.cast").stdout.strip() == "so far"


def test_a_full_disk_stops_the_recording_and_not_the_session(tmp_path):
    source = """
        import resource, repldrive as rd
        session = rd.new("s", "sh -c 'echo first; read x; seq 9000'", record="a.cast")
        session.wait_for("first")
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        session.send_enter()
        print(session.wait_for("9000").text)
    """
    done = subprocess.run(python(source), cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "9000\n"
    assert done.stderr.count("the recording of 's' stopped") == 1
    assert "first" in events(tmp_path / "a.cast")[1][2]


def test_the_real_asciinema_plays_ours_and_we_play_its(start, tmp_path):
    asciinema, argv = need("asciinema"), ["printf", "\\033[1mé\\033[m 中\\nlast"]
    options = {"rows": 5, "cols": 20, "inherit_env": False, "env": {"PATH": os.environ["PATH"]}}
    ours = start(argv, record=tmp_path / "ours.cast", **options)
    ours.wait_for_exit()
    player = start([asciinema, "play", "ours.cast"], **options)
    assert player.wait_for_exit() == 0
    assert player.snapshot() == ours.snapshot()
    assert start([asciinema, "rec", "-q", "-c", shlex.join(argv), "its.cast"], **options).wait_for_exit() == 0
    assert mini_term("replay", tmp_path / "its.cast").stdout == ours.snapshot().render("text")
