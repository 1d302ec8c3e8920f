import typer

from pconv_edge.api.keywords import resolve
from pconv_edge.api.options import ModelOptions
from pconv_edge.api.requests import model_requests
from pconv_edge.cli import options
from pconv_edge.cli.output import console, say, show_progress
from pconv_edge.export.jobs import InspectionJob
from pconv_edge.export.passes.options import HeadChoice, Reparam
from pconv_edge.export.request import ExportRequest
from pconv_edge.reports.content.tables import Table
from pconv_edge.reports.render.terminal import print_table
from pconv_edge.worker import run_isolated


def inspect(
    context: typer.Context,
    checkpoint: options.Checkpoint,
    imgsz: options.Size = None,
    nms_free: options.NmsFree = False,
    gray: options.Gray = False,
    reparam: options.ReparamChoice = Reparam.auto,
    head: options.HeadOption = HeadChoice.auto,
    skip_pass: options.SkipPass = None,
    code: options.Code = None,
    model_yaml: options.ModelYaml = None,
) -> None:
    """Show a checkpoint's layers, masks and cost."""
    for request in model_requests(checkpoint, resolve(ModelOptions, options.given(context))):
        _show(request)


def _show(request: ExportRequest) -> None:
    with show_progress() as progress:
        summary = run_isolated(InspectionJob(request), progress)

    strides = ", ".join(map(str, summary.output.strides))
    say(
        f"{request.checkpoint}: {summary.input.describe()} input, {summary.output.describe()} at strides {strides}",
        "bold",
    )
    say(f"classes: {', '.join(summary.classes)}")
    for line in summary.source.describe_rebuilt():
        say(line)

    layers = [[str(i), kind, source, f"{size:,}"] for i, (source, kind, size) in enumerate(summary.layers)]
    print_table(console, Table("Layers", ["#", "Layer", "From", "Parameters"], layers, text_columns=3))
    for layer in summary.pinwheels:
        say(f"\nLayer {layer.location}: {layer.description}")
        for row in layer.mask:
            say("  " + " ".join("■" if live else "·" for live in row))

    passes = [[record.name, str(record.rewrites), ", ".join(record.layers), record.note] for record in summary.passes]
    print_table(console, Table("Passes", ["Pass", "Places", "Layers", "What it did"], passes, text_columns=4))
    costs = [
        [part, f"{old.parameters:,}", f"{new.parameters:,}", f"{old.flops / 1e6:,.1f}", f"{new.flops / 1e6:,.1f}"]
        for part, (old, new) in summary.costs.items()
    ]
    caption = (
        "As trained, and after the passes for ONNX. A multiply-add is two operations. "
        "A sparse head's box branch runs only at targets, and is left out."
    )
    print_table(console, Table("Cost of one frame", ["", "Parameters", "after", "MFLOP", "after"], costs, caption))
