name: Release

# A tag such as v0.1.0 makes a draft release. Run by hand, it only builds the packages.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # musl, so that one binary runs on every distribution.
          - { platform: linux-x64, os: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { platform: linux-arm64, os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { platform: darwin-arm64, os: macos-15, target: aarch64-apple-darwin }
          - { platform: darwin-x64, os: macos-15-intel, target: x86_64-apple-darwin }
          - { platform: win32-x64, os: windows-2025, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/release/dev-browser-mcp${{ matrix.suffix }}
      # So that it needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - run: rustup update stable && rustup target add "$TARGET"
      - run: cargo build --locked --release --target "$TARGET"
      - name: The tag is the binary's version
        if: github.ref_type == 'tag'
        run: test "$("$BINARY" --version)" = "dev-browser-mcp ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: ${{ env.BINARY }}
          if-no-files-found: error

  package:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: actions/download-artifact@v5
        with:
          path: target/binaries
      - run: scripts/package target/binaries
      - name: Add the bare binaries and checksums
        working-directory: target/packages
        run: |
          for folder in ../binaries/*; do
            chmod +x "$folder"/*
            tar -czf "dev-browser-mcp-${folder##*/}.tar.gz" -C "$folder" .
          done
          sha256sum -- * > ../SHA256SUMS
          mv ../SHA256SUMS .
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: target/packages
      - if: github.ref_type == 'tag'
        run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes target/packages/*
        env:
          GH_TOKEN: ${{ github.token }}
