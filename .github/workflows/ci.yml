# This workflow has been linted with actionlint, and has not been run.
name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install Rust
        run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - name: Test
        run: cargo test --locked --release
      - name: Build the wheel
        run: |
          pip install maturin pytest pandas
          maturin build --locked --release --manifest-path python/Cargo.toml --out dist
      - name: Test the wheel
        run: |
          pip install dist/*.whl
          pytest python/tests/test_dogs.py python/tests/test_envs.py
      - name: Gather the binary and the licences
        run: |
          cargo build --locked --release
          cp LICENSE-* dist
          cp "target/release/sheepdog${{ runner.os == 'Windows' && '.exe' || '' }}" dist
      - uses: actions/upload-artifact@v4
        with:
          name: sheepdog-${{ matrix.os }}
          path: dist

  # The lints, and the tests that need Chromium, Java, Python or Open MPI.
  debian:
    runs-on: ubuntu-24.04
    container: rust:1.95-bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: rustup component add clippy rustfmt
      - run: .ci/run
