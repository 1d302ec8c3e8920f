"""Make an INT8 artifact, keeping more layers in float until its own engine holds the accuracy budget."""

from collections.abc import Callable
from functools import lru_cache

from torch.fx import GraphModule

from pconv_edge.artifacts.head import Head, OutputScale
from pconv_edge.artifacts.manifest import Manifest
from pconv_edge.artifacts.precision import Budget, Quantization
from pconv_edge.data.dataset import spread
from pconv_edge.export.conversion import Conversion
from pconv_edge.export.formats import FORMATS
from pconv_edge.export.graph.nodes import source_of
from pconv_edge.export.quantization.annotation import Annotation
from pconv_edge.export.quantization.calibration import Calibration, calibrate
from pconv_edge.export.quantization.calibration_set import CalibrationSet, Verdict
from pconv_edge.export.quantization.float_fallback import search_steps
from pconv_edge.export.quantization.params import LOGIT_RANGE
from pconv_edge.export.quantization.qdq import with_integers
from pconv_edge.export.quantization.sensitivity import drift_by_layer, measure_roundings
from pconv_edge.progress import Progress
from pconv_edge.runtimes.detector import Detector, RawHead

RATED_FRAMES = 48


def reduce_to_integers(
    network: GraphModule,
    manifest: Manifest,
    conversion: Conversion,
    frames: CalibrationSet | None,
    progress: Progress,
) -> tuple[Detector, RawHead]:
    """The artifact, and what its arithmetic gives on the probes in torch."""
    assert frames
    name, spec = manifest.name, manifest.input
    annotation = Annotation.of(network, FORMATS[manifest.format].schemes[manifest.precision], manifest.output)
    calibration = calibrate(annotation, frames.examples(f"{name}: calibrating", frames.samples, spec))
    rated = frames.examples(f"{name}: rating each layer", spread(frames.with_targets, RATED_FRAMES), spec)
    roundings = measure_roundings(calibration, rated, conversion.box_branches)

    @lru_cache(maxsize=1)  # there is one model file, so only the latest is still there
    def build(in_float: frozenset[str]) -> Detector:
        progress.update(f"{name}: converting with {len(in_float)} layers in float")
        manifest.output = _describe_outputs(manifest.output, calibration, in_float)
        return conversion.convert(with_integers(calibration, in_float), manifest)

    def judge(in_float: frozenset[str]) -> Verdict:
        return frames.judge(f"{name}: checking the budget with {len(in_float)} layers in float", build(in_float))

    in_float, budgets = settle(search_steps(annotation, roundings), judge)
    detector = build(in_float)
    manifest.budget = budgets[in_float]
    manifest.quantization = Quantization(
        steps=len(budgets),
        float_layers=[layer for layer in dict.fromkeys(annotation.layer_of.values()) if layer in in_float],
        integer_share=annotation.integer_share(in_float),
        integer_share_without_fallback=annotation.integer_share(annotation.always_float),
        layers=drift_by_layer(roundings, in_float),
    )
    return detector, conversion.in_torch(with_integers(calibration, in_float), manifest)


def settle(
    steps: list[frozenset[str]], judge: Callable[[frozenset[str]], Verdict]
) -> tuple[frozenset[str], dict[frozenset[str], Budget]]:
    """The first step that surely holds, or else the last that holds, or else the last; and all that were tried."""
    budgets = {}
    for in_float in steps:
        verdict = judge(in_float)
        budgets[in_float] = verdict.budget
        if verdict.is_sure:
            break
    held = [in_float for in_float, budget in budgets.items() if budget.held]
    return (held or steps)[-1], budgets


def _describe_outputs(head: Head, calibration: Calibration, in_float: frozenset[str]) -> Head:
    annotation, integers = calibration.annotation, {}
    for name, output in zip(head.names, map(source_of, annotation.outputs), strict=True):
        if annotation.scheme.outputs != "floats" and annotation.is_quantized(output, in_float):
            integers[name] = OutputScale(
                scale=calibration.params[output].scale, zero_point=calibration.params[output].zero_point
            )
    return head.model_copy(update={"lowest_logit": LOGIT_RANGE[0], "integers": integers})
