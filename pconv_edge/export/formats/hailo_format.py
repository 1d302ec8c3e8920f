"""What Hailo's Dataflow Compiler takes beside the ONNX. That compiler quantizes by itself."""

from pathlib import Path

import numpy as np

from pconv_edge.data.dataset import Sample
from pconv_edge.data.frames import read_frame
from pconv_edge.runtimes.detector import Detector
from pconv_edge.runtimes.preprocess import Letterbox
from pconv_edge.runtimes.reference import Probe

MODEL_SCRIPT = """\
# The chip takes pixels from 0 to 255, and model.onnx takes them from 0 to 1.
normalization1 = normalization({zeros}, {ranges})
model_optimization_config(calibration, calibset_size={frames})
# 8 bits are too few for the box of a target of a few pixels.
quantization_param([{outputs}], precision_mode=a16_w16)
"""


def add_files(folder: Path, detector: Detector, probes: list[Probe], with_targets: list[Sample]) -> None:
    """Ranges that were taken from background alone would clip every target away."""
    spec = detector.manifest.input.as_from_camera()
    letterbox, shape = Letterbox(spec), (len(with_targets), *spec.shape[1:])
    frames = np.lib.format.open_memmap(folder / "calibration.npy", "w+", np.uint8, shape)
    for row, sample in zip(frames, with_targets, strict=True):
        letterbox.fill(read_frame(sample.image))
        row[:] = letterbox.tensor[0, ..., ::-1]  # RGB
    frames.flush()
    outputs = ", ".join(f"output_layer{number}" for number, _ in enumerate(detector.manifest.output.names, 1))
    script = MODEL_SCRIPT.format(
        zeros=[0] * spec.channels, ranges=[255] * spec.channels, frames=len(frames), outputs=outputs
    )
    (folder / "model.alls").write_text(script)
