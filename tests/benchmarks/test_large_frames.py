import numpy as np
import pytest

from pconv_edge import PconvEdgeError, api
from pconv_edge.benchmarks.accuracy.shrinking import Shrinking
from pconv_edge.data.frames import write_png
from pconv_edge.decisions.recommendation import decide
from pconv_edge.reports.content.caveats import caveats
from pconv_edge.reports.content.first_screen import first_screen
from tests.support import write_spot_artifact

QUICK = {"processes": 1, "samples": 12, "threads": 1}


def write_large_sky(folder):
    """Frames of twice the spot artifact's size, each with a spot of one pixel that shrinking dims."""
    (folder / "labels" / "val").mkdir(parents=True)
    for index in range(24):
        frame, (y, x) = np.zeros((128, 128), np.uint8), (4 + 8 * (index % 16), 4 + 8 * (index // 2))
        frame[y, x] = 255
        write_png(folder / "images" / "val" / f"{index}.png", frame)
        (folder / "labels" / "val" / f"{index}.txt").write_text(f"0 {x / 128} {y / 128} .0625 .0625")
    (folder / "data.yaml").write_text("val: images/val\nnames: [spot]\n")
    return folder / "data.yaml"


@pytest.mark.long
def test_tiles_are_recommended_unasked_where_shrinking_costs_targets(spot_artifact, tmp_path):
    out, data = spot_artifact.parents[1], write_large_sky(tmp_path / "data")
    results = api.bench(out, data=data, **QUICK)
    assert {one.name: one.accuracy.found for one in results.measurements} == {"onnx-fp32": 0, "onnx-fp32+tiles": 24}
    [decision] = decide([api.Results.load(results.file)], {})
    screen = first_screen(decision)
    assert screen.shipment.artifact == "onnx-fp32+tiles"
    assert all(fact in " ".join(screen.why) for fact in ("tile=True", "0 of 24", "--imgsz", "128x128"))
    assert any("stands for the reference" in line for line in caveats(results))

    # The gate leaves tiles out unless it is asked for them. An artifact at the frames' own size needs none.
    assert api.compare(results, results, only="accuracy", tile=True).verdict == "pass"
    without = results.model_copy(update={"measurements": results.measurements[:1]})
    assert [pair.candidate.name for pair in api.compare(without, results, only="size").pairs] == ["onnx-fp32"]
    with pytest.raises(PconvEdgeError, match="--tile"):
        api.compare(results, without, tile=True)
    full_size = without.model_copy(update={"shrinking": None})
    [pair] = api.compare(results, full_size, only="size", tile=True).pairs
    assert (pair.baseline.tiled, pair.candidate.tiled) == (True, False)
    blind = write_spot_artifact(tmp_path / "blind", offset=-45.0)
    assert api.compare(spot_artifact, blind, data=data, tile=True, only="accuracy").verdict == "fail"


@pytest.mark.long
def test_without_labels_the_shrunk_artifact_is_not_recommended(spot_artifact, tmp_path):
    write_large_sky(tmp_path / "data")
    frames = (tmp_path / "data" / "images" / "val").rename(tmp_path / "frames")
    [decision] = decide([api.bench(spot_artifact, data=frames, **QUICK)], {})
    assert decision.chosen.name == "onnx-fp32+tiles"
    assert "Only labels" in " ".join(first_screen(decision).why)


@pytest.mark.long
def test_asking_for_tiles_on_frames_that_fit_says_so(spot_artifact, spot_dataset):
    results = api.bench(spot_artifact, data=spot_dataset, tile=True, **QUICK)
    assert (len(results.measurements), results.shrinking) == (1, None)
    assert any("Tiles were not measured" in line for line in caveats(results))


@pytest.mark.parametrize(
    ("targets", "both", "only_shrunk", "only_in_tiles", "costs"),
    [
        (91, 17, 1, 71, True),
        (91, 80, 0, 4, False),
        (91, 60, 12, 18, False),
        (900, 800, 0, 20, False),
        (100, 80, 0, 12, True),
        (None, 80, 0, 12, False),
        (None, 20, 2, 60, True),
    ],
)
def test_a_cost_must_be_large_and_beyond_chance(targets, both, only_shrunk, only_in_tiles, costs):
    counts = {"found_shrunk": both + only_shrunk, "found_in_tiles": both + only_in_tiles}
    shrunk = Shrinking(
        frame_size=(1, 1), times=2, targets=targets, only_shrunk=only_shrunk, only_in_tiles=only_in_tiles, **counts
    )
    assert shrunk.costs_targets is costs
