"""Options that several commands share."""

import re
import shlex
import sys
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pconv_edge import packages
from pconv_edge.benchmarks.settings import BenchSettings, Camera
from pconv_edge.cli.config import apply_config
from pconv_edge.data.scale import Scale
from pconv_edge.errors import InputError
from pconv_edge.export.formats import FORMATS, PRECISIONS
from pconv_edge.export.options import Head, Reparam, Rewrites
from pconv_edge.export.request import ExportRequest
from pconv_edge.export.targets import find_target, targets
from pconv_edge.metrics.budget import DEFAULT_MAX_DROP
from pconv_edge.runtimes.engines import DELEGATE, ENGINES, is_delegate

LARGEST_SIDE = 8192
USUAL_FPS, HIGHEST_FPS = 30, 10_000
SECONDS = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600}
LONGEST_HOURS = 168
BENCH = BenchSettings()  # for its defaults

Checkpoint = Annotated[Path, Argument(help="A trained Ultralytics detection checkpoint (.pt).")]
Folder = Annotated[Path, Argument(metavar="DIR", help="The folder that export wrote, or one artifact's.")]
Out = Annotated[Path, Option(metavar="DIR", help="The folder to write to.")]
Data = Annotated[
    Path | None,
    Option(metavar="YAML", help="A dataset, whose val split is scored; or a folder of unlabelled frames."),
]
Size = Annotated[
    str | None, Option(metavar="HxW", help="Input size, as 512x640 or one number.  [default: the training size]")
]
Formats = Annotated[
    str | None,
    Option(metavar="LIST", help=f"Any of {','.join(FORMATS)}.  [default: those for CPUs that are installed]"),
]
Target = Annotated[str | None, Option(metavar="BOARD", help=f"A preset: {', '.join(targets())}.")]
Precisions = Annotated[
    str | None,
    Option(metavar="LIST", help=f"Any of {','.join(PRECISIONS)}.  [default: fp32; with --data or --calib, fp32,int8]"),
]
Calib = Annotated[
    Path | None, Option(metavar="DIR", help="Unlabelled frames to calibrate on.  [default: the train split of --data]")
]
MaxDrop = Annotated[
    float,
    Option(metavar="SHARE", help="The share of mAP50 that INT8 or FP16 may lose; twice that of mAP50-95 and recall."),
]
NmsFree = Annotated[bool, Option("--nms-free", help="Use YOLO26's one-to-one head, which needs no suppression.")]
Gray = Annotated[bool, Option("--gray", help="Make a one-channel artifact from a three-channel model.")]
Code = Annotated[
    Path | None,
    Option(metavar="PATH", help="The author's source for custom layers: a file, folder or fork. It is run."),
]
ModelYaml = Annotated[Path | None, Option(metavar="YAML", help="The model's YAML, for a checkpoint of bare weights.")]
ScaleChoice = Annotated[
    str | None, Option(metavar="HOW", help="How training brought 16-bit frames to 8: LO:HI, minmax or percentile.")
]
ReparamChoice = Annotated[Reparam, Option(help="Merge two 3×3 into one 5×5; auto does where it saves work.")]
HeadChoice = Annotated[Head, Option(help="A sparse head computes boxes only at targets; auto picks it where it pays.")]
Threads = Annotated[int | None, Option(min=1, metavar="N", help="Engine threads.  [default: one for each core]")]
Conf = Annotated[float, Option(min=0.001, max=1, metavar="SCORE", help="The confidence threshold.")]
Processes = Annotated[int, Option(min=1, metavar="N", help="Fresh processes that time each artifact.")]
Samples = Annotated[int, Option(min=11, metavar="N", help="Frames to time for each artifact, over all its processes.")]
MaxSeconds = Annotated[float, Option(min=0, metavar="S", help="A process stops timing after this long.")]
Device = Annotated[
    list[str] | None,
    Option(metavar="D", help="cpu, cuda, dla0, dla1, gpu or npu, or a TFLite delegate's library. May be repeated."),
]
Hosts = Annotated[list[str] | None, Option(metavar="NAME", help="Measure on this SSH host, not here. May be repeated.")]
HostFolder = Annotated[str, Option(metavar="DIR", help="The runner's own folder on each host, from the home folder.")]
Duration = Annotated[
    str | None,
    Option(metavar="TIME", help="Also feed each artifact frames at camera rate for this long, as 90s or 10m."),
]
Fps = Annotated[float | None, Option(metavar="N", help=f"The camera's rate, with --duration.  [default: {USUAL_FPS}]")]
Fresh = Annotated[bool, Option("--fresh", help="Measure again, even where an earlier run has the result.")]
Config = Annotated[
    Path | None,
    Option(metavar="FILE", is_eager=True, callback=apply_config, help="Options and budgets, from a TOML file."),
]
Budgets = Annotated[
    list[str] | None, Option(metavar="NAME=LIMIT", help="A budget, such as p99_ms=33 or map50=0.8. May be repeated.")
]
NoPictures = Annotated[bool, Option("--no-pictures", help="Leave your frames and their crops out of the report.")]
FalseAlarmRate = Annotated[
    float | None,
    Option(min=0, metavar="N", help="Also give each artifact's threshold for so many false alarms a frame."),
]


