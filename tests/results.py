"""Results with chosen figures, made from a real run of the spot artifact."""

import re

import numpy as np

from pconv_edge.artifacts.precision import Budget, BudgetLine
from pconv_edge.artifacts.spec import Precision
from pconv_edge.benchmarks.accuracy.evaluation import Drift
from pconv_edge.benchmarks.telemetry.readings import Reading, Telemetry
from pconv_edge.benchmarks.timing.camera_rate import CameraRun, Window
from pconv_edge.benchmarks.timing.latency import Latency, Percentiles
from pconv_edge.benchmarks.timing.samples import Samples
from pconv_edge.data.frames import to_base64
from pconv_edge.metrics.changes import RESAMPLES, Change
from pconv_edge.metrics.curve import Curve
from pconv_edge.metrics.drift import Shift
from pconv_edge.metrics.lost_targets import LostTarget
from pconv_edge.metrics.snapshots import Snapshot, Snapshots
from pconv_edge.storage import hash_values

EXPONENT = re.compile(r"\b\d+(?:\.\d+)?e[-+]\d+")  # as in 9.9e-01
PRECISIONS = ("fp32", "fp16", "int8")


def measurement_like(measurement, name, ms=10.0, seed=0, spread=0.003, samples=140, **accuracy):
    """Timed in five processes, whose medians differ by about `spread`."""
    random = np.random.default_rng(seed)
    processes = []
    for luck in random.normal(0, spread, 5):
        times = ms * np.exp(luck + random.gamma(2, 0.01, samples) - 0.0168)
        stages = Samples(
            preprocess_ms=(0.1 * times).tolist(),
            inference_ms=(0.85 * times).tolist(),
            postprocess_ms=(0.05 * times).tolist(),
        )
        processes.append(measurement.latency.processes[0].model_copy(update={"samples": stages, "readings": []}))
        processes[-1].trial, processes[-1].relative_time = str(len(processes)), float(np.median(times))
    made = measurement.model_copy(deep=True, update={"artifact": name, "latency": Latency.of(processes)})
    made.manifest.format, _, precision = name.partition("-")
    made.manifest.precision = Precision(precision)
    made.accuracy = made.accuracy.model_copy(update=accuracy)
    made.manifest.files = {"model.onnx": hash_values(name, ms, seed, accuracy)}
    made.resamples.metrics |= {metric: " ".join([f"{value:.4f}"] * RESAMPLES) for metric, value in accuracy.items()}
    return made


def results_like(results, *measurements, name="out", checkpoint=None, **machine):
    made = results.model_copy(deep=True, update={"name": name})
    made.measurements = [measurement.model_copy(deep=True) for measurement in measurements]
    made.machine = made.machine.model_copy(update={"board": None, "emulated": False} | machine)
    for measurement in made.measurements:
        if checkpoint and measurement.manifest:
            measurement.manifest.source.sha256 = checkpoint
    return made


def with_losses(measurement, calibration_frames, calibration_loss, scored_loss):
    """Losses of mAP50 against a budget of 1 %. `scored_loss` is the least, the measured and the greatest."""
    line = BudgetLine(metric="map50", allowed_loss=0.01, loss=calibration_loss)
    frames = [str(index) for index in range(calibration_frames)]
    measurement.manifest.budget = Budget(
        max_drop=0.01, origin="train", frames=frames, labelled=True, lines=[line], held=line.held
    )
    high, change, low = (-0.8 * loss for loss in scored_loss)
    measurement.drift = Drift(
        output_error=Shift(mean=1e-7, max=1e-6),
        detections=None,
        lost_targets=[],
        snapshots=Snapshots(),
        reference_accuracy=measurement.accuracy,
        metric_changes={"map50": Change(reference=0.8, change=change, low=low, high=high)},
    )
    return measurement


def named_everywhere(results, name):
    made = results_like(results, results.measurements[0], name=name, host=name)
    [measurement] = made.measurements
    measurement.artifact = measurement.manifest.source.name = made.frames.dataset = name
    measurement.manifest.classes, made.commands = [name], [f"pconv-edge bench ```{name}"]
    return made


def snapshots_of(seed, name="frame.png"):
    """As many as are ever kept, of noise, which does not compress."""
    random = np.random.default_rng(seed)
    lost, added = (
        [
            Snapshot(
                frame=name,
                label=0,
                score_before=before,
                score_after=after,
                width_px=48,
                box=[0.3, 0.3, 0.7, 0.7],
                png=to_base64(random.integers(0, 256, (48, 48), np.uint8)),
            )
            for _ in range(12)
        ]
        for before, after in ((0.3, 0.2), (0.2, 0.3))
    )
    snapshots = Snapshots(lost=lost, added=added, added_count=30)
    target = LostTarget(frame=name, box=[0, 0, 4, 4], label=0, size_px=4, contrast=9, score_before=0.3, score_after=0.2)
    return Drift(
        output_error=Shift(mean=0.1, max=1),
        detections=None,
        lost_targets=[target] * 20,
        snapshots=snapshots,
        reference_accuracy=None,
        metric_changes={},
    )


def many_devices(results, devices=10):
    """Twelve artifacts on each, all with crops, a curve of their own and a run at camera rate."""
    names = [f"{kind}-{precision}" for kind in ("onnx", "openvino", "tflite", "tensorrt") for precision in PRECISIONS]
    made = []
    for device in range(devices):
        measurements = []
        for index, name in enumerate(names):
            seed = 100 * device + index
            random = np.random.default_rng(seed)
            ms = (1 + device) * random.uniform(2, 12)
            measurement = measurement_like(
                results.measurements[0], name, ms, seed, 0.03, map50=random.uniform(0.78, 0.82)
            )
            measurement.drift, measurement.camera_run = snapshots_of(seed), _camera_run(random, ms)
            rising = np.sort(random.random(300))
            measurement.curve = Curve(
                false_alarms_per_frame=np.linspace(0, 10, 300).tolist(),
                detection_probability=(rising**0.2).tolist(),
                threshold=rising[::-1].tolist(),
            )
            measurements.append(measurement)
        made.append(results_like(results, *measurements, host=f"board-{device}", board=f"Board {device}"))
    return made


def _camera_run(random, ms):
    windows = [
        Window(
            start_s=10 * index,
            frames=300,
            late=0,
            dropped=0,
            latency_ms=Percentiles(p50=ms * random.uniform(1, 1.1), p90=None, p99=None),
            worst_ms=ms * random.uniform(1.2, 1.6),
            peak_memory_mb=100,
        )
        for index in range(60)
    ]
    readings = [
        Reading(
            time_s=2.5 * index, temperature_c=40 + index**0.6 + random.random(), watts={"board": 5 + random.random()}
        )
        for index in range(240)
    ]
    telemetry = Telemetry.of(readings, 30)
    return CameraRun(busy_s=(0, 600), readings=readings, whole=windows[0], windows=windows, telemetry=telemetry)
