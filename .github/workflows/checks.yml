name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    # .ci/run installs Debian's packages as root, and the tests with real clients make a network namespace.
    container:
      image: rust:1.95-trixie
      options: --init --cap-add SYS_ADMIN --cap-add NET_ADMIN
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: rustup component add clippy rustfmt
      - run: apt-get update -qq && apt-get install -y -qq python3-venv
      - run: .ci/run
