"""NCNN, through pnnx."""

import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pnnx
import torch
from torch import Tensor, nn

from pconv_edge.artifacts.spec import Precision
from pconv_edge.artifacts.ultralytics_metadata import UltralyticsMetadata
from pconv_edge.errors import PconvEdgeError
from pconv_edge.export.formats.decoding_steps import decoding_steps

# A layer's parameter 31 turns options off for it. These bits are FP16 arithmetic, FP16 storage and bf16 storage.
ONLY_FP32 = "31=7"


@dataclass(frozen=True, eq=False)
class Layer:
    """One line of a .param file."""

    line: str
    kind: str
    inputs: list[str]
    outputs: list[str]

    @classmethod
    def of(cls, line: str) -> "Layer":
        kind, _, inputs, outputs, *rest = line.split()
        return cls(line, kind, rest[: int(inputs)], rest[int(inputs) :][: int(outputs)])


def write(
    network: nn.Module,
    inputs: dict[str, Tensor],
    outputs: list[str],
    path: Path,
    precision: Precision,
    drop_in: UltralyticsMetadata | None = None,
) -> None:
    [example] = inputs.values()
    with tempfile.TemporaryDirectory() as scratch:
        torch.jit.trace(network, example, check_trace=False).save(f"{scratch}/model.pt")
        # Not pnnx.export, which hides a failure, writes into the current folder, and runs the Python that it made.
        options = f"inputshape=[{','.join(map(str, example.shape))}]", f"fp16={int(precision is Precision.fp16)}"
        subprocess.run([pnnx.EXEC_PATH, "model.pt", *options], cwd=scratch, check=True)
        shutil.copyfile(f"{scratch}/model.ncnn.bin", path.with_suffix(".bin"))
        magic, counts, *lines = Path(scratch, "model.ncnn.param").read_text().splitlines()
    layers = list(map(Layer.of, lines))
    # pnnx leaves what it cannot convert under torch's name, such as torch.topk or aten::exp.
    if unknown := sorted({layer.kind for layer in layers if not layer.kind.isalnum()}):
        raise PconvEdgeError(f"NCNN has no layer for {', '.join(unknown)}")

    # NCNN computes in FP16 by default where it can, so the file itself says what must not be, for any program.
    in_fp32 = set(layers) if precision is Precision.fp32 else _decoding(layers) if drop_in else set()
    lines = [f"{layer.line} {ONLY_FP32}" if layer in in_fp32 else layer.line for layer in layers]
    path.write_text("\n".join([magic, counts, *lines, ""]))
    if drop_in:
        drop_in.write_beside(path)


def _decoding(layers: list[Layer]) -> set[Layer]:
    maker = {blob: layer for layer in layers for blob in layer.outputs}
    return decoding_steps(maker["out0"], lambda layer: map(maker.__getitem__, layer.inputs), lambda layer: layer.kind)
