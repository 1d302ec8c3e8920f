"""Tables of heat and power, of runs at a camera's frame rate, and of an NPU compiler's estimates."""

from pconv_edge.benchmarks.results import Results
from pconv_edge.benchmarks.telemetry.readings import Telemetry, highest
from pconv_edge.benchmarks.timing.camera_rate import CameraRun, Window
from pconv_edge.reports.content.numbers import number, significant
from pconv_edge.reports.content.tables import Table, describe_counts

UNKNOWN = "unknown"
ROWS_OVER_TIME = 10  # for each artifact
WINDOW_HEADER = ["Frames", "Late", "Dropped", "Median, ms", "p99, ms", "Worst, ms", "Peak memory, MB"]
MISSED = (
    "A frame is late if its detections came after the next frame arrived, and dropped if it was never processed. "
    "Latency includes the time that a frame waited for the detector."
)


def heat_and_power(results: Results) -> Table:
    measured = {
        measurement.name: measurement.latency.telemetry for measurement in results.measurements if measurement.latency
    }
    for measurement in results.measurements:
        if measurement.camera_run and measurement.camera_run.telemetry:
            measured[f"{measurement.name}, at camera rate"] = measurement.camera_run.telemetry
    rows = [[name, *_telemetry_columns(one)] for name, one in measured.items()]
    header = ["Artifact", "Peak °C", "Lowest MHz", "Watts", "Joules a frame", "Throttled", "Low voltage"]
    any_known = any(value != UNKNOWN for row in rows for value in row[1:])
    return Table("Heat and power", header, rows if any_known else [], "Watts include what the idle machine draws.")


def at_camera_rate(results: Results) -> Table:
    rows = [[name, *_window_columns(run.whole)] for name, run in _runs(results)]
    camera = results.settings.camera
    title = f"At {significant(camera.fps)} frames a second for {significant(camera.duration_s)} s" if camera else ""
    return Table(title, ["Artifact", *WINDOW_HEADER], rows, MISSED)


def over_time(results: Results) -> Table:
    rows = []
    for name, run in _runs(results):
        ends = [*(window.start_s for window in run.windows[1:]), float("inf")]
        last, spans = len(run.windows) - 1, list(zip(run.windows, ends, strict=True))
        for index in dict.fromkeys(row * last // (ROWS_OVER_TIME - 1) for row in range(ROWS_OVER_TIME)):
            window, end = spans[index]
            heat = highest(one.temperature_c for one in run.readings if window.start_s < one.time_s <= end)
            rows.append([name, f"{window.start_s:.0f}", *_window_columns(window), number(heat, ".0f")])
    caption = "Each row is a short part of the run, from its start to its end. results.json has all the parts."
    return Table("Over time", ["Artifact", "From, s", *WINDOW_HEADER, "°C"], rows, caption)


def compiler_estimates(results: Results) -> Table:
    compiled = {
        measurement.artifact: measurement.manifest.compiled
        for measurement in results.measurements
        if measurement.manifest and measurement.manifest.compiled
    }
    rows = [
        [
            name,
            one.accelerator,
            describe_counts(one.placement),
            ", ".join(f"{size:,.0f} {memory}" for memory, size in one.memory_kib.items()),
            f"{one.estimated_ms:.1f}",
        ]
        for name, one in compiled.items()
    ]
    systems = "; ".join(dict.fromkeys(one.assumes for one in compiled.values()))
    caption = f"The compiler assumes {systems}. It leaves out operators on the CPU, and pre- and post-processing."
    return Table(
        "The compiler's estimate, not a measurement",
        ["Artifact", "NPU", "Operators", "Memory, KiB", "Estimated ms"],
        rows,
        caption,
    )


def _runs(results: Results) -> list[tuple[str, CameraRun]]:
    return [
        (measurement.name, measurement.camera_run) for measurement in results.measurements if measurement.camera_run
    ]


def _window_columns(window: Window) -> list[str]:
    times = window.latency_ms.p50, window.latency_ms.p99, window.worst_ms
    counts = window.frames, window.late, window.dropped
    return [*map(str, counts), *(number(value, ".1f") for value in times), number(window.peak_memory_mb, ".0f")]


def _telemetry_columns(one: Telemetry) -> list[str]:
    clocks = {"CPU": one.lowest_cpu_mhz, "GPU": one.lowest_gpu_mhz, "NPU (median)": one.median_mhz.get("NPU")}
    return [
        UNKNOWN if one.peak_temperature_c is None else f"{one.peak_temperature_c:.0f}",
        ", ".join(f"{value:.0f} {part}" for part, value in clocks.items() if value) or UNKNOWN,
        ", ".join(f"{value:.1f} {source}" for source, value in one.watts.items()) or UNKNOWN,
        ", ".join(f"{value:.3f}" for value in one.joules_per_frame.values()) or UNKNOWN,
        *({True: "yes", False: "no", None: UNKNOWN}[flag] for flag in (one.throttled, one.under_voltage)),
    ]
