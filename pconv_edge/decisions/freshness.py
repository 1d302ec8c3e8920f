"""Figures count only for the bytes that were measured, and only until those are measured again."""

from collections.abc import Sequence
from pathlib import Path

from pconv_edge.benchmarks.results import Cell, Results
from pconv_edge.runtimes.output_folder import OutputFolder, whole_manifest

NEARBY = 3  # levels above a results file at which its output folder is looked for


def load_current(file: Path, hint: Path | None = None) -> Results:
    """The results, without the figures of artifacts that have changed since. `hint` may be their output folder."""
    results = Results.load(file)
    # A results file holds no path, only the name of the folder that it measured.
    namesakes = [*(parent / results.name for parent in file.resolve().parents[:NEARBY]), Path(results.name)]
    namesakes += [hint] if hint and hint.resolve().name == results.name else []
    folders = (OutputFolder(place) for place in (file.parent, *namesakes))
    if out := next((folder for folder in folders if folder.artifacts(may_be_none=True)), None):
        _set_aside_changed(results, out, file.name)
    return results


def _set_aside_changed(results: Results, out: OutputFolder, file_name: str) -> None:
    results.folder = out.root
    changed = [cell for cell in results.cells if _has_changed(cell, out)]
    if changed:
        names = ", ".join(dict.fromkeys(cell.artifact for cell in changed))
        reason = f"{file_name} is out of date: {names} changed or went away after it was measured."
        _set_aside(results, changed, f"{reason} Those figures do not count. Run `pconv-edge bench` again.")


def without_superseded(runs: Sequence[Results]) -> list[Results]:
    """Of runs on one device and the same frames, an artifact's newest timing counts, and not its luckiest."""
    seen: set[tuple[str, ...]] = set()
    kept = {}
    for index, run in sorted(enumerate(runs), key=lambda numbered: numbered[1].created, reverse=True):
        kept[index] = run.model_copy()
        if older := [cell for cell in run.cells if _identity(cell) in seen]:
            reason = f"Results of {run.name} from {run.created:%Y-%m-%d %H:%M} UTC were replaced by newer ones."
            _set_aside(kept[index], older, reason)
        seen |= {_identity(cell) for cell in run.cells if cell.manifest and cell.status != "skipped"}
    return [kept[index] for index in range(len(runs))]


def _identity(cell: Cell) -> tuple[str, ...]:
    return (cell.name, cell.manifest.model_id, cell.manifest.fingerprint) if cell.manifest else ()


def _has_changed(cell: Cell, out: OutputFolder) -> bool:
    if not (cell.manifest and cell.engine):  # it has no figures
        return False
    now = whole_manifest(out.folder_of(cell.artifact))
    if cell.is_reference:  # its files follow the frames that export was given, and a board's copy may lack them
        return now is not None and now.model_id != cell.manifest.model_id
    reference = out.read_reference()
    is_left_over = reference is not None and reference.model_id != cell.manifest.model_id
    return is_left_over or now is None or now.fingerprint != cell.manifest.fingerprint


def _set_aside(results: Results, cells: list[Cell], reason: str) -> None:
    left = [cell for cell in results.cells if not any(cell is one for one in cells)]
    results.cells = left if any(cell.engine and not cell.is_reference for cell in left) else []
    results.portrait = results.portrait if results.cells else None
    results.outdated = [*results.outdated, reason]
