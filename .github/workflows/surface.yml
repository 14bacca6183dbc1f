name: Surface

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # This job runs the vendor's newest code, so it can write nothing. Only a number leaves it.
  check:
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      options: --init
    timeout-minutes: 60
    outputs:
      newer: ${{ steps.surface.outputs.newer }}
    steps:
      - run: apt-get -qq update && apt-get -qq install ca-certificates git
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/prepare
      - id: surface
        run: |
          newer=$(scripts/check-surface)
          echo "newer=$newer" >>"$GITHUB_OUTPUT"
      - if: steps.surface.outputs.newer
        env:
          SURFACE: ${{ steps.surface.outputs.newer }}
        run: scripts/version --surface "$SURFACE" && scripts/test --all

  propose:
    needs: check
    if: needs.check.outputs.newer
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - env:
          GH_TOKEN: ${{ github.token }}
          SURFACE: ${{ needs.check.outputs.newer }}
        run: scripts/release propose "$SURFACE"
