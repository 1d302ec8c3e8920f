"""The results of `pconv-edge sweep` as a table."""

from pconv_edge.benchmarks.timing.layer_sweep import SweepResults
from pconv_edge.reports.content.tables import Table


def sweep_table(results: SweepResults) -> Table:
    shape, sweeps = results.shape, list(results.formats.values())
    rows = []
    for timings in zip(*(sweep.timings for sweep in sweeps), strict=True):
        layer = timings[0].layer
        times = (f"{timing.median_ms:.2f}" for timing in timings)
        rows.append([layer.kind, layer.taps, layer.settings, f"{layer.flops / 1e6:.0f}", *times])
    title = (
        f"One layer, median ms: {shape.in_channels}→{shape.out_channels} channels on {shape.height}×{shape.width}, "
        f"stride {shape.stride}, threads: {sweeps[0].engine.threads}"
    )
    caption = (
        "Taps are the kernel positions that a layer uses. Settings are its kernel size and ratio, and those in one "
        "row give the same layer once exported. Each time includes copying the feature map in and out of the engine."
    )
    return Table(title, ["Layer", "Taps", "Settings", "MFLOP", *results.formats], rows, caption, text_columns=3)
