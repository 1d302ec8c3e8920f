"""Drop-ins and NCNN of real checkpoints on real infrared data. Stock Ultralytics runs the drop-ins."""

import json

import cv2
import pytest

from pconv_edge import Detector, api
from pconv_edge.data.dataset import load_dataset
from pconv_edge.data.labels.rows import targets_in_pixels
from pconv_edge.metrics.accuracy import AccuracyMeter
from tests.stock import in_stock_ultralytics
from tests.support import FIXTURES, FORMATS, assert_same_detections, detections, needs_fixtures

pytestmark = [needs_fixtures, pytest.mark.slow]

# The dataset, the input size, and the share of mAP50 that INT8 must keep. SIRST's 97 targets are noisy.
CASES = {"yolo26n-masked": ("sirst", "320", 0.98), "yolov8n-p2-padded": ("hit-uav", "512x640", 0.99)}


@pytest.mark.parametrize("model", CASES)
def test_fp32_gives_the_checkpoints_detections_and_int8_its_accuracy(model, tmp_path):
    name, size, least = CASES[model]
    data = FIXTURES / name / "data.yaml"
    options = {"data": data, "imgsz": size, "formats": [*FORMATS, "ncnn"], "drop_in": True}
    made = api.export(FIXTURES / "checkpoints" / f"{model}.pt", out=tmp_path, **options)
    samples = load_dataset(data).samples
    drop_ins = [folder for name, folder in made.artifacts.items() if name.endswith("dropin")]
    stock = in_stock_ultralytics(drop_ins, [sample.image for sample in samples], conf=0.001)

    expected = json.loads((FIXTURES / "expected" / f"{model}.json").read_text())["detections"]
    ncnn, meters = Detector.load(made.artifacts["ncnn-fp32"]), {name: AccuracyMeter(0.25) for name in stock}
    for index, sample in enumerate(samples):
        frame, own = cv2.imread(str(sample.image)), detections(*expected[sample.image.name])
        assert_same_detections(ncnn(frame), own, conf=0.25)
        for name, meter in meters.items():
            meter.add(found := stock[name]["detections"][index], targets_in_pixels(sample.labels, *frame.shape[:2]))
            if "fp32" in name:
                assert_same_detections(found.above(0.25), own, conf=0.25)
    kept = {name: meter.result().map50 / meters["onnx-fp32-dropin"].result().map50 for name, meter in meters.items()}
    assert (len(kept), min(kept.values()) >= least) == (7, True), kept
