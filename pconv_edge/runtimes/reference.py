"""What the trained model answered at export, stored so that a machine without torch can measure drift."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate, chain
from pathlib import Path

import numpy as np

from pconv_edge.artifacts.manifest import read_manifest
from pconv_edge.data.dataset import Sample
from pconv_edge.data.detections import Detections
from pconv_edge.data.frames import Frame
from pconv_edge.runtimes.detector import DEFAULT_CONF
from pconv_edge.runtimes.heads import RawHead

FRAMES, DETECTIONS = "frames.json", "detections.bin"  # how many rows each frame has, and all rows in that order
ROW = np.dtype([("box", "<f4", 4), ("label", "<i4"), ("score", "<f4")])
PROBE_PREFIX = "probe-"
LOWEST_CONF = 0.001  # what mAP needs; any higher threshold is a prefix of these detections


@dataclass(frozen=True, eq=False)
class Probe:
    """A frame and the trained model's raw outputs for it."""

    frame: Frame
    outputs: RawHead


def write_probe(folder: Path, index: int, probe: Probe) -> None:
    np.savez(folder / f"{PROBE_PREFIX}{index}.npz", probe.frame, *chain.from_iterable(probe.outputs))


def read_probes(folder: Path) -> list[Probe]:
    reference, probes = read_manifest(folder), []
    for name in sorted(name for name in reference.files if name.startswith(PROBE_PREFIX)):
        with np.load(folder / name) as stored:
            frame, *outputs = stored.values()
        probes.append(Probe(frame, reference.output.by_level(outputs)))
    return probes


def with_targets(samples: list[Sample], by_frame_hash: Mapping[str, Detections]) -> list[Sample]:
    return [sample for sample in samples if len(by_frame_hash[sample.sha256].above(DEFAULT_CONF))]


def write_detections(folder: Path, by_frame_hash: Mapping[str, Detections]) -> None:
    counts = {frame: len(found) for frame, found in by_frame_hash.items()}
    (folder / FRAMES).write_text(json.dumps(counts))
    with (folder / DETECTIONS).open("wb") as file:
        for found in by_frame_hash.values():
            rows = np.empty(len(found), ROW)
            rows["box"], rows["label"], rows["score"] = found.boxes, found.classes, found.scores
            file.write(rows.tobytes())


class StoredDetections(Mapping[str, Detections]):
    """By frame hash. Each frame's are read when they are asked for, so that memory does not grow with the dataset."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / DETECTIONS
        counts = json.loads((folder / FRAMES).read_bytes())
        self._rows = dict(
            zip(counts, map(slice, accumulate(counts.values(), initial=0), accumulate(counts.values())), strict=True)
        )

    def __getitem__(self, frame: str) -> Detections:
        span = self._rows[frame]
        rows = np.fromfile(self._path, ROW, span.stop - span.start, offset=span.start * ROW.itemsize)
        return Detections(rows["box"].copy(), rows["label"].astype(np.int64), rows["score"].copy())

    def __contains__(self, frame: object) -> bool:
        return frame in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)
