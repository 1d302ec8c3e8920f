"""Presets whose hardware is absent here."""

import numpy as np
import onnxruntime
import openvino
import pytest

from pconv_edge import Detector, PconvEdgeError, api
from pconv_edge.api.requests import export_requests
from pconv_edge.data.frames import write_png
from tests.cli.output import names
from tests.support import RELEASED, cli

CHECKPOINT, DATA = RELEASED / "tiny.pt", RELEASED / "data" / "scenes.yaml"


def test_the_pi_gets_four_engines_in_the_precisions_that_are_real_on_arm():
    def made(**options):
        [request] = export_requests(CHECKPOINT, {"target": "raspberry-pi", **options}, "")
        return {spec.name for spec in request.artifacts((96, 96))}

    fp32 = {f"{name}-fp32" for name in ("ncnn", "openvino", "tflite", "onnx")}
    assert made() == fp32 | {"ncnn-fp16", "openvino-fp16", "tflite-int8", "onnx-int8"}
    assert "openvino-int8" in made(precisions="int8")


@pytest.mark.long
def test_hailo_gets_a_cut_graph_a_script_and_frames_with_targets(tmp_path):
    empty = np.full((96, 96), 60, np.uint8)
    for index, image in enumerate(sorted(RELEASED.glob("data/images/test/*"))[:8]):
        write_png(tmp_path / "calib" / f"empty-{index}.png", empty + index)
        (tmp_path / "calib" / image.name).write_bytes(image.read_bytes())
    assert names(cli("export", CHECKPOINT, "--target", "hailo", "--out", tmp_path / "out", expect=2).stderr, "--calib")
    said = cli(
        "export", CHECKPOINT, "--target", "hailo", "--calib", tmp_path / "calib", "--out", tmp_path / "out"
    ).stderr
    artifact = tmp_path / "out" / "artifacts" / "hailo-fp32"
    assert names(said, "hailo optimize", "calibration.npy", "model.alls")
    assert "normalization([0], [255])" in (artifact / "model.alls").read_text()

    session, frames = onnxruntime.InferenceSession(artifact / "model.onnx"), np.load(artifact / "calibration.npy")
    assert [one.shape for one in session.get_outputs()] == [[1, 1, 12, 12], [1, 4, 12, 12]]
    assert 0 < len(frames) <= 8
    for frame in frames:
        scores, _ = session.run(None, {"images": frame.transpose(2, 0, 1)[None].astype(np.float32) / 255})
        assert scores.max() > -1.1  # a score of 0.25
    [measurement, _] = api.bench(tmp_path / "out", data=DATA, processes=1, samples=12).measurements
    assert (measurement.simulated, measurement.latency) == (True, None)


@pytest.mark.long
def test_intels_npu_is_never_replaced_by_the_cpu(tmp_path):
    if "NPU" in openvino.Core().available_devices:
        pytest.skip("there is an NPU")
    done = api.run(CHECKPOINT, out=tmp_path, data=DATA, target="intel-npu", precisions="fp16", processes=1, samples=12)
    [measurement, _] = done.results[0].measurements
    assert (measurement.simulated, measurement.latency, done.report.decisions[0].chosen) == (True, None, None)
    assert measurement.accuracy.map50 > 0.3
    [artifact] = done.exports[0].artifacts.values()
    with pytest.raises(PconvEdgeError, match="NPU"):
        Detector.load(artifact)
    assert Detector.load(artifact, device="cpu").engine.describe().device == "CPU"
