name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch: # builds and tests, but does not publish

permissions:
  contents: read

jobs:
  # Every job tests each wheel that it builds, and nothing is published unless all pass.
  linux:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v3
      - run: .ci/wheels
        shell: bash -el {0}
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: test -f "dist/ndsift-${GITHUB_REF_NAME#v}.tar.gz"
      - name: Keep one sdist
        if: matrix.os != 'ubuntu-latest'
        run: rm dist/*.tar.gz
      - uses: actions/upload-artifact@v7
        with:
          name: dist-${{ matrix.os }}
          path: dist

  macos-and-windows:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: pipx run "cibuildwheel>=4.3,<5" --output-dir dist
      - uses: actions/upload-artifact@v7
        with:
          name: dist-${{ matrix.os }}
          path: dist

  publish:
    if: github.event_name == 'push'
    needs: [linux, macos-and-windows]
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write # trusted publishing
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - uses: pypa/gh-action-pypi-publish@release/v1
