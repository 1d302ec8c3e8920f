import os
from pathlib import Path
from typing import Annotated

import typer

from pconv_edge.cli import options
from pconv_edge.cli.bench import measure_and_show
from pconv_edge.cli.config import budgets_from
from pconv_edge.cli.export import export_into
from pconv_edge.cli.output import print_error
from pconv_edge.cli.report import report_and_show
from pconv_edge.data.dataset import load_dataset
from pconv_edge.errors import InputError, PconvEdgeError
from pconv_edge.export.options import Head, Reparam
from pconv_edge.export.pipeline import prepare
from pconv_edge.metrics.budget import DEFAULT_MAX_DROP
from pconv_edge.models.files import check_exists
from pconv_edge.remote.host import DEFAULT_FOLDER, Host
from pconv_edge.reports.deployment import check_can_write_report, write_report
from pconv_edge.runtimes.output_folder import OutputFolder


def run(
    checkpoints: Annotated[list[Path], typer.Argument(help="Trained Ultralytics detection checkpoints (.pt).")],
    out: options.Out,
    data: options.Data = None,
    imgsz: options.Size = None,
    target: options.Target = None,
    formats: options.Formats = None,
    precisions: options.Precisions = None,
    calib: options.Calib = None,
    max_drop: options.MaxDrop = DEFAULT_MAX_DROP,
    nms_free: options.NmsFree = False,
    gray: options.Gray = False,
    reparam: options.ReparamChoice = Reparam.auto,
    head: options.HeadChoice = Head.auto,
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
    fps: options.Fps = None,
    fresh: options.Fresh = False,
    budget: options.Budgets = None,
    false_alarm_rate: options.FalseAlarmRate = None,
    no_pictures: options.NoPictures = False,
    config: options.Config = None,
) -> None:
    """Export, bench and report in one go.

    With several checkpoints, each gets a folder in DIR, and DIR/report.html covers them all.
    """
    for path in checkpoints:  # a mistyped name shows before the others take their minutes
        check_exists(path)
    model_options = imgsz, nms_free, gray, reparam, head, code, model_yaml, scale
    artifact_options = formats, precisions, bool(data), calib, max_drop, target
    folders = [out / name for name in folder_names(checkpoints)] if len(checkpoints) > 1 else [out]
    camera = options.parse_camera(duration, fps)
    settings = options.bench_settings(threads, conf, processes, samples, max_seconds, device, camera)
    hosts = [Host(name, host_folder) for name in host or []]
    dataset = load_dataset(data) if data else None
    report_options = budgets_from(config, budget), false_alarm_rate, not no_pictures

    all_results, exit_code = [], 0
    for checkpoint, folder in zip(checkpoints, map(OutputFolder, folders), strict=True):
        try:
            request = options.with_artifacts(options.model_request(checkpoint, *model_options), *artifact_options)
            frames = prepare(request, dataset)
            for place in out, folder.root:
                check_can_write_report(place)
            with folder.claimed():
                record = export_into(folder, request, dataset, frames)
                if not any(outcome.status == "ok" for outcome in record.outcomes):
                    raise PconvEdgeError(f"No artifact of {checkpoint} was made, so there is nothing to measure.")
                measured, outcome = measure_and_show(folder, dataset, settings, fresh, hosts)
                if measured and len(checkpoints) > 1:
                    write_report(measured, folder.root, *report_options)
                elif measured:
                    report_and_show(measured, out, *report_options)
        except PconvEdgeError as error:  # one bad checkpoint does not stop the others
            print_error(str(error))
            exit_code = max(exit_code, error.exit_code)
            continue
        all_results += measured
        exit_code = max(exit_code, outcome)
    if all_results and len(checkpoints) > 1:
        report_and_show(all_results, out, *report_options)
    raise typer.Exit(exit_code)


def folder_names(checkpoints: list[Path]) -> list[str]:
    """Each file's stem; where stems repeat, as best.pt does, with the folders that tell the files apart."""
    paths = [Path(os.path.normpath(path.absolute())) for path in checkpoints]
    names = []
    for path in paths:
        twins = [other for other in paths if other.stem == path.stem]
        telling = [part for part in path.parent.parts if not all(part in twin.parent.parts for twin in twins)]
        names.append("-".join([*telling, path.stem]))
    if len(set(names)) < len(names):
        raise InputError("Two of the checkpoints would share an output folder. Name each once, or rename one.")
    return names
