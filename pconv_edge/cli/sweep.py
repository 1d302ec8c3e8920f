from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from pconv_edge.api.parsing import parse_choices, parse_size
from pconv_edge.artifacts.sweep_folder import SWEPT_LAYERS, LayerShape, SweptLayers
from pconv_edge.benchmarks.machine import describe_machine
from pconv_edge.benchmarks.timing.layer_sweep import SweepResults, time_layers
from pconv_edge.cli import options
from pconv_edge.cli.output import console, say, show_progress
from pconv_edge.errors import InputError, PconvEdgeError
from pconv_edge.export.formats import DEFAULT_FORMATS
from pconv_edge.export.sweep.pipeline import KINDS, provide_layers
from pconv_edge.reports.content.sweep import sweep_table
from pconv_edge.reports.render.terminal import print_table
from pconv_edge.resources import default_threads
from pconv_edge.storage import check_replaceable, locked
from pconv_edge.worker import run_isolated


def sweep(
    in_channels: Annotated[int, typer.Option(min=1, max=2048, metavar="N")] = 32,
    out_channels: Annotated[int, typer.Option(min=4, max=2048, metavar="N", help="A multiple of 4.")] = 32,
    size: Annotated[str, typer.Option(metavar="HxW", help="The layer's input map.")] = "128x160",
    stride: Annotated[int, typer.Option(min=1, max=2, metavar="N", help="Depthwise blocks have only 1.")] = 1,
    layers: Annotated[str, typer.Option(metavar="LIST", help="Which kinds.")] = ",".join(KINDS),
    formats: Annotated[str | None, typer.Option(metavar="LIST", help=f"Any of {','.join(DEFAULT_FORMATS)}.")] = None,
    threads: options.Threads = None,
    out: options.Out = Path("pconv-edge-sweep"),
) -> None:
    """Time each PConv shape, before you train.

    For a board without torch, run this on a workstation, copy DIR over, and run it there with the same options.
    """
    if out_channels % 4:
        raise InputError(f"--out-channels must be a multiple of 4, for a padded PConv's blades; not {out_channels}.")
    height, width = parse_size(size, "--size")
    shape = LayerShape(in_channels=in_channels, out_channels=out_channels, height=height, width=width, stride=stride)
    kinds = parse_choices("--layers", layers, KINDS)
    names = parse_choices("--formats", formats, DEFAULT_FORMATS) if formats else tuple(DEFAULT_FORMATS)

    check_replaceable(out / "sweep.json", SweepResults.is_at)
    for name in names:
        check_replaceable(out / name / SWEPT_LAYERS, SweptLayers.is_at)

    results, failed = SweepResults(machine=describe_machine(), shape=shape), False
    with locked(out), show_progress() as progress:
        for name in names:
            try:
                built = provide_layers(name, shape, kinds, out, progress).layers
                job = partial(time_layers, name, out / name, built, shape, threads or default_threads())
                results.formats[name] = run_isolated(job, progress)
            except PconvEdgeError as error:
                results.not_measured[name] = str(error)
                failed |= bool(formats) or not isinstance(error, InputError)
    reasons = "\n".join(f"{name} was not measured. {reason}" for name, reason in results.not_measured.items())
    if not results.formats:
        raise InputError(reasons)
    results.write(out / "sweep.json")
    print_table(console, sweep_table(results))
    if reasons:
        say(reasons, "yellow")
    say(f"Results: {out / 'sweep.json'}")
    raise typer.Exit(int(failed))
