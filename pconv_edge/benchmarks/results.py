"""results.json: everything that one `bench` measured."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import BaseModel, Field

from pconv_edge.artifacts.manifest import Manifest
from pconv_edge.artifacts.model_summary import ModelSummary
from pconv_edge.artifacts.output_folder import Status, TargetDevice
from pconv_edge.benchmarks.accuracy.evaluation import Agreement, Drift, Evaluation, Exposure
from pconv_edge.benchmarks.accuracy.shrinking import Shrinking
from pconv_edge.benchmarks.machine import Machine
from pconv_edge.benchmarks.settings import BenchSettings
from pconv_edge.benchmarks.telemetry.readings import Telemetry
from pconv_edge.benchmarks.timing.camera_rate import CameraRun
from pconv_edge.benchmarks.timing.latency import Latency
from pconv_edge.benchmarks.timing.streams import StreamsRun
from pconv_edge.errors import DeviceAbsentError, InputError, PconvEdgeError
from pconv_edge.metrics.accuracy import Accuracy
from pconv_edge.metrics.changes import Resamples
from pconv_edge.metrics.curve import Curve
from pconv_edge.runtimes.engines import EngineFacts
from pconv_edge.sharing import MayHoldPaths, Sharing
from pconv_edge.storage import LARGEST_DOCUMENT, Document, Stored, check_replaceable, replacing, stored_as

TILED = "+tiles"  # in a measurement's name
PICTURES_MARK = b"pconv-edge pictures"


class Frames(BaseModel):
    """What was measured on."""

    dataset: MayHoldPaths | None  # None for generated scenes
    sha256: str  # of the frames and their labels
    count: int
    left_out: int  # further frames, which were used to calibrate
    labelled: bool
    found: MayHoldPaths | None = None  # where, and with which labels
    with_reference: int
    timed: int  # how many of them the timing cycles through


class Measurement(Stored):
    """One artifact on one engine, device and thread count."""

    artifact: str
    device: MayHoldPaths | None = None  # if the user named it
    device_title: str | None = None  # tells two delegates of one file name apart
    delegate_sha256: str | None = None
    tiled: bool = False  # large frames were cut into tiles, and not shrunk
    status: Status = "ok"
    reason: MayHoldPaths | None = None
    reused: bool = False  # some of its trials come from an earlier run with the same inputs
    manifest: Manifest | None = None
    model_bytes: int | None = None
    engine: EngineFacts | None = None
    simulated: bool = False  # its device is absent, so accuracy and drift are those of its CPU simulation
    latency: Latency | None = None
    camera_run: Annotated[CameraRun | None, stored_as("endurance")] = None
    streams_run: StreamsRun | None = None
    accuracy: Accuracy | None = None
    map50_interval: tuple[float, float] | None = None
    curve: Curve | None = None
    drift: Drift | None = None
    agreement: Agreement | None = None
    resamples: Resamples | None = None
    exposure: Exposure | None = None
    over_budget: list[str] = []  # each way in which it misses its accuracy budget
    no_faster_than_fp32: bool | None = None  # None for FP32, and where the timings cannot tell

    def __repr_args__(self) -> list[tuple[str, object]]:
        p50_ms, map50 = self.latency and self.latency.total.p50, self.accuracy and self.accuracy.map50
        return [("name", self.name), ("status", self.status), ("p50_ms", p50_ms), ("map50", map50)]

    @property
    def is_reference(self) -> bool:
        return self.manifest is not None and self.manifest.spec.is_reference

    @property
    def is_exact(self) -> bool:
        return self.manifest is not None and self.manifest.spec.is_exact

    @property
    def name(self) -> str:
        place = f"@{self.device_title or Path(self.device).name}" if self.device else ""
        return f"{self.artifact}{TILED * self.tiled}{place}{' (sim.)' * self.simulated}"

    @property
    def scored(self) -> Accuracy | None:
        """Its accuracy; or, on frames without labels, its agreement with the reference."""
        return self.agreement.artifact if self.agreement else self.accuracy

    @property
    def reference_scored(self) -> Accuracy | None:
        """The same of the reference, if that has answered the same frames."""
        theirs = self.agreement.reference if self.agreement else self.drift.reference_accuracy if self.drift else None
        return theirs if theirs and self.scored and theirs.frames == self.scored.frames else None

    @property
    def telemetry(self) -> list[Telemetry]:
        return [one.telemetry for one in (self.latency, self.camera_run) if one and one.telemetry]

    @property
    def was_throttled(self) -> bool:
        return any(one.throttled for one in self.telemetry)

    @property
    def had_low_voltage(self) -> bool:
        return any(one.under_voltage for one in self.telemetry)

    def add_scores(self, evaluation: Evaluation) -> None:
        for name, value in evaluation:
            setattr(self, name, value)

    def note_failure(self, error: PconvEdgeError) -> None:
        may_be_absent = isinstance(error, DeviceAbsentError) and self.device in (None, "cpu")  # as its bf16 may be
        self.status, self.reason = "skipped" if may_be_absent else "failed", str(error)

    @contextmanager
    def noting_failure(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise  # a bad frame is not this measurement's fault, and would fail all the others too
        except PconvEdgeError as error:
            self.note_failure(error)


class Results(Document):
    description: ClassVar[str] = "a results.json from `pconv-edge bench`"
    format_version: int = 2  # version 1 holds its pictures itself

    name: str  # of the output folder; checkpoints are mostly all called best.pt
    created: datetime
    pconv_edge: str
    machine: Machine
    settings: BenchSettings
    frames: Frames
    measurements: Annotated[list[Measurement], stored_as("cells")]
    model_summary: Annotated[ModelSummary | None, stored_as("portrait")] = None  # None without the reference
    shrinking: Shrinking | None = None  # None unless frames were notably shrunk
    tiled_reference: str | None = None  # the measurement whose detections the tiled ones were compared with
    commands: list[MayHoldPaths] = []  # those that made it
    target: TargetDevice | None = None  # what it was exported for
    over_ssh: bool = False
    folder: Path | None = Field(default=None, exclude=True)  # where its artifacts are, if that is known
    file: Path | None = Field(default=None, exclude=True)  # where it was saved or read
    outdated: list[str] = Field(default=[], exclude=True)  # why figures that its file holds were set aside

    def __repr_args__(self) -> list[tuple[str, object]]:
        """The samples and pictures would flood a notebook."""
        return [("name", self.name), ("host", self.machine.host), ("measurements", self.measurements)]

    @classmethod
    def load(cls, path: Path, with_pictures: bool = True) -> "Results":
        """With the pictures that lie beside it, if they do."""
        sharing = Sharing()
        with suppress(OSError, zipfile.BadZipFile, zlib.error), zipfile.ZipFile(_pictures_of(path)) as archive:
            if with_pictures and sum(one.file_size for one in archive.infolist()) <= LARGEST_DOCUMENT:
                sharing.pictures = {name: archive.read(name) for name in archive.namelist()}
        return cls.read(path, sharing).model_copy(update={"file": path})

    @classmethod
    def check_can_save(cls, path: Path) -> None:
        check_replaceable(path, cls.is_at)
        check_replaceable(_pictures_of(path), lambda archive: archive.read_bytes().endswith(PICTURES_MARK))

    def save(self, path: Path) -> None:
        """With no path of this machine and no pixel in it. The pictures go into an archive beside it."""
        self.write(path, sharing := Sharing())
        self.file = path
        if not sharing.pictures:
            _pictures_of(path).unlink(missing_ok=True)
            return
        with replacing(_pictures_of(path)) as file, zipfile.ZipFile(file, "w") as archive:
            archive.comment = PICTURES_MARK
            for name, png in sharing.pictures.items():
                archive.writestr(name, png)

    def to_share(self, with_pictures: bool) -> "Results":
        """As another machine would load it."""
        text = self.model_dump_json(context=(sharing := Sharing()))
        shared = Results.model_validate_json(text, context=sharing if with_pictures else None)
        return shared.model_copy(update={"outdated": self.outdated, "folder": self.folder and Path(self.name)})

    @property
    def model(self) -> Manifest | None:
        """Of an artifact that ran, or else was tried. A skipped one may be left from another checkpoint."""
        measurements = sorted(
            self.measurements, key=lambda measurement: (measurement.engine is None, measurement.status == "skipped")
        )
        return next((measurement.manifest for measurement in measurements if measurement.manifest), None)

    @property
    def reference_id(self) -> str | None:
        return self.model.reference_id if self.model else None

    @property
    def failed(self) -> bool:
        return any(measurement.status == "failed" for measurement in self.measurements)


def _pictures_of(results: Path) -> Path:
    return results.with_name(f"{results.name.removesuffix('.json')}.pictures.zip")
