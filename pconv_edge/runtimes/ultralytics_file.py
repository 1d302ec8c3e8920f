"""Copy a file that Ultralytics exported into an artifact's folder, so that it is measured like any of ours."""

import json
import shutil
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from pconv_edge import packages
from pconv_edge.artifacts.head import DecodedOutput, Head
from pconv_edge.artifacts.manifest import MANIFEST, InputSpec, Manifest, Source
from pconv_edge.artifacts.spec import Precision
from pconv_edge.artifacts.ultralytics_metadata import SIDECAR, ZIP_ENTRY, UltralyticsMetadata, split_engine
from pconv_edge.data.scale import Scale
from pconv_edge.errors import InputError, PconvEdgeError, summarise
from pconv_edge.progress import Progress
from pconv_edge.runtimes.engines import ENGINES
from pconv_edge.storage import check_size, hash_file, hash_values, read_text, staged
from pconv_edge.worker import run_isolated

FORMAT_OF = {".onnx": "onnx", ".xml": "openvino", ".tflite": "tflite", ".param": "ncnn", ".engine": "tensorrt"}
IN_FOLDERS = (".xml", ".param")  # each has its weights in a .bin, and its metadata in a file beside it
LARGEST_MODEL, LARGEST_METADATA = 2 << 30, 1 << 20
EXPORT_AGAIN = "Give the file as `yolo export` wrote it."


def is_exported_file(path: Path) -> bool:
    """By its name, as Ultralytics goes by that too."""
    if path.is_dir():
        is_model_folder = path.name.endswith(("_openvino_model", "_ncnn_model")) or (path / SIDECAR).is_file()
        return is_model_folder and not (path / MANIFEST).is_file()
    return path.suffix.lower() in FORMAT_OF


@dataclass(frozen=True)
class ExportedFile:
    graph: Path
    manifest: Manifest

    @classmethod
    def read(cls, path: Path) -> "ExportedFile":
        if not is_exported_file(path):
            kinds = ".onnx, .tflite or .engine file, or a folder named …_openvino_model or …_ncnn_model"
            raise InputError(f"{path} is not an export of Ultralytics'. Give an {kinds}.")
        graph = _graph_in(path) if path.is_dir() else path
        check_size(graph, LARGEST_MODEL, "a model")
        name = FORMAT_OF[graph.suffix.lower()]
        if name in ("onnx", "tflite"):  # only their engine can tell what they take
            packages.require(f"read {path}", ENGINES[name].why_missing())
        try:
            manifest = run_isolated(_Describe(graph, name, path.resolve().name), Progress())
        except InputError:
            raise
        except PconvEdgeError as error:
            raise InputError(
                f"{path} is damaged, or has no metadata of Ultralytics' ({error}). {EXPORT_AGAIN}"
            ) from None
        return cls(graph, manifest)

    def copy_to(self, folder: Path, scale: Scale | None) -> None:
        """`scale` is that of the artifacts that it is measured with, so that all see the same pixels."""
        manifest = self.manifest.model_copy(update={"input": self.manifest.input.model_copy(update={"scale": scale})})
        with staged(folder, MANIFEST) as scratch:
            for file in _files_of(self.graph):
                shutil.copyfile(file, scratch / f"model{file.suffix.lower()}")
            manifest.seal(scratch, None)


def _graph_in(folder: Path) -> Path:
    graphs = [path for path in folder.iterdir() if path.suffix in IN_FOLDERS]
    if len(graphs) != 1:
        raise InputError(f"{folder} must hold one .xml or .param file, and has {len(graphs)}. {EXPORT_AGAIN}")
    return graphs[0]


def _files_of(graph: Path) -> list[Path]:
    return [graph, graph.with_suffix(".bin")] if graph.suffix.lower() in IN_FOLDERS else [graph]


