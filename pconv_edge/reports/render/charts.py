"""The report's charts, each as an SVG of about a phone's width."""

import base64
import io
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from pconv_edge.decisions.criteria import CRITERIA
from pconv_edge.decisions.recommendation import Decision, Option
from pconv_edge.metrics.accuracy import Recall
from pconv_edge.reports.content.numbers import significant
from pconv_edge.reports.content.tables import printable

T = TypeVar("T")

WIDTH, PLOT_HEIGHT, ROW_HEIGHT, LINE_HEIGHT = 4.6, 2.1, 0.24, 0.17  # inches
LONGEST_LABEL, LONGEST_LEGEND = 28, 60
MOST_ROWS, MOST_LINES = 24, 10
INK, GREY, GREEN, BLUE, RED = "#1c2128", "#8c959f", "#1a7f37", "#3b6fb6", "#c2410c"
STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",  # the browser draws the text, in any script
    "svg.hashsalt": "pconv-edge",
    "text.parse_math": False,
    "font.size": 8.5,
    "font.sans-serif": ["DejaVu Sans"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-99, 99),  # never an exponent
    "grid.color": "#e6e9ed",
    "legend.frameon": False,
    "legend.labelspacing": 0.3,
}


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    source: str  # a data URI


Drawn = tuple[Figure, str, str] | None  # with its title and caption; None where there is nothing to draw


def render(subject: T, *drawers: Callable[[T], Drawn]) -> list[Chart]:
    charts = []
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")
        for figure, title, caption in filter(None, (draw(subject) for draw in drawers)):
            svg = io.BytesIO()
            figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
            charts.append(
                Chart(title, caption, f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}")
            )
    return charts


def devices(decisions: Sequence[Decision]) -> Drawn:
    chosen = sorted((option.p50_ms, one.device, option.run.machine.host) for one in decisions if (option := one.chosen))
    if len(chosen) < 2:
        return None
    times, titles, hosts = zip(*chosen, strict=True)
    figure, axes = _rows(list(hosts if len(set(hosts)) == len(hosts) else titles), "ms")
    bars = axes.barh(range(len(chosen)), times, 0.65, color=GREEN)
    axes.bar_label(bars, [significant(time, 3) for time in times], padding=3)
    axes.margins(x=0.12)
    return figure, "The artifact to ship, on each device", "Each bar is the median time from a frame to its detections."


def frontier(decision: Decision) -> Drawn:
    ranked = [(number, one) for number, one in enumerate(decision.options, start=1) if one.is_ranked]
    points = [(number, one, y) for number, one in ranked if (y := CRITERIA["map50"].read(one.measurement)) is not None]
    if not points:
        return None
    figure, [axes] = _plots(1, "median latency, ms")
    times, scores = [one.p50_ms for _, one, _ in points], [y for _, _, y in points]
    axes.step(times, np.maximum.accumulate(scores), where="post", color=GREY, linewidth=1)
    for number, option, score in reversed(points):
        colour = GREEN if option is decision.chosen else BLUE if option.qualifies else "white"
        circle = {"boxstyle": "circle,pad=0.2", "facecolor": colour, "edgecolor": "white" if option.qualifies else GREY}
        ink = "white" if option.qualifies else INK
        axes.text(option.p50_ms, score, str(number), color=ink, size=7.5, ha="center", va="center", bbox=circle)
    floor = (decision.budgets | decision.floors).get("map50")
    for line, limit in (axes.axhline, floor), (axes.axvline, decision.budgets.get("p50_ms")):
        if limit is not None:
            line(limit, color=RED, linewidth=0.8, linestyle="--")
    low, high = min(*scores, floor or 1), max(*scores, floor or 0)
    margin = max(0.12 * (high - low), 0.015)  # or rounding errors would look like differences
    axes.set(ylim=(low - margin, high + margin), ylabel="mAP50")
    _time_axis(axes, min(times), max(times))
    caption = (
        "The artifacts are numbered as in the table. The green one is recommended, and white ones are ruled out. "
        "The gray line is the best mAP50 to be had at each latency. A dashed line is a limit that must be met."
    )
    return figure, "Latency against accuracy", caption


