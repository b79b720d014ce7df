"""Each way to drive a terminal, behind the same four calls, and each used as its own users would."""

import asyncio
import contextlib
import fcntl
import os
import pty
import shlex
import shutil
import struct
import subprocess
import termios

import libtmux
import pexpect
import pyte
import tui_test

import repldrive as rd
from benchmarks.workloads import COLS, ROWS

HISTORY = 10_000
TIMEOUT = 300
#: What a program writes when it has finished. The query is answered only once all before it has been drawn.
END = r"printf '\e[m\r\nALL-DRAWN\e]0;END\a\e[5n'; read -rsd n"


class Peer:
    #: How much of a flood it is given, so that a slow one ends too.
    share = 1.0

    def until(self, text):
        while text not in self.capture():
            pass

    def drain(self, script):
        with self.session(["bash", "-c", f"{script}; {END}; sleep 600"]):
            self.until_drained()


class Ours(Peer):
    name = "repldrive"

    @contextlib.contextmanager
    def session(self, argv):
        with rd.new("s", argv, rows=ROWS, cols=COLS, history=HISTORY) as self._session:
            yield

    def turn(self, line, answer):
        assert self._session.run(line).output == answer

    def capture(self):
        return self._session.capture()

    def until_drained(self):
        self._session.wait_for("ALL-DRAWN", timeout=TIMEOUT)


class Tmux(Peer):
    """A server of our own, on a private socket."""

    name = "tmux"

    def __init__(self, folder):
        self.socket = str(folder / "tmux")
        (folder / "tmux.conf").write_text(f"set -g history-limit {HISTORY}\nset -g exit-empty off\nset -g status off\n")
        self.command = [shutil.which("tmux"), "-u", "-f", str(folder / "tmux.conf"), "-S", self.socket]

    def __call__(self, *arguments):
        return subprocess.check_output([*self.command, *arguments], text=True)

    @contextlib.contextmanager
    def session(self, argv):
        self("new-session", "-d", "-s", self.name, "-x", str(COLS), "-y", str(ROWS), "--", *argv)
        yield
        self("kill-session", "-t", self.name)

    def turn(self, line, answer):
        self("send-keys", "-t", self.name, line, "Enter")
        self.until(f"\n{answer}")

    def capture(self):
        return self("capture-pane", "-p", "-t", self.name)

    def drain(self, script):
        signal = shlex.join([*self.command, "wait", "-S", "done"])
        with self.session(["bash", "-c", f"{script}; {END}; {signal}; sleep 600"]):
            self("wait", "done")


class Libtmux(Peer):
    name = "libtmux"
    drain = None  # that is tmux's own work

    def __init__(self, tmux):
        self._server = libtmux.Server(socket_path=tmux.socket)

    @contextlib.contextmanager
    def session(self, argv):
        session = self._server.new_session(self.name, window_command=shlex.join(argv), x=COLS, y=ROWS)
        self._pane = session.active_pane
        yield
        session.kill()

    def turn(self, line, answer):
        self._pane.send_keys(line)
        self.until(f"\n{answer}")

    def capture(self):
        return "\n".join(self._pane.capture_pane())


class PexpectPyte(Peer):
    """As they come, but for pexpect's pauses before each send and at each close, which anyone would turn off."""

    name = "pexpect, pyte"
    share = 0.02

    @contextlib.contextmanager
    def session(self, argv):
        self._screen = pyte.HistoryScreen(COLS, ROWS, HISTORY)
        self._stream = pyte.ByteStream(self._screen)
        self._child = pexpect.spawn(argv[0], argv[1:], dimensions=(ROWS, COLS), timeout=TIMEOUT)
        self._child.delaybeforesend, self._child.ptyproc.delayafterclose = None, 0.001
        self._child.ptyproc.delayafterterminate = 0.01
        yield
        self._child.close(force=True)

    def _take(self):
        self._stream.feed(self._child.read_nonblocking(2**16))

    def turn(self, line, answer):
        self._child.sendline(line)
        self.until(f"\n{answer}")

    def until(self, text):
        while text not in self.capture():
            self._take()

    def capture(self):
        return "\n".join(self._screen.display)

    def until_drained(self):
        while self._screen.title != "END":
            self._take()


class TuiTest(Peer):
    name = "tui-test"

    def __init__(self):
        self._await = asyncio.new_event_loop().run_until_complete

    @contextlib.contextmanager
    def session(self, argv):
        self._terminal = tui_test.TuiTest.ephemeral(profile={"scrollback": HISTORY})
        self._await(self._terminal.run(*argv, rows=ROWS, cols=COLS, wait_ready=False))
        yield
        self._await(self._terminal.close())

    def turn(self, line, answer):
        self._await(self._terminal.submit(line))
        self._await(self._terminal.get_by_text(answer).last().wait())

    def turn_by_spinning(self, line, answer):
        """Quicker than its own wait, at the cost of a core."""
        self._await(self._terminal.submit(line))
        self.until(f"\n{answer}")

    def capture(self):
        return self._await(self._terminal.text())

    def until_drained(self):
        self._await(self._terminal.wait_title("END", timeout=TIMEOUT * 1000))


class BarePty(Peer):
    """The floor: it reads the bytes and draws nothing."""

    name = "bare PTY"
    capture = None

    @contextlib.contextmanager
    def session(self, argv):
        self._master, terminal = pty.openpty()
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", ROWS, COLS, 0, 0))
        with subprocess.Popen(argv, stdin=terminal, stdout=terminal, stderr=terminal) as child:
            os.close(terminal)
            yield
            child.kill()
        os.close(self._master)

    def turn(self, line, answer):
        os.write(self._master, f"{line}\r".encode())
        self.until(f"\n{answer}\r\n>>> ")

    def until(self, text):
        seen = b""
        while text.encode() not in seen:
            seen = seen[-100:] + os.read(self._master, 2**16)

    def until_drained(self):
        self.until("\x1b[5n")
