"""The pytest plugin. Every pytest run imports this, so the library itself is imported only by the fixture."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from repldrive.pytest_plugin.table import FixtureTable as FixtureTable
else:

    def __getattr__(name: str) -> object:
        """So that a test can annotate the fixture."""
        if name != "FixtureTable":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from repldrive.pytest_plugin.table import FixtureTable

        return FixtureTable


_tables: dict[pytest.Item, FixtureTable] = {}  # not in the stash, which pytest 6 lacks


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("repldrive").addoption(
        "--repldrive-update", action="store_true", help="store the screens that assert_snapshot is given"
    )


@pytest.fixture
def repldrive(request: pytest.FixtureRequest) -> Iterator[FixtureTable]:
    """A private table of sessions, with `assert_snapshot`. Its sessions are killed when the test ends."""
    from repldrive.pytest_plugin.table import FixtureTable

    with FixtureTable(request.node, update=request.config.getoption("repldrive_update")) as table:
        _tables[request.node] = table
        yield table
    del _tables[request.node]


@pytest.hookimpl(hookwrapper=True)  # the older form, so that installing repldrive cannot break an older pytest
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if report.failed and item in _tables:
        report.sections += _tables[item]._last_screens(call.excinfo.value if call.excinfo else None)