def distributions(decision: Decision) -> Drawn:
    timed = [(option, option.measurement.latency) for option in _ranked(decision) if option.measurement.latency]
    if not timed:
        return None
    samples = [np.concatenate([one.samples.total_ms for one in latency.processes]) for _, latency in timed]
    low, high = min(one.min() for one in samples), max(np.percentile(one, 99.5) for one in samples)
    edges = np.geomspace(low / 1.03, high * 1.03, 90)
    figure, axes = _rows([option.name for option, _ in timed], "ms")
    for row, ((option, latency), times) in enumerate(zip(timed, samples, strict=True)):
        counts = np.histogram(times.clip(max=high), edges)[0]
        half = np.where(counts, 0.04 + 0.38 * counts / counts.max(), 0)
        used = slice(counts.nonzero()[0][0], counts.nonzero()[0][-1] + 1)
        colour = GREEN if option is decision.chosen else BLUE
        axes.stairs(
            row + half[used], edges[used.start : used.stop + 1], baseline=row - half[used], fill=True, color=colour
        )
        for value, ink in (latency.total.p50, INK), (latency.total.p99, RED):
            if value:
                axes.plot([value, value], [row - 0.4, row + 0.4], color=ink, linewidth=1)
    _time_axis(axes, low, high)
    return (
        figure,
        "How latency is spread",
        "This shows every timed frame. The black mark is the median, and the red one is p99.",
    )


def stages(decision: Decision) -> Drawn:
    timed = [(option.name, option.measurement.latency) for option in _ranked(decision) if option.measurement.latency]
    if not timed:
        return None
    figure, axes = _rows([name for name, _ in timed], "median ms", legend_lines=1)
    start = np.zeros(len(timed))
    for stage, colour in ("preprocess", GREY), ("inference", BLUE), ("postprocess", RED):
        widths = [getattr(latency, stage).p50 or 0 for _, latency in timed]
        axes.barh(range(len(timed)), widths, 0.65, start, color=colour, label=stage)
        start += widths
    figure.legend(loc="lower center", ncols=3)
    return figure, "Where the time goes", ""


def detection_curves(decision: Decision) -> Drawn:
    curves = _merged(decision, lambda option: option.measurement.curve)
    if not curves:
        return None
    figure, [axes] = _plots(1, "false alarms a frame", len(curves))
    least = 0.5 / max(run.frames.count for run in decision.runs.values())  # a log scale cannot show zero
    for index, (label, curve) in enumerate(curves):
        rates = np.maximum(curve.false_alarms_per_frame, least)
        axes.step(rates, curve.detection_probability, where="post", linewidth=1.3, label=label, color=f"C{index}")
    _log_axis(axes, (1,))
    axes.set_ylabel("share of targets found")
    caption = "A lower threshold moves an artifact to the right. The left end of each curve means no false alarms."
    _legend(figure, axes)
    return figure, "Targets found against false alarms", caption


def recall_by_size(decision: Decision) -> Drawn:
    return _recall(decision, "recall_by_size", "Targets found, by size", "longest side")


def recall_by_density(decision: Decision) -> Drawn:
    return _recall(decision, "recall_by_density", "Targets found, by how many are in the frame", "targets in the frame")


