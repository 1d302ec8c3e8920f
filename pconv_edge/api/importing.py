"""Put files that Ultralytics exported beside the artifacts that they are measured with."""

from dataclasses import replace
from pathlib import Path

from pconv_edge.artifacts.manifest import Manifest
from pconv_edge.artifacts.output_folder import OutputFolder, readable_manifest
from pconv_edge.errors import InputError
from pconv_edge.runtimes.ultralytics_file import ExportedFile


def with_imported(out: OutputFolder, files: list[ExportedFile]) -> OutputFolder:
    """The folder, which now also offers a copy of each file."""
    model, names = model_of(out), list[str]()
    for file in files:
        repeats = sum(name.startswith(file.manifest.name) for name in names)
        names.append(file.manifest.name + (f"-{repeats + 1}" if repeats else ""))
        import_beside(model, file, out.imported(names[-1]))
    return replace(out, beside=tuple(names))


def import_beside(model: Manifest | None, file: ExportedFile, folder: Path) -> None:
    if model and model.classes != file.manifest.classes:
        raise InputError(
            f"{file.graph} has the classes {file.manifest.classes}, and {model.source.name} has {model.classes}. "
            "Give an export of a model with the same classes."
        )
    file.copy_to(folder, model.input.scale if model else None)


def model_of(out: OutputFolder) -> Manifest | None:
    return next(filter(None, map(readable_manifest, [out.reference, *out.artifacts(may_be_none=True)])), None)
