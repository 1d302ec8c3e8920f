"""NCNN on the CPU."""

from pathlib import Path

import ncnn

from pconv_edge.artifacts.spec import Precision
from pconv_edge.errors import PconvEdgeError
from pconv_edge.runtimes.engines import EngineFacts, Setup, Tensors


class NcnnEngine:
    def __init__(self, model: Path, inputs: Tensors, outputs: list[str], setup: Setup) -> None:
        self._setup, self._net = setup, ncnn.Net()
        options = self._net.opt
        options.num_threads, options.use_vulkan_compute, options.use_bf16_storage = setup.threads, False, False
        # Its default is FP16 wherever the CPU has that, whatever the file holds.
        may_use_fp16 = setup.precision is Precision.fp16 or setup.as_ultralytics
        self._in_fp16 = may_use_fp16 and bool(ncnn.cpu_support_arm_asimdhp())
        options.use_fp16_packed = options.use_fp16_storage = options.use_fp16_arithmetic = self._in_fp16
        if self._net.load_param(str(model)) or self._net.load_model(str(model.with_suffix(".bin"))):
            raise PconvEdgeError(f"ncnn {ncnn.__version__} cannot read {model.name}. Run: pip install --upgrade ncnn")
        [self._frame] = inputs.values()
        # By position: pnnx calls the input in0, and the outputs out0, out1 and so on.
        self._blobs = {name: f"out{index}" for index, name in enumerate(outputs)}

    def run(self) -> Tensors:
        with self._net.create_extractor() as extractor:
            extractor.input("in0", ncnn.Mat(self._frame[0]))
            answers = {name: extractor.extract(blob) for name, blob in self._blobs.items()}
        if any(status for status, _ in answers.values()):
            raise PconvEdgeError("NCNN could not run the model")
        return {name: values.numpy()[None] for name, (_, values) in answers.items()}

    def describe(self) -> EngineFacts:
        count = sum(layer.type.startswith("Convolution") for layer in self._net.layers())
        return EngineFacts(
            name="ncnn",
            version=ncnn.__version__,
            device="CPU",
            threads=self._setup.threads,
            convolutions={"fp16" if self._in_fp16 else "fp32": count},  # as it was set: NCNN does not tell
        )
