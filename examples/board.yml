# Exports on a hosted runner, and compares the result with a baseline that is stored on a board.
# To store the first baseline, or to replace it, run this workflow by hand with "promote".
# The board is a self-hosted runner, and has git-lfs, pconv-edge and its engine on its PATH.
# Use it in a private repository only. In a public one, a fork's pull request can bring a workflow of its own and run
# it on your board, whatever this file's triggers are.
name: Detector gate on the board

on:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      promote:
        description: Make this commit the baseline, whatever the verdict
        type: boolean
        default: false

permissions:
  contents: read

concurrency: board # one run at a time

jobs:
  export:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          lfs: true
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install -r requirements.txt
      - run: pconv-edge export models/best.pt --config pconv-edge.toml --out out
      - uses: actions/upload-artifact@v6
        with:
          name: candidate
          path: out

  compare:
    needs: export
    if: github.event.repository.private
    runs-on: [self-hosted, linux, ARM64]
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          lfs: true
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          name: candidate
          path: out

      - name: Compare
        run: |
          status=0
          baseline="$HOME/pconv-edge-baseline"
          if [ ! -d "$baseline" ]; then
            echo "::error::There is no baseline yet. Run this workflow by hand, with promote."
            exit 2
          fi
          pconv-edge compare "$baseline" out --config pconv-edge.toml --out gate || status=$?
          if [ -f gate/compare.md ]; then cat gate/compare.md >> "$GITHUB_STEP_SUMMARY"; fi
          exit "$status"

      - name: Promote
        if: ${{ !cancelled() && inputs.promote }}
        run: |
          mkdir -p "$HOME/pconv-edge-baselines"
          cp -rT out "$HOME/pconv-edge-baselines/$GITHUB_RUN_ID"
          ln -sfnT "$HOME/pconv-edge-baselines/$GITHUB_RUN_ID" "$HOME/pconv-edge-baseline"

      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: gate
          path: gate
