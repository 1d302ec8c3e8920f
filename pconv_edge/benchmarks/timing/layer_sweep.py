"""Time a sweep's layers on one engine."""

import time
from pathlib import Path
from statistics import median
from typing import ClassVar

import numpy as np
from pydantic import BaseModel

from pconv_edge.artifacts.sweep_folder import LAYER_INPUT, LAYER_OUTPUT, LayerShape, SweptLayer
from pconv_edge.benchmarks.machine import Machine
from pconv_edge.progress import Progress
from pconv_edge.runtimes.engines import ENGINES, EngineFacts, Setup
from pconv_edge.storage import Document

ROUNDS = 11  # many short visits, so that a busy moment on the machine does not decide a layer's figure
WARM_UP_RUNS = 3
TIMED_RUNS = 7


class LayerTiming(BaseModel):
    layer: SweptLayer
    rounds_ms: list[list[float]]

    @property
    def median_ms(self) -> float:
        return median(map(median, self.rounds_ms))


class EngineSweep(BaseModel):
    engine: EngineFacts
    timings: list[LayerTiming]


class SweepResults(Document):
    description: ClassVar[str] = "a sweep.json"

    machine: Machine
    shape: LayerShape
    formats: dict[str, EngineSweep] = {}
    not_measured: dict[str, str] = {}  # format -> reason


def time_layers(
    name: str, folder: Path, layers: list[SweptLayer], shape: LayerShape, threads: int, progress: Progress
) -> EngineSweep:
    inputs = {LAYER_INPUT: np.random.default_rng(0).standard_normal(shape.input, np.float32)}
    timings = [LayerTiming(layer=layer, rounds_ms=[]) for layer in layers]
    facts = None
    for _ in progress.track(f"{name}: timing layers", range(ROUNDS)):
        for timing in timings:
            # Loaded anew each time: an idle session's threads would spin beside the next layer's.
            engine = ENGINES[name].load()(folder / timing.layer.model_file, inputs, [LAYER_OUTPUT], Setup(threads))
            samples = []
            for _ in range(WARM_UP_RUNS + TIMED_RUNS):
                start = time.perf_counter_ns()
                engine.run()
                samples.append((time.perf_counter_ns() - start) / 1e6)
            timing.rounds_ms.append(samples[WARM_UP_RUNS:])
            facts = facts or engine.describe()
            del engine
    assert facts
    return EngineSweep(engine=facts, timings=timings)
