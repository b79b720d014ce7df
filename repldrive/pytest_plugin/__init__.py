"""The pytest plugin. Every pytest run imports this, so the library itself is imported only by the fixture."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from repldrive.pytest_plugin.table import FixtureTable

_TABLE = pytest.StashKey["FixtureTable"]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("repldrive").addoption(
        "--repldrive-update", action="store_true", help="store the screens that assert_snapshot is given"
    )


@pytest.fixture
def repldrive(request: pytest.FixtureRequest) -> Iterator[FixtureTable]:
    """A private table of sessions, with `assert_snapshot`. Its sessions are killed when the test ends."""
    from repldrive.pytest_plugin.table import FixtureTable

    with FixtureTable(request.node, update=request.config.getoption("repldrive_update")) as table:
        request.node.stash[_TABLE] = table
        yield table
    del request.node.stash[_TABLE]


@pytest.hookimpl(hookwrapper=True)  # the older form, so that installing repldrive cannot break a pytest 7 run
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if report.failed and _TABLE in item.stash:
        report.sections += item.stash[_TABLE]._last_screens()
