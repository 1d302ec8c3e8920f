import typer

from pconv_edge import api
from pconv_edge.artifacts.manifest import read_manifest
from pconv_edge.cli import options
from pconv_edge.cli.output import call_and_show, say
from pconv_edge.export.passes.options import HeadChoice, Reparam
from pconv_edge.metrics.budget import DEFAULT_MAX_DROP


def export(
    context: typer.Context,
    checkpoint: options.Checkpoint,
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
    config: options.Config = None,
) -> None:
    """Turn a checkpoint into verified artifacts.

    With --data, the reference's detections on those frames are stored too, so that a machine
    without torch can measure drift.
    """
    call_and_show(lambda progress: api.export(checkpoint, progress=progress, **options.given(context)), _show)


def _show(made: api.Export) -> None:
    say(made.rebuild.text, "bold yellow" if made.rebuild.falls_short else "")
    for folder in made.artifacts.values():
        manifest = read_manifest(folder)
        is_for_yolo = manifest.interface == "dropin" and manifest.format != "tensorrt"  # that is built on the board
        say(f"Artifact: {folder}" + (f" (give YOLO its {manifest.model_file})" if is_for_yolo else ""))
