"""What was measured, on which frames and machine, and with which files and versions."""

from pconv_edge.benchmarks.results import Results
from pconv_edge.decisions.rebuild import rebuild_of
from pconv_edge.reports.content.tables import Table, describe_counts

HASH_LENGTH = 12  # enough of a SHA-256 to tell files apart


def setup(results: Results) -> dict[str, str]:
    model, machine, frames = results.model, results.machine, results.frames
    described = {}
    if model:
        described["Model"] = f"{model.source.name}, {model.input.describe()}, {model.output.describe()}"
    described["Frames"] = f"{frames.count} from {frames.dataset}" if frames.dataset else f"{frames.count} generated"
    if frames.found:
        described["Frames"] += f", {frames.found}"
    hardware = f"{machine.hardware} ({machine.architecture})"
    described["Machine"] = f"{machine.host}: {hardware}, threads: {results.settings.threads}"
    if machine.power_mode:
        described["Machine"] += f", power mode: {machine.power_mode}"
    return described


def provenance(results: Results) -> dict[str, str]:
    machine = results.machine
    described = setup(results) | {
        "Measured": f"{results.created:%Y-%m-%d %H:%M} UTC, by pconv-edge {results.pconv_edge}",
        "System": f"{machine.system}, Python {machine.python}" + (f", L4T {machine.l4t}" if machine.l4t else ""),
        "Hardware": "; ".join(
            [
                f"{machine.cores or 'unknown'} cores ({', '.join(machine.cpu_features) or 'unknown features'})",
                f"governor {machine.governor or 'unknown'}",
                f"{machine.memory_mb / 1000:.1f} GB of memory",
                *machine.gpus,
            ]
        ),
        "Frames SHA-256": results.frames.sha256,
    }
    manifests = [
        one.manifest
        for one in results.measurements
        if one.engine and one.manifest and not one.manifest.spec.is_imported
    ]
    if manifests:
        model = manifests[0]
        tools = {name: version for manifest in manifests for name, version in manifest.tools.items()}
        described |= {
            "Checkpoint SHA-256": model.source.sha256,
            "Classes": ", ".join(model.classes),
            "Layers": "; ".join(model.source.describe_rebuilt()),
            "Check of the rebuilt model": rebuild.text if (rebuild := rebuild_of(results)) else "unknown",
            "Exported with": ", ".join(f"{name} {version}" for name, version in tools.items()),
        }
    return described


def engines(results: Results) -> Table:
    rows = [
        [
            one.name,
            f"{one.engine.name} {one.engine.version}",
            one.engine.device,
            describe_counts(one.engine.placement),
            describe_counts(one.engine.convolutions),
            str(one.engine.threads),
            one.manifest.graph_file,
            one.manifest.files[one.manifest.graph_file][:HASH_LENGTH],
        ]
        for one in results.measurements
        if one.engine and one.manifest
    ]
    header = ["Artifact", "Engine", "Device", "Operators", "Convolutions", "Threads", "File", "SHA-256 starts with"]
    caption = (
        "The engine is the library that ran the artifact. Operators are counted by the device that ran them, and "
        "convolutions by their precision. The results hold only for a file with this SHA-256."
    )
    return Table("What ran", header, rows, caption)
