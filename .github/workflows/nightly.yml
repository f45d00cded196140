name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      time:
        description: How long each shard fuzzes
        default: 1h

permissions:
  contents: read

concurrency: nightly

jobs:
  fuzz:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Restore the findings of earlier nights
        uses: actions/cache/restore@v4
        with:
          path: difftest-report
          key: difftest-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: difftest-
      - uses: ./
        with:
          time: ${{ inputs.time || '1h' }}
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
          known: |
            corpus
            difftest-report
          artifact: shard-${{ matrix.shard }}

  report:
    needs: fuzz
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v6
        with:
          pattern: shard-*
          path: shards
      - uses: ./
        with:
          merge: shards
          out: difftest-report
          artifact: report
      - name: Keep the findings, so that each fails one night only
        if: ${{ !cancelled() && hashFiles('difftest-report/summary.json') != '' }}
        uses: actions/cache/save@v4
        with:
          path: difftest-report
          key: difftest-${{ github.run_id }}-${{ github.run_attempt }}
