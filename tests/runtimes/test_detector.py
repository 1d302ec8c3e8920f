import json
import os
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from pconv_edge import Detector, PconvEdgeError
from pconv_edge.artifacts.head import Head, Level, OutputScale
from pconv_edge.artifacts.manifest import InputSpec
from pconv_edge.data.scale import Scale
from pconv_edge.errors import InputError, NewerFormatError
from tests.support import spot_frame, write_spot_artifact


def test_boxes_come_in_the_frames_own_pixels(spot_artifact):
    frame = np.zeros((64, 128, 3), np.uint8)  # halved, with 16 rows of padding above
    frame[20:24, 100:104] = 255
    found = Detector.load(str(spot_artifact), threads=1)(frame)
    assert found.boxes.tolist() == [[96, 16, 112, 32]]
    assert found.classes.tolist() == [0]
    assert found.scores[0] == pytest.approx(1, abs=1e-3)


def test_an_empty_frame_gives_empty_arrays(spot_artifact):
    found = Detector.load(spot_artifact)(spot_frame())
    assert (found.boxes.shape, found.scores.shape, found.classes.shape) == ((0, 4), (0,), (0,))


def test_calls_do_not_disturb_each_other(spot_artifact):
    detector = Detector.load(spot_artifact)
    first = detector(spot_frame((0, 0), (7, 7))[::-1])
    detector(np.full((10, 64), 255, np.uint8))
    assert first.boxes.tolist() == [[56, 0, 64, 8], [0, 56, 8, 64]]
    assert len(detector(np.zeros((4, 64), np.uint8))) == 0


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (None, "NoneType"),
        (np.zeros((8, 8), np.uint16), "uint8"),
        (np.zeros((8, 8), np.float32), "uint8"),
        (np.zeros((3, 8, 8), np.uint8), "BGR"),
        (np.zeros((0, 8), np.uint8), "shape"),
    ],
)
def test_unusable_frames_are_refused(spot_artifact, frame, message):
    with pytest.raises(PconvEdgeError, match=message):
        Detector.load(spot_artifact)(frame)


def test_threads_that_share_a_detector_get_their_own_frames_boxes(spot_artifact):
    detector, cells = Detector.load(spot_artifact, threads=1), [divmod(index, 8) for index in range(64)] * 10
    with ThreadPoolExecutor(4) as pool:
        calls = [[pool.submit(call, spot_frame(cell)) for call in (detector, detector.head_outputs)] for cell in cells]
    for (row, column), (found, head) in zip(cells, calls, strict=True):
        assert found.result().boxes.tolist() == [[8 * column, 8 * row, 8 * column + 8, 8 * row + 8]]
        assert head.result()[0].scores.argmax() == 8 * row + column


def scaled(folder, scale="7000:7400"):
    spec = InputSpec(height=64, width=64, colour="gray", scale=Scale.parse(scale))
    return write_spot_artifact(folder / "scaled", input=spec)


SPOT = spot_frame((2, 3))
COUNTS = (7000 + SPOT * (400 / 255)).round().astype(np.uint16)


@pytest.mark.parametrize(
    ("scale", "frame"),
    [
        ("7000:7400", (COUNTS >> 8).astype(np.uint8)),
        ("minmax", (COUNTS >> 8).astype(np.uint8)),
        ("7000:7400", (COUNTS >> 8).astype(np.int32)),
        ("7000:7400", SPOT.astype(np.float32)),
        ("7000:7400", COUNTS / 65535),
        ("0:16383", COUNTS / 65535),
    ],
)
def test_a_frame_that_has_lost_its_depth_is_refused(tmp_path, scale, frame):
    with pytest.raises(InputError, match=r'cv2\.IMREAD_UNCHANGED.*scale="none"'):
        Detector.load(scaled(tmp_path, scale))(frame)


@pytest.mark.parametrize(
    ("exported", "loaded", "frame"),
    [
        ("7000:7400", None, COUNTS),
        ("7000:7400", None, COUNTS.astype(np.float32)),
        ("0:1", None, SPOT / 255),
        ("minmax", None, COUNTS / 65535),
        ("minmax", None, np.dstack([COUNTS] * 3 + [np.full_like(COUNTS, 65535)])),
        ("7000:7400", "none", SPOT),
        ("7000:7400", "none", np.dstack([SPOT] * 3 + [np.zeros_like(SPOT)])),
        ("7000:7400", "8000:8400", COUNTS + 1000),
    ],
)
def test_frames_that_fit_the_scale_in_use_are_taken(tmp_path, exported, loaded, frame):
    detector = Detector.load(scaled(tmp_path, exported), scale=loaded)
    assert detector(frame).boxes.tolist() == [[24, 16, 32, 24]]
    assert detector.manifest.input.scale == Scale.parse(exported)


