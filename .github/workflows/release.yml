# Builds the npm packages on each platform, and attaches them to a draft release. It publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - run: node npm/build.mjs
      - name: Install the packages and run them
        run: |
          npm install --global --offline --prefix "$RUNNER_TEMP/installed" ./target/npm/*.tgz
          "$RUNNER_TEMP/installed/bin/clawhooks" demo
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          # The main package is the same everywhere, so one runner's is taken.
          path: target/npm/clawhooks-${{ matrix.runner == 'ubuntu-24.04' && '*' || '[dl]*' }}.tgz

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum -- *.tgz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --title "$GITHUB_REF_NAME" ./*.tgz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
