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
        run: npx seckill compare --scenario all --out out
      # The bound is loose, as a shared runner's speed varies.
      - name: Hold the default strategy to a latency at a fixed rate
        run: >-
          npx seckill compare --scenario drain --strategies batched --rate 1000 --requests 10000
          --require 'p99<1000' --out out/fixed-rate
      - name: Put the reports in the job summary
        if: ${{ !cancelled() && hashFiles('out/report.md') != '' }}
        run: find out -name report.md | sort -r | xargs cat >> "$GITHUB_STEP_SUMMARY"
      - name: Upload the reports
        if: ${{ !cancelled() && hashFiles('out/report.html') != '' }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: out
