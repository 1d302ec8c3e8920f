"""ONNX Runtime on the CPU or CUDA."""

import json
import re
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import onnxruntime

from pconv_edge.errors import DeviceAbsentError, PconvEdgeError
from pconv_edge.runtimes.engines import EngineFacts, Setup, Tensors, count_precisions

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
ERRORS_ONLY = 3


class OnnxRuntimeEngine:
    def __init__(self, model: Path, inputs: Tensors, outputs: list[str], setup: Setup) -> None:
        self._model, self._setup = model, setup
        self._session = _open(model, setup)
        self._inputs = inputs  # the binding holds only their addresses
        given = self._session.get_outputs()
        self._names = [output.name for output in given]
        # On CUDA, binding copies an input once, so later frames would go unseen. An imported file may fix no shapes.
        has_shapes = all(
            one.type == "tensor(float)" and all(isinstance(side, int) for side in one.shape) for one in given
        )
        self._binding = self._session.io_binding() if setup.device == "cpu" and has_shapes else None
        if self._binding:
            self._outputs = {output.name: np.empty(output.shape, np.float32) for output in given}
            for bind, tensors in (self._binding.bind_input, inputs), (self._binding.bind_output, self._outputs):
                for name, tensor in tensors.items():
                    bind(name, "cpu", 0, tensor.dtype, tensor.shape, tensor.ctypes.data)

    def run(self) -> Tensors:
        if not self._binding:
            return dict(zip(self._names, self._session.run(self._names, dict(self._inputs)), strict=True))
        self._session.run_with_iobinding(self._binding)
        return self._outputs

    def describe(self) -> EngineFacts:
        """Only a profile tells which kernels it chose: it computes FP16 in FP32 where the CPU has no FP16."""
        with tempfile.TemporaryDirectory() as scratch:
            session = _open(self._model, self._setup, profile=Path(scratch) / "profile")
            session.run(None, dict(self._inputs))
            events = json.loads(Path(session.end_profiling()).read_bytes())
        kernels = [event["args"] for event in events if event["name"].endswith("_kernel_time")]
        types = [next(iter(one["input_type_shape"][0])) for one in kernels if one["op_name"].endswith("Conv")]
        return EngineFacts(
            name="onnxruntime",
            version=onnxruntime.__version__,
            device=self._setup.device.upper(),
            threads=self._setup.threads,
            placement=Counter(one["provider"].removesuffix("ExecutionProvider") for one in kernels),
            convolutions=count_precisions(types),
        )


def _open(model: Path, setup: Setup, profile: Path | None = None) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()  # Windows ignores the environment variable
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = setup.threads
    options.log_severity_level = ERRORS_ONLY
    if profile:
        options.enable_profiling, options.profile_file_prefix = True, str(profile)
    on_cuda = setup.device == "cuda"
    if on_cuda and CUDA not in onnxruntime.get_available_providers():
        raise DeviceAbsentError(
            "this onnxruntime has no CUDA provider. Install onnxruntime-gpu in its place; "
            "on a Jetson, a build for its JetPack, since PyPI has none"
        )
    providers = [(CUDA, {"use_tf32": 0})] if on_cuda else []  # TF32 is the default, and keeps only 10 bits
    # By default it moves to another provider on any error, at load or in a run, and carries on.
    try:
        session = onnxruntime.InferenceSession(str(model), options, providers=[*providers, CPU], enable_fallback=0)
    except Exception as error:
        if not re.search(r"IR version|[Oo]pset \d+ is under development|support.* till opset", str(error)):
            raise
        raise PconvEdgeError(
            f"{model.name} is too new for onnxruntime {onnxruntime.__version__}. Run: pip install --upgrade onnxruntime"
        ) from None
    session.disable_fallback()
    if on_cuda and CUDA not in session.get_providers():
        raise DeviceAbsentError("onnxruntime cannot load the CUDA libraries")
    return session
