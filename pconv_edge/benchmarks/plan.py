"""Work out what a folder offers to measure, and on which frames."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pconv_edge.benchmarks.results import Cell
from pconv_edge.data.dataset import Dataset, Sample
from pconv_edge.data.scenes import SCENE_PREFIX, write_unlabelled_scenes
from pconv_edge.errors import InputError
from pconv_edge.runtimes.engines import engine_for, is_delegate
from pconv_edge.runtimes.manifest import Manifest, read_manifest
from pconv_edge.runtimes.output_folder import OutputFolder
from pconv_edge.storage import hash_file


@dataclass(frozen=True)
class Plan:
    cells: list[Cell]  # those that cannot run already say why
    runnable: dict[str, tuple[Path, Manifest]]  # by artifact; some only on their stand-in
    reference: Manifest | None

    @property
    def model(self) -> Manifest:
        return self.reference or next(iter(self.runnable.values()))[1]


def unseen(dataset: Dataset, cells: Iterable[Cell]) -> Dataset:
    """Without any artifact's calibration frames, so that all cells are scored on the same ones."""
    budgets = [cell.manifest.budget for cell in cells if cell.manifest and cell.manifest.budget]
    frames = dataset.without({frame for budget in budgets for frame in budget.frames})
    if not frames.samples:
        raise InputError(
            f"Every frame of {dataset.path} was used to calibrate, so its figures would flatter the artifacts. "
            "Give --data other frames."
        )
    return frames


def find_cells(out: OutputFolder, devices: tuple[str, ...]) -> list[tuple[Path, Cell]]:
    """Each with its artifact's folder; last those that export could not make."""
    reference = out.read_reference()
    not_built = {
        out.artifact(one.artifact): Cell(artifact=one.artifact, status=one.status, reason=f"in export, {one.reason}")
        for one in out.read_record().outcomes
        if one.status != "ok"
    }
    built = [folder for folder in out.artifacts(may_be_none=bool(not_built)) if folder not in not_built]
    found = [(folder, cell) for folder in built for cell in _cells(folder, reference, devices)]
    for device in set(devices) - {cell.device for _, cell in found}:
        raise InputError(f"No artifact in {out.root} has an engine for {device}. docs/boards.md says which do.")
    return [*found, *not_built.items()]


def make_plan(out: OutputFolder, devices: tuple[str, ...] = ()) -> Plan:
    found, reference = find_cells(out, devices), out.read_reference()
    if reference:
        reference.check_files(out.reference)
    cells = [cell for _, cell in found]
    if not any(
        cell.status == "ok" or can_simulate(cell, reference) or (cell.status == "failed" and cell.device)
        for cell in cells
    ):
        reasons = "".join(f"\n  {cell.name}: {cell.reason}" for cell in cells)
        raise InputError(f"Nothing in {out.root} can run here.{reasons}")
    if reference:
        found += [(out.reference, cell) for cell in _cells(out.reference, reference, devices)]

    runnable = {
        c.artifact: (folder, c.manifest) for folder, c in found if c.manifest and _is_current(c.manifest, reference)
    }
    return Plan([cell for _, cell in found], runnable, reference)


def can_simulate(cell: Cell, reference: Manifest | None) -> bool:
    manifest = cell.manifest
    if not (cell.status == "skipped" and manifest and manifest.stand_in and _is_current(manifest, reference)):
        return False
    return engine_for(manifest.as_stand_in()).why_missing() is None


def _is_current(manifest: Manifest, reference: Manifest | None) -> bool:
    return reference is None or manifest.model_id == reference.model_id


def _cells(folder: Path, reference: Manifest | None, devices: tuple[str, ...]) -> list[Cell]:
    """One for each named device that the artifact's engine reaches, or else one."""
    cell = Cell(artifact=folder.resolve().name)
    try:
        manifest = read_manifest(folder)
        manifest.check_files(folder)
        engine = engine_for(manifest)
    except InputError as error:
        cell.status, cell.reason = "failed", str(error)
        return [cell]
    cell.manifest, missing = manifest, engine.why_missing()
    cell.model_bytes = sum(path.stat().st_size for name in manifest.files if (path := folder / name).stem == "model")
    reached = [device for device in devices if engine.reaches(device, manifest.precision)]
    if not _is_current(manifest, reference):
        cell.status, cell.reason = "skipped", "it is left from another checkpoint, size or head. Export it again."
    elif manifest.format == "torch" and engine.versions().get("torch") != manifest.tools.get("torch"):
        cell.status, cell.reason = (
            "skipped",
            "timing it needs the torch that saved it. Drift comes from its stored answers.",
        )
    elif devices and not reached:
        cell.status, cell.reason = "skipped", f"it cannot run on {' or '.join(devices)}."
    elif missing:
        # An engine that only the named device has is part of that device.
        cell.status, cell.reason = "failed" if set(reached) - {"cpu"} else "skipped", missing
    titles = dict(zip(devices, distinct(Path(device).name for device in devices), strict=True))
    places = [{"device": one, "device_title": titles[one], "delegate_sha256": _hash_delegate(one)} for one in reached]
    return [cell.model_copy(update=place) for place in places] or [cell]


def _hash_delegate(device: str) -> str | None:
    return hash_file(Path(device)) if is_delegate(device) and Path(device).is_file() else None


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with a number after each repeat."""
    seen: Counter[str] = Counter()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return numbered


def generated_frames(out: OutputFolder, plan: Plan, scratch: Path) -> Dataset:
    """The scenes that the reference has answered, or new ones if there is no reference."""
    if plan.reference:
        files = plan.reference.files.items()
        samples = [Sample(out.reference / name, sha256) for name, sha256 in files if name.startswith(SCENE_PREFIX)]
        return Dataset(out.reference, samples, None)
    return write_unlabelled_scenes(scratch, plan.model.input.height, plan.model.input.width)
