"""Real programs are run afresh, and their output must draw the same screen here as in real tmux."""

import shlex
import subprocess
import tempfile

import pytest

from repldrive.formats.asciicast import Recording
from tests.golden.programs import CASES, COLS, ROWS, record
from tests.support import linux_only, need, terminal

# tmux splits joined emoji, and reads bad UTF-8 in its own way. It has no side margins, and captures line drawing as
# letters.
COMPARABLE = sorted(name for name in CASES if not name.startswith(("zwj", "random", "tmux", "vttest")))


@pytest.fixture
def tmux():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # a socket's path must be short
        command = [need("tmux"), "-u", "-f", "/dev/null", "-S", f"{folder}/socket"]
        env = {"PATH": "/usr/bin:/bin", "LC_ALL": "C.UTF-8", "HOME": folder}
        yield lambda *arguments: subprocess.check_output([*command, *arguments], env=env).decode()
        subprocess.run([*command, "kill-server"], env=env, capture_output=True)


def seen(snapshot, y, x):
    cell = snapshot.cell(y, x)
    return (cell.char, cell.fg, cell.bg, cell.bold, cell.underline, cell.reverse) if cell.char.strip() else None


@linux_only
@pytest.mark.parametrize("name", COMPARABLE)
def test_text_colours_and_cursor_are_tmuxs(name, repldrive, tmux, tmp_path, gate):
    (tmp_path / "work").mkdir()
    record(name, repldrive, tmp_path / "work", tmp_path / "cast")
    with (tmp_path / "cast").open("rb") as file:
        output = b"".join(Recording(file, name).events())
    # tmux answers the final query only when it has drawn all that came before.
    (tmp_path / "output").write_bytes(output + b"\x1b[5n")
    script = (
        f"stty raw -echo; cat {tmp_path}/output; until [[ $r == *'[0' ]]; do read -rd n r; done; {gate.wait}; sleep 80"
    )
    tmux("new-session", "-d", "-x", str(COLS), "-y", str(ROWS), f"bash -c {shlex.quote(script)}")
    gate.open()

    ours = terminal(output, ROWS, COLS).snapshot()
    assert ours.text
    assert ours.render("text") == tmux("capture-pane", "-p")
    assert tmux("display", "-p", "#{cursor_y} #{cursor_x}").split() == [str(ours.cursor.row), str(ours.cursor.col)]
    theirs = terminal(tmux("capture-pane", "-pe").removesuffix("\n").replace("\n", "\r\n"), ROWS, COLS).snapshot()
    for y in range(ROWS):
        assert [seen(ours, y, x) for x in range(COLS)] == [seen(theirs, y, x) for x in range(COLS)]
