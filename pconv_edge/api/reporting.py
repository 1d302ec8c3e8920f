"""`report`: say what to ship on each device."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from typing_extensions import Unpack

from pconv_edge.api.config import budgets_from
from pconv_edge.api.keywords import out_folder, resolve
from pconv_edge.api.options import FilePath, ReportOptions
from pconv_edge.api.parsing import as_path, one_or_many
from pconv_edge.artifacts.output_folder import OutputFolder
from pconv_edge.benchmarks.results import Results
from pconv_edge.decisions.freshness import still_current
from pconv_edge.decisions.recommendation import Decision, decide
from pconv_edge.errors import InputError, explaining_os_errors
from pconv_edge.reports.deployment import write_report

ResultsSource = Results | FilePath  # a path is a results file, or a folder that holds some


@dataclass(frozen=True)
class Report:
    html: Path
    markdown: Path
    csv: Path
    recommended: dict[str, str | None]  # by device: the name of the artifact to ship, or None if there is none
    decisions: list[Decision] = field(repr=False)  # one for each device, with every artifact's standing


@explaining_os_errors()
def report(results: ResultsSource | Sequence[ResultsSource], **keywords: Unpack[ReportOptions]) -> Report:
    """Write report.html, report.md and report.csv into the folder `out`."""
    options = resolve(ReportOptions, keywords)
    out, job = out_folder(options), ReportJob.of(options)
    sources = one_or_many(results)
    paths = (as_path(one) for one in sources if not isinstance(one, Results))
    files = {file.resolve(): file for path in paths for file in _results_in(path)}
    all_results = [*(one for one in sources if isinstance(one, Results)), *map(Results.load, files.values())]
    if not all_results:
        raise InputError("There are no results to report on. Give what `bench` returned, or its results file.")
    return job.write([still_current(one, out) for one in all_results], out)


@dataclass(frozen=True)
class ReportJob:
    budgets: dict[str, float]
    false_alarm_rate: float | None
    with_pictures: bool

    @classmethod
    def of(cls, options: ReportOptions) -> "ReportJob":
        budgets = budgets_from(options.get("config"), options.get("budget"))
        return cls(budgets, options.get("false_alarm_rate"), not options.get("no_pictures"))

    def write(self, all_results: Sequence[Results], folder: Path) -> Report:
        write_report(all_results, folder, self.budgets, self.false_alarm_rate, self.with_pictures)
        decisions = decide(
            all_results, self.budgets, self.false_alarm_rate
        )  # with whole paths, unlike those in the files
        recommended = {one.device: one.chosen.name if one.chosen else None for one in decisions}
        files = folder / "report.html", folder / "report.md", folder / "report.csv"
        return Report(*files, recommended, decisions)


def _results_in(path: Path) -> list[Path]:
    """Those of every host, and those in the folders of several checkpoints and input sizes."""
    if not path.is_dir():
        return [path]
    folders = "", "*/", "*/[0-9]*x*[0-9]/"
    found = sorted(file for folder in folders for file in path.glob(f"{folder}results*.json"))
    if not OutputFolder(path).is_one_of_several_sizes:  # one that is asked for by name always counts
        found = [file for file in found if not OutputFolder(file.parent).is_left_over]
    if not found:
        raise InputError(f"There is no results.json in {path}. Run `pconv-edge bench` on it first.")
    return found
