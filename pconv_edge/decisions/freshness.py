"""Figures count only for the bytes that were measured, and only until those are measured again."""

from collections.abc import Sequence
from pathlib import Path

from pconv_edge.artifacts.manifest import Manifest
from pconv_edge.artifacts.output_folder import OutputFolder, whole_manifest
from pconv_edge.benchmarks.results import Measurement, Results

NEARBY = 3  # levels above a results file at which its output folder is looked for


def still_current(results: Results, hint: Path | None = None) -> Results:
    """A copy without the figures of artifacts that have changed since. `hint` may be their output folder."""
    results = results.model_copy()
    folders = map(OutputFolder, _likely_folders(results, hint))
    if out := next((folder for folder in folders if folder.holds_models), None):
        _set_aside_changed(results, out, results.file.name if results.file else "The measurement")
    return results


def _likely_folders(results: Results, hint: Path | None) -> list[Path]:
    """A results file holds no path, only the name of the folder that it measured."""
    places = [results.folder] if results.folder else []
    if file := results.file:
        places += [file.parent, *(parent / results.name for parent in file.resolve().parents[:NEARBY])]
    places.append(Path(results.name))
    return [*places, hint] if hint and hint.resolve().name == results.name else places


def _set_aside_changed(results: Results, out: OutputFolder, file_name: str) -> None:
    results.folder, reference = out.root, out.read_reference()
    changed = [one for one in results.measurements if _has_changed(one, out, reference)]
    if changed:
        names = ", ".join(dict.fromkeys(measurement.artifact for measurement in changed))
        reason = f"{file_name} is out of date: {names} changed or went away after it was measured."
        _set_aside(results, changed, f"{reason} Those figures do not count. Run `pconv-edge bench` again.")


def without_superseded(runs: Sequence[Results]) -> list[Results]:
    """Of runs on one device and the same frames, an artifact's newest timing counts, and not its luckiest."""
    seen: set[tuple[str, ...]] = set()
    kept = {}
    for index, run in sorted(enumerate(runs), key=lambda numbered: numbered[1].created, reverse=True):
        kept[index] = run.model_copy()
        if older := [measurement for measurement in run.measurements if _identity(measurement) in seen]:
            reason = f"Results of {run.name} from {run.created:%Y-%m-%d %H:%M} UTC were replaced by newer ones."
            _set_aside(kept[index], older, reason)
        seen |= {
            _identity(measurement)
            for measurement in run.measurements
            if measurement.manifest and measurement.status != "skipped"
        }
    return [kept[index] for index in range(len(runs))]


def _identity(measurement: Measurement) -> tuple[str, ...]:
    return (
        (measurement.name, measurement.manifest.reference_id, measurement.manifest.fingerprint)
        if measurement.manifest
        else ()
    )


def _has_changed(measurement: Measurement, out: OutputFolder, reference: Manifest | None) -> bool:
    if not (measurement.manifest and measurement.engine):  # it has no figures
        return False
    now = whole_manifest(out.folder_of(measurement.artifact))
    if measurement.is_reference:  # its files follow the frames that export was given, and a board's copy may lack them
        return now is not None and now.reference_id != measurement.manifest.reference_id
    is_left_over = measurement.manifest.why_left_over(reference) is not None
    return is_left_over or now is None or now.fingerprint != measurement.manifest.fingerprint


def _set_aside(results: Results, measurements: list[Measurement], reason: str) -> None:
    left = [measurement for measurement in results.measurements if not any(measurement is one for one in measurements)]
    results.measurements = (
        left if any(measurement.engine and not measurement.is_reference for measurement in left) else []
    )
    results.model_summary = results.model_summary if results.measurements else None
    results.outdated = [*results.outdated, reason]
