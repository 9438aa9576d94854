name: Release

# A tag also drafts a release with the archives and the packages.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  archive:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, extension: .exe }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      RUSTUP_TOOLCHAIN: "1.95"
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/dist/owed${{ matrix.extension }}
      # So that it runs without the Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET" --no-self-update
      - if: runner.os != 'Linux'
        run: cargo build --profile dist --locked --package owed --target "$TARGET"
      - if: runner.os == 'Linux'
        name: Build for glibc 2.17
        run: |
          python3 -m venv target/zig
          source target/zig/bin/activate
          pip install cargo-zigbuild==0.24.1 ziglang==0.17.1
          cargo zigbuild --profile dist --locked --package owed --target "$TARGET.2.17"
      - run: .ci/pack "$BINARY" "$TARGET" target/archives
      - run: .ci/try-archive target/archives/*
      - if: runner.os == 'Linux'
        run: .ci/try-packages target/archives/*
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: target/archives/
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: archive
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
          path: target/files
      - name: Check that the tag names this version
        run: ls "target/files/owed-${GITHUB_REF_NAME#v}"-*
      - name: Make the packages
        run: |
          python3 -m venv target/packaging
          target/packaging/bin/pip install --requirement packaging/requirements.txt
          target/packaging/bin/python packaging/build.py target/files/* --out target/files \
            --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - working-directory: target/files
        run: |
          sha256sum owed* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes owed* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
