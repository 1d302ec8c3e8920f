"""Inference engines. Each runs one graph on named tensors, and is imported only when it is used."""

import os
import pkgutil
import re
import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy
from numpy.typing import NDArray
from packaging.version import Version
from pydantic import BaseModel, computed_field

from pconv_edge import packages
from pconv_edge.artifacts.manifest import Manifest
from pconv_edge.artifacts.spec import Precision
from pconv_edge.errors import InputError, PconvEdgeError, summarise
from pconv_edge.runtimes import rknn_toolkit

Tensors = Mapping[str, NDArray[Any]]

DELEGATE = "delegate"  # in a list of devices: the path of any TFLite delegate library
SIMULATION = "cpu-simulation"  # as a device: the artifact's source graph, on the CPU
MOST_SIDE_BY_SIDE = 4  # each takes memory, and they share Python's lock

_PRECISIONS = {"float": "fp32", "float32": "fp32", "f32": "fp32", "float16": "fp16", "f16": "fp16", "half": "fp16"}
_PRECISIONS |= dict.fromkeys(["int8", "uint8", "i8", "u8"], "int8")


def count_precisions(type_names: Iterable[str]) -> dict[str, int]:
    """From each engine's own names for the types."""
    return dict(Counter(_PRECISIONS.get(name, name) for name in type_names).most_common())


class EngineFacts(BaseModel):
    """What really runs, read back from the engine where it can tell."""

    name: str
    version: str
    device: str
    threads: int
    convolutions: dict[str, int]  # how many are computed in each precision
    placement: dict[str, int] = {}  # how many operators run where, if the engine can split a graph

    @computed_field  # type: ignore[prop-decorator]
    @property
    def precision(self) -> str:
        """That of most convolutions."""
        return max(self.convolutions, key=self.convolutions.__getitem__, default="unknown")


@dataclass(frozen=True)
class Setup:
    threads: int
    precision: Precision = Precision.fp32
    device: str = "cpu"
    as_ultralytics: bool = False  # compute as Ultralytics would, which leaves most engines at their own precision


class Engine(Protocol):
    """Each run reads the arrays that it was made with, and may overwrite the outputs of the run before.

    A run returns once its outputs are in host memory. An engine that can time its device's share of that keeps
    the latest in `compute_ms`. One whose device is absent raises DeviceAbsentError when it is made.
    """

    def __init__(self, model: Path, inputs: Tensors, outputs: list[str], setup: Setup) -> None: ...

    def run(self) -> Tensors: ...

    def describe(self) -> EngineFacts:
        """May take as long as loading did."""


@dataclass(frozen=True)
class EngineEntry:
    implementation: str
    modules: tuple[str, ...]  # any one of them will do
    extra: str
    devices: tuple[str, ...]  # the first is the default
    distributions: tuple[str, ...] = ()  # other names under which its modules are installed
    longest_load_s: float = 0  # where that can be longer than a worker may stay silent

    @property
    def from_pip(self) -> tuple[str, ...]:
        """The modules of which its extra would add one."""
        return self.modules

    def installed_modules(self) -> list[str]:
        return [module for module in self.modules if packages.is_installed(module)]

    def why_missing(self) -> str | None:
        return None if self.installed_modules() else packages.why_missing(self.modules[:1], self.extra)

    def versions(self) -> dict[str, str]:
        return packages.versions(*self.modules, *self.distributions)

    def reaches(self, device: str, precision: Precision) -> bool:
        if device.startswith("dla") and precision is not Precision.fp16:  # it has no FP32, and takes no Q/DQ
            return False
        if precision is Precision.bf16 and device != "cpu":
            return False
        return (DELEGATE if is_delegate(device) else device) in self.devices

    def load(self) -> type[Engine]:
        os.environ.update(packages.NO_TELEMETRY)
        engine: type[Engine] = pkgutil.resolve_name(f"{__name__}.{self.implementation}")
        return engine


class _TensorRt(EngineEntry):
    @property
    def from_pip(self) -> tuple[str, ...]:
        return ("cuda.bindings",)

    def why_missing(self) -> str | None:
        if not self.installed_modules():
            return (
                "tensorrt is not installed. On a Jetson it comes with JetPack, and a venv sees it if made with "
                "--system-site-packages. Elsewhere, run: pip install tensorrt"
            )
        missing = packages.why_missing(self.from_pip, self.extra)
        return missing and f'{missing}, and with CUDA 12, as on JetPack 6, add "cuda-python<13"'


