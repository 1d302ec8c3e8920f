"""Artifact formats, one a file, each imported only when it is used.

A file has `write(network, inputs, outputs, path, precision, drop_in)`. A format for an accelerator is instead written
as another, its source, and its file may have a `compile_source(folder, manifest)` or an `add_files(detector, …)`.
"""

import platform
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace

from pconv_edge import packages
from pconv_edge.artifacts.head import DecodedOutput, Head
from pconv_edge.artifacts.manifest import MODEL_FOLDERS, CpuSimulation, InputSpec, Manifest
from pconv_edge.artifacts.spec import ArtifactSpec, Precision
from pconv_edge.export.formats.scheme import Scheme
from pconv_edge.runtimes import rknn_toolkit
from pconv_edge.runtimes.engines import ENGINES

CAPTURE_MODULES = ("torch", "ultralytics")
ONNX_MODULES = ("onnx", "onnxscript", "onnxsim")
CPU_ONLY = ("sum_concats", "split_filters")  # passes that spare a CPU copies, and would cost an accelerator launches

# Symmetric quantization has only 7 bits for what is never negative. So the first layer stays in float, and more may.
SYMMETRIC = Scheme(
    signed=True,
    symmetric=True,
    largest_weight=63,
    fused=True,
    rounds_frame=False,
    least_integer_share=0.6,
    without=CPU_ONLY,
)
FULLY_INTEGER = Scheme(signed=True, outputs="pair", complete=True)


@dataclass(frozen=True)
class Format:
    name: str
    model_file: str
    modules: tuple[str, ...]  # what converting needs, besides the engine that verifies it
    schemes: dict[Precision, Scheme]  # by integer precision
    floats: tuple[Precision, ...] = (Precision.fp32, Precision.fp16)
    without: tuple[str, ...] = ()  # passes that do not pay on its engine; see docs/speed.md
    platforms: tuple[str, ...] = ()  # where the modules can be installed, if not everywhere
    extra: str = "export"
    source: CpuSimulation | None = None
    why_no_toolchain: Callable[[], str | None] = lambda: None
    is_default: bool = False
    is_planar: bool = False  # its engine takes floats, and has its channels first at both ends
    computes_channels_last: bool = False  # then a drop-in decodes so too, which spares it a slow transpose
    has_drop_in: bool = True
    adds_files: bool = False
    needs_frames: bool = False  # even in FP32, for a compiler that quantizes by itself

    @property
    def precisions(self) -> tuple[Precision, ...]:
        return (*self.floats, *self.schemes)

    def scheme_for(self, spec: ArtifactSpec) -> Scheme | None:
        scheme = self.schemes.get(spec.precision)
        return replace(scheme, outputs="floats") if scheme and spec.interface == "dropin" else scheme

    def ends_for(self, spec: ArtifactSpec, source: Manifest) -> tuple[InputSpec, Head, str]:
        """The input, the head and the model file of an artifact that is made from this torch model."""
        if spec.interface == "dropin":
            # Ultralytics scales TFLite's boxes by the input's size, unless they are NMS-free.
            in_fractions = self.name == "tflite" and not source.output.nms_free
            decoded = DecodedOutput(box_unit="fractions" if in_fractions else "pixels")
            head = source.output.model_copy(update={"decoded": decoded})
            model_file = MODEL_FOLDERS[self.name][0] if self.name in MODEL_FOLDERS else self.model_file
            return source.input.as_planar(with_trained_channels=True), head, model_file
        if self.is_planar:
            return source.input.as_planar(), source.output.model_copy(update={"layout": "NCHW"}), self.model_file
        return source.input, source.output, self.model_file

    @property
    def converts_slowly(self) -> bool:
        """TFLite's converter takes over twice as long as ONNX's."""
        return self._written_as == "tflite"

    @property
    def writer(self) -> str:
        return f"{__name__}.{self._written_as}_format:write"

    @property
    def compiler(self) -> str | None:
        return f"{self._module}:compile_source" if self.source and self.source.model_file != self.model_file else None

    @property
    def file_adder(self) -> str | None:
        return f"{self._module}:add_files" if self.adds_files else None

    def why_missing(self) -> str | None:
        """Why this format cannot be made and verified here, or None if it can."""
        missing = packages.why_missing(self.modules, self.extra)
        if missing and self.platforms and f"{sys.platform} {platform.machine()}" not in self.platforms:
            return f"its converter runs only on {' and '.join(self.platforms)}. Export there and copy the folder."
        of_source = FORMATS[self.source.format] if self.source else ENGINES[self.name]
        return of_source.why_missing() or missing or self.why_no_toolchain()

    def versions(self) -> dict[str, str]:
        of_source = FORMATS[self.source.format] if self.source else ENGINES[self.name]
        own = ("ethos-u-vela" if module == "ethosu" else module for module in self.modules)
        return packages.versions(*own) | of_source.versions()

    @property
    def _module(self) -> str:
        return f"{__name__}.{self.name.replace('-', '_')}_format"

    @property
    def _written_as(self) -> str:
        return self.source.format if self.source else self.name


