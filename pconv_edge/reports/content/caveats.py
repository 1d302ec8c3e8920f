"""What was skipped, failed or could not be checked in a run, and what else weakens its results."""

from pconv_edge.benchmarks.machine import PIN_CLOCKS
from pconv_edge.benchmarks.results import Measurement, Results
from pconv_edge.benchmarks.timing.latency import UNSTEADY
from pconv_edge.decisions.evidence import count_targets, is_on_target, missing_to_ship
from pconv_edge.decisions.precision_flags import Shortage, frame_shortages, speed_against_fp32
from pconv_edge.decisions.rebuild import rebuild_of
from pconv_edge.reports.content.large_frames import tile_caveats
from pconv_edge.wording import plural


def caveats(results: Results) -> list[str]:
    frames = results.frames
    lines = [
        f"{measurement.name} {measurement.status}: {measurement.reason}"
        for measurement in results.measurements
        if measurement.status != "ok"
    ]
    for measurement in results.measurements:
        if measurement.simulated and measurement.engine:
            lines.append(
                f"{measurement.name} was only simulated: its accuracy is that of a CPU simulation "
                f"({measurement.engine.name}), and it was not timed."
            )
        if measurement.manifest and measurement.manifest.compiled and not measurement.latency:
            estimate = f"{measurement.manifest.compiled.estimated_ms:.1f} ms"
            lines.append(f"{measurement.name} was not timed. Its compiler estimates {estimate}, which is not ranked.")
    lines += [line for measurement in results.measurements for line in _precision_caveats(results, measurement)]
    lines += [line for measurement in results.measurements for line in _import_caveats(measurement)]
    lines += _more_frames_caveats(results)
    lines += tile_caveats(results)
    lines += _machine_caveats(results)
    if frames.left_out:
        lines.append(
            f"{frames.left_out} more frames were used for calibration or slimming, so no artifact is scored on them."
        )
    lines += _evidence_caveats(results)
    if without := frames.count - frames.with_reference:
        lines.append(
            f"{without} of {frames.count} frames have no reference detections, so the artifacts were not compared "
            f"with the trained model on them{', except in tiles' * bool(results.tiled_reference)}. "
            "Export with the same --data, and copy the whole output folder."
        )
    if reused := [measurement.name for measurement in results.measurements if measurement.reused]:
        lines.append(f"Timings of {', '.join(reused)} come from an earlier run. --fresh measures them again.")
    return lines


def more_frames(name: str, measurement: Measurement) -> list[str]:
    """Which frames to add, if too few of them may be why this artifact misses its accuracy budget."""
    return [_describe_shortage(name, measurement, shortage) for shortage in frame_shortages(measurement)]


def _describe_shortage(name: str, measurement: Measurement, shortage: Shortage) -> str:
    assert measurement.manifest
    if shortage == "unclear loss":
        targets = plural(count_targets(measurement), "target")
        return (
            f"With only {targets}, it is unclear whether the accuracy lost by {name} is within the accuracy budget "
            "(--max-drop). More labelled frames would help: add them to --data."
        )
    assert measurement.manifest.budget
    frames = plural(len(measurement.manifest.budget.frames), "calibration frame")
    if shortage == "narrow calibration miss":
        cause = f"On only {frames}, one or two targets may be why {name} missed the accuracy budget."
    else:
        cause = f"On only {frames}, {name} met the accuracy budget, but that did not hold on the scored frames."
    return f"{cause} More frames would help: export again with more in --calib or in the train split."


def _import_caveats(measurement: Measurement) -> list[str]:
    manifest = measurement.manifest
    if not (manifest and manifest.spec.is_imported and measurement.engine):
        return []
    lines = [
        f"{measurement.name} is {manifest.source.name}, which Ultralytics exported. It ran in the precision that "
        "Ultralytics would use, but with pconv-edge's pre- and post-processing."
    ]
    if manifest.output.decoded and manifest.output.decoded.has_nms:
        lines.append(
            f"{measurement.name} drops boxes below the threshold that it was exported with, which lowers its mAP. "
            "For a fair figure, export it without nms=True."
        )
    return lines


