"""What a claim about accuracy needs. Each function says what is missing, or gives None if nothing is.

The terminal, the report and the gate all ask here, so none of them accepts what another refuses.
"""

from pconv_edge.benchmarks.results import Frames, Measurement, Results
from pconv_edge.data.dataset import Dataset
from pconv_edge.metrics.accuracy import Accuracy
from pconv_edge.wording import plural

# The fewest frames, and the fewest targets. An FP32 artifact was verified against the model, so the frames need only
# show that the model works on them. An artifact that may lose targets needs enough of them for a loss to show.
ENOUGH_TO_WORK, ENOUGH_TO_COMPARE = 10, 20
LOWEST_WORKING = 0.1  # below this mAP50, or this share of targets found, something is wrong rather than weak
MOST_CLIPPED = 0.1  # the share of frames that --scale may leave without any detail


def missing_to_ship(run: Results, measurement: Measurement) -> str | None:
    if measurement.scored is None or run.frames.dataset is None:
        return _why_clipped(measurement, run.frames.count) or _why_not_scored(run.frames)
    enough = ENOUGH_TO_WORK if measurement.is_exact else ENOUGH_TO_COMPARE
    return why_shrunk_too_much(run, measurement) or why_not_working(measurement) or why_too_few(measurement, enough)


def missing_to_compare(baseline: Measurement, candidate: Measurement) -> str | None:
    """For a verdict on accuracy. Against a baseline that finds nothing, any candidate would pass."""
    if not (baseline.scored and candidate.scored):
        return "Accuracy was not measured. Give --data, or leave accuracy out with --only."
    if cause := why_not_working(baseline):
        return f"The baseline gives nothing to compare with. {cause} For large frames, try --tile."
    return why_too_few(baseline, ENOUGH_TO_COMPARE)


def why_too_few(measurement: Measurement, enough: int) -> str | None:
    assert measurement.scored
    frames, targets = measurement.scored.frames, count_targets(measurement)
    if min(frames, targets) >= enough:
        return None
    short = plural(frames, "frame") if frames < enough else f"{plural(targets, 'target')} in {frames} frames"
    text = f"Only {short} counted, and {enough} frames with {enough} targets are needed. Give --data more frames."
    if measurement.agreement and frames >= enough:
        text += (
            " Without labels, only what the model detects counts as a target. If it should find more, check --imgsz."
        )
    return text


def why_not_working(measurement: Measurement) -> str | None:
    """The likely cause, if it finds next to nothing."""
    scored, reference = measurement.scored, measurement.reference_scored
    if scored is None:
        return None
    if clipped := _why_clipped(measurement, scored.frames):
        return clipped
    if measurement.accuracy and (offset := why_labels_are_offset(reference or scored)):
        return offset
    if _works(scored) or not count_targets(measurement):
        return None
    if reference and _works(reference):
        return f"It finds {plural(scored.found, 'target')}, where the reference finds {reference.found}."
    seen = f"The model finds {scored.found} of {plural(scored.targets, 'target')}, with a mAP50 of {scored.map50:.3f}."
    return f"{seen} {_likely_cause(measurement, scored)}"


def why_labels_are_offset(scored: Accuracy) -> str | None:
    if scored.label_offset_px is None:
        return None
    x, y = scored.label_offset_px
    return (
        f"The model's boxes sit at a steady offset from the labels, {x} px in x and {y} px in y, which decides the mAP "
        "of small targets. Labels that count pixels from 1, as VOC's often do, cause that. Add "
        f"`label_offset: {x if x == y else [x, y]}` to the dataset's YAML, or add that to its present `label_offset`."
    )


def has_enough_labels(dataset: Dataset) -> bool:
    targets = sum(sample.target_count for sample in dataset.samples)
    return min(len(dataset.samples), targets) >= ENOUGH_TO_WORK


def count_targets(measurement: Measurement) -> int:
    """The labelled targets or, on frames without labels, the reference's detections."""
    if measurement.agreement:
        return measurement.agreement.reference.found
    return measurement.accuracy.targets if measurement.accuracy else 0


def is_on_target(run: Results) -> bool:
    """Whether its timings are those of the hardware that it was exported for. A machine named by --host counts."""
    target, machine = run.target, run.machine
    if target is None:
        return True
    devices = {
        measurement.engine.device.lower()
        for measurement in run.measurements
        if measurement.engine and measurement.latency
    }
    is_board = machine.architecture in target.architectures and (target.board or "") in (machine.board or "")
    return (is_board or run.over_ssh) and (target.device is None or target.device in devices)


def why_shrunk_too_much(run: Results, measurement: Measurement) -> str | None:
    """Where that is the cause, and not the labels. Without labels it would go unseen, as the reference shrinks too."""
    shrunk, scored = run.shrinking, measurement.scored
    if (
        measurement.tiled
        or not (shrunk and shrunk.costs_targets)
        or (measurement.accuracy and scored and _works(scored))
    ):
        return None
    return f"It shrinks the frames {shrunk.times:.1f} times, and finds far less than tiles do."


def _why_clipped(measurement: Measurement, frames: int) -> str | None:
    if not measurement.exposure or measurement.exposure.clipped_frames <= MOST_CLIPPED * frames:
        return None
    clipped = measurement.exposure.clipped_frames
    return f"{clipped} of {frames} frames are wholly black or white. {_check_scale(measurement)}"


def _works(scored: Accuracy) -> bool:
    return min(scored.map50 or 0, scored.detection_probability or 0) >= LOWEST_WORKING


def _likely_cause(measurement: Measurement, scored: Accuracy) -> str:
    if (scored.detection_probability or 0) >= LOWEST_WORKING:
        return "Its boxes lie on the targets but do not fit the labels. Check the labels' widths, heights and origin."
    if scored.false_alarms_per_frame * scored.frames >= LOWEST_WORKING * scored.targets:
        return (
            "It detects things where the labels have none, so the labels are likely wrong. Check that they belong to "
            "these frames, that x and y are not swapped, and that the classes are in the model's order."
        )
    if measurement.exposure:
        return _check_scale(measurement)
    return "It detects next to nothing. Check --conf and --imgsz, and that the checkpoint was trained on such frames."


def _check_scale(measurement: Measurement) -> str:
    assert measurement.exposure
    scale = measurement.manifest.input.scale if measurement.manifest else None
    lowest, highest = round(measurement.exposure.lowest_count, 4), round(measurement.exposure.highest_count, 4)
    return (
        f"The frames' raw values run from {lowest:.12g} to {highest:.12g}, and --scale is "
        f"{scale and scale.describe()}. Export with the --scale that suits these frames."
    )


def _why_not_scored(frames: Frames) -> str:
    if frames.dataset is None:
        return "Accuracy was not measured: without --data, the frames are generated ones. Give --data your own frames."
    if frames.with_reference:
        return "These results have no labels, and no score against the reference. Run `pconv-edge bench` again."
    return (
        "Accuracy was not measured: the frames have no labels, and the trained model was not run on them at export. "
        "Give --data a dataset YAML, or export with these frames as --data and measure the whole output folder."
    )
