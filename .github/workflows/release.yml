# docs/publishing.md says what the registries must be told first. Started by hand, this publishes nothing.
name: Release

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
  sdks:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - name: The tag names the version
        if: github.ref_type == 'tag'
        run: grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install -r packages/requirements.txt
      - run: python packages/sdks.py target/packages
      - run: twine check --strict target/packages/*.whl
      - uses: actions/upload-artifact@v4
        with:
          name: packages-sdks
          path: target/packages
          if-no-files-found: error

  binaries:
    needs: sdks
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    steps:
      # The binary embeds text files, which must be the same on every platform.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y valgrind
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: pip install -r packages/requirements.txt
      - if: runner.os != 'Windows'
        run: cargo test --locked
      # The host's unit tests need Unix.
      - if: runner.os == 'Windows'
        run: cargo test --locked --test e2e
      - run: scripts/release-archive
      - name: Pack that binary, install each package, and judge calls with its hook
        run: python packages/check.py "target/archive/hookrein$SUFFIX" target/packages
        env:
          SUFFIX: ${{ runner.os == 'Windows' && '.exe' || '' }}
      - run: twine check --strict target/packages/*.whl
      - name: Keep one copy of the launcher, which is the same for every platform
        if: matrix.os != 'ubuntu-24.04'
        run: rm target/packages/hookrein-[0-9]*.tgz
      - run: cp target/dist/*.tar.gz* target/packages
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.os }}
          path: target/packages
          if-no-files-found: error

  github:
    if: github.event_name == 'push'
    needs: binaries
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      attestations: write
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - uses: actions/attest-build-provenance@v3
        with:
          subject-path: dist/*
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}

  pypi:
    if: github.event_name == 'push'
    needs: binaries
    strategy:
      fail-fast: false
      matrix:
        project: [hookrein, hookrein_sdk]
    runs-on: ubuntu-24.04
    # PyPI wants a publisher of its own for each project that does not exist yet.
    environment: pypi-${{ matrix.project }}
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: all
          merge-multiple: true
      - run: mkdir dist && mv "all/$PROJECT"-*.whl dist
        env:
          PROJECT: ${{ matrix.project }}
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          attestations: true
          skip-existing: true

  npm:
    if: github.event_name == 'push'
    needs: binaries
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          registry-url: https://registry.npmjs.org
      - name: Publish the launcher last, so that it never lacks a binary
        run: |
          tag=latest
          [[ $GITHUB_REF_NAME != *-* ]] || tag=next
          for file in ./dist/hookrein-[a-z]*.tgz ./dist/hookrein-[0-9]*.tgz; do
            package=$(tar -xOf "$file" package/package.json | jq -r '.name + "@" + .version')
            [ -n "$(npm view "$package" version 2>/dev/null)" ] ||
              npm publish "$file" --provenance --access public --tag "$tag"
          done
        env:
          # Only for a package's first release. Later ones are authorised by the job's identity.
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}

  crates:
    if: github.event_name == 'push'
    needs: binaries
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: read
      id-token: write
    env:
      HAS_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN != '' }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - id: trusted
        if: env.HAS_TOKEN == 'false'
        uses: rust-lang/crates-io-auth-action@v1
      - run: cargo publish --locked --package hookrein-sdk
        env:
          # The secret is only for the crate's first release.
          CARGO_REGISTRY_TOKEN: ${{ steps.trusted.outputs.token || secrets.CARGO_REGISTRY_TOKEN }}
