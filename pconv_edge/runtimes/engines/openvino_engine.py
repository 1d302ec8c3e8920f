"""OpenVINO on the CPU, or on Intel's GPU or NPU."""

import platform
import sys
from pathlib import Path

import openvino

from pconv_edge.artifacts.spec import Precision
from pconv_edge.errors import DeviceAbsentError, PconvEdgeError
from pconv_edge.resources import default_threads
from pconv_edge.runtimes.engines import EngineFacts, Setup, Tensors, count_precisions


class OpenVinoEngine:
    def __init__(self, model: Path, inputs: Tensors, outputs: list[str], setup: Setup) -> None:
        core, device = openvino.Core(), setup.device.upper()
        # Listing the devices loads every driver, which takes long.
        if device != "CPU" and not any(name.startswith(device) for name in core.available_devices):
            raise DeviceAbsentError(f"OpenVINO finds no {device}, or no driver for it (the device `cpu` runs it too)")
        wanted = _ultralytics_type(core, device) if setup.as_ultralytics else _float_type(core, device, setup.precision)
        settings: dict[str, object] = {"INFERENCE_PRECISION_HINT": wanted, "PERFORMANCE_HINT": "LATENCY"}
        if device == "CPU":
            settings["INFERENCE_NUM_THREADS"] = setup.threads
            if setup.threads < default_threads():  # it would pin every engine to the same first cores
                settings["ENABLE_CPU_PINNING"] = False
        graph = core.read_model(str(model))
        if graph.is_dynamic():  # as an imported file may be
            graph.reshape({index: list(tensor.shape) for index, tensor in enumerate(inputs.values())})
        self._setup, self._compiled = setup, core.compile_model(graph, device, settings)
        # A hint that the device cannot honour is dropped without an error.
        if (chosen := self._compiled.get_property("INFERENCE_PRECISION_HINT").get_type_name()) != wanted:
            raise PconvEdgeError(f"OpenVINO was asked for {wanted} but chose {chosen}.")
        self._request = self._compiled.create_infer_request()
        for index, tensor in enumerate(inputs.values()):  # by position, as Ultralytics' exports have no names
            self._request.set_input_tensor(index, openvino.Tensor(tensor, shared_memory=True))
        self._inputs = inputs  # the request holds only their addresses
        self._outputs = {name: self._request.get_output_tensor(index).data for index, name in enumerate(outputs)}

    def run(self) -> Tensors:
        self._request.infer(share_outputs=True)
        return self._outputs

    def describe(self) -> EngineFacts:
        """A graph runs on its device whole, or does not compile. The NPU does not show its kernels."""
        setup, compiled = self._setup, self._compiled
        nodes = [] if setup.device == "npu" else compiled.get_runtime_model().get_ops()
        kernels = [node.get_rt_info() for node in nodes]
        convolutions = [one for one in kernels if one["layerType"].astype(str).lower().endswith("convolution")]
        return EngineFacts(
            name="openvino",
            version=openvino.__version__.partition("-")[0],
            device=setup.device.upper(),
            # The setting is only an upper bound.
            threads=compiled.get_property("INFERENCE_NUM_THREADS") if setup.device == "cpu" else setup.threads,
            convolutions=count_precisions(one["runtimePrecision"].astype(str) for one in convolutions),
        )


def _ultralytics_type(core: openvino.Core, device: str) -> str:
    forces_fp32 = sys.platform == "win32" or (sys.platform, platform.machine()) == ("linux", "aarch64")
    if device == "CPU" and forces_fp32:
        return "f32"
    return str(core.get_property(device, "INFERENCE_PRECISION_HINT").get_type_name())


def _float_type(core: openvino.Core, device: str, precision: Precision) -> str:
    """OpenVINO's default is bf16 on recent x86, and f16 on Arm and GPUs. In INT8, this is for the layers in float."""
    capabilities = core.get_property(device, "OPTIMIZATION_CAPABILITIES")
    if precision is Precision.bf16:
        if "BF16" not in capabilities:
            raise DeviceAbsentError("this CPU has no bf16 arithmetic, which needs AVX-512 BF16 or AMX")
        return "bf16"
    return "f16" if device == "NPU" or (precision is Precision.fp16 and "FP16" in capabilities) else "f32"
