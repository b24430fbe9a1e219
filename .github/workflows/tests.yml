name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - name: Install Qt's system libraries
        if: runner.os == 'Linux'
        run: sudo "$(command -v python)" packaging/system_packages.py
      - name: Install
        run: python -m pip install --constraint constraints.txt --editable ".[test]"
      - name: Test
        run: python -m pytest -q
