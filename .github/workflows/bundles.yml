name: Bundles

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        # The oldest supported Linux, because a bundle needs the C library that it was built with, or a later
        # one.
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
      - name: Build and self-test
        run: python packaging/build_bundle.py
      - uses: actions/upload-artifact@v6
        with:
          name: assoclab-${{ matrix.os }}
          path: dist/assoclab-*
          if-no-files-found: error
