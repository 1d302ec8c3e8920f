"""Every option, by the commands that take it. A keyword is the command's option, with _ for -."""

import os
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from pconv_edge.data.streams import MOST_STREAMS

FilePath = str | os.PathLike[str]
Names = str | Sequence[str]  # a list, or one text with commas
Sizes = str | int | Sequence[str | int | Sequence[int]]  # as 320, (512, 640) or "320,512x640"
Time = str | float  # as "90s" or "10m", or in seconds
Limits = Names | Mapping[str, float | str]  # each as "name=limit", or by name


class CommonOptions(TypedDict, total=False):
    out: FilePath | None
    config: FilePath | None


class DataOption(TypedDict, total=False):
    data: FilePath | None


class HostOption(TypedDict, total=False):
    host: Names | None


class BudgetOption(TypedDict, total=False):
    budget: Limits | None


class ModelOptions(TypedDict, total=False):
    """What the model is, and how its graph is rewritten."""

    imgsz: Sizes | None
    nms_free: bool
    gray: bool
    scale: str | Sequence[float] | None
    reparam: Literal["auto", "always", "never"]
    head: Literal["auto", "dense", "sparse"]
    skip_pass: Names | None
    code: FilePath | None
    model_yaml: FilePath | None


class ExportOptions(CommonOptions, DataOption, ModelOptions, total=False):
    target: str | None
    formats: Names | None
    precisions: Names | None
    calib: FilePath | None
    max_drop: float
    slim: bool
    drop_in: bool


class EngineOptions(TypedDict, total=False):
    threads: Annotated[int, Field(ge=1)] | None
    device: Names | None
    conf: Annotated[float, Field(ge=0.001, le=1)]
    tile: bool
    host_folder: str


class MeasuringOptions(CommonOptions, DataOption, EngineOptions, total=False):
    processes: Annotated[int, Field(ge=1)]
    samples: Annotated[int, Field(ge=11)]
    max_seconds: Annotated[float, Field(ge=0)]
    duration: Time | None
    streams: Annotated[int, Field(ge=1, le=MOST_STREAMS)] | None
    fps: float | None
    fresh: bool


class BenchOptions(MeasuringOptions, HostOption, total=False):
    pass


class ReportOptions(CommonOptions, BudgetOption, total=False):
    false_alarm_rate: Annotated[float, Field(ge=0)] | None
    no_pictures: bool


class CompareOptions(CommonOptions, DataOption, EngineOptions, HostOption, BudgetOption, total=False):
    tolerance: Limits | float | None
    only: Names | None
    time_limit: Time | None
    drift: str | float | None


class PredictOptions(TypedDict, total=False):
    conf: Annotated[float, Field(ge=0.001, le=1)]
    iou: Annotated[float, Field(ge=0, le=1)]
    tile: bool
    scale: str | Sequence[float] | None
    threads: Annotated[int, Field(ge=1)] | None
    detectors: Annotated[int, Field(ge=1, le=MOST_STREAMS)] | None
    device: str | None
    frame_size: str | Sequence[int] | None
    pixel_format: str | None
    no_drop: bool
    draw: FilePath | None


class RunOptions(ExportOptions, BenchOptions, ReportOptions, total=False):
    pass
