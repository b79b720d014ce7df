"""Runs the examples in the README and the docs as tests."""

pytest_plugins = ["pytester"]
