"""The report as one HTML file, with no script and nothing to fetch."""

from collections.abc import Callable
from functools import partial

import jinja2

from pconv_edge.decisions.recommendation import Decision
from pconv_edge.reports.content.outline import Outline
from pconv_edge.reports.content.tables import printable
from pconv_edge.reports.render import charts, pictures

# By question, the charts that are drawn for each device.
CHARTS: dict[str, list[Callable[[Decision], charts.Drawn]]] = {
    "artifacts": [charts.frontier],
    "speed": [charts.distributions, charts.stages, charts.over_time],
    "misses": [charts.recall_by_size, charts.recall_by_density],
    "threshold": [charts.detection_curves],
}


def as_html(report: Outline) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pconv_edge.reports.render"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    page = environment.get_template("report.html").render(
        report=report,
        charts_of=lambda decision, question: charts.render(decision, *CHARTS.get(question, [])),
        galleries_of=partial(pictures.galleries, most=pictures.crops_per_gallery(report.decisions)),
        device_charts=charts.render(report.decisions, charts.devices),
        models=pictures.model_views(report.all_results),
    )
    return printable(page)
