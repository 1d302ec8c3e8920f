"""Make an INT8 artifact, keeping more layers in float until its own engine holds the accuracy budget."""

from collections.abc import Callable
from pathlib import Path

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
from pconv_edge.export.quantization.float_fallback import fallback_order, remaining_harm, search_steps
from pconv_edge.export.quantization.params import LOGIT_RANGE
from pconv_edge.export.quantization.qdq import with_integers
from pconv_edge.export.quantization.sensitivity import drift_by_layer, measure_roundings
from pconv_edge.progress import Progress
from pconv_edge.runtimes.detector import Detector
from pconv_edge.runtimes.heads import RawHead

RATED_FRAMES = 48
# The error in the targets' logits, for each share of mAP50 that may be lost, above which a version seldom holds surely.
# It only decides which version is converted first.
ERROR_PER_DROP = 20
# Of a slim model's multiply-adds in INT8. Slimming has spent part of the budget, and spared the sensitive first layers.
LAST_RESORT_SHARE = 0.6


def reduce_to_integers(
    network: GraphModule,
    manifest: Manifest,
    conversion: Conversion,
    frames: CalibrationSet | None,
    progress: Progress,
) -> tuple[Detector, list[RawHead]]:
    """The artifact, and what its arithmetic gives on the probes in torch."""
    assert frames
    name, spec = manifest.name, manifest.input
    scheme = FORMATS[manifest.format].scheme_for(manifest.spec)
    assert scheme
    annotation = Annotation.of(network, scheme, manifest.output)
    calibration = calibrate(annotation, frames.examples(f"{name}: calibrating", frames.samples, spec))
    rated = frames.examples(f"{name}: rating each layer", spread(frames.with_targets, RATED_FRAMES), spec)
    roundings = measure_roundings(calibration, rated, conversion.box_branches)

    file, converted = conversion.model_file(manifest), dict[frozenset[str], dict[Path, bytes]]()

    def build(in_float: frozenset[str]) -> Detector:
        """Converting is slow, so each version's files are kept in memory. Only the latest is in the folder."""
        manifest.output = _describe_outputs(manifest.output, calibration, in_float)
        if in_float in converted:
            for path, content in converted[in_float].items():
                path.write_bytes(content)
            return conversion.open(manifest)
        progress.update(f"{name}: converting with {len(in_float)} layers in float")
        detector = conversion.convert(with_integers(calibration, in_float), manifest)
        converted[in_float] = {path: path.read_bytes() for path in file.parent.glob(f"{file.stem}.*")}
        return detector

    def judge(in_float: frozenset[str]) -> Verdict:
        return frames.judge(f"{name}: checking the budget with {len(in_float)} layers in float", build(in_float))

    steps = search_steps(annotation, roundings)
    error = remaining_harm(roundings, steps[0]) ** 0.5
    in_float, budgets = settle(steps, judge, start=int(len(steps) > 1 and error > ERROR_PER_DROP * frames.max_drop))
    if manifest.slim and not budgets[in_float].held:
        *_, in_float = fallback_order(annotation, roundings, LAST_RESORT_SHARE)
        budgets[in_float] = budgets.get(in_float) or judge(in_float).budget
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
    steps: list[frozenset[str]], judge: Callable[[frozenset[str]], Verdict], start: int
) -> tuple[frozenset[str], dict[frozenset[str], Budget]]:
    """The first step that surely holds, or else the last that holds, or else the last; and all that were tried.

    The steps before `start` are tried only if it surely holds, or if nothing else does.
    """
    verdicts: dict[frozenset[str], Verdict] = {}

    def try_until_sure(some: list[frozenset[str]]) -> None:
        for in_float in some:
            verdicts[in_float] = judge(in_float)
            if verdicts[in_float].is_sure:
                return

    try_until_sure(steps[start:])
    if verdicts[steps[start]].is_sure or not any(verdict.budget.held for verdict in verdicts.values()):
        try_until_sure(steps[:start])
    sure = [one for one in steps if one in verdicts and verdicts[one].is_sure]
    held = [one for one in steps if one in verdicts and verdicts[one].budget.held]
    return (sure[:1] or held or steps)[-1], {in_float: verdict.budget for in_float, verdict in verdicts.items()}


def _describe_outputs(head: Head, calibration: Calibration, in_float: frozenset[str]) -> Head:
    annotation, integers = calibration.annotation, {}
    for name, output in zip(head.raw_names, map(source_of, annotation.outputs), strict=True):
        if annotation.scheme.outputs != "floats" and annotation.is_quantized(output, in_float):
            integers[name] = OutputScale(
                scale=calibration.params[output].scale, zero_point=calibration.params[output].zero_point
            )
    return head.model_copy(update={"lowest_logit": LOGIT_RANGE[0], "integers": integers})
