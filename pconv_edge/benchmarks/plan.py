"""Work out what a folder offers to measure, and on which frames."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pconv_edge.artifacts.manifest import Manifest, read_manifest
from pconv_edge.artifacts.output_folder import OutputFolder
from pconv_edge.benchmarks.results import Measurement
from pconv_edge.data.dataset import Dataset, Sample
from pconv_edge.data.scenes import SCENE_PREFIX, write_unlabelled_scenes
from pconv_edge.errors import InputError
from pconv_edge.runtimes.engines import engine_for, is_delegate
from pconv_edge.storage import hash_file
from pconv_edge.wording import distinct

IDENTIFYING = ("artifact", "device", "device_title", "delegate_sha256", "manifest", "model_bytes")


@dataclass(frozen=True)
class Plan:
    measurements: list[Measurement]  # those that cannot run already say why
    runnable: dict[str, tuple[Path, Manifest]]  # by artifact; some only on their CPU simulation
    reference: Manifest | None

    @property
    def model(self) -> Manifest:
        return self.reference or next(iter(self.runnable.values()))[1]

    def add_tiled(self) -> list[Measurement]:
        """A tiled twin beside each artifact that runs. Ultralytics cannot tile, so its files get one only if alone."""
        running = [one for one in self.measurements if one.status == "ok" and not one.is_reference]
        native = [one for one in running if one.manifest and one.manifest.interface == "native"]
        twins = []
        for one in native or running:
            twins.append(Measurement(**{name: getattr(one, name) for name in IDENTIFYING}, tiled=True))
            self.measurements.insert(self.measurements.index(one) + 1, twins[-1])
        return twins


def unseen(dataset: Dataset, measurements: Iterable[Measurement]) -> Dataset:
    """Without any artifact's calibration frames, so that all measurements are scored on the same ones."""
    frames = dataset.without({frame for one in measurements if one.manifest for frame in one.manifest.seen_frames})
    if not frames.samples:
        raise InputError(
            f"Every frame of {dataset.path} was used to calibrate, so its figures would flatter the artifacts. "
            "Give --data other frames."
        )
    return frames


def find_measurements(out: OutputFolder, devices: tuple[str, ...]) -> list[tuple[Path, Measurement]]:
    """Each with its artifact's folder; last those that export could not make."""
    reference = out.read_reference()
    not_built = {
        out.artifact(one.artifact): Measurement(
            artifact=one.artifact, status=one.status, reason=f"in export, {one.reason}"
        )
        for one in out.read_record().outcomes
        if one.status != "ok"
    }
    built = [folder for folder in out.artifacts(may_be_none=bool(not_built)) if folder not in not_built]
    found = [(folder, measurement) for folder in built for measurement in _measurements(folder, reference, devices)]
    for device in set(devices) - {measurement.device for _, measurement in found}:
        raise InputError(f"No artifact in {out.root} has an engine for {device}. docs/boards.md says which do.")
    return [*found, *not_built.items()]


def make_plan(out: OutputFolder, devices: tuple[str, ...] = ()) -> Plan:
    found, reference = find_measurements(out, devices), out.read_reference()
    if reference:
        reference.check_files(out.reference)
    measurements = [measurement for _, measurement in found]
    if not any(
        measurement.status == "ok"
        or can_simulate(measurement, reference)
        or (measurement.status == "failed" and measurement.device)
        for measurement in measurements
    ):
        reasons = "".join(f"\n  {measurement.name}: {measurement.reason}" for measurement in measurements)
        raise InputError(f"Nothing in {out.root} can run here.{reasons}")
    if reference:
        found += [(out.reference, measurement) for measurement in _measurements(out.reference, reference, devices)]

    runnable = {
        c.artifact: (folder, c.manifest)
        for folder, c in found
        if c.manifest and not c.manifest.why_left_over(reference)
    }
    return Plan([measurement for _, measurement in found], runnable, reference)


def can_simulate(measurement: Measurement, reference: Manifest | None) -> bool:
    manifest = measurement.manifest
    if not (
        measurement.status == "skipped" and manifest and manifest.simulation and not manifest.why_left_over(reference)
    ):
        return False
    return engine_for(manifest.as_simulated()).why_missing() is None


def _measurements(folder: Path, reference: Manifest | None, devices: tuple[str, ...]) -> list[Measurement]:
    """One for each named device that the artifact's engine reaches, or else one."""
    measurement = Measurement(artifact=folder.resolve().name)
    try:
        manifest = read_manifest(folder)
        manifest.check_files(folder)
        engine = engine_for(manifest)
    except InputError as error:
        measurement.status, measurement.reason = "failed", str(error)
        return [measurement]
    measurement.manifest, missing = manifest, engine.why_missing()
    measurement.model_bytes = sum(
        path.stat().st_size for name in manifest.files if (path := folder / name).stem == "model"
    )
    reached = [device for device in devices if engine.reaches(device, manifest.precision)]
    if left_over := manifest.why_left_over(reference):
        measurement.status, measurement.reason = (
            "skipped",
            f"{left_over}. Export it again.",
        )
    elif manifest.spec.is_reference and engine.versions().get("torch") != manifest.tools.get("torch"):
        measurement.status, measurement.reason = (
            "skipped",
            "timing it needs the torch that saved it. Drift comes from its stored detections.",
        )
    elif devices and not reached:
        measurement.status, measurement.reason = "skipped", f"it cannot run on {' or '.join(devices)}."
    elif missing:
        # An engine that only the named device has is part of that device.
        measurement.status, measurement.reason = "failed" if set(reached) - {"cpu"} else "skipped", missing
    titles = dict(zip(devices, distinct(Path(device).name for device in devices), strict=True))
    places = [{"device": one, "device_title": titles[one], "delegate_sha256": _hash_delegate(one)} for one in reached]
    return [measurement.model_copy(update=place) for place in places] or [measurement]


def _hash_delegate(device: str) -> str | None:
    return hash_file(Path(device)) if is_delegate(device) and Path(device).is_file() else None


def generated_frames(out: OutputFolder, plan: Plan, scratch: Path) -> Dataset:
    """The scenes that the reference has answered, or new ones if there is no reference."""
    if plan.reference:
        files = plan.reference.files.items()
        samples = [Sample(out.reference / name, sha256) for name, sha256 in files if name.startswith(SCENE_PREFIX)]
        return Dataset(out.reference, samples, None)
    return write_unlabelled_scenes(scratch, plan.model.input.height, plan.model.input.width)
