"""`bench`: measure an output folder, here or on boards."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import overload
from urllib.parse import quote

from typing_extensions import Unpack

from pconv_edge.api.importing import model_of, with_imported
from pconv_edge.api.keywords import command_line, resolve
from pconv_edge.api.options import BenchOptions, FilePath, MeasuringOptions, Names
from pconv_edge.api.parsing import as_path, one_or_many, optional_path
from pconv_edge.api.requests import bench_settings, dataset_of, hosts_of
from pconv_edge.artifacts.output_folder import OutputFolder
from pconv_edge.benchmarks import pipeline
from pconv_edge.benchmarks.results import Results
from pconv_edge.benchmarks.settings import BenchSettings
from pconv_edge.data.dataset import Dataset
from pconv_edge.decisions.precision_flags import flag_precisions
from pconv_edge.errors import IncompleteError, InputError, PconvEdgeError, explaining_os_errors
from pconv_edge.progress import Progress
from pconv_edge.remote.host import Host, bench_on_host
from pconv_edge.runtimes.ultralytics_file import ExportedFile, is_exported_file
from pconv_edge.sharing import without_paths

Paths = FilePath | Sequence[FilePath]


@overload
def bench(
    folder: Paths, *, host: str | None = None, progress: Progress | None = None, **keywords: Unpack[MeasuringOptions]
) -> Results: ...


@overload
def bench(
    folder: Paths,
    *,
    host: list[str] | tuple[str, ...],
    progress: Progress | None = None,
    **keywords: Unpack[MeasuringOptions],
) -> list[Results]: ...


@explaining_os_errors()
def bench(
    folder: Paths,
    *,
    host: Names | None = None,
    progress: Progress | None = None,
    **keywords: Unpack[MeasuringOptions],
) -> Results | list[Results]:
    """Measure latency, accuracy and drift, and save the results. Several hosts or sizes give a list of results.

    `folder` may also be a file that Ultralytics exported, or a list of one folder and such files.
    If a measurement or a host fails, the others go on, and an IncompleteError holds their results.
    """
    given = {**keywords, "host": host}
    options = resolve(BenchOptions, given, not_from_config=["out"])  # there it is a folder, for the other commands
    paths, file = list(map(as_path, one_or_many(folder))), optional_path(options.get("out"))
    if file and file.is_dir():
        raise InputError(f"--out takes a file here, and {file} is a folder. Try {file / 'results.json'}.")
    job = BenchJob.of(options, command_line("bench", paths, given))
    output, exported = _sort_out(paths)
    folders = output.current()
    if file and len(folders) > 1:
        raise InputError(f"{output.root} has several input sizes, each with its own results. Leave out --out.")
    all_results, failures = list[Results](), list[PconvEdgeError]()
    for one in folders:
        with one.claimed():
            measured, failed = job.measure(
                with_imported(one, _those_for(one, folders, exported)), progress or Progress(), file
            )
        all_results += measured
        failures += failed
    if len(failures) == 1 and not all_results:
        raise failures[0]
    is_list = len(job.hosts) > 1 or len(folders) > 1 or not isinstance(host, str | None)
    result = all_results if is_list else all_results[0]
    if failures:
        raise IncompleteError(failures, result)
    return result


def _sort_out(paths: list[Path]) -> tuple[OutputFolder, list[ExportedFile]]:
    """Without an output folder, the work goes into a new one beside the first file."""
    own = [path for path in paths if not is_exported_file(path)]
    if len(own) > 1 or not paths:
        raise InputError(
            "Give one folder that `pconv-edge export` wrote, any files that Ultralytics exported, or both."
        )
    for folder in OutputFolder(own[0]).current() if own else []:
        folder.artifacts()  # any other folder is refused before it is touched
    exported = [ExportedFile.read(path) for path in paths if path not in own]
    return OutputFolder(own[0] if own else paths[0].absolute().with_name(f"{paths[0].name}-bench")), exported


def _those_for(folder: OutputFolder, folders: list[OutputFolder], exported: list[ExportedFile]) -> list[ExportedFile]:
    """Among several input sizes, a file goes with its own size, or else with the first."""
    by_size = {model.spec.input_size: one for one in folders if (model := model_of(one))}
    return [file for file in exported if by_size.get(file.manifest.spec.input_size, folders[0]) == folder]


@dataclass(frozen=True)
class BenchJob:
    settings: BenchSettings
    hosts: list[Host]
    dataset: Dataset | None
    fresh: bool
    command: str

    @classmethod
    def of(cls, options: BenchOptions, command: str) -> "BenchJob":
        return cls(
            bench_settings(options), hosts_of(options), dataset_of(options), options.get("fresh", False), command
        )

    def measure(
        self, folder: OutputFolder, progress: Progress, file: Path | None = None
    ) -> tuple[list[Results], list[PconvEdgeError]]:
        """Each machine's saved results, and what failed."""
        all_results, failures = [], []
        for host, path in self._destinations(folder, file).items():
            try:
                results = self._measure_on(host, folder, path, progress)
            except PconvEdgeError as error:
                failures.append(error)
                continue
            all_results.append(results)
            place = f" on {host.name}" if host else ""
            failed = (one for one in results.measurements if one.status == "failed")
            failures += [PconvEdgeError(f"{one.name} failed{place}: {one.reason}") for one in failed]
        return all_results, failures

    def _measure_on(self, host: Host | None, folder: OutputFolder, path: Path, progress: Progress) -> Results:
        Results.check_can_save(path)
        if host is None:
            results = pipeline.bench(folder, self.dataset, self.settings, progress, self.fresh)
        else:
            results = bench_on_host(host, folder, self.dataset, self.settings, progress, self.fresh)
        if folder.is_one_of_several_sizes:  # the folder above it tells checkpoints apart
            results.name = "/".join(folder.root.resolve().parts[-2:])
        results.commands = list(dict.fromkeys(map(without_paths, [*results.commands, self.command])))
        flag_precisions(results)
        results.save(path)
        return results

    def _destinations(self, folder: OutputFolder, file: Path | None) -> dict[Host | None, Path]:
        path, hosts = file or folder.results, self.hosts
        if not hosts or (file and len(hosts) == 1):
            return {hosts[0] if hosts else None: path}
        return {host: path.with_stem(f"{path.stem}-{quote(host.name, safe='@')}") for host in hosts}
