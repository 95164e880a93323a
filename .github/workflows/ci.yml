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
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install Rust
        run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: grep -qx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - name: Test
        run: cargo test --locked --release
      - name: Build the wheel
        run: |
          pip install "maturin[zig]" pytest pandas
          # Zig links against an old glibc, so that the wheel installs on older systems than this one.
          maturin build --locked --release --manifest-path python/Cargo.toml --out dist ${{ runner.os == 'Linux' && '--zig --compatibility manylinux_2_28' || '' }}
      - name: Test the wheel
        run: |
          pip install dist/*.whl
          pytest -rs python/tests
      - name: Gather the binary and the licences
        run: |
          cargo build --locked --release
          # An artifact loses its files' modes, and an archive keeps them.
          mkdir sheepdog
          cp LICENSE-* runtime/c/sheepdog.h target/release/*sheepdog_c.* "target/release/sheepdog${{ runner.os == 'Windows' && '.exe' || '' }}" sheepdog
          tar -czf "dist/sheepdog-$RUNNER_OS-$RUNNER_ARCH.tgz" sheepdog
      - name: Build the source distribution
        if: matrix.os == 'ubuntu-24.04'
        run: maturin sdist --manifest-path python/Cargo.toml --out dist
      - uses: actions/upload-artifact@v6
        with:
          name: sheepdog-${{ matrix.os }}
          path: dist

  # The lints, and the tests that need Chromium, Java, Python or Open MPI.
  debian:
    runs-on: ubuntu-24.04
    container:
      image: rust:1.95-bookworm
      # The tests of ROS make a network namespace of their own.
      options: --cap-add SYS_ADMIN --security-opt seccomp=unconfined --security-opt apparmor=unconfined
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - run: rustup component add clippy rustfmt
      - run: .ci/run

  # PyPI and crates.io must each name this workflow and the environment `release` as a trusted publisher.
  # crates.io allows that only once a crate exists, so the first version of each is published by hand.
  publish:
    if: github.ref_type == 'tag'
    needs: [test, debian]
    runs-on: ubuntu-24.04
    environment: release
    timeout-minutes: 90
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v6
        with:
          path: target/dist
          merge-multiple: true
      - name: Publish the binaries
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release create "$GITHUB_REF_NAME" target/dist/* --verify-tag --notes-file CHANGELOG.md
          rm target/dist/*.tgz
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: target/dist
      - name: Install Rust and check the crates
        run: |
          rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
          cargo package --locked --workspace --exclude sheepdog-python --exclude sheepdog-c
      - uses: rust-lang/crates-io-auth-action@v1
        id: crates
      - name: Publish the crates
        env:
          CARGO_REGISTRY_TOKEN: ${{ steps.crates.outputs.token }}
        run: cargo publish --locked --no-verify --workspace --exclude sheepdog-python --exclude sheepdog-c
