"""INT8 of real checkpoints on real infrared data."""

import pytest

from pconv_edge.benchmarks.results import Results
from tests.graphs import integer_share_in_file
from tests.support import BRIEF, FIXTURES, FORMATS, cli, needs_fixtures

pytestmark = [needs_fixtures, pytest.mark.slow]

# The dataset, the input size, and the share of mAP50 and mAP50-95 that may be lost. SIRST's 97 targets are noisy.
CASES = {"yolo26n-masked": ("sirst", "320", 0.02, 0.04), "yolov8n-p2-padded": ("hit-uav", "512x640", 0.01, 0.02)}


@pytest.fixture(scope="module", params=CASES)
def run(request, tmp_path_factory):
    (dataset, size, *limits), folder = CASES[request.param], tmp_path_factory.mktemp(request.param)
    options = "--data", FIXTURES / dataset / "data.yaml", "--imgsz", size, "--out", folder, *BRIEF
    cli(
        "run",
        FIXTURES / "checkpoints" / f"{request.param}.pt",
        "--precisions",
        "int8",
        *options,
    )
    return (
        folder,
        {measurement.artifact: measurement for measurement in Results.read(folder / "results.json").measurements},
        limits,
    )


@pytest.mark.parametrize("name", FORMATS)
def test_int8_keeps_the_accuracy_and_the_small_targets(run, name):
    folder, measurements, (map50_loss, map50_95_loss) = run
    measurement = measurements[f"{name}-int8"]
    changes = measurement.drift.metric_changes
    assert changes["map50"].loss <= map50_loss
    assert changes["map50_95"].loss <= map50_95_loss
    assert changes["small_target_recall"].loss <= 0.02
    assert sum(one.size_px <= 8 for one in measurement.drift.lost_targets) <= 2
    assert measurement.engine.precision == "int8"
    assert integer_share_in_file(folder / "artifacts" / measurement.artifact) >= 0.8
