"""manifest.json: what an artifact takes, what it gives, and where it came from."""

import json
from pathlib import Path
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import BaseModel, Field, PositiveInt

from pconv_edge.artifacts.head import Head
from pconv_edge.artifacts.precision import Budget, Quantization
from pconv_edge.artifacts.slimming import Slimming
from pconv_edge.artifacts.spec import FORMAT_NAME, ArtifactSpec, Interface, Precision
from pconv_edge.data.frames import Frame
from pconv_edge.data.scale import NEEDS_SCALE, Scale
from pconv_edge.errors import InputError
from pconv_edge.sharing import Sharing
from pconv_edge.storage import Document, check_hashes, files_below, hash_file, hash_values, stored_as

MANIFEST = "manifest.json"
CONTRACT = ("classes", "input", "output")  # an edit to any of these would change the detections
# In the folder or in a plainly named one inside it, and never outside, since `--host` sends these files.
FileName = Annotated[str, Field(pattern=r"^(\w+/)?[^/\\]+$")]
# Ultralytics knows these formats by the name of a folder. By format: that name, and the graph's file in it.
MODEL_FOLDERS = {"openvino": ("model_openvino_model", "model.xml"), "ncnn": ("model_ncnn_model", "model.param")}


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
    notes: list[str] = []  # on how it was read

    def describe_rebuilt(self) -> list[str]:
        lines = [f"rebuilt {one.count} × {one.original} as {one.rebuilt_as}" for one in self.rebuilt]
        return [*(lines or ["no PConv: every layer is a stock one"]), *self.notes]


class InputSpec(BaseModel):
    """One frame, resized to fit and centred on padding: as the camera gives it, or as floats from 0 to 1."""

    name: str = "image"
    height: PositiveInt
    width: PositiveInt
    colour: Literal["gray", "BGR", "RGB"]
    from_colour_model: bool = False  # a model that was trained on three channels, and sees only their gray
    layout: Literal["NHWC", "NCHW"] = "NHWC"
    dtype: Literal["uint8", "float32", "float16"] = "uint8"
    padding: int = 114
    scale: Scale | None = None  # for frames of over 8 bits; the host applies it first

    @property
    def size(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def channels(self) -> int:
        return 1 if self.colour == "gray" else 3

    @property
    def shape(self) -> tuple[int, int, int, int]:
        return (1, *self.size, self.channels) if self.layout == "NHWC" else (1, self.channels, *self.size)

    def as_from_camera(self) -> "InputSpec":
        """The same pixels as uint8, with channels last."""
        colour = "gray" if self.colour == "gray" or self.from_colour_model else "BGR"
        return self.model_copy(update={"name": "image", "colour": colour, "layout": "NHWC", "dtype": "uint8"})

    def as_planar(self, with_trained_channels: bool = False) -> "InputSpec":
        """The same pixels as Ultralytics gives them to a model."""
        is_colour = self.colour != "gray" or (with_trained_channels and self.from_colour_model)
        colour = "RGB" if is_colour else "gray"
        return self.model_copy(update={"name": "images", "colour": colour, "layout": "NCHW", "dtype": "float32"})

    def describe(self) -> str:
        described = f"{self.height}×{self.width} {self.as_from_camera().colour}"
        return described + (f" (scale {self.scale.describe()})" if self.scale else "")

    def in_8_bits(self, frame: Frame) -> Frame:
        if frame.dtype == np.uint8:
            return frame
        if self.scale is None:
            raise InputError(f"The frame is {frame.dtype}, and this artifact takes only uint8. {NEEDS_SCALE}.")
        return self.scale.apply(frame)


class PassRecord(BaseModel):
    name: str
    rewrites: int
    note: str  # what it did, or why it did nothing
    layers: list[str] = []  # the checkpoint's layers that it changed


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


class CpuSimulation(BaseModel):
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

    format: str = Field(pattern=FORMAT_NAME)
    precision: Precision
    slim: bool = False
    interface: Interface = "native"
    source: Source
    classes: list[str]
    input: InputSpec
    output: Head
    passes: list[PassRecord] = []
    tools: dict[str, str]
    key: str  # a hash of everything that went into the artifact
    model_file: str
    device: str | None = None  # where it runs unless told otherwise, if that is not its engine's first
    simulation: Annotated[CpuSimulation | None, stored_as("stand_in")] = None
    compiled: Compiled | None = None
    files: dict[FileName, str] = {}  # name -> SHA-256
    verification: Verification | None = None
    drift_sources: DriftSources | None = None
    budget: Budget | None = None  # None for FP32, and for 16 bits that were given no frames
    quantization: Quantization | None = None
    slimming: Slimming | None = None
    contract_sha256: str | None = None  # of the fields in CONTRACT, as they stand in the file

    @property
    def spec(self) -> ArtifactSpec:
        return ArtifactSpec(
            format=self.format,
            precision=self.precision,
            slim=self.slim,
            interface=self.interface,
            input_size=self.input.size,
        )

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def graph_file(self) -> str:
        """What an engine opens. `model_file` may be the folder that holds it."""
        folder, file = MODEL_FOLDERS.get(self.format, (None, None))
        return f"{folder}/{file}" if self.model_file == folder else self.model_file

    @property
    def seen_frames(self) -> set[str]:
        """The hashes of the frames that it was calibrated, trained or tuned on."""
        return {*(self.budget.frames if self.budget else ()), *(self.slimming.trained_on if self.slimming else ())}

    @property
    def model_id(self) -> str:
        """The same for all artifacts of one trained model, at any input size."""
        pixels = self.input.as_from_camera().model_dump(exclude={"height", "width"})
        return hash_values(self.source.sha256, self.source.companions_sha256, pixels, self.output.nms_free)

    @property
    def reference_id(self) -> str:
        """The same for artifacts that should give the same detections: one model at one input size."""
        return hash_values(self.model_id, self.spec.input_size)

    @property
    def fingerprint(self) -> str:
        """The same only for artifacts with the same files, which are run and decoded in the same way."""
        return hash_values(self.name, self.model_file, self.files, [getattr(self, name) for name in CONTRACT])

    def why_left_over(self, reference: "Manifest | None") -> str | None:
        """Why this artifact does not belong with the reference that a later export put beside it."""
        if reference is None or self.spec.is_imported or self.reference_id == reference.reference_id:
            return None
        if self.model_id == reference.model_id:
            return f"it is left from an export at another input size ({self.input.describe()})"
        return f"it is left from an export of another checkpoint, or with other options ({self.source.name})"

    def write(self, path: Path, sharing: Sharing | None = None) -> None:
        self.contract_sha256 = _hash_contract(self.model_dump_json())
        super().write(path, sharing)

    def seal(self, folder: Path, verification: Verification | None) -> "Manifest":
        """Write the manifest that vouches for every file in the folder."""
        files = {name: hash_file(folder / name) for name in files_below(folder)}
        sealed = self.model_copy(update={"files": files, "verification": verification})
        sealed.write(folder / MANIFEST)
        return sealed

    def as_simulated(self) -> "Manifest":
        return self.model_copy(update={**dict(self.simulation), "device": None} if self.simulation else {})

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
