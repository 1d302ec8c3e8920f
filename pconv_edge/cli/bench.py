from pathlib import Path
from typing import Annotated

import typer

from pconv_edge import api
from pconv_edge.cli import options
from pconv_edge.cli.output import call_and_show, console, say
from pconv_edge.remote.host import DEFAULT_FOLDER
from pconv_edge.reports.render.terminal import print_results


def bench(
    context: typer.Context,
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="DIR [FILE]...", help="What `export` wrote, files that Ultralytics exported, or both."),
    ],
    data: options.Data = None,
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
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="[default: DIR/results.json, or results-NAME.json for a host]")
    ] = None,
    config: options.Config = None,
) -> None:
    """Measure latency, accuracy and drift, here or on boards."""
    call_and_show(lambda progress: api.bench(paths, progress=progress, **options.given(context)), show_results)


def show_results(measured: api.Results | list[api.Results]) -> None:
    all_results = measured if isinstance(measured, list) else [measured]
    for results in all_results:
        print_results(console, results, all_results)
        say(f"Results: {results.file}")