def typed_command() -> str:
    # A file's name may hold bytes that are not text, which JSON cannot store.
    return shlex.join([packages.PROJECT, *sys.argv[1:]]).encode(errors="replace").decode()


def model_request(
    checkpoint: Path,
    imgsz: str | None,
    nms_free: bool,
    gray: bool,
    reparam: Reparam,
    head: Head,
    code: Path | None,
    model_yaml: Path | None,
    scale: str | None = None,
) -> ExportRequest:
    """From the options that say what the model is."""
    request = ExportRequest(
        checkpoint,
        code=code,
        model_yaml=model_yaml,
        size=None if imgsz is None else parse_size(imgsz),
        scale=None if scale is None else Scale.parse(scale),
        nms_free=nms_free,
        gray=gray,
        rewrites=Rewrites(reparam=reparam, head=head),
        command=typed_command(),
    )
    request.check()
    return request


def with_artifacts(
    model: ExportRequest,
    formats: str | None = None,
    precisions: str | None = None,
    has_data: bool = False,
    calib: Path | None = None,
    max_drop: float = DEFAULT_MAX_DROP,
    target: str | None = None,
) -> ExportRequest:
    """With the options that say what to make of it."""
    chosen, rewrites = None if formats is None else parse_choices("--formats", formats, FORMATS), model.rewrites
    needs_int8 = any(not FORMATS[name].floats for name in chosen or ())
    usual: tuple[str, ...] = ("fp32", "int8") if has_data or calib or needs_int8 else ("fp32",)
    preset = None if target is None else find_target(target)
    if preset:
        chosen, usual = chosen or preset.formats, preset.precisions
        rewrites = rewrites.model_copy(update={"head": preset.head} if rewrites.head is Head.auto else {})
    if not 0 <= max_drop < 1:
        raise InputError(f"--max-drop takes a share from 0 to below 1, such as 0.01 for 1 %; not {max_drop:g}.")
    request = replace(
        model,
        formats=chosen,
        commands=preset.commands if preset else {},
        target=preset.device if preset else None,
        precisions=usual if precisions is None else parse_choices("--precisions", precisions, PRECISIONS),
        precisions_named=precisions is not None,
        calib=calib,
        max_drop=max_drop,
        rewrites=rewrites,
    )
    request.check_artifacts()
    return request


def bench_settings(
    threads: int | None,
    conf: float,
    processes: int,
    samples: int,
    max_seconds: float,
    devices: list[str] | None,
    camera: Camera | None,
) -> BenchSettings:
    return BenchSettings(
        threads=threads,
        conf=conf,
        processes=processes,
        samples=samples,
        max_seconds=max_seconds,
        devices=parse_devices(devices),
        camera=camera,
    )


def parse_devices(given: list[str] | None) -> tuple[str, ...]:
    known = {device for entry in ENGINES.values() for device in entry.devices if not is_delegate(device)} - {DELEGATE}
    devices = []
    for text in given or []:
        names = [text] if is_delegate(text) else text.lower().replace(",", " ").split() or [text]
        devices += ["dla0" if name == "dla" else name for name in names]
    for device in devices:
        if device not in known and not is_delegate(device):
            raise InputError(f"--device takes {', '.join(sorted(known))} or a delegate's .so file; not {device!r}.")
    return tuple(dict.fromkeys(devices))


def parse_camera(duration: str | None, fps: float | None) -> Camera | None:
    if duration is None:
        if fps is not None:
            raise InputError("--fps needs --duration, as in --duration 10m.")
        return None
    if fps is not None and not 0.1 <= fps <= HIGHEST_FPS:
        raise InputError(f"--fps takes a rate from 0.1 to {HIGHEST_FPS}; not {fps:g}.")
    return Camera(fps=fps or USUAL_FPS, duration_s=parse_time("--duration", duration))


def parse_time(option: str, text: str) -> float:
    found = re.fullmatch(r"\s*(\d{1,9}(?:\.\d+)?)\s*(s|min|m|h|)\s*", text.lower())
    seconds = float(found[1]) * SECONDS[found[2]] if found else 0
    if not 1 <= seconds <= LONGEST_HOURS * 3600:
        raise InputError(f"{option} takes a time from 1s to {LONGEST_HOURS}h, as in 90s or 10m; not {text!r}.")
    return seconds


def parse_size(text: str, option: str = "--imgsz") -> tuple[int, int]:
    sides = re.fullmatch(r"\s*(\d{1,9})\s*(?:[xX×,]\s*(\d{1,9})\s*)?", text)
    size = (int(sides[1]), int(sides[2] or sides[1])) if sides else (0, 0)
    if not all(1 <= side <= LARGEST_SIDE for side in size):
        raise InputError(f"{option} takes height x width, as in 512x640, each from 1 to {LARGEST_SIDE}; not {text!r}.")
    return size


def parse_choices(option: str, text: str, choices: Collection[str]) -> tuple[str, ...]:
    chosen = tuple(dict.fromkeys(text.lower().replace(",", " ").split()))
    if not chosen or not all(name in choices for name in chosen):
        raise InputError(f"{option} takes any of {','.join(choices)}; not {text!r}.")
    return chosen
