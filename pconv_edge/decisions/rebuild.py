"""Whether the model that was rebuilt from a checkpoint is the one that was trained.

A checkpoint holds what each layer stores, but not its `forward`. The only evidence is the author's source, or
the mAP50 that Ultralytics stored at the end of training.
"""

from dataclasses import dataclass

from pconv_edge.artifacts.manifest import Source
from pconv_edge.benchmarks.results import Results
from pconv_edge.decisions.evidence import ENOUGH_TO_WORK, why_labels_are_offset, why_too_few
from pconv_edge.metrics.accuracy import Accuracy

SCORING_GAP = 0.02  # in mAP50: training's validation resizes, pads and scores a little differently


@dataclass(frozen=True)
class Rebuild:
    text: str
    is_confirmed: bool = False  # by the source, or by training's figure
    falls_short: bool = False


def judge_rebuild(source: Source, measured: tuple[Accuracy, float] | None, may_be_shrunk: bool = False) -> Rebuild:
    """`measured` is the reference's accuracy on labelled frames, and the upper end of its mAP50's interval.

    `may_be_shrunk` says that the frames are larger than the input, and that what this costs is not known yet.
    """
    trained = source.training_map50
    if measured and (offset := why_labels_are_offset(measured[0])):
        return Rebuild(f"The rebuilt model cannot be checked. {offset}")
    if source.from_code:
        return Rebuild("The rebuilt model is confirmed by source: --code supplied its layers.", is_confirmed=True)
    if trained is None:
        return _unconfirmed("no mAP50 from its training is on record")
    if measured is None:
        return _unconfirmed(f"checking it against training's mAP50 of {trained:.3f} needs --data with enough labels")
    map50, highest = measured[0].map50 or 0, measured[1]
    figures = f"its mAP50 is {map50:.3f} here, and was {trained:.3f} in training"
    if map50 >= trained - SCORING_GAP:
        return Rebuild(f"The rebuilt model is as accurate as in training: {figures}.", is_confirmed=True)
    if highest >= trained - SCORING_GAP:
        return _unconfirmed(f"{figures}, a gap that chance may explain")
    if may_be_shrunk:
        return _unconfirmed(f"{figures}, but these frames are shrunk to fit --imgsz, and `bench` tells what that costs")
    return Rebuild(
        f"The model rebuilt from {source.name} clearly falls short: {figures}. Unless these frames, --imgsz, --gray or "
        "--scale differ from training's, its author changed a layer's `forward`, and every artifact is wrong. "
        "Export again with --code and the author's source.",
        falls_short=True,
    )


def rebuild_of(run: Results) -> Rebuild | None:
    if run.model is None or run.model.spec.is_imported:
        return None
    measured = None
    needs_tiles = run.shrinking is not None and run.shrinking.costs_targets
    for measurement in sorted(run.measurements, key=lambda one: (one.tiled != needs_tiles, not one.is_reference)):
        reference = measurement.accuracy if measurement.is_exact else measurement.reference_scored
        if (
            reference
            and measurement.accuracy
            and measurement.map50_interval
            and not why_too_few(measurement, ENOUGH_TO_WORK)
        ):
            margin = measurement.map50_interval[1] - (measurement.accuracy.map50 or 0)
            measured = reference, (reference.map50 or 0) + margin
            break
    return judge_rebuild(run.model.source, measured)


def _unconfirmed(reason: str) -> Rebuild:
    return Rebuild(f"The rebuilt model is unconfirmed: {reason}. If its fork changed a layer's `forward`, use --code.")
