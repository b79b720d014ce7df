"""WinPTY, for a Windows that has no ConPTY. Its agent reads the cells of a hidden console, and paints them."""

from __future__ import annotations

import contextlib
import ctypes
import os
import sys
from ctypes import byref, c_int, c_uint64
from ctypes.wintypes import BOOL, DWORD, HANDLE, LPCWSTR, LPVOID
from typing import Any

assert sys.platform == "win32"

from repldrive import win32
from repldrive.process.windows.job import Job

#: Milliseconds that the agent gets for its last painting, once the program has ended.
SHUTDOWN_TIMEOUT = 5000

_COLOR_ESCAPES = 0x4
_AUTO_SHUTDOWN, _EXIT_AFTER_SHUTDOWN = 0x1, 0x2


class WinPty:
    def __init__(self, library: ctypes.CDLL, rows: int, cols: int) -> None:
        self._library = library
        config = self._checked("config_new", LPVOID, c_uint64(_COLOR_ESCAPES))
        try:
            self._call("config_set_initial_size", None, config, c_int(cols), c_int(rows))
            self._winpty = self._checked("open", LPVOID, config)
        finally:
            self._call("config_free", None, config)
        self._agent: int = self._call("agent_process", LPVOID, self._winpty).value
        with contextlib.ExitStack() as undo:
            undo.callback(self._call, "free", None, self._winpty)
            self.output = os.open(self._call("conout_name", LPCWSTR, self._winpty), os.O_RDONLY | os.O_BINARY)
            undo.callback(os.close, self.output)
            self.input = os.open(self._call("conin_name", LPCWSTR, self._winpty), os.O_WRONLY | os.O_BINARY)
            undo.pop_all()
        self._has_spawned = False

    def spawn(self, command: win32.Command, job: Job) -> int:
        job.add_helper(self._agent)  # it starts the program, which inherits the job
        flags, env = c_uint64(_AUTO_SHUTDOWN | _EXIT_AFTER_SHUTDOWN), command.environment_block()
        config = self._checked("spawn_config_new", LPVOID, flags, None, command.line, command.cwd, env)
        process, code = HANDLE(), DWORD()
        try:
            self._checked("spawn", BOOL, self._winpty, config, byref(process), None, byref(code))
        except OSError as error:
            raise ctypes.WinError(code.value) if code.value else error from None
        finally:
            self._call("spawn_config_free", None, config)
        self._has_spawned = True
        return process.value or 0

    def resize(self, rows: int, cols: int) -> None:
        self._checked("set_size", BOOL, self._winpty, c_int(cols), c_int(rows))

    def close(self) -> None:
        win32.WaitForSingleObject(self._agent, SHUTDOWN_TIMEOUT * self._has_spawned)
        self._call("free", None, self._winpty)

    def _call(self, name: str, returns: Any, *arguments: object) -> Any:
        function = self._library[f"winpty_{name}"]
        function.restype = returns
        result = function(*arguments)
        return LPVOID(result) if returns is LPVOID and result else result

    def _checked(self, name: str, returns: Any, *arguments: object) -> Any:
        error = LPVOID()
        if result := self._call(name, returns, *arguments, byref(error)):
            return result
        message = self._call("error_msg", LPCWSTR, error)
        self._call("error_free", None, error)
        raise OSError(None, message)