def over_time(decision: Decision) -> Drawn:
    runs = [(one.name, one.measurement.camera_run) for one in _ranked(decision) if one.measurement.camera_run][
        :MOST_LINES
    ]
    panels: dict[str, list[tuple[int, list[tuple[float, float]]]]] = {}
    for index, (_, run) in enumerate(runs):
        series = {
            "median, ms": [(one.start_s, one.latency_ms.p50) for one in run.windows],
            "worst, ms": [(one.start_s, one.worst_ms) for one in run.windows],
            "°C": [(one.time_s, one.temperature_c) for one in run.readings],
            **{
                f"W, {source}": [(one.time_s, one.watts.get(source)) for one in run.readings]
                for source in (run.telemetry.watts if run.telemetry else ())
            },
        }
        for title, points in series.items():
            if known := [(time, value) for time, value in points if value is not None]:
                panels.setdefault(title, []).append((index, known[:: 1 + len(known) // 120]))
    if not panels:
        return None
    figure, plots = _plots(len(panels), "seconds", len(runs))
    for axes, (title, lines) in zip(plots, panels.items(), strict=True):
        for index, known in lines:
            axes.plot(
                *zip(*known, strict=True), linewidth=1, color=f"C{index}", label=_short(runs[index][0], LONGEST_LEGEND)
            )
        axes.set_ylabel(_short(title, LONGEST_LABEL))
    _legend(figure, max(plots, key=lambda axes: len(axes.lines)))
    return figure, "At the camera's rate, over time", "Latency includes waiting for the detector."


def _recall(decision: Decision, field: str, title: str, axis: str) -> Drawn:
    series: list[tuple[str, list[Recall]]] = _merged(
        decision, lambda one: getattr(one.measurement.accuracy, field, None)
    )
    groups = [index for index, group in enumerate(series[0][1]) if group.targets] if series else []
    if not groups:
        return None
    figure, [axes] = _plots(1, f"{axis} (number of targets)", len(series))
    width = 0.8 / len(series)
    for index, (label, rows) in enumerate(series):
        places = np.arange(len(groups)) - 0.4 + width * (index + 0.5)
        axes.bar(places, [rows[group].recall or 0 for group in groups], width, label=label, color=f"C{index}")
    axes.set_xticks(
        range(len(groups)), [f"{(one := series[0][1][group]).group} ({one.targets})" for group in groups], size=7
    )
    axes.set(ylim=(0, 1.02), xlim=(-0.7, len(groups) - 0.3), ylabel="share found")
    axes.grid(axis="x", visible=False)
    _legend(figure, axes)
    return figure, title, ""


def _ranked(decision: Decision) -> list[Option]:
    return [option for option in decision.options if option.is_ranked][:MOST_ROWS]


def _merged(decision: Decision, read: Callable[[Option], T | None]) -> list[tuple[str, T]]:
    """Artifacts with identical results, as FP32 ones usually have, share a line."""
    merged: list[tuple[list[str], T]] = []
    for option in sorted(
        decision.options, key=lambda one: (one is not decision.chosen, not one.measurement.is_reference)
    ):
        if (values := read(option)) is not None:
            if not any(values == other for _, other in merged):
                merged.append(([], values))
            next(names for names, other in merged if other == values).append(option.name)
    return [
        (_short(names[0], LONGEST_LEGEND - 12) + (f" and {len(names) - 1} more" if names[1:] else ""), values)
        for names, values in merged[:MOST_LINES]
    ]


def _plots(count: int, x_label: str, legend_lines: int = 0) -> tuple[Figure, list[Axes]]:
    figure = _figure(PLOT_HEIGHT if count == 1 else 1.0 * count, 0.62, legend_lines)
    plots = list(figure.subplots(count, sharex=True, squeeze=False)[:, 0])
    for axes in plots:
        axes.grid()
        axes.yaxis.set_major_locator(MaxNLocator(5 if count == 1 else 3))
    plots[-1].set_xlabel(x_label)
    return figure, plots


def _rows(names: list[str], x_label: str, legend_lines: int = 0) -> tuple[Figure, Axes]:
    labels = [_short(name, LONGEST_LABEL) for name in names]
    figure = _figure(ROW_HEIGHT * max(len(names), 3), 0.2 + 0.068 * max(map(len, labels)), legend_lines)
    axes = figure.subplots()
    axes.set_yticks(range(len(names)), labels)
    axes.set(ylim=(len(names) - 0.4, -0.6), xlabel=x_label)
    axes.grid(axis="x")
    return figure, axes


def _figure(plot_height: float, left: float, legend_lines: int) -> Figure:
    """With margins that are worked out here, since matplotlib's own layout draws everything twice."""
    bottom = 0.45 + (0.1 + LINE_HEIGHT * legend_lines if legend_lines else 0)
    height = plot_height + bottom + 0.08
    figure = Figure((WIDTH, height))
    figure.subplots_adjust(left / WIDTH, bottom / height, 1 - 0.15 / WIDTH, 1 - 0.08 / height)
    return figure


def _legend(figure: Figure, axes: Axes) -> None:
    figure.legend(*axes.get_legend_handles_labels(), loc="lower left", borderaxespad=0.1)


def _time_axis(axes: Axes, low: float, high: float) -> None:
    if high > 5 * low:
        _log_axis(axes, (1, 2, 5))
    axes.set_xlim(low / 1.12, high * 1.08)


def _log_axis(axes: Axes, marks: tuple[int, ...]) -> None:
    axes.set_xscale("log")
    axes.xaxis.set(major_locator=LogLocator(subs=marks), minor_locator=NullLocator())
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: significant(value)))


def _short(name: str, longest: int) -> str:
    name = " ".join(printable(name).split())
    name = name if len(name) <= longest else f"{name[: longest // 2 - 2]}…{name[-(longest // 2 + 1) :]}"
    return f" {name}" if name.startswith("_") else name  # a legend hides labels that start with an underscore
