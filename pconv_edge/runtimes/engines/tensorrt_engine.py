"""TensorRT 10 and 11, on the first GPU or on a DLA."""

import ctypes
import json
import re
import weakref
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import tensorrt as trt
from cuda.bindings import runtime as cudart
from numpy.typing import NDArray

from pconv_edge.errors import DeviceAbsentError, PconvEdgeError, VendorError
from pconv_edge.runtimes.engines import EngineFacts, Setup, Tensors, count_precisions
from pconv_edge.runtimes.engines.tensorrt_build import cached_engine, stored_engine

LOGGER = trt.Logger(trt.Logger.ERROR)  # TensorRT keeps the first one for the life of the process
DLA_SUBGRAPHS = "DLA (as whole subgraphs)"


class TensorRtEngine:
    def __init__(self, model: Path, inputs: Tensors, outputs: list[str], setup: Setup) -> None:
        self._setup, self._gpu = setup, _first_gpu()
        self._runtime = trt.Runtime(LOGGER)
        dla_core = self._choose_dla_core()
        if model.suffix == ".engine":
            self._engine = stored_engine(self._runtime, model)
        else:
            self._engine = cached_engine(trt, LOGGER, self._runtime, model, self._gpu, dla_core)
        if (
            dla_core is not None and not {"DLA", DLA_SUBGRAPHS} & self.describe().placement.keys()
        ):  # with fallback, the build never says so
            raise PconvEdgeError("TensorRT placed no layer on the DLA.")
        self._context = self._engine.create_execution_context()

        self._owned = ExitStack()
        weakref.finalize(self, self._owned.close)
        self._stream = self._own(cudart.cudaStreamCreate(), cudart.cudaStreamDestroy)
        self._events = [self._own(cudart.cudaEventCreate(), cudart.cudaEventDestroy) for _ in range(2)]
        self._inputs = [(tensor, *self._buffers(name)) for name, tensor in inputs.items()]
        self._outputs = {name: self._buffers(name) for name in outputs}
        self.compute_ms = 0.0

        self._graph = None
        self.run()  # its set-up work must stay out of the graph
        if dla_core is None:
            _checked(
                cudart.cudaStreamBeginCapture(
                    self._stream, cudart.cudaStreamCaptureMode.cudaStreamCaptureModeThreadLocal
                )
            )
            self._enqueue()
            graph = self._own(cudart.cudaStreamEndCapture(self._stream), cudart.cudaGraphDestroy)
            self._graph = self._own(cudart.cudaGraphInstantiate(graph, 0), cudart.cudaGraphExecDestroy)

    def run(self) -> Tensors:
        kind, (start, end) = cudart.cudaMemcpyKind, self._events
        for tensor, host, device in self._inputs:
            np.copyto(host, tensor)
            self._copy(device, host.ctypes.data, host.nbytes, kind.cudaMemcpyHostToDevice)
        _checked(cudart.cudaEventRecord(start, self._stream))
        self._enqueue()
        _checked(cudart.cudaEventRecord(end, self._stream))
        for host, device in self._outputs.values():
            self._copy(host.ctypes.data, device, host.nbytes, kind.cudaMemcpyDeviceToHost)
        _checked(cudart.cudaStreamSynchronize(self._stream))
        self.compute_ms = _checked(cudart.cudaEventElapsedTime(start, end))
        return {name: host for name, (host, _) in self._outputs.items()}

    def describe(self) -> EngineFacts:
        described = self._engine.create_engine_inspector().get_engine_information(trt.LayerInformationFormat.JSON)
        # An engine that was built without details, as Ultralytics' are, lists only names.
        layers = [one for one in json.loads(described)["Layers"] if isinstance(one, dict)]
        convolutions = [one for one in layers if re.search("conv|correlation|DLA", one["LayerType"], re.IGNORECASE)]
        return EngineFacts(
            name="tensorrt",
            version=trt.__version__,
            device=self._gpu["name"] + ("" if self._setup.device == "cuda" else f" {self._setup.device.upper()}"),
            threads=self._setup.threads,
            convolutions=count_precisions(_type_of(one["Inputs"][0]) for one in convolutions),
            placement=_placement(layers),
        )

    def plan(self) -> bytes:
        return bytes(self._engine.serialize())

    def _choose_dla_core(self) -> int | None:
        if self._setup.device == "cuda":
            return None
        core = int(self._setup.device.removeprefix("dla"))
        if core >= self._runtime.num_DLA_cores:
            raise DeviceAbsentError(f"TensorRT {trt.__version__} finds {self._runtime.num_DLA_cores} DLA cores")
        self._runtime.DLA_core = core
        return core

    def _buffers(self, name: str) -> tuple[NDArray[Any], int]:
        """Pinned host memory, which alone can be copied without a stall, and its twin on the device."""
        shape, dtype = (
            tuple(self._engine.get_tensor_shape(name)),
            np.dtype(trt.nptype(self._engine.get_tensor_dtype(name))),
        )
        size = int(np.prod(shape)) * dtype.itemsize
        host = self._own(cudart.cudaMallocHost(size), cudart.cudaFreeHost)
        device = self._own(cudart.cudaMalloc(size), cudart.cudaFree)
        self._context.set_tensor_address(name, int(device))
        return np.frombuffer((ctypes.c_byte * size).from_address(int(host)), dtype).reshape(shape), int(device)

    def _enqueue(self) -> None:
        if self._graph is not None:
            _checked(cudart.cudaGraphLaunch(self._graph, self._stream))
        elif not self._context.execute_async_v3(int(self._stream)):
            raise VendorError("TensorRT could not run the engine.")

    def _copy(self, target: int, source: int, size: int, kind: object) -> None:
        _checked(cudart.cudaMemcpyAsync(target, source, size, kind, self._stream))

    def _own(self, answer: tuple[Any, ...], free: Any) -> Any:
        handle = _checked(answer)
        self._owned.callback(free, handle)
        return handle


def _first_gpu() -> dict[str, Any]:
    try:
        gpu = _checked(cudart.cudaGetDeviceProperties(0))
    except (PconvEdgeError, RuntimeError) as error:  # the second, where there is no driver at all
        raise DeviceAbsentError(f"there is no CUDA GPU, or cuda-python is newer than its driver ({error})") from None
    return {
        "name": gpu.name.decode().rstrip("\0"),
        "build": (gpu.major, gpu.minor, gpu.multiProcessorCount),
        "gigabytes": round(gpu.totalGlobalMem / 2**30),  # Jetson modules differ in this alone
        "driver": _checked(cudart.cudaDriverGetVersion()),
    }


def _placement(layers: list[dict[str, Any]]) -> dict[str, int]:
    """In ONNX operators. One layer may be many of them, and on the DLA a whole subgraph; its metadata names them."""
    counts = Counter[str]()
    for layer in layers:
        operators = layer.get("Metadata", "").count("[ONNX Layer:")
        place = "GPU" if layer["LayerType"] != "DLA" else "DLA" if operators else DLA_SUBGRAPHS
        counts[place] += operators or 1
    return dict(counts)


def _type_of(tensor: dict[str, str]) -> str:
    """10 names it within the format's description, and 11 on its own."""
    text = tensor.get("Datatype") or tensor.get("Format/Datatype", "")
    found = re.search("int8|fp16|half|fp32|float", text.lower())
    return found[0] if found else "unknown"


def _checked(answer: tuple[Any, ...]) -> Any:
    status, *values = answer
    if status != cudart.cudaError_t.cudaSuccess:
        raise PconvEdgeError(f"CUDA reports {status.name}")
    return values[0] if values else None
