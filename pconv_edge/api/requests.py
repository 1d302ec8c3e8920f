"""From checked options to what the stages take."""

from dataclasses import replace
from pathlib import Path

from pconv_edge.api.options import BenchOptions, CompareOptions, DataOption, EngineOptions, ExportOptions, ModelOptions
from pconv_edge.api.parsing import (
    as_list,
    as_path,
    as_text,
    optional_path,
    parse_cameras,
    parse_choices,
    parse_devices,
    parse_sizes,
)
from pconv_edge.artifacts.spec import Precision
from pconv_edge.benchmarks.settings import BenchSettings
from pconv_edge.data.dataset import Dataset, load_dataset
from pconv_edge.data.scale import Scale
from pconv_edge.errors import InputError
from pconv_edge.export.formats import FORMATS
from pconv_edge.export.passes.options import PASS_NAMES, HeadChoice, PassOptions, Reparam
from pconv_edge.export.request import ExportRequest
from pconv_edge.export.targets import find_target
from pconv_edge.metrics.budget import DEFAULT_MAX_DROP
from pconv_edge.remote.host import DEFAULT_FOLDER, Host


def dataset_of(options: DataOption) -> Dataset | None:
    data = options.get("data")
    return load_dataset(as_path(data)) if data else None


def model_requests(checkpoint: Path, options: ModelOptions) -> list[ExportRequest]:
    """One for each input size."""
    sizes, scale, skipped = options.get("imgsz"), options.get("scale"), options.get("skip_pass")
    request = ExportRequest(
        checkpoint,
        code=optional_path(options.get("code")),
        model_yaml=optional_path(options.get("model_yaml")),
        scale=None if scale is None else Scale.parse(as_text(scale)),
        nms_free=options.get("nms_free", False),
        gray=options.get("gray", False),
        passes=PassOptions(
            reparam=Reparam(options.get("reparam", "auto")),
            head=HeadChoice(options.get("head", "auto")),
            skipped=tuple(sorted(parse_choices("--skip-pass", skipped, PASS_NAMES))) if skipped else (),
        ),
    )
    if request.passes.head is HeadChoice.sparse and request.passes.why_left_out("detach_boxes"):
        raise InputError("--head sparse needs the pass detach_boxes, which --skip-pass leaves out. Give one of them.")
    requests = [request] if sizes is None else [replace(request, size=size) for size in parse_sizes(sizes)]
    request.check()
    return requests


def export_requests(checkpoint: Path, options: ExportOptions, command: str) -> list[ExportRequest]:
    """One for each input size."""
    return [_export_request(model, options, command) for model in model_requests(checkpoint, options)]


def _export_request(model: ExportRequest, options: ExportOptions, command: str) -> ExportRequest:
    formats, precisions, target = options.get("formats"), options.get("precisions"), options.get("target")
    calib, max_drop = optional_path(options.get("calib")), options.get("max_drop", DEFAULT_MAX_DROP)
    if not 0 <= max_drop < 1:
        raise InputError(f"--max-drop takes a share from 0 to below 1, such as 0.01 for 1 %; not {max_drop:g}.")

    chosen, passes = None if formats is None else parse_choices("--formats", formats, FORMATS), model.passes
    wanted: tuple[Precision, ...] = (Precision.fp32,)
    if options.get("data") or calib or any(not FORMATS[name].floats for name in chosen or ()):
        wanted = (Precision.fp32, Precision.int8)
    preset = None if target is None else find_target(target)
    if preset:
        chosen, wanted = chosen or preset.formats, preset.precisions
        passes = passes.model_copy(update={"head": preset.head} if passes.head is HeadChoice.auto else {})
    if precisions is not None:
        wanted = tuple(map(Precision, parse_choices("--precisions", precisions, [one.value for one in Precision])))
    request = replace(
        model,
        formats=chosen,
        preset=preset,
        precisions=wanted,
        precisions_named=precisions is not None,
        calib=calib,
        max_drop=max_drop,
        slim=options.get("slim", False),
        drop_in=options.get("drop_in", False),
        passes=passes,
        command=command,
    )
    request.check_artifacts()
    return request


def engine_settings(options: EngineOptions) -> BenchSettings:
    """Whatever the options hold of the settings' own fields is taken over, and the rest keep their defaults."""
    return BenchSettings.model_validate({**options, "devices": parse_devices(options.get("device"))})


def bench_settings(options: BenchOptions) -> BenchSettings:
    camera, cameras = parse_cameras(options.get("duration"), options.get("fps"), options.get("streams"))
    return engine_settings(options).model_copy(update={"camera": camera, "cameras": cameras})


def hosts_of(options: BenchOptions | CompareOptions) -> list[Host]:
    return [Host(name, options.get("host_folder", DEFAULT_FOLDER)) for name in as_list(options.get("host"))]
