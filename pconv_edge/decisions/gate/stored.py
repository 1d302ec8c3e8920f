"""Compare what two results files hold."""

from pconv_edge.benchmarks.results import Measurement, Results
from pconv_edge.benchmarks.timing.intervals import usual_drift
from pconv_edge.decisions.freshness import still_current
from pconv_edge.decisions.gate.comparability import check_comparable, differences
from pconv_edge.decisions.gate.comparison import Check, Comparison, GateSettings, pair_measurements
from pconv_edge.decisions.gate.judge import judge, risk_for
from pconv_edge.errors import InputError


def compare_results(before: Results, after: Results, settings: GateSettings) -> Comparison:
    tile = settings.bench.tile
    settings = settings.model_copy(update={"bench": after.settings.model_copy(update={"tile": tile})})
    pairs = pair_measurements(_shipped(before, tile), _shipped(after, tile))
    other_work = differences(_work(before), _work(after))
    other_threads = differences(*({"thread count": one.settings.threads} for one in (before, after)))
    for pair in pairs:
        pair.drift = usual_drift(after.machine) if settings.drift is None else settings.drift
        check_comparable(pair, before.machine, after.machine)
        if other_threads or other_work:
            pair.not_comparable.setdefault("latency", other_threads or other_work)
        if other_work:
            pair.not_comparable["accuracy"] = other_work
        elif not after.frames.labelled and (doubt := _why_no_common_reference(before, after)):
            pair.not_comparable["accuracy"] = doubt
    risk = risk_for(pairs, settings)
    return Comparison(
        baseline=str(before.file or before.name),
        candidate=str(after.file or after.name),
        interleaved=False,
        machine=after.machine,
        settings=settings,
        checks=[*(check for pair in pairs for check in judge(pair, settings, risk)), *_outdated(before, after)],
        pairs=pairs,
        left_out=after.frames.left_out,
    )


def _outdated(before: Results, after: Results) -> list[Check]:
    """A baseline is old on purpose, but a candidate must be of the artifacts that are there now."""
    is_one_file = before.file and after.file and before.file.resolve() == after.file.resolve()
    reasons = [] if is_one_file and before.created == after.created else still_current(after).outdated
    return [
        Check(
            measurement=after.file.name if after.file else after.name,
            title="results",
            verdict="inconclusive",
            reason=reason,
        )
        for reason in reasons
    ]


def _why_no_common_reference(before: Results, after: Results) -> str | None:
    if after.frames.dataset is None:
        return "Accuracy was not measured. Run `pconv-edge bench` with --data, or leave accuracy out with --only."
    if (before.reference_id, before.frames.with_reference) != (after.reference_id, after.frames.with_reference):
        return "Without labels, each was scored against its own reference. Compare the two folders instead."
    return None


def _shipped(run: Results, tile: bool) -> list[Measurement]:
    """The reference is not, nor a file of Ultralytics' that was only measured beside the artifacts.

    `bench` adds tiled measurements unasked, so they count only with --tile, and then in place of their twins.
    """
    in_tiles = {(one.artifact, one.device) for one in run.measurements if one.tiled and tile}
    if tile and run.shrinking and not in_tiles:
        raise InputError(f"{run.file or run.name} has no tiled measurements. Run `pconv-edge bench` with --tile.")
    models = [
        one
        for one in run.measurements
        if not one.is_reference and one.tiled == ((one.artifact, one.device) in in_tiles)
    ]
    return [one for one in models if not (one.manifest and one.manifest.spec.is_imported)] or models


def _work(results: Results) -> dict[str, object]:
    frames = results.frames
    return {"set of frames or labels": f"{frames.count} ({frames.sha256[:8]})", "--conf": results.settings.conf}
