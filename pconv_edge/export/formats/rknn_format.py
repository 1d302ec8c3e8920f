"""Rockchip's RK3588, compiled by RKNN-Toolkit2 from the ONNX."""

from pathlib import Path

from pconv_edge.artifacts.manifest import CpuSimulation, Manifest
from pconv_edge.runtimes.rknn_toolkit import Toolkit


def compile_source(folder: Path, manifest: Manifest) -> Manifest:
    source = manifest.as_simulated().model_file
    version = Toolkit(folder / source, folder / manifest.model_file).version
    simulator = CpuSimulation(format="rknn-simulator", model_file=source)
    return manifest.model_copy(update={"simulation": simulator, "tools": manifest.tools | {"rknn-toolkit2": version}})
