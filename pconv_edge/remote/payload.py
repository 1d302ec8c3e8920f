"""What a board needs for a measurement: the runner, the artifacts and the frames, as files by relative path."""

from importlib import metadata
from pathlib import Path, PurePosixPath

import yaml

import pconv_edge
from pconv_edge import packages
from pconv_edge.artifacts.manifest import MANIFEST, read_manifest
from pconv_edge.artifacts.output_folder import OutputFolder
from pconv_edge.data.dataset import Dataset
from pconv_edge.data.labels.yolo import label_file
from pconv_edge.runtimes.engines import EngineEntry, engine_for
from pconv_edge.storage import hash_bytes, hash_file

Files = dict[str, Path | bytes]


def runner_files() -> Files:
    """This very package, so that the board measures with the same code."""
    package = Path(pconv_edge.__file__).parent
    wanted = (path for path in package.rglob("*") if path.suffix in (".py", ".html", ".css", ".yaml"))
    files: Files = {path.relative_to(package.parent).as_posix(): path for path in wanted}
    described = metadata.distribution(packages.PROJECT).read_text("METADATA") or ""
    return dict(sorted(files.items())) | {f"pconv_edge-{packages.own_version()}.dist-info/METADATA": described.encode()}


def output_files(out: OutputFolder) -> tuple[Files, list[EngineEntry]]:
    """Only what the manifests name, whatever else the user keeps there; and the engines that it needs."""
    paths, engines = [out.export_record], list[EngineEntry]()
    sources = [folder for folder in (out.reference, out.slim) if (folder / MANIFEST).is_file()]
    for folder in [*out.artifacts(), *sources]:
        manifest = read_manifest(folder)
        paths += [folder / name for name in (*manifest.files, MANIFEST)]
        engine = engine_for(manifest)
        if folder not in sources and engine.modules and engine not in engines:
            engines.append(engine)
    return {path.relative_to(out.root).as_posix(): path for path in paths if path.is_file()}, engines


def dataset_files(dataset: Dataset) -> tuple[Files, str]:
    """The scored frames alone, as a dataset of their own; and what to give as --data within it."""
    files: Files = {}
    names = []
    for index, sample in enumerate(dataset.samples):
        parts = [part for part in PurePosixPath(dataset.name_of(sample)).parts if part != ".."]
        if sample.labels is not None and "images" not in parts:
            parts.insert(0, "images")
        name = PurePosixPath(*parts)
        if str(name) in files or str(label_file(Path(name))) in files:
            name = name.with_stem(f"{name.stem}-{index}")
        files[str(name)] = sample.image
        names.append(f"{name}\n")
        if sample.labels is not None:
            rows = "".join(" ".join(map(repr, row)) + "\n" for row in sample.labels.tolist())
            files[label_file(Path(name)).as_posix()] = rows.encode()
    if dataset.classes is None:
        return files, "."
    described = yaml.safe_dump({"val": "frames.txt", "names": dataset.classes})
    return files | {"frames.txt": "".join(names).encode(), "data.yaml": described.encode()}, "data.yaml"


def below(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": content for name, content in files.items()}


def content_of(file: Path | bytes) -> bytes:
    return file.read_bytes() if isinstance(file, Path) else file


def hashes_of(files: Files) -> dict[str, str]:
    return {name: hash_file(file) if isinstance(file, Path) else hash_bytes(file) for name, file in files.items()}
