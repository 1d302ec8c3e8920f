"""What slimming removed, and what it was checked on."""

from pconv_edge.artifacts.slimming import Slimming
from pconv_edge.benchmarks.results import Results
from pconv_edge.reports.content.numbers import number
from pconv_edge.reports.content.tables import Table, artifacts


def slimming(results: Results) -> Table:
    rows = []
    if done := _slimming_of(results):
        rows = [
            ["Multiply-adds left", f"{done.multiply_adds_kept:.0%}"],
            ["Head levels removed, by stride", ", ".join(map(str, done.dropped_strides)) or "none"],
            ["Sizes of target checked", done.describe_sizes()],
            *([f"mAP50 lost on {name} frames", f"{loss:.1%}"] for name, loss in done.condition_losses.items()),
            *([f"mAP50 lost on the class {name}", number(loss, ".1%")] for name, loss in done.class_losses.items()),
        ]
    caption = (
        "Slim artifacts come from a smaller model, distilled from the reference. These are its figures at export, on "
        "frames that it was not trained on. A negative loss is a gain, and a dash is a class with no target in them."
    )
    return Table("Slimming", ["Of the slim model", ""], rows, caption)


def _slimming_of(results: Results) -> Slimming | None:
    measured = (one.manifest for one in artifacts(results) if one.engine)
    return next((manifest.slimming for manifest in measured if manifest and manifest.slimming), None)
