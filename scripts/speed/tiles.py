"""Race tiles against a full-size artifact, and against SAHI on Ultralytics' ONNX export. See docs/cameras.md.

The frames are mosaics of a dataset's, each rolled so that a target lies on a tile's edge or corner.
"""

import argparse
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import geometric_mean

import cv2
import numpy as np
from cases import Case
from entrants import Record, race
from numpy.typing import NDArray
from race import print_header, print_row

from pconv_edge.api.parsing import parse_size
from pconv_edge.artifacts.manifest import read_manifest
from pconv_edge.data.dataset import Dataset, load_dataset
from pconv_edge.data.detections import Targets
from pconv_edge.data.frames import Frame, as_gray, read_frame, write_png
from pconv_edge.data.labels.rows import targets_in_pixels
from pconv_edge.export.passes.options import PassOptions
from pconv_edge.export.request import ExportRequest
from pconv_edge.metrics.matching import hit_table
from pconv_edge.runtimes.postprocess import rows_as_detections
from pconv_edge.runtimes.tiles.layout import Layout, lay_out

ACROSS = 4  # frames in each row and column of a mosaic
MOSAICS = 40


def mosaic(dataset: Dataset, layout: Layout, random: np.random.Generator) -> tuple[Frame, Targets]:
    height, width = layout.height // ACROSS, layout.width // ACROSS
    frame, boxes, classes = np.zeros((layout.height, layout.width), np.uint8), [], []
    for (row, column), index in zip(
        product(range(ACROSS), repeat=2), random.permutation(len(dataset.samples)), strict=False
    ):
        sample, top, left = dataset.samples[index], row * height, column * width
        assert sample.labels is not None
        frame[top : top + height, left : left + width] = cv2.resize(as_gray(read_frame(sample.image)), (width, height))
        labels = targets_in_pixels(sample.labels, height, width)
        boxes.append(labels.boxes + np.array([left, top] * 2))
        classes.append(labels.classes)
    targets = Targets(np.vstack(boxes), np.hstack(classes))
    inner = [tile for tile in layout.tiles if tile.right < layout.width and tile.bottom < layout.height]
    shift = (inner[random.integers(len(inner))][2:] - targets.centres[random.integers(len(targets))]).astype(int)
    centres = (targets.centres + shift) % [layout.width, layout.height]
    moved = np.hstack([centres - targets.sizes / 2, centres + targets.sizes / 2], dtype=np.float32)
    return np.roll(frame, tuple(shift), axis=(1, 0)), Targets(moved, targets.classes)


def is_on_a_seam(targets: Targets, layout: Layout) -> NDArray[np.bool_]:
    edges = np.array(layout.tiles).reshape(-1, 2)
    return np.asarray(((targets.boxes[:, None, :2] < edges) & (edges < targets.boxes[:, None, 2:])).any(axis=(1, 2)))


def hits_and_alarms(record: Record, all_targets: list[Targets]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """How many detections hit each target, and whether each detection hits none."""
    found = [rows_as_detections(np.array(rows, np.float32).reshape(-1, 6)) for rows in record.solo.detections]
    tables = list(map(hit_table, found, all_targets))
    return np.hstack([table.sum(axis=0) for table in tables]), np.hstack([~table.any(axis=1) for table in tables])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tile", type=parse_size, default=(320, 320))
    parser.add_argument("--frame", type=parse_size, default=(1024, 1280))
    parser.add_argument("--setup", default="", help="a Python file that lets Ultralytics open the checkpoint")
    parser.add_argument("--gray", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("out/race"))
    options = parser.parse_args()

    dataset, layout = load_dataset(options.data), lay_out(options.frame, options.tile)
    folder, random = options.out / f"{options.checkpoint.stem}-tiles", np.random.default_rng(options.seed)
    paths, all_targets = [folder / "mosaics" / f"{number}.png" for number in range(MOSAICS)], []
    for path in paths:
        frame, targets = mosaic(dataset, layout, random)
        write_png(path, frame)
        all_targets.append(targets)
    small, large = (
        Case(ExportRequest(options.checkpoint, size, ("onnx",), gray=options.gray), dataset, folder)
        for size in (options.tile, options.frame)
    )
    artifact = small.export("tile", PassOptions()).artifact("onnx-fp32")
    entrants = {
        "Full-size artifact": large.ours(large.export("frame", PassOptions()).artifact("onnx-fp32")),
        "Shrunk": small.ours(artifact),
        "Tiles": replace(small.ours(artifact), side="ours-tiled"),
        "SAHI": small.peer("sahi", "onnx", read_manifest(artifact), options.setup),
    }
    records = race({name: replace(one, frames=paths) for name, one in entrants.items()}, processes=7, rounds=8)

    on_seam = np.hstack([is_on_a_seam(targets, layout) for targets in all_targets])
    print(f"{len(layout.tiles)} tiles; {len(on_seam)} targets, of which {on_seam.sum()} are cut by a tile's edge")
    header = "Found", "On seams", "Lost", "Found twice", "Twice, but once at full size", "False alarms"
    print_header("", *header, "ms", "Time over full size's")
    full_size = records["Full-size artifact"]
    hits_at_full_size, _ = hits_and_alarms(full_size, all_targets)
    for name, record in records.items():
        hits, alarms = hits_and_alarms(record, all_targets)
        is_lost, is_doubled = (hits == 0) & (hits_at_full_size > 0), (hits > 1) & (hits_at_full_size < 2)
        counts = map(np.count_nonzero, (hits, hits[on_seam], is_lost, hits > 1, is_doubled, alarms))
        print_row(name, *map(str, counts), f"{record.median_ms:.1f}", f"{full_size.speed_up_over(record):.2f}×")
    for name in "Full-size artifact", "SAHI":
        each = records[name].speed_ups_over(records["Tiles"])
        print(f"\nTime of tiles over that of {name}: {geometric_mean(each):.2f} ({min(each):.2f}–{max(each):.2f})")


if __name__ == "__main__":
    main()
