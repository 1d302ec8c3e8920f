# Exports a pull request and its base, and times them side by side in one job.
# It expects models/best.pt, pconv-edge.toml, and a requirements.txt that installs pconv-edge[all].
name: Detector gate

on: pull_request

permissions:
  contents: read

jobs:
  compare:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          path: candidate
          lfs: true
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: baseline
          lfs: true
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install -r candidate/requirements.txt

      - name: Export both
        run: |
          for side in baseline candidate; do
            pconv-edge export "$side/models/best.pt" --config "$side/pconv-edge.toml" --out "out/$side"
          done

      - name: Compare
        run: |
          status=0
          pconv-edge compare out/baseline out/candidate --config candidate/pconv-edge.toml --out gate || status=$?
          if [ -f gate/compare.md ]; then cat gate/compare.md >> "$GITHUB_STEP_SUMMARY"; fi
          if [ "$status" = 3 ]; then
            echo "::error::The detector gate is inconclusive, which is no pass. The job's summary says why."
          fi
          exit "$status"

      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: gate
          path: gate