FORMATS = {
    entry.name: entry
    for entry in [
        Format(
            "onnx",
            "model.onnx",
            ONNX_MODULES,
            {
                Precision.int8: Scheme(
                    largest_weight=63, stores_weights=True, stores_biases=True, without=("sum_concats",)
                ),
                Precision.int8_symmetric: SYMMETRIC,
            },
            without=("unpack_attention",),
            is_default=True,
        ),
        Format(
            "openvino",
            "model.xml",
            ONNX_MODULES,
            # OpenVINO computes a convolution of the frame in float whatever it is given.
            {
                Precision.int8: Scheme(
                    largest_weight=63, fused=True, stores_weights=True, rounds_frame=False, outputs="integers"
                )
            },
            floats=(Precision.fp32, Precision.fp16, Precision.bf16),
            without=("unpack_attention", *CPU_ONLY),
            is_default=True,
            computes_channels_last=True,
        ),
        Format(
            "tflite",
            "model.tflite",
            ("litert_torch",),
            {Precision.int8: Scheme(signed=True, outputs="pair"), Precision.int8_full: FULLY_INTEGER},
            without=("sum_concats",),
            platforms=("linux x86_64", "darwin arm64"),
            is_default=True,
            computes_channels_last=True,
        ),
        Format("ncnn", "model.param", ("pnnx",), {}, without=("unpack_attention", *CPU_ONLY), is_planar=True),
        Format(
            "tensorrt",
            "model.onnx",
            (),
            {Precision.int8: replace(SYMMETRIC, floats_in_half=True)},
            without=("unpack_attention", "split_crosses", *CPU_ONLY),
            source=CpuSimulation(format="onnx", model_file="model.onnx"),
            adds_files=True,
        ),
        Format(
            "hailo",
            "model.onnx",
            (),
            {},
            floats=(Precision.fp32,),
            without=("unpack_attention", "split_crosses", "pair_columns", *CPU_ONLY),
            source=CpuSimulation(format="onnx", model_file="model.onnx"),
            is_planar=True,
            has_drop_in=False,
            adds_files=True,
            needs_frames=True,
        ),
        Format(
            "ethos-u",
            "model.tflite",
            ("ethosu",),
            {Precision.int8: FULLY_INTEGER},
            floats=(),
            without=("sum_concats",),
            extra="vela",
            source=CpuSimulation(format="tflite", model_file="source.tflite"),
            has_drop_in=False,
        ),
        Format(
            "rknn",
            "model.rknn",
            (),
            # The toolkit crashes on some mixes of float and integer layers.
            {
                Precision.int8: Scheme(
                    signed=True, largest_weight=63, stores_weights=True, stores_biases=True, complete=True
                )
            },
            floats=(),
            without=("split_crosses", "pair_columns", *CPU_ONLY),
            source=CpuSimulation(format="onnx", model_file="source.onnx"),
            why_no_toolchain=rknn_toolkit.why_missing,
            has_drop_in=False,
        ),
    ]
}
DEFAULT_FORMATS = tuple(name for name, entry in FORMATS.items() if entry.is_default)
