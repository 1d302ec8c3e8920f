"""manifest.json: what an artifact takes, what it gives, and where it came from."""

import json
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from pconv_edge.data.frames import Frame
from pconv_edge.data.scale import NEEDS_SCALE, Scale
from pconv_edge.errors import InputError
from pconv_edge.runtimes.reduction import Budget, Quantization
from pconv_edge.sharing import Sharing
from pconv_edge.storage import Document, check_hashes, hash_values

MANIFEST = "manifest.json"
CONTRACT = ("classes", "input", "output")  # an edit to any of these would change the detections
FileName = Annotated[str, Field(pattern=r"^[^/\\]+$")]  # never outside the folder, since `--host` sends these files


class RebuiltClass(BaseModel):
    original: str
    rebuilt_as: str
    count: int


class Source(BaseModel):
    """The checkpoint."""

    name: str
    sha256: str
    companions_sha256: str | None = None  # of the code or the model YAML that it was opened with
    saved_by_ultralytics: str | None
    rebuilt: list[RebuiltClass]
    from_code: bool = False  # every layer that is not a stock one runs its author's source
    training_map50: float | None = None  # as Ultralytics stored it in the checkpoint

    def describe_rebuilt(self) -> list[str]:
        lines = [f"rebuilt {one.count} × {one.original} as {one.rebuilt_as}" for one in self.rebuilt]
        return lines or ["no PConv: every layer is a stock one"]


class InputSpec(BaseModel):
    """One frame as the camera gives it, resized to fit and centred on padding."""

    name: str = "image"
    height: int
    width: int
    colour: Literal["gray", "BGR"]
    from_colour_model: bool = False  # a gray input to a model that was trained on three channels
    layout: Literal["NHWC"] = "NHWC"
    dtype: Literal["uint8"] = "uint8"
    padding: int = 114
    scale: Scale | None = None  # for frames of over 8 bits; the host applies it first

    @property
    def shape(self) -> tuple[int, int, int, int]:
        return 1, self.height, self.width, 1 if self.colour == "gray" else 3

    def describe(self) -> str:
        return f"{self.height}×{self.width} {self.colour}" + (f" (scale {self.scale.describe()})" if self.scale else "")

    def in_8_bits(self, frame: Frame) -> Frame:
        if frame.dtype == np.uint8:
            return frame
        if self.scale is None:
            raise InputError(f"The frame is {frame.dtype}, and this artifact takes only uint8. {NEEDS_SCALE}.")
        return self.scale.apply(frame)


class Level(BaseModel):
    """The names of the two outputs that have one cell for every `stride` pixels."""

    stride: int
    scores: str  # a logit for each class
    boxes: str  # left, top, right and bottom distances from the cell's centre; if sparse, the box branch's input


class IntegerScale(BaseModel):
    """An integer q stands for (q - zero_point) · scale."""

    scale: float
    zero_point: int


class OutputSpec(BaseModel):
    levels: list[Level]
    box_bins: int  # 1: a distance is given in cells; more: as logits over 0, 1, 2, … cells
    nms_free: bool
    box_branch: str | None = None  # a sparse artifact's file with that branch's weights
    layout: Literal["NHWC"] = "NHWC"
    integers: dict[str, IntegerScale] = {}  # the outputs that are 8-bit integers, by name; all others are float32
    lowest_logit: float | None = None  # where lower class logits are cut off

    @property
    def names(self) -> list[str]:
        return [name for level in self.levels for name in (level.scores, level.boxes)]

    def as_floats(self, name: str, values: NDArray[Any]) -> NDArray[np.float32]:
        grid = self.integers.get(name)
        return values if grid is None else (values.astype(np.float32) - grid.zero_point) * np.float32(grid.scale)

    def made_sparse(self, box_branch: str) -> "OutputSpec":
        levels = [level.model_copy(update={"boxes": f"features_{i}"}) for i, level in enumerate(self.levels)]
        return self.model_copy(update={"levels": levels, "box_branch": box_branch})

    def describe(self) -> str:
        return "NMS-free head" if self.nms_free else "head with NMS"


class PassRecord(BaseModel):
    name: str
    rewrites: int
    note: str  # what it did, or why it did nothing


class Verification(BaseModel):
    """The artifact in its own engine against the untouched torch model."""

    engine: str
    frames: int
    statistic: Literal["largest", "mean"]  # of the differences in the raw outputs
    error: float
    tolerance: float


class DriftSources(BaseModel):
    """The mean difference in the raw outputs that each stage adds to the stage before it, on the probe frames."""

    rewrites: float
    conversion: float
    precision: float


class StandIn(BaseModel):
    """How an accelerator's artifact runs on a CPU, to be verified and scored where the accelerator is absent."""

    format: str
    model_file: str


class Compiled(BaseModel):
    """What an NPU's compiler says. Nothing here is measured."""

    accelerator: str
    assumes: str  # the system that the estimate is for
    placement: dict[str, int]  # operators
    memory_kib: dict[str, float]
    estimated_ms: float  # of the operators on the NPU


class Manifest(Document):
    description: ClassVar[str] = "an artifact's manifest"

    format: str
    precision: str
    source: Source
    classes: list[str]
    input: InputSpec
    output: OutputSpec
    passes: list[PassRecord] = []
    tools: dict[str, str]
    key: str  # a hash of everything that went into the artifact
    model_file: str
    stand_in: StandIn | None = None
    compiled: Compiled | None = None
    files: dict[FileName, str] = {}  # name -> SHA-256
    verification: Verification | None = None
    drift_sources: DriftSources | None = None
    budget: Budget | None = None  # None for FP32, and for FP16 that was given no frames
    quantization: Quantization | None = None
    contract_sha256: str | None = None  # of the fields in CONTRACT, as they stand in the file

    @property
    def name(self) -> str:
        return f"{self.format}-{self.precision}"

    @property
    def model_id(self) -> str:
        """The same for artifacts that should give the same detections."""
        return hash_values(self.source.sha256, self.source.companions_sha256, self.input, self.output.nms_free)

    @property
    def fingerprint(self) -> str:
        """The same only for artifacts with the same files, which are run and decoded in the same way."""
        return hash_values(self.name, self.model_file, self.files, [getattr(self, name) for name in CONTRACT])

    def write(self, path: Path, sharing: Sharing | None = None) -> None:
        self.contract_sha256 = _hash_contract(self.model_dump_json())
        super().write(path, sharing)

    def as_stand_in(self) -> "Manifest":
        return self.model_copy(update=dict(self.stand_in or {}))

    def check_files(self, folder: Path) -> None:
        check_hashes(folder, self.files)


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).is_file():
        nearby = sorted(path.parent for path in folder.glob(f"artifacts/[!.]*/{MANIFEST}"))
        example = nearby[0] if nearby else "out/artifacts/onnx-fp32"
        raise InputError(f"{folder} is not an artifact. Give a folder that holds a {MANIFEST}, such as {example}.")
    manifest = Manifest.read(path := folder / MANIFEST)
    if manifest.contract_sha256 not in (None, _hash_contract(path.read_bytes())):
        raise InputError(
            f"{path} was edited: its classes, input or output are not as export wrote them, so its detections "
            "would be wrong. Copy or export the artifact again."
        )
    return manifest


def _hash_contract(manifest_json: str | bytes) -> str:
    """From the JSON itself, so that a field that a later release adds does not change an older file's hash."""
    fields = json.loads(manifest_json, parse_int=float)  # tools such as jq write 7000.0 as 7000
    return hash_values([fields[name] for name in CONTRACT])
