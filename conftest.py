"""Runs the examples in the README and the docs as tests."""

import pytest

from tests.manual import EXAMPLES, example_world  # noqa: F401 (a fixture)

pytest_plugins = ["pytester"]

#: A real agent, and a browser.
LONG_FIXTURES = {"installations", "context"}


@pytest.fixture(autouse=True)
def no_config_of_the_users(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / ".config"))


pytest_collect_file = EXAMPLES.pytest()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.suffix == ".md":  # a page's examples share their imports, so they run in order in one worker
            item.add_marker(pytest.mark.xdist_group(item.path.name))
        if LONG_FIXTURES & set(getattr(item, "fixturenames", ())) and item.path.name != "test_smoke.py":
            item.add_marker(pytest.mark.long)
        if item.path.name == "machines.md":  # it starts Ray
            item.add_marker(pytest.mark.long)
