name: Long

on:
  schedule:
    - cron: "43 2 * * 0"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      options: --init
    timeout-minutes: 240
    steps:
      - run: apt-get -qq update && apt-get -qq install ca-certificates git
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/prepare
      - run: scripts/test --long
      # The fuzzers start from a random seed, so only the input that one saved repeats its finding.
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: findings
          path: |
            build/logs/
            build-fuzz/*-crash-*
            build-fuzz/*-leak-*
            build-fuzz/*-oom-*
            build-fuzz/*-timeout-*
