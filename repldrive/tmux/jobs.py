"""Shell commands that have no terminal: those of run-shell, if-shell and pipe-pane."""

from __future__ import annotations

import asyncio
import contextlib
import os
import signal
import subprocess
import sys

from repldrive.threads import in_thread
from repldrive.tmux import environment
from repldrive.tmux.model import Session
from repldrive.tmux.state import State, in_background
from repldrive.tmux.text import TmuxError

#: Each has a process and a thread or two.
MAX_JOBS = 1000
CHUNK = 2**16


class Job:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process = process
        #: As in `subprocess`.
        self.status = in_background(in_thread(process.wait))

    @classmethod
    async def start(
        cls, state: State, session: Session | None, command: str, folder: str, *, reads: bool, writes: bool
    ) -> Job:
        if len(state.jobs) >= MAX_JOBS:
            raise TmuxError(f"{MAX_JOBS:,} shell commands are running already")
        shell = state.session_options["default-shell"] if sys.platform == "win32" else "/bin/sh"
        env = environment.for_program(state, session)

        def start() -> subprocess.Popen[bytes]:
            return subprocess.Popen(
                environment.through_shell(shell, command),
                bufsize=0,
                stdin=subprocess.PIPE if reads else subprocess.DEVNULL,
                stdout=subprocess.PIPE if writes else subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd=environment.usable_folder(folder, env),
                env=env,
                umask=-1 if sys.platform == "win32" else state.umask,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

        try:
            process = await asyncio.to_thread(start)
        except (OSError, ValueError) as error:
            raise TmuxError(f"failed to run command: {error}") from None
        job = cls(process)
        state.jobs.add(process)
        job.status.add_done_callback(lambda _: state.jobs.discard(process))
        return job

    async def read(self) -> bytes:
        """Empty at the end."""
        output = self._process.stdout
        assert output
        if not (data := await in_thread(lambda: output.read(CHUNK))):
            output.close()
        return data

    async def write(self, data: bytes) -> None:
        """Raises OSError once it no longer reads."""
        stream, rest = self._process.stdin, memoryview(data)
        assert stream
        while rest:
            rest = rest[await in_thread(lambda: stream.write(rest)) :]  # noqa: B023 (it is awaited at once)

    def close_input(self) -> None:
        if self._process.stdin:
            self._process.stdin.close()


def end_all(state: State) -> None:
    for process in state.jobs:
        with contextlib.suppress(OSError):
            if sys.platform == "win32":
                process.terminate()
            elif process.returncode is None:
                os.killpg(process.pid, signal.SIGTERM)
