name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container:
      image: debian:12
      # The coding agents get a network of their own.
      options: --init --security-opt seccomp=unconfined --security-opt apparmor=unconfined
    timeout-minutes: 60
    steps:
      - run: apt-get -qq update && apt-get -qq install ca-certificates git
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/prepare
      - run: .ci/run

  # A job apart, since RubyLLM needs a newer Ruby than Debian 12's own.
  gems:
    strategy:
      fail-fast: false
      matrix:
        ruby_llm: ['~> 1.16', '~> 2.1']
    runs-on: ubuntu-24.04
    container:
      image: ruby:3.3-bookworm
      options: --init
    timeout-minutes: 20
    env:
      REAL_GEMS: required
      RUBY_LLM: ${{ matrix.ruby_llm }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/prepare
      - run: gem install --no-document "ruby_llm:$RUBY_LLM" 'langchainrb:~> 0.19' ruby-openai opentelemetry-sdk
      - run: scripts/env ruby bindings/ruby/test/hosts/chat_test.rb
      - run: scripts/env ruby bindings/ruby/test/hosts/tracing_test.rb
