"""The metadata by which Ultralytics opens an exported file. We write it for drop-ins, and read it from its own."""

import ast
import json
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, PositiveInt, field_validator

from pconv_edge.artifacts.manifest import Manifest
from pconv_edge.packages import PROJECT

SIDECAR, ZIP_ENTRY = "metadata.yaml", "metadata.json"
LENGTH_BYTES = 4  # of the JSON before a TensorRT plan


class UltralyticsMetadata(BaseModel):
    author: str = ""
    version: str | None = None  # of Ultralytics, in its own files
    task: str = "detect"
    stride: PositiveInt = 32
    batch: PositiveInt = 1
    imgsz: tuple[PositiveInt, PositiveInt]
    names: dict[int, str]
    channels: PositiveInt = 3
    end2end: bool = False
    args: dict[str, Any] = {}  # the options of its export

    @field_validator("imgsz", "names", "args", mode="before")
    @classmethod
    def _from_text(cls, value: object) -> object:
        """ONNX holds only text, in which each value is a Python literal."""
        return ast.literal_eval(value) if isinstance(value, str) else value

    @classmethod
    def of(cls, manifest: Manifest) -> "UltralyticsMetadata":
        dropped = manifest.slimming.dropped_strides if manifest.slimming else []
        return cls(
            author=PROJECT,
            stride=max(manifest.output.strides + dropped),
            imgsz=manifest.spec.input_size,
            names=dict(enumerate(manifest.classes)),
            channels=manifest.input.channels,
            end2end=manifest.output.nms_free,
        )

    def as_texts(self) -> dict[str, str]:
        return {name: str(value) for name, value in self._fields().items()}

    def as_json(self) -> bytes:
        return json.dumps(self._fields()).encode()

    def as_engine_header(self) -> bytes:
        return len(self.as_json()).to_bytes(LENGTH_BYTES, "little") + self.as_json()

    def write_beside(self, graph: Path) -> None:
        graph.with_name(SIDECAR).write_text(yaml.safe_dump(self._fields()))

    def _fields(self) -> dict[str, object]:
        return self.model_dump(exclude_none=True) | {"imgsz": list(self.imgsz)}


def split_engine(content: bytes) -> tuple[bytes, bytes]:
    """The JSON and the plan of an Ultralytics .engine file."""
    end = LENGTH_BYTES + int.from_bytes(content[:LENGTH_BYTES], "little")
    return content[LENGTH_BYTES:end], content[end:]
