"""Reasons not to believe a timing, or not to compare two."""

from collections.abc import Mapping

from pconv_edge.benchmarks.machine import PIN_CLOCKS, Machine
from pconv_edge.benchmarks.results import Measurement
from pconv_edge.decisions.gate.comparison import Pair

SAME_CLOCK = 1.03


def check_comparable(pair: Pair, baseline: Machine, candidate: Machine) -> None:
    if pair.candidate:
        pair.unreliable = _unreliable(pair.candidate, candidate, "candidate")
    if not (pair.baseline and pair.baseline.latency and pair.candidate and pair.candidate.latency):
        return
    differing = differences(_conditions(pair.baseline, baseline), _conditions(pair.candidate, candidate))
    if differing:
        pair.not_comparable["memory"] = differing
    other_clock = _other_clock(pair.baseline, pair.candidate) if candidate.accelerator_mhz else None
    pair.not_comparable.pop("latency", None)  # with more trials, the clocks' medians may have met
    if doubt := differing or other_clock or pair.unreliable or _unreliable(pair.baseline, baseline, "baseline"):
        pair.not_comparable["latency"] = doubt


def differences(before: Mapping[str, object], after: Mapping[str, object]) -> str:
    """Of the conditions that both sides know."""
    return "; ".join(
        f"another {name}: {old} before, {after[name]} now"
        for name, old in before.items()
        if None not in (old, after[name]) and old != after[name]
    )


def _conditions(measurement: Measurement, machine: Machine) -> dict[str, object]:
    on_gpu = measurement.engine is not None and measurement.engine.device != "CPU"
    return {
        "CPU": f"{machine.cpu or 'unknown'} ({' '.join([machine.architecture, *machine.cpu_features])})",
        "board": machine.board,
        "core count": machine.logical_cores,
        "GPU": ", ".join(machine.gpus) if on_gpu else None,
        "range of clocks in MHz": machine.accelerator_mhz if on_gpu and machine.accelerator_mhz else None,
        "delegate": measurement.delegate_sha256 and measurement.delegate_sha256[:12],
        "power mode": machine.power_mode,
        "CPU governor": machine.governor,
        "thread count": measurement.engine.threads if measurement.engine else None,
        "input size": f"{measurement.manifest.input.height}×{measurement.manifest.input.width}"
        if measurement.manifest
        else None,
    }


def _other_clock(baseline: Measurement, candidate: Measurement) -> str | None:
    assert baseline.latency
    assert candidate.latency
    device = candidate.engine.device if candidate.engine else "CPU"
    part = "NPU" if "NPU" in device else "GPU"
    before, after = (one.telemetry.median_mhz.get(part) for one in (baseline.latency, candidate.latency))
    if device == "CPU" or not (before and after) or max(before, after) <= SAME_CLOCK * min(before, after):
        return None
    return f"the {part} ran at {before:.0f} MHz before, and at {after:.0f} MHz now. To compare them, {PIN_CLOCKS}"


def _unreliable(measurement: Measurement, machine: Machine, role: str) -> str | None:
    if not measurement.latency:
        return None
    if machine.emulated:
        return f"the {role} was timed on an emulated machine"
    if measurement.was_throttled:
        return f"the machine was throttled while the {role} was timed"
    if measurement.had_low_voltage:
        return f"the supply voltage was low while the {role} was timed"
    return None
