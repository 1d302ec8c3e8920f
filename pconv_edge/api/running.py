"""`run`: export, bench and report in one go."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from typing_extensions import Unpack

from pconv_edge.api.benchmarking import BenchJob
from pconv_edge.api.exporting import Export, export_into, folders_by_size
from pconv_edge.api.keywords import command_line, out_folder, resolve
from pconv_edge.api.options import FilePath, RunOptions
from pconv_edge.api.parsing import as_path, one_or_many
from pconv_edge.api.reporting import Report, ReportJob
from pconv_edge.api.requests import export_requests
from pconv_edge.artifacts.output_folder import OutputFolder
from pconv_edge.benchmarks.results import Results
from pconv_edge.data.calibration import CalibrationFrames
from pconv_edge.errors import IncompleteError, InputError, PconvEdgeError, explaining_os_errors
from pconv_edge.export.pipeline import prepare
from pconv_edge.export.request import ExportRequest
from pconv_edge.models.files import check_exists
from pconv_edge.progress import Progress
from pconv_edge.reports.deployment import check_can_write_report


@dataclass
class Run:
    exports: list[Export] = field(default_factory=list)  # one for each checkpoint and input size
    results: list[Results] = field(default_factory=list, repr=False)  # one for each export and machine
    report: Report | None = None  # None only in an IncompleteError, when nothing was measured


@explaining_os_errors()
def run(
    checkpoints: FilePath | Sequence[FilePath], *, progress: Progress | None = None, **keywords: Unpack[RunOptions]
) -> Run:
    """With several checkpoints or input sizes, each gets a folder in `out`, and the report in `out` covers them all.

    If a checkpoint, an artifact or a host fails, the others go on, and an IncompleteError holds what was done.
    """
    options, progress = resolve(RunOptions, keywords), progress or Progress()
    paths, out = list(map(as_path, one_or_many(checkpoints))), out_folder(options)
    if not paths:
        raise InputError("Give at least one checkpoint.")
    for path in paths:  # a mistyped name shows before the others take their minutes
        check_exists(path)
    folders = [out / name for name in folder_names(paths)] if len(paths) > 1 else [out]
    bench, reporter = BenchJob.of(options, command_line("run", paths, keywords)), ReportJob.of(options)

    done, failures = Run(), list[PconvEdgeError]()

    def export_and_measure(request: ExportRequest, frames: CalibrationFrames | None, folder: OutputFolder) -> None:
        for place in out, folder.root:
            check_can_write_report(place)
        with folder.claimed():
            done.exports.append(made := export_into(folder, request, bench.dataset, frames, progress, out))
            if not made.artifacts:
                failures.extend(made.failures)
                raise PconvEdgeError(f"No artifact of {request.checkpoint} was made, so there is nothing to measure.")
            measured, failed = bench.measure(folder, progress)
            failures.extend(failed if measured else [*made.failures, *failed])  # results name export's failures too
            done.results += measured
            done.report = reporter.write(measured, folder.root) if measured else done.report

    for checkpoint, folder in zip(paths, map(OutputFolder, folders), strict=True):
        with _noting(failures):
            requests = export_requests(checkpoint, options, bench.command)
            frames = prepare(requests[0], bench.dataset)  # they do not depend on the size
            for request, own in folders_by_size(folder, requests):
                with _noting(failures):
                    export_and_measure(request, frames, own)
    if done.results and done.exports[0].folder != out:
        done.report = reporter.write(done.results, out)
    if len(failures) == 1 and not done.exports:
        raise failures[0]
    if failures:
        raise IncompleteError(failures, done)
    return done


@contextmanager
def _noting(failures: list[PconvEdgeError]) -> Iterator[None]:
    """One mistake in the options fails every checkpoint and size, and is said once."""
    try:
        yield
    except PconvEdgeError as error:
        if str(error) not in map(str, failures):
            failures.append(error)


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
