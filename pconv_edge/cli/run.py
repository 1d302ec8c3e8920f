from pathlib import Path
from typing import Annotated

import typer

from pconv_edge import api
from pconv_edge.api.keywords import resolve
from pconv_edge.api.options import RunOptions
from pconv_edge.artifacts.spec import Precision
from pconv_edge.cli import options
from pconv_edge.cli.bench import show_results
from pconv_edge.cli.output import call_and_show, say
from pconv_edge.cli.report import show_report
from pconv_edge.export.passes.options import HeadChoice, Reparam
from pconv_edge.metrics.budget import DEFAULT_MAX_DROP
from pconv_edge.remote.host import DEFAULT_FOLDER


def run(
    context: typer.Context,
    checkpoints: Annotated[list[Path], typer.Argument(help="Trained Ultralytics detection checkpoints (.pt).")],
    out: options.NeededOut = None,
    data: options.Data = None,
    imgsz: options.Size = None,
    target: options.Target = None,
    formats: options.Formats = None,
    precisions: options.Precisions = None,
    calib: options.Calib = None,
    max_drop: options.MaxDrop = DEFAULT_MAX_DROP,
    slim: options.Slim = False,
    drop_in: options.DropIn = False,
    nms_free: options.NmsFree = False,
    gray: options.Gray = False,
    reparam: options.ReparamChoice = Reparam.auto,
    head: options.HeadOption = HeadChoice.auto,
    skip_pass: options.SkipPass = None,
    code: options.Code = None,
    model_yaml: options.ModelYaml = None,
    scale: options.ScaleChoice = None,
    threads: options.Threads = None,
    device: options.Device = None,
    conf: options.Conf = options.BENCH.conf,
    processes: options.Processes = options.BENCH.processes,
    samples: options.Samples = options.BENCH.samples,
    max_seconds: options.MaxSeconds = options.BENCH.max_seconds,
    host: options.Hosts = None,
    host_folder: options.HostFolder = DEFAULT_FOLDER,
    duration: options.Duration = None,
    streams: options.Streams = None,
    fps: options.Fps = None,
    tile: options.Tile = False,
    fresh: options.Fresh = False,
    budget: options.Budgets = None,
    false_alarm_rate: options.FalseAlarmRate = None,
    no_pictures: options.NoPictures = False,
    config: options.Config = None,
) -> None:
    """Export, bench and report in one go.

    With several checkpoints or input sizes, each gets a folder in DIR, and DIR/report.html covers them all.
    """
    given = options.given(context)
    done = call_and_show(lambda progress: api.run(checkpoints, progress=progress, **given), show_run)
    if not resolve(RunOptions, given).get("slim"):
        say("For more speed, add --slim: it removes what the model does not need on your frames.")
    if any(map(_could_use_bf16, done.results)):
        say("The CPU has bf16, in which OpenVINO is faster than in FP32. To measure it, add bf16 to --precisions.")


def _could_use_bf16(results: api.Results) -> bool:
    made = {
        one.manifest.precision for one in results.measurements if one.manifest and one.manifest.format == "openvino"
    }
    has_it = "avx512_bf16" in results.machine.cpu_features and not results.over_ssh  # export needs it too
    return has_it and bool(made) and Precision.bf16 not in made


def show_run(done: api.Run) -> None:
    show_results(done.results)
    if done.report:
        show_report(done.report)
