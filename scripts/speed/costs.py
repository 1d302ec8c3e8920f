"""Fit the costs in pconv_edge/export/graph/engine_time.py to this machine's engines. See docs/slimming.md.

It times chains of one kind of layer, in the shapes that small detectors have, and prints a Markdown table.
"""

import pkgutil
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path
from statistics import median

import numpy as np
import torch
import torch.nn.functional as F
from race import print_header, print_row
from scipy.optimize import nnls
from torch import nn

from pconv_edge.artifacts.spec import Precision
from pconv_edge.export.formats import DEFAULT_FORMATS, FORMATS
from pconv_edge.export.graph.capture import capture
from pconv_edge.export.graph.engine_time import COSTS, Work, work_of
from pconv_edge.export.graph.nodes import editable
from pconv_edge.resources import default_threads
from pconv_edge.runtimes.engines import ENGINES, Setup

LAYERS, TRIALS, RUNS = 8, 5, 40
# The kind of layer, its kernel, its channels, and the side of its feature map.
CHAINS = [
    *(("dense", 1, *shape) for shape in [(16, 160), (32, 80), (64, 40), (16, 20), (128, 10)]),
    *(("dense", 3, *shape) for shape in [(16, 160), (32, 80), (16, 40), (64, 20), (16, 10)]),
    *(("depthwise", *shape) for shape in [(3, 64, 80), (3, 64, 20), (5, 64, 40)]),
    *(("concatenated", 1, *shape) for shape in [(16, 160), (32, 80), (32, 20)]),
]


class Chain(nn.Module):
    def __init__(self, kind: str, kernel: int, channels: int) -> None:
        super().__init__()
        self.is_concatenated = kind == "concatenated"
        inputs, groups = channels * (2 if self.is_concatenated else 1), channels if kind == "depthwise" else 1
        self.first, self.last = nn.Conv2d(3, channels, 1), nn.Conv2d(channels, 1, 1)
        self.layers = nn.ModuleList(
            nn.Conv2d(inputs, channels, kernel, padding=kernel // 2, groups=groups) for _ in range(LAYERS)
        )

    def forward(self, image: torch.Tensor) -> tuple[torch.Tensor]:
        first = values = F.silu(self.first(image.permute(0, 3, 1, 2)))
        for layer in self.layers:
            values = F.silu(layer(torch.cat([values, first], 1) if self.is_concatenated else values))
        return (self.last(values).permute(0, 2, 3, 1),)


def median_ms(name: str, model: Path, frame: torch.Tensor) -> float:
    engine = ENGINES[name].load()(model, {"image": frame.numpy()}, ["output"], Setup(default_threads()))
    times = []
    for _ in range(2 * RUNS):
        start = time.perf_counter()
        engine.run()
        times.append(1000 * (time.perf_counter() - start))
    return median(times[RUNS:])


def measure(scratch: Path) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Each chain's work, and its time on each engine: the least of the trials, as other load only ever adds."""
    work, files = [], []
    for index, (kind, kernel, channels, side) in enumerate(CHAINS):
        frame = torch.rand(1, side, side, 3)
        network = editable(capture(Chain(kind, kernel, channels).eval().requires_grad_(False), frame))
        work.append(np.sum([work_of(node) for node in network.graph.nodes], axis=0))
        for name in DEFAULT_FORMATS:
            files.append((name, model := scratch / f"{index}-{name}-{FORMATS[name].model_file}", frame))
            pkgutil.resolve_name(FORMATS[name].writer)(network, {"image": frame}, ["output"], model, Precision.fp32)
    times = np.min([[median_ms(*file) for file in files] for _ in range(TRIALS)], axis=0)
    return np.array(work), dict(zip(DEFAULT_FORMATS, times.reshape(len(CHAINS), -1).T, strict=True))


def spread(estimates: np.ndarray, times: np.ndarray) -> str:
    """The mean error, once the estimates are scaled to the machine's speed."""
    errors = np.log(estimates / times)
    return f"{np.expm1(np.abs(errors - errors.mean()).mean()):.0%}"


def main() -> None:
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as scratch, redirect_stdout(sys.stderr):
        work, times = measure(Path(scratch))
    times["geometric mean"] = np.exp(np.log(list(times.values())).mean(axis=0))
    kinds = [name.replace("_", " ") for name in Work._fields[1:]]
    print_header("Engine", *kinds, "Error of the costs in use", "Error of multiply-adds alone")
    for name, measured in times.items():
        costs, _ = nnls(work / work.max(axis=0) / measured[:, None], np.ones(len(measured)))
        costs /= work.max(axis=0)
        errors = (spread(work @ weights, measured) for weights in (COSTS, Work(1, 1)))
        print_row(name, *(f"{cost / costs[0]:,.1f}" for cost in costs[1:]), *errors)


if __name__ == "__main__":
    main()
