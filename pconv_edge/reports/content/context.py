"""What a reader must know beside the figures: what was measured, on what, and what was not."""

import shlex

from pconv_edge.benchmarks.results import Measurement, Results
from pconv_edge.benchmarks.timing.latency import UNSTEADY
from pconv_edge.decisions.evidence import is_on_target, missing_to_ship
from pconv_edge.decisions.precision_flags import speed_against_fp32
from pconv_edge.decisions.rebuild import rebuild_of


def facts(results: Results) -> dict[str, str]:
    model, machine, frames = results.model, results.machine, results.frames
    described = {}
    if model:
        described["Model"] = f"{model.source.name}, {model.input.describe()}, {model.output.describe()}"
    described["Frames"] = f"{frames.count} from {frames.dataset}" if frames.dataset else f"{frames.count} generated"
    if frames.found:
        described["Frames"] += f", {frames.found}"
    hardware = f"{machine.hardware} ({machine.architecture})"
    described["Machine"] = f"{machine.host}: {hardware}, threads: {results.settings.threads}"
    if machine.power_mode:
        described["Machine"] += f", power mode: {machine.power_mode}"
    return described


def notices(results: Results, is_off_target: bool) -> list[str]:
    """What must be read before any figure or recommendation."""
    rebuild, target = rebuild_of(results), results.target
    lines = []
    if target and is_off_target:
        lines.append(
            f"No {target.name} was measured. The timings are those of {results.machine.host} "
            f"({results.machine.hardware}), so the artifacts are ranked by accuracy only. {_how_to_measure(results)}"
        )
    elif target and not is_on_target(results.model_copy(update={"over_ssh": False})) and results.over_ssh:
        lines.append(f"{results.machine.host} does not look like the {target.name} that this was exported for.")
    return [*lines, rebuild.text] if rebuild and rebuild.falls_short else lines


def _how_to_measure(results: Results) -> str:
    assert results.target
    if not results.target.has_runner:
        return "To measure it, run the command that `pconv-edge export` printed on the board."
    command = ["pconv-edge", "bench", str(results.folder or results.name)]
    command += ["--data", results.frames.dataset] if results.frames.dataset else []
    command += ["--device", results.target.device] if results.target.device else []
    return f"To measure it, with its SSH name for HOST, run: {shlex.join([*command, '--host', 'HOST'])}"


def provenance(results: Results) -> dict[str, str]:
    machine = results.machine
    described = facts(results) | {
        "Measured": f"{results.created:%Y-%m-%d %H:%M} UTC, by pconv-edge {results.pconv_edge}",
        "System": f"{machine.system}, Python {machine.python}" + (f", L4T {machine.l4t}" if machine.l4t else ""),
        "Hardware": "; ".join(
            [
                f"{machine.cores or 'unknown'} cores ({', '.join(machine.cpu_features) or 'unknown features'})",
                f"governor {machine.governor or 'unknown'}",
                f"{machine.memory_mb / 1000:.1f} GB of memory",
                *machine.gpus,
            ]
        ),
        "Frames SHA-256": results.frames.sha256,
    }
    engines = dict.fromkeys(
        f"{measurement.engine.name} {measurement.engine.version}"
        for measurement in results.measurements
        if measurement.engine
    )
    manifests = [
        measurement.manifest for measurement in results.measurements if measurement.engine and measurement.manifest
    ]
    if manifests:
        model = manifests[0]
        tools = {name: version for manifest in manifests for name, version in manifest.tools.items()}
        described |= {
            "Checkpoint SHA-256": model.source.sha256,
            "Models SHA-256": ", ".join(f"{one.name} {one.files[one.model_file][:12]}" for one in manifests),
            "Classes": ", ".join(model.classes),
            "Layers": "; ".join(model.source.describe_rebuilt()),
            "Rebuild": rebuild.text if (rebuild := rebuild_of(results)) else "unknown",
            "Exported with": ", ".join(f"{name} {version}" for name, version in tools.items()),
            "Run with": ", ".join(engines),
        }
    return described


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
                f"{measurement.name} was only simulated: scored on the CPU by {measurement.engine.name}, and not timed."
            )
        if measurement.manifest and measurement.manifest.compiled and not measurement.latency:
            estimate = f"{measurement.manifest.compiled.estimated_ms:.1f} ms"
            lines.append(f"{measurement.name} has only its compiler's estimate of {estimate}, which is not ranked.")
    lines += [line for measurement in results.measurements for line in _precision_caveats(results, measurement)]
    lines += _machine_caveats(results)
    if frames.left_out:
        lines.append(f"{frames.left_out} more frames were used to calibrate, so no artifact is scored on them.")
    lines += _evidence_caveats(results)
    if without := frames.count - frames.with_reference:
        lines.append(
            f"{without} of {frames.count} frames have no reference, so drift leaves them out. "
            "Export with the same --data, and copy the whole output folder."
        )
    if reused := [measurement.name for measurement in results.measurements if measurement.reused]:
        lines.append(f"Timings of {', '.join(reused)} come from an earlier run. --fresh measures them again.")
    return lines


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
        "The machine was throttled while timing {}. Cool it, and use --fresh.": [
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
            f"The machine's speed moved by over {UNSTEADY - 1:.0%} during the run. The artifacts took turns, "
            "so their ranking holds, but another run may give other milliseconds."
        )
    if watched and all(seen.throttled is None for seen in watched):
        lines.append("Whether the machine was throttled is unknown: no sensor for it could be read.")
    return lines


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
