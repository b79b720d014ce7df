"""The one private event loop on which every session of this process lives."""

from __future__ import annotations

import asyncio
import os
import threading

THREAD_NAME = "repldrive-engine"

_lock = threading.Lock()
_loop: asyncio.AbstractEventLoop | None = None
# A forked child shares its parent's epoll set, so it must never close or collect the parent's loop.
_inherited: list[asyncio.AbstractEventLoop | None] = []


def get() -> asyncio.AbstractEventLoop:
    """Starts it on first use."""
    global _loop
    with _lock:
        if _loop is None:
            loop = asyncio.SelectorEventLoop()  # whatever policy the host has set
            threading.Thread(target=loop.run_forever, name=THREAD_NAME, daemon=True).start()
            _loop = loop
        return _loop


def _after_fork() -> None:
    global _lock, _loop
    _inherited.append(_loop)
    _lock, _loop = threading.Lock(), None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