@dataclass(frozen=True)
class _Describe:
    """A worker's job, since an engine may crash on a damaged file."""

    graph: Path
    format: str
    name: str

    def __call__(self, progress: Progress) -> Manifest:
        fields, taken, given = _READERS.get(self.format, _read_sidecar)(self.graph)
        try:
            metadata = UltralyticsMetadata.model_validate(fields)
        except ValueError as error:
            raise PconvEdgeError(summarise(error) if fields else "it has none at all") from None
        self._check(metadata)
        height, width = metadata.imgsz
        colour = "gray" if metadata.channels == 1 else "RGB"
        spec = InputSpec.model_validate(
            {"name": "images", "height": height, "width": width, "colour": colour, "layout": "NCHW", "dtype": "float32"}
            | taken
        )
        # With nms=True, its rows are those of an NMS-free head. Only the older TFLite files scale even those.
        has_nms = bool(metadata.args.get("nms"))
        has_rows = metadata.end2end or has_nms
        in_fractions = self.format == "tflite" and (spec.layout == "NHWC" or not has_rows)
        decoded = DecodedOutput(name=given, box_unit="fractions" if in_fractions else "pixels", has_nms=has_nms)
        sha256 = hash_values([hash_file(file) for file in _files_of(self.graph)])
        return Manifest(
            format=self.format,
            precision=_precision_of(metadata),
            interface="ultralytics",
            source=Source(name=self.name, sha256=sha256, saved_by_ultralytics=metadata.version, rebuilt=[]),
            classes=[name for _, name in sorted(metadata.names.items())],
            input=spec,
            output=Head(levels=[], box_bins=1, nms_free=has_rows, decoded=decoded),
            tools={"ultralytics": metadata.version} if metadata.version else {},
            key=sha256,
            model_file=f"model{self.graph.suffix.lower()}",
        )

    def _check(self, metadata: UltralyticsMetadata) -> None:
        if metadata.author == packages.PROJECT:
            raise InputError(f"{self.graph} is a drop-in of pconv-edge's. Give the folder that holds its {MANIFEST}.")
        if metadata.task != "detect":
            raise InputError(f"{self.graph} is a model for the task {metadata.task}. Give a detection model.")
        if metadata.channels not in (1, 3):
            raise InputError(f"{self.graph} takes {metadata.channels} channels. Give a model that takes one or three.")
        can_be_reshaped = metadata.args.get("dynamic") and self.format in ("onnx", "openvino")
        if (metadata.batch > 1 or metadata.args.get("dynamic")) and not can_be_reshaped:
            raise InputError(f"{self.graph} takes batches or any size. Export it with batch=1 and dynamic=False.")


def _precision_of(metadata: UltralyticsMetadata) -> Precision:
    """Older releases have the options `half` and `int8` in place of `quantize`."""
    bits = str(metadata.args.get("quantize"))
    if metadata.args.get("int8") or "8" in bits:
        return Precision.int8
    return Precision.fp16 if metadata.args.get("half") or "16" in bits else Precision.fp32


# A file's metadata, the fields in which its input differs from the usual one, and its output's name.
Contents = tuple[Any, dict[str, str], str]
OUTPUT = DecodedOutput().name


def _read_sidecar(graph: Path) -> Contents:
    sidecar = graph.with_name(SIDECAR)
    return yaml.safe_load(read_text(sidecar, LARGEST_METADATA)) if sidecar.is_file() else {}, {}, OUTPUT


def _read_engine(graph: Path) -> Contents:
    return json.loads(split_engine(graph.read_bytes())[0]), {}, OUTPUT


def _read_onnx(graph: Path) -> Contents:
    import onnxruntime

    session = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])
    images = session.get_inputs()[0]
    taken = {"name": images.name, "dtype": "float16" if "float16" in images.type else "float32"}
    return session.get_modelmeta().custom_metadata_map, taken, session.get_outputs()[0].name


def _read_tflite(graph: Path) -> Contents:
    from pconv_edge.runtimes.engines.litert_engine import api

    images = api.Interpreter(model_path=str(graph)).get_input_details()[0]
    if images["dtype"].__name__ != "float32":
        raise InputError(f"{graph} takes {images['dtype'].__name__}. Give an export whose input is in float.")
    with zipfile.ZipFile(graph) as appended, appended.open(ZIP_ENTRY) as entry:
        fields = json.loads(entry.read(LARGEST_METADATA))
    return fields, {"layout": "NHWC" if images["shape"][-1] in (1, 3) else "NCHW"}, OUTPUT


_READERS = {"onnx": _read_onnx, "tflite": _read_tflite, "tensorrt": _read_engine}
