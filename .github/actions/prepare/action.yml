name: Prepare
description: What scripts/setup expects to find, in a debian:12 container or on macOS
runs:
  using: composite
  steps:
    - if: runner.os == 'Linux'
      shell: bash
      run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
    - if: runner.os == 'Linux'
      uses: mamba-org/setup-micromamba@v2
      with:
        micromamba-binary-path: /usr/local/bin/micromamba
        init-shell: none
    - if: runner.os == 'macOS'
      shell: bash
      run: brew install bash