def _more_frames_caveats(results: Results) -> list[str]:
    """Artifacts that need the same frames for the same reason share a line."""
    alike: dict[tuple[str, ...], list[Measurement]] = {}
    for measurement in results.measurements:
        alike.setdefault(tuple(more_frames("", measurement)), []).append(measurement)
    return [line for group in alike.values() for line in more_frames(", ".join(one.name for one in group), group[0])]


def _evidence_caveats(results: Results) -> list[str]:
    lacking: dict[str, list[str]] = {}
    for measurement in results.measurements:
        if measurement.engine and not measurement.is_reference and (missing := missing_to_ship(results, measurement)):
            lacking.setdefault(missing, []).append(measurement.name)
    lines = [f"{', '.join(names)} cannot be recommended. {missing}" for missing, names in lacking.items()]
    rebuild = rebuild_of(results)
    return [*lines, rebuild.text] if rebuild and not (rebuild.is_confirmed or rebuild.falls_short) else lines


def _machine_caveats(results: Results) -> list[str]:
    timed = {measurement.name: measurement.latency for measurement in results.measurements if measurement.latency}
    watched = [one for measurement in results.measurements for one in measurement.telemetry]
    affected = {
        "The machine was throttled while timing {}. Cool it, and measure again with --fresh.": [
            measurement.name for measurement in results.measurements if measurement.was_throttled
        ],
        "The supply voltage was low while timing {}.": [
            measurement.name for measurement in results.measurements if measurement.had_low_voltage
        ],
        f"Timings of {{}} are unsteady: they moved by over {UNSTEADY - 1:.0%} during the run.": [
            name for name, latency in timed.items() if latency.unsteady
        ],
    }
    lines = [text.format(", ".join(names)) for text, names in affected.items() if names]
    if results.machine.emulated:
        lines.insert(0, "This machine is EMULATED: its detections are real, but its timings mean nothing.")
    if any(latency.machine_unsteady for latency in timed.values()):
        lines.append(
            f"The machine's speed moved by over {UNSTEADY - 1:.0%} during the run. The artifacts were interleaved, "
            "so their ranking holds, but another run may give other latencies."
        )
    lines += _clock_caveats(results)
    if watched and all(seen.throttled is None for seen in watched):
        lines.append("Whether the machine was throttled is unknown: no sensor for it could be read.")
    return lines


def _clock_caveats(results: Results) -> list[str]:
    scaled = {name: clocks for name, clocks in results.machine.accelerator_mhz.items() if clocks[0] != clocks[1]}
    if not any(one.latency and one.engine and one.engine.device != "CPU" for one in results.measurements):
        return []
    return [
        f"The {name}'s clock follows its load, from {low} to {high} MHz, so these timings depend on how busy it was. "
        f"For steady ones, {PIN_CLOCKS}."
        for name, (low, high) in scaled.items()
    ]


def _precision_caveats(results: Results, measurement: Measurement) -> list[str]:
    if not (measurement.manifest and measurement.engine) or measurement.is_exact:
        return []
    lines = []
    if measurement.over_budget:
        lines.append(f"{measurement.name} is over its accuracy budget: it {', and '.join(measurement.over_budget)}.")
    if (
        measurement.engine.convolutions
        and not measurement.simulated
        and measurement.manifest.precision.arithmetic != measurement.engine.precision
    ):
        lines.append(
            f"{measurement.name} was computed in {measurement.engine.precision} "
            f"by {measurement.engine.name} on this device."
        )
    fp32 = measurement.manifest.spec.in_fp32().name
    speed = speed_against_fp32(results, measurement) if is_on_target(results) else None
    if speed == "unclear":
        lines.append(
            f"There were too few runs to tell whether {measurement.name} beats {fp32} in speed. Raise --processes."
        )
    elif speed in ("tie", "slower"):
        lines.append(f"{measurement.name} is no faster than {fp32} on this device.")
    return lines
