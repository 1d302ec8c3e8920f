"""The report as one HTML file, with no script and nothing to fetch."""

import jinja2

from pconv_edge.reports.content.contents import Contents
from pconv_edge.reports.content.tables import printable
from pconv_edge.reports.render import charts, pictures

MOST_UNFOLDED = 2  # devices; with more, each shows only its overview until the reader asks


def as_html(contents: Contents) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pconv_edge.reports.render"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    decisions = contents.decisions
    most_crops = pictures.crops_per_gallery(decisions)
    accuracy = charts.detection_curves, charts.recall_by_size, charts.recall_by_density
    drawn = [
        {
            "main": charts.render(decision, charts.frontier, charts.distributions),
            "more": charts.render(decision, charts.stages, *accuracy, charts.over_time),
            "galleries": pictures.galleries(decision, most_crops),
        }
        for decision in decisions
    ]
    page = environment.get_template("report.html").render(
        report=contents,
        drawn=drawn,
        all_devices=charts.render(decisions, charts.devices),
        models=pictures.model_views(contents.all_results),
        unfolded=len(decisions) <= MOST_UNFOLDED,
    )
    return printable(page)
