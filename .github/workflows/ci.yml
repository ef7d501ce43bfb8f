name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        node: ['20.19', 'lts/*']
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: make test

  # On a runner of its own, so that nothing else disturbs its figures.
  compare:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: lts/*
          cache: npm
      - run: make build
      - run: sh scripts/install-programs.sh redis nginx
      # Exits 1 when a promise broke or a requirement was missed, and 2 when the run could not be judged.
      - name: Compare the strategies
        run: npx seckill compare --scenario all --require 'batched:p99<2000' --out out
      - name: Put the report in the job summary
        if: ${{ !cancelled() && hashFiles('out/report.md') != '' }}
        run: cat out/report.md >> "$GITHUB_STEP_SUMMARY"
      - name: Upload the report
        if: ${{ !cancelled() && hashFiles('out/report.html') != '' }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: out/report.*
