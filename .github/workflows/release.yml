name: Release

on:
  push:
    tags: ["v*"]
  # A rehearsal, which builds everything and publishes nothing.
  workflow_dispatch:

permissions:
  contents: read

jobs:
  version:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - if: github.event_name == 'push'
        run: scripts/version --tag "$GITHUB_REF_NAME"

  test:
    needs: version
    uses: ./.github/workflows/test.yml

  package:
    needs: version
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04, container: "debian:12" }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, container: "debian:12" }
          - { platform: darwin-arm64, runner: macos-14, container: "" }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    steps:
      - if: matrix.container
        run: apt-get -qq update && apt-get -qq install ca-certificates git
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/prepare
      - run: scripts/package
      # The test job does not cover macOS, so the addon and the program are at least run there.
      - if: runner.os == 'macOS'
        run: scripts/demo && build-package/mempin doctor
      - uses: actions/upload-artifact@v4
        with:
          name: platform-${{ matrix.platform }}
          path: dist/
          if-no-files-found: error

  gather:
    needs: [test, package]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          pattern: platform-*
          path: platforms
      - run: scripts/release gather platforms dist && scripts/release notes >dist/notes.md
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist/

  # The jobs that may publish check nothing out, and so run none of the project's dependencies.
  npm:
    needs: gather
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm publish ./npm/*.tgz --provenance --access public

  pypi:
    needs: gather
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: python

  rubygems:
    needs: gather
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
      - uses: rubygems/configure-rubygems-credentials@v1.0.0
      - run: for gem in ruby/*.gem; do gem push "$gem"; done

  announce:
    needs: [npm, pypi, rubygems]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file notes.md npm/* python/* ruby/*
