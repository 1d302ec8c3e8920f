"""After an artifact has failed in FP32, find the first pass at fault."""

import tempfile
from bisect import bisect_left
from collections.abc import Callable
from pathlib import Path

from pconv_edge.export.building.exact import ExactGraph
from pconv_edge.export.jobs import ArtifactJob
from pconv_edge.export.passes.options import PASS_NAMES
from pconv_edge.progress import Progress
from pconv_edge.runtimes.verification import difference, exact_tolerance, expected_of, verify

NEEDED_TO_CONVERT = ("split_to_slices",)  # without it, no ONNX graph with a split can be written

Trial = Callable[[ExactGraph], bool]


def blame(job: ArtifactJob, progress: Progress) -> str:
    """A sentence with the remedy. Torch is asked first, as that takes a moment, and converting takes many."""
    active = [name for name in PASS_NAMES if not job.passes.why_left_out(name)]

    def first_fault(works: Trial, suspects: list[str], below: int) -> int:
        """How many of the first suspects it takes to fail. That is `below` if no smaller number does."""

        def fails(count: int) -> bool:
            progress.update(f"{job.planned.name}: looking for the pass at fault")
            options = job.passes.model_copy(update={"skipped": (*job.passes.skipped, *suspects[count:])})
            with tempfile.TemporaryDirectory() as scratch:
                try:
                    return not works(ExactGraph.of(job.source, job.planned, options, Path(scratch)))
                except Exception:  # a crash is a failure like any other here
                    return True

        return bisect_left(range(below), True, key=fails)

    count = first_fault(_is_right_in_torch, active, len(active) + 1)
    if 0 < count <= len(active):
        return f"The first pass at fault is {active[count - 1]}. {_remedy(active[count - 1])}"
    optional = [name for name in active if name not in NEEDED_TO_CONVERT]
    if count := first_fault(_is_right_in_its_engine, optional, len(optional)):  # with them all, it has failed already
        name = optional[count - 1]
        return f"The converter or the engine mishandles what the pass {name} makes. {_remedy(name)}"
    return "It fails without the optional passes too, so its converter or engine is at fault. Try other --formats"


def _remedy(name: str) -> str:
    return f"To export without that pass, add --skip-pass {name}"


def _is_right_in_torch(graph: ExactGraph) -> bool:
    probes = graph.conversion.probes
    return difference(graph.in_torch(), expected_of(probes), graph.manifest.output).max <= exact_tolerance(probes)


def _is_right_in_its_engine(graph: ExactGraph) -> bool:
    verify(graph.convert(), graph.conversion.probes)
    return True
