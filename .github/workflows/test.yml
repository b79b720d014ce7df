name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0  # tests/release runs the last release
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python scripts/lint.py
      - run: python scripts/package.py
      - run: python scripts/test.py
      - if: ${{ !cancelled() }}
        run: python -m pip install ".[test]" && python -m repldrive doctor --trace traces
      - if: ${{ !cancelled() }}
        run: python -m pytest tests/contract
      - if: ${{ failure() }}
        uses: actions/upload-artifact@v4
        with: { name: "traces-${{ matrix.os }}-${{ matrix.python }}", path: traces }

  lowest:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python scripts/test.py --lowest

  windows:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { python: "3.13", pywinpty: ">=3", backend: conpty }
          - { python: "3.11", pywinpty: "==2.0.15", backend: system }
          - { python: "3.12", pywinpty: ">=3", backend: winpty }
    runs-on: windows-latest
    timeout-minutes: 30
    env:
      REPLDRIVE_BACKEND: ${{ matrix.backend }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install ".[test]" "pywinpty${{ matrix.pywinpty }}"
      - run: python -m repldrive doctor --trace traces
      - if: ${{ !cancelled() }}
        run: python -m pytest tests/contract tests/windows tests/vt
      - if: ${{ failure() }}
        uses: actions/upload-artifact@v4
        with: { name: "traces-${{ matrix.backend }}", path: traces }