class _LiteRt(EngineEntry):
    def why_missing(self) -> str | None:
        is_for_numpy_1 = any(Version(one) < Version("2.18") for one in packages.versions("tflite-runtime").values())
        if self.installed_modules() == ["tflite_runtime"] and is_for_numpy_1 and not numpy.__version__.startswith("1."):
            return 'tflite-runtime fails beside NumPy 2. Run: pip install "numpy<2", or pip install ai-edge-litert'
        return super().why_missing()


class _Rknn(EngineEntry):
    def why_missing(self) -> str | None:
        if not self.installed_modules() and sys.version_info >= (3, 13):
            return "rknn-toolkit-lite2 has no build for this Python. Make the venv with Python 3.12 or older."
        return super().why_missing()


class _RknnSimulator(EngineEntry):
    def why_missing(self) -> str | None:
        return rknn_toolkit.why_missing()


class _Hailo(EngineEntry):
    def why_missing(self) -> str:
        return "pconv-edge does not run Hailo's compiled files. Time one with `hailortcli benchmark model.hef`."


LITERT = ("ai_edge_litert", "tflite_runtime")
# By artifact format.
ENGINES = {
    "onnx": EngineEntry(
        "onnxruntime_engine:OnnxRuntimeEngine", ("onnxruntime",), "onnxruntime", ("cpu", "cuda"), ("onnxruntime-gpu",)
    ),
    "openvino": EngineEntry("openvino_engine:OpenVinoEngine", ("openvino",), "openvino", ("cpu", "gpu", "npu")),
    "tflite": _LiteRt("litert_engine:LiteRtEngine", LITERT, "litert", ("cpu", DELEGATE)),
    "ncnn": EngineEntry("ncnn_engine:NcnnEngine", ("ncnn",), "ncnn", ("cpu",)),
    "tensorrt": _TensorRt(
        "tensorrt_engine:TensorRtEngine",
        ("tensorrt",),
        "tensorrt",
        ("cuda", "dla0", "dla1"),
        ("tensorrt-cu12", "tensorrt-cu13"),
        longest_load_s=4 * 3600,
    ),
    "ethos-u": _LiteRt("litert_engine:LiteRtEngine", LITERT, "litert", ("libethosu_delegate.so", DELEGATE)),
    "rknn": _Rknn("rknn_engine:RknnEngine", ("rknnlite",), "rknn", ("npu",), ("rknn-toolkit-lite2",)),
    "rknn-simulator": _RknnSimulator("rknn_engine:RknnSimulator", (), "", ("cpu",)),
    "hailo": _Hailo("", (), "", ("hailo",)),
    "torch": EngineEntry("torch_engine:TorchEngine", ("torch",), "export", ("cpu", "cuda")),
}


def is_delegate(device: str) -> bool:
    return bool(re.search(r"\.(so(\.\d+)*|dylib|dll)$", device))


def engine_for(manifest: Manifest) -> EngineEntry:
    if manifest.format not in ENGINES:
        raise InputError(f"This pconv-edge has no engine for the format {manifest.format!r}. Upgrade it.")
    return ENGINES[manifest.format]


def most_side_by_side(manifest: Manifest, device: str | None, threads: int) -> int:
    """How many engines are worth running at once. An accelerator is one device, and torch has one set of threads."""
    is_on_cpu = (device or manifest.device or engine_for(manifest).devices[0]) == "cpu"
    return min(threads, MOST_SIDE_BY_SIDE) if is_on_cpu and not manifest.spec.is_reference else 1


def open_engine(folder: Path, manifest: Manifest, inputs: Tensors, threads: int, device: str | None) -> Engine:
    name = manifest.name
    if device == SIMULATION:
        manifest, device = manifest.as_simulated(), None
    entry, device = engine_for(manifest), device or manifest.device
    if device and not entry.reaches(device, manifest.precision):
        reached = [one for one in entry.devices if entry.reaches(one, manifest.precision)]
        raise InputError(f"{name} cannot run on {device!r}. Its devices are: {', '.join(reached)}.")
    packages.require(f"run {name}", entry.why_missing())
    setup = Setup(threads, manifest.precision, device or entry.devices[0], manifest.spec.is_imported)
    try:
        return entry.load()(folder / manifest.graph_file, inputs, manifest.output.names, setup)
    except PconvEdgeError:
        raise
    except Exception as error:  # each engine has exception types of its own
        raise PconvEdgeError(
            f"Cannot load {name} ({summarise(error)}). `pconv-edge doctor` checks the engines."
        ) from error