def test_without_a_scale_deep_frames_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"uint16.*uint8"):
        Detector.load(scaled(tmp_path), scale="none")(COUNTS)


def head(stride=8, box_bins=1):
    return Head(levels=[Level(stride=stride, scores="scores", boxes="boxes")], box_bins=box_bins, nms_free=False)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"output": head(stride=9)}, r"stride\D+9\b"),
        ({"output": head(box_bins=16)}, r"box_bins\D+16\b"),
        ({"classes": ["a", "b"]}, r"\b2\b.*\b1\b"),
    ],
)
def test_a_manifest_that_does_not_fit_its_model_is_refused(tmp_path, fields, message):
    detector = Detector.load(write_spot_artifact(tmp_path / "edited", **fields))
    for call in detector, detector.head_outputs:
        with pytest.raises(InputError, match=message):
            call(SPOT)


def test_an_altered_model_is_caught_by_its_hash(spot_artifact):
    with (spot_artifact / "model.onnx").open("ab") as file:
        file.write(b"\0")
    with pytest.raises(PconvEdgeError, match=r"model\.onnx.*hash"):
        Detector.load(spot_artifact)


def test_a_newer_manifest_says_so(spot_artifact):
    (spot_artifact / "manifest.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(NewerFormatError, match=r"manifest\.json.*\b99\b"):
        Detector.load(spot_artifact)


def test_an_output_folder_points_to_its_artifacts(spot_artifact):
    with pytest.raises(PconvEdgeError, match="out/artifacts/onnx-fp32"):
        Detector.load(spot_artifact.parents[1])


def test_engines_load_without_torch_or_telemetry(spot_artifact, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    program = f"""if True:
        import sys
        from pconv_edge import Detector
        from pconv_edge.runtimes.engines import ENGINES
        ENGINES["openvino"].load()
        Detector.load({str(spot_artifact)!r})
        assert not {{"torch", "ultralytics", "onnx"}} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", program], check=True, env={"HOME": str(home), "PATH": os.environ["PATH"]})
    assert list(home.iterdir()) == []  # both engines store a device id here when their telemetry is on


def test_integer_outputs_are_scaled_and_an_unwritten_buffer_is_no_empty_frame(spot_artifact):
    detector = Detector.load(spot_artifact)
    detector.manifest.output.integers = {"scores": OutputScale(scale=0.05, zero_point=42)}
    outputs = {"scores": np.zeros((1, 8, 8, 1), np.int8), "boxes": np.ones((1, 8, 8, 4), np.float32)}
    detector.engine.run = lambda: outputs
    with pytest.raises(PconvEdgeError, match="zero"):
        detector(spot_frame())
    outputs["scores"][0, 3, 3] = 42
    assert detector(spot_frame()).scores.tolist() == [0.5]


def test_a_with_block_frees_the_engine(spot_artifact):
    with Detector.load(spot_artifact) as detector:
        engine = weakref.ref(detector.engine)
        found = detector(spot_frame((1, 1)))
    assert (engine(), len(found)) == (None, 1)
    with pytest.raises(InputError, match="`with`"):
        detector(spot_frame())


def test_a_scale_for_any_depth_leaves_an_artifact_its_uint8_frames_but_not_cut_down_counts(spot_artifact):
    counts = 7000 + spot_frame((1, 1)).astype(np.uint16)
    detector = Detector.load(spot_artifact, scale="minmax")
    with pytest.raises(PconvEdgeError, match="IMREAD_UNCHANGED"):
        detector((counts >> 8).astype(np.uint8))
    assert [len(detector(frame)) for frame in (counts, spot_frame((1, 1)), spot_frame())] == [1, 1, 0]


def test_a_scene_that_left_the_scale_is_marked_and_said_once(spot_artifact, caplog):
    counts = 7000 + spot_frame((1, 1)).astype(np.uint16)
    detector = Detector.load(spot_artifact, scale=(7000, 7255))
    partly = np.where(np.arange(64) < 20, counts - 500, counts).astype(np.uint16)
    frames = counts, partly, counts + 500, counts - 500, (counts + 500).astype(np.float32)
    assert [detector(frame).above(0.5).clipped for frame in frames] == [False, False, True, True, True]
    assert (caplog.text.count("7500"), caplog.text.count("7000:7255")) == (2, 1)
    assert not Detector.load(spot_artifact, scale="minmax")(counts + 500).clipped
