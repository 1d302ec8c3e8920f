"""Rockchip's NPU, and its simulator."""

import logging
import weakref
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from pconv_edge import packages
from pconv_edge.errors import DeviceAbsentError, VendorError
from pconv_edge.runtimes.engines import EngineFacts, Setup, Tensors
from pconv_edge.runtimes.rknn_toolkit import CHIP, Toolkit

COMPATIBLE = Path("/proc/device-tree/compatible")
RUNTIME = Path("/usr/lib/librknnrt.so")  # the wheel does not bring it, and looks nowhere else


class RknnEngine:
    def __init__(self, model: Path, inputs: Tensors, outputs: list[str], setup: Setup) -> None:
        if not (COMPATIBLE.is_file() and CHIP.encode() in COMPATIBLE.read_bytes()):
            raise DeviceAbsentError(f"this is no {CHIP}")
        if not RUNTIME.is_file():
            raise DeviceAbsentError(
                f"{RUNTIME} is missing. Copy it there from rknpu2/runtime in github.com/airockchip/rknn-toolkit2"
            )
        self._inputs, self._outputs, self._setup = list(inputs.values()), outputs, setup
        lite = _import_lite()
        # Some drivers fail to spread one model over the cores, at the start or at the first frame.
        for cores, mask in ("3 cores", lite.NPU_CORE_0_1_2), ("1 core", lite.NPU_CORE_0):
            self._npu, self._cores = lite(), cores
            release = weakref.finalize(self, self._npu.release)
            has_started = not (self._npu.load_rknn(str(model)) or self._npu.init_runtime(core_mask=mask))
            if has_started and self._npu.inference(inputs=self._inputs) is not None:
                return
            release()
        raise VendorError(f"RKNN cannot start the model. {RUNTIME} may be older than the toolkit.")

    def run(self) -> Tensors:
        return _channels_last(self._outputs, self._npu.inference(inputs=self._inputs))

    def describe(self) -> EngineFacts:
        [(name, version)] = packages.versions("rknn-toolkit-lite2").items()
        return EngineFacts(
            name=name,
            version=version,
            device=f"{CHIP} NPU, {self._cores}",
            threads=self._setup.threads,
            convolutions={},
        )


class RknnSimulator:
    """It runs only what it has just built, so it takes the source graph and builds it again."""

    def __init__(self, model: Path, inputs: Tensors, outputs: list[str], setup: Setup) -> None:
        self._toolkit = Toolkit(model)
        self._inputs, self._outputs, self._setup = list(inputs.values()), outputs, setup

    def run(self) -> Tensors:
        return _channels_last(self._outputs, self._toolkit.simulate(self._inputs[0]))

    def describe(self) -> EngineFacts:
        version = self._toolkit.version
        return EngineFacts(
            name="rknn simulator", version=version, device="CPU", threads=self._setup.threads, convolutions={}
        )


def _import_lite() -> Any:
    """Its import renames `logging`'s levels for the whole program, after which setLevel("INFO") fails."""
    names = {level: logging.getLevelName(level) for level in range(logging.NOTSET, logging.CRITICAL + 1, 10)}
    from rknnlite.api import RKNNLite

    for level, name in names.items():
        logging.addLevelName(level, name)
    return RKNNLite


def _channels_last(names: list[str], outputs: list[NDArray[Any]] | None) -> Tensors:
    if outputs is None:
        raise VendorError("RKNN could not run the model")
    return {name: output.transpose(0, 2, 3, 1) for name, output in zip(names, outputs, strict=True)}
