from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer

from pconv_edge.benchmarks import pipeline
from pconv_edge.benchmarks.results import Results
from pconv_edge.benchmarks.settings import BenchSettings
from pconv_edge.cli import options
from pconv_edge.cli.output import console, print_error, say, show_progress
from pconv_edge.data.dataset import Dataset, load_dataset
from pconv_edge.decisions.precision_flags import flag_precisions
from pconv_edge.errors import InputError, PconvEdgeError
from pconv_edge.remote.host import DEFAULT_FOLDER, Host, bench_on_host
from pconv_edge.reports.terminal import print_results
from pconv_edge.runtimes.output_folder import OutputFolder
from pconv_edge.sharing import without_paths


def bench(
    folder: options.Folder,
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
    fps: options.Fps = None,
    fresh: options.Fresh = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="[default: DIR/results.json, or results-NAME.json for a host]")
    ] = None,
    config: options.Config = None,
) -> None:
    """Measure latency, accuracy and drift, here or on boards."""
    if out and out.is_dir():
        raise InputError(f"--out takes a file here, and {out} is a folder. Try {out / 'results.json'}.")
    camera = options.parse_camera(duration, fps)
    settings = options.bench_settings(threads, conf, processes, samples, max_seconds, device, camera)
    dataset = load_dataset(data) if data else None
    output, hosts = OutputFolder(folder), [Host(name, host_folder) for name in host or []]
    output.artifacts()  # any other folder is refused before it is touched
    with output.claimed():
        raise typer.Exit(measure_and_show(output, dataset, settings, fresh, hosts, out)[1])


def measure_and_show(
    folder: OutputFolder,
    dataset: Dataset | None,
    settings: BenchSettings,
    fresh: bool,
    hosts: list[Host],
    file: Path | None = None,
) -> tuple[list[Results], int]:
    """Also gives the exit code. A host that fails does not stop the others."""
    all_results, exit_code = [], 0
    for host, path in _destinations(hosts, file, folder).items():
        try:
            Results.check_can_save(path)
            with show_progress() as progress:
                if host is None:
                    results = pipeline.bench(folder, dataset, settings, progress, fresh)
                else:
                    results = bench_on_host(host, folder, dataset, settings, progress, fresh)
        except PconvEdgeError as error:
            print_error(str(error))
            exit_code = max(exit_code, error.exit_code)
            continue
        results.commands = list(dict.fromkeys(map(without_paths, [*results.commands, options.typed_command()])))
        flag_precisions(results)
        results.save(path)
        print_results(console, results)
        say(f"Results: {path}")
        all_results.append(results)
        exit_code = max(exit_code, int(results.failed))
    return all_results, exit_code


def _destinations(hosts: list[Host], file: Path | None, folder: OutputFolder) -> dict[Host | None, Path]:
    path = file or folder.results
    if not hosts or (file and len(hosts) == 1):
        return {hosts[0] if hosts else None: path}
    return {host: path.with_stem(f"{path.stem}-{quote(host.name, safe='@')}") for host in hosts}
