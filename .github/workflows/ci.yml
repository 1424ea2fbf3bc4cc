name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    # The managed layer's tests run as root, in a mount namespace of their own.
    container:
      image: rust:1.95-bookworm
      options: --privileged
    steps:
      - uses: actions/checkout@v5
        with:
          # The checks compare against the released commit.
          fetch-depth: 0
      - run: git config --global --add safe.directory '*'
      - run: rustup component add clippy rustfmt && apt-get update && apt-get install -y python3-venv
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04-arm, tests: "" }
          - { runner: macos-15, tests: "" }
          # The other tests rest on a Unix shell, file modes or a terminal.
          - { runner: windows-2025, tests: "--package hookrein --test e2e" }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: rustup default 1.95
      - run: cargo test --locked ${{ matrix.tests }}
