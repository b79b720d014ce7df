"""What holds on every platform, and by every way to an engine.

These tests need nothing from the folders above, since Wine's Python runs them too.
"""

import asyncio
import inspect
import itertools
import threading

import pytest

import repldrive as rd
from repldrive import aio
from tests.contract.where import WINE
from tests.servers import private_servers, server, servers  # noqa: F401 (fixtures)

WAYS = ["local", "local-async", "remote", "remote-async"]


class Awaited:
    """Lets a blocking test drive the asyncio API, on a loop in another thread."""

    def __init__(self, target, loop):
        self._target, self._loop = target, loop

    def _settle(self, value):
        if inspect.isawaitable(value):
            value = asyncio.run_coroutine_threadsafe(asyncio.wait_for(value, None), self._loop).result()
        if inspect.isasyncgen(value):
            return self._settle(_listed(value))
        return Awaited(value, self._loop) if isinstance(value, aio.Session | aio.Turn) else value

    def __getattr__(self, name):
        found = getattr(self._target, name)
        return (lambda *a, **k: self._settle(found(*a, **k))) if callable(found) else self._settle(found)


async def _listed(items):
    return [item async for item in items]


@pytest.fixture(scope="session")
def other_loop():
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    yield loop
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


@pytest.fixture(scope="module")
def shared_server():
    with pytest.MonkeyPatch.context() as patch, private_servers(patch), rd.connect("contract"):
        yield "contract"


# Wine is slow, so there each of the two choices is made both ways, but not in every pairing.
@pytest.fixture(params=["local", "remote-async"] if WINE else WAYS)
def table(request, other_loop):
    module = aio if request.param.endswith("async") else rd
    is_remote = request.param.startswith("remote")
    made = module.connect(request.getfixturevalue("shared_server")) if is_remote else module.Table()
    made = Awaited(made, other_loop) if module is aio else made
    yield made
    for info in made.list_sessions():
        made.kill(info.name)
    made.close()


@pytest.fixture
def start(table, tmp_path):
    numbers = itertools.count()

    def start(argv, *, env=None, **options):
        # Wine's console garbles the REPL of Python 3.13.
        env = {"HOME": tmp_path, "PYTHON_BASIC_REPL": "1", "PYTHONSTARTUP": None, "HISTFILE": "", **(env or {})}
        return table.new(f"s{next(numbers)}", argv, env=env, **{"cwd": tmp_path, **options})

    return start
