"""`compare`: the gate for CI."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from typing_extensions import Unpack

from pconv_edge.api.config import budgets_from, out_in_config, tolerances_from
from pconv_edge.api.importing import import_beside, model_of
from pconv_edge.api.keywords import flag, resolve
from pconv_edge.api.options import CompareOptions, FilePath
from pconv_edge.api.parsing import as_path, optional_path, parse_choices, parse_share, parse_time
from pconv_edge.api.requests import dataset_of, engine_settings, hosts_of
from pconv_edge.artifacts.output_folder import OutputFolder
from pconv_edge.benchmarks.results import Results
from pconv_edge.decisions.gate.comparison import GROUPS, Comparison, GateSettings
from pconv_edge.decisions.gate.live import compare_folders
from pconv_edge.decisions.gate.stored import compare_results
from pconv_edge.errors import InputError, explaining_os_errors
from pconv_edge.progress import Progress
from pconv_edge.remote.host import compare_on_host
from pconv_edge.reports.gate import check_can_write_comparison, withdraw_comparison, write_comparison
from pconv_edge.runtimes.detector import DEFAULT_CONF
from pconv_edge.runtimes.ultralytics_file import ExportedFile, is_exported_file

FOR_FOLDERS = ("data", "threads", "device", "host", "time_limit", "conf")  # results are measured already
Runnable = OutputFolder | ExportedFile


@explaining_os_errors()
def compare(
    baseline: Results | FilePath,
    candidate: Results | FilePath,
    *,
    progress: Progress | None = None,
    **keywords: Unpack[CompareOptions],
) -> Comparison:
    """Compare two folders by running them side by side, or two results by what they hold.

    A file that Ultralytics exported may stand for a folder.
    A candidate that is worse raises nothing: the result's `verdict` is "pass", "fail" or "inconclusive".
    """
    withdraw_verdict(keywords.get("out"), keywords.get("config"))
    options = resolve(CompareOptions, keywords)
    settings, out = _gate_settings(options), optional_path(options.get("out"))
    before, after = _open(baseline), _open(candidate)
    if out:
        check_can_write_comparison(out)  # before the long work
    if isinstance(before, Results) and isinstance(after, Results):
        _refuse_measuring_options(keywords)
        comparison = compare_results(before, after, settings)
    elif not (isinstance(before, Results) or isinstance(after, Results)):
        comparison = _run_both(before, after, options, settings, progress or Progress())
    else:
        raise InputError("Give two folders, to time them side by side, or two results files; not one of each.")
    if out:
        comparison.files = write_comparison(comparison, out)
    return comparison


def withdraw_verdict(out: FilePath | None, config: FilePath | None) -> None:
    """Before anything is checked, so that a run that ends without a verdict never leaves an earlier one."""
    if folder := optional_path(out) or out_in_config(optional_path(config)):
        withdraw_comparison(folder)


def _gate_settings(options: CompareOptions) -> GateSettings:
    only, drift, time_limit = options.get("only"), options.get("drift"), options.get("time_limit")
    chosen = GROUPS if only is None else parse_choices("--only", only, GROUPS)
    return GateSettings(
        budgets=budgets_from(options.get("config"), options.get("budget")),
        tolerances=tolerances_from(options.get("config"), options.get("tolerance")),
        groups=tuple(group for group in GROUPS if group in chosen),
        drift=None if drift is None else parse_share(drift, "--drift"),
        time_limit_s=None if time_limit is None else parse_time("--time-limit", time_limit),
        bench=engine_settings(options),
    )


def _open(side: Results | FilePath) -> Results | OutputFolder | ExportedFile:
    if isinstance(side, Results):
        return side
    path: Path = as_path(side)
    if not path.exists():
        raise InputError(f"There is nothing at {path}. Give two folders that export wrote, or two results files.")
    if is_exported_file(path):
        return ExportedFile.read(path)
    return OutputFolder(path) if path.is_dir() else Results.load(path, with_pictures=False)


def _refuse_measuring_options(given: Mapping[str, object]) -> None:
    for name in FOR_FOLDERS:
        if given.get(name) and (name, given[name]) != ("conf", DEFAULT_CONF):
            raise InputError(
                f"Results files are already measured, so {flag(name)} has nothing to do. Give two folders."
            )


def _run_both(
    before: Runnable, after: Runnable, options: CompareOptions, settings: GateSettings, progress: Progress
) -> Comparison:
    if isinstance(after, ExportedFile) and isinstance(before, OutputFolder) and not before.is_one_artifact:
        raise InputError(f"Give {after.graph} first, as the baseline, or compare it with one artifact's folder.")
    hosts = hosts_of(options)
    if len(hosts) > 1:
        raise InputError("One comparison runs on one host. Give --host once, and run it again for the next.")
    dataset = dataset_of(options)
    if dataset:
        progress.note(f"{dataset.path}: {dataset.found}")
    with tempfile.TemporaryDirectory() as scratch:
        old, new = (
            _as_folder(before, after, Path(scratch, "baseline")),
            _as_folder(after, before, Path(scratch, "candidate")),
        )
        if hosts:
            comparison = compare_on_host(hosts[0], old, new, dataset, settings, progress)
        else:
            comparison = compare_folders(old, new, dataset, settings, progress)
    comparison.baseline, comparison.candidate = (
        str(side.root if isinstance(side, OutputFolder) else side.graph) for side in (before, after)
    )
    return comparison


def _as_folder(side: Runnable, other: Runnable, scratch: Path) -> OutputFolder:
    if isinstance(side, OutputFolder):
        return side
    import_beside(model_of(other) if isinstance(other, OutputFolder) else None, side, scratch / side.manifest.name)
    return OutputFolder(scratch / side.manifest.name)
