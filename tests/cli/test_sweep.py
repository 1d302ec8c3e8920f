import re

import pytest

from pconv_edge.benchmarks.timing.layer_sweep import SweepResults
from pconv_edge.export.sweep.layers import RATIOS, distinct_masks
from tests.cli.output import names
from tests.support import cli


def test_settings_that_crop_to_one_shape_are_timed_once():
    masks = distinct_masks([3, 5, 7])
    assert [taps for taps, *_ in masks] == ["1 in 1×1", "5 in 3×3", "9 in 5×5", "13 in 7×7"]
    assert masks[1][1] == "k3 0.5–0.7, k5 0.4–0.5, k7 0.3–0.4"
    assert (min(RATIOS), max(RATIOS)) == (0.2, 0.7)


@pytest.mark.long
def test_a_sweep_built_with_torch_can_be_timed_without(tmp_path):
    options = "--layers", "two-3x3", "--size", "12x16", "--out", tmp_path
    done = cli("sweep", *options, hide=["openvino"])
    assert re.search(r"two-3x3 merged +5 in 3×3 .* [\d.]+ +[\d.]+\n", done.stdout)
    reason = SweepResults.read(tmp_path / "sweep.json").not_measured["openvino"]
    assert names(done.stdout, "openvino", reason)

    board = ["torch", "onnx", "litert_torch", "openvino"]
    cli("sweep", *options, "--formats", "tflite", hide=board)
    [sweep] = SweepResults.read(tmp_path / "sweep.json").formats.values()
    assert [timing.layer.kind for timing in sweep.timings] == ["plain Conv", *["two-3x3 apart"] * 2, "two-3x3 merged"]
    assert names(cli("sweep", *options, "--stride", "2", hide=board, expect=2).stderr, "`export`", tmp_path)
