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
        # Binaries need the glibc of the system that built them, so the Linux ones are the oldest on offer.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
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
          pytest -rs python/tests
      - name: Gather the binary and the licences
        run: |
          cargo build --locked --release
          # An artifact loses its files' modes, and an archive keeps them.
          tar -czf dist/sheepdog.tar.gz LICENSE-* -C target/release "sheepdog${{ runner.os == 'Windows' && '.exe' || '' }}"
      - uses: actions/upload-artifact@v6
        with:
          name: sheepdog-${{ matrix.os }}
          path: dist

  # The lints, and the tests that need Chromium, Java, Python or Open MPI.
  debian:
    runs-on: ubuntu-24.04
    container: rust:1.95-bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - run: rustup component add clippy rustfmt
      - run: .ci/run
