"""Compare what two results files hold."""

from pathlib import Path

from pconv_edge.benchmarks.results import Results
from pconv_edge.benchmarks.timing.intervals import usual_drift
from pconv_edge.decisions.freshness import load_current
from pconv_edge.decisions.gate.comparability import differences, note_doubts
from pconv_edge.decisions.gate.comparison import Check, Comparison, GateSettings, pair_cells
from pconv_edge.decisions.gate.judge import judge, risk_for


def compare_files(baseline: Path, candidate: Path, settings: GateSettings) -> Comparison:
    before, after = Results.read(baseline), Results.read(candidate)
    # The reference is never shipped, and a board without torch does not time it.
    pairs = pair_cells(*([cell for cell in one.cells if not cell.is_reference] for one in (before, after)))
    other_work = differences(_work(before), _work(after))
    other_threads = differences(*({"thread count": one.settings.threads} for one in (before, after)))
    for pair in pairs:
        pair.drift = usual_drift(after.machine) if settings.drift is None else settings.drift
        pair.is_excluded = bool(after.settings.devices and pair.candidate and not pair.candidate.device)
        note_doubts(pair, before.machine, after.machine)
        if other_threads or other_work:
            pair.doubts.setdefault("latency", other_threads or other_work)
        if other_work:
            pair.doubts["accuracy"] = other_work
        elif not after.frames.labelled and (doubt := _why_no_common_reference(before, after)):
            pair.doubts["accuracy"] = doubt
    risk = risk_for(pairs, settings)
    return Comparison(
        baseline=str(baseline),
        candidate=str(candidate),
        interleaved=False,
        machine=after.machine,
        settings=settings,
        checks=[*(check for pair in pairs for check in judge(pair, settings, risk)), *_outdated(baseline, candidate)],
        pairs=pairs,
        left_out=after.frames.left_out,
    )


def _outdated(baseline: Path, candidate: Path) -> list[Check]:
    """A baseline is old on purpose, but a candidate must be of the artifacts that are there now."""
    reasons = [] if candidate.samefile(baseline) else load_current(candidate).outdated
    return [Check(cell=candidate.name, title="results", verdict="inconclusive", reason=reason) for reason in reasons]


def _why_no_common_reference(before: Results, after: Results) -> str | None:
    if after.frames.dataset is None:
        return "Accuracy was not measured. Run `pconv-edge bench` with --data, or leave accuracy out with --only."
    if (before.model_id, before.frames.with_reference) != (after.model_id, after.frames.with_reference):
        return "Without labels, each was scored against its own reference. Compare the two folders instead."
    return None


def _work(results: Results) -> dict[str, object]:
    frames = results.frames
    return {"set of frames or labels": f"{frames.count} ({frames.sha256[:8]})", "--conf": results.settings.conf}
