"""Generated infrared scenes: small warm targets against sky, cloud and ground, seen by a noisy sensor."""

from pathlib import Path

import cv2
import numpy as np
import yaml
from numpy.typing import NDArray

from pconv_edge.data.dataset import Dataset, load_dataset
from pconv_edge.data.frames import Frame, write_png
from pconv_edge.storage import write_atomically

Field = NDArray[np.floating]

# Each split draws from its own random stream, so splits never share a scene, however large they are.
SPLIT_STREAMS = {"train": 0, "val": 1, "test": 2}
TARGET_COUNT_ODDS = [0.1, 0.35, 0.25, 0.15, 0.07, 0.04, 0.04]  # of 0, 1, 2, … targets in a scene
SMALLEST_TARGET, LARGEST_TARGET = 3.5, 18.0  # pixels
SCENE_PREFIX = "scene-"
UNLABELLED_SCENES = 8


def generate_scene(split: str, index: int, height: int, width: int) -> tuple[Frame, Field]:
    """A gray frame and its targets' boxes as rows of x1, y1, x2, y2. The same arguments give the same scene."""
    rng = np.random.default_rng([SPLIT_STREAMS[split], index])
    scene = _background(rng, height, width)
    count = rng.choice(len(TARGET_COUNT_ODDS), p=TARGET_COUNT_ODDS)
    boxes = np.array([_add_target(rng, scene) for _ in range(count)]).reshape(-1, 4)
    scene += rng.normal(0, rng.uniform(0, 1.5), width)  # the column pattern of an uncooled sensor
    scene += rng.normal(0, rng.uniform(1, 3.5), scene.shape)
    return scene.round().clip(0, 255).astype(np.uint8), boxes


def write_scenes(folder: Path, split: str, count: int, height: int, width: int) -> None:
    """Write one split's frames and labels in the YOLO layout."""
    for index in range(count):
        frame, boxes = generate_scene(split, index, height, width)
        centres_and_sizes = np.hstack([(boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]])
        rows = centres_and_sizes / [width, height, width, height]
        labels = "".join("0 {:.6f} {:.6f} {:.6f} {:.6f}\n".format(*row) for row in rows)
        write_png(folder / "images" / split / f"{SCENE_PREFIX}{index:04}.png", frame)
        write_atomically(folder / "labels" / split / f"{SCENE_PREFIX}{index:04}.txt", labels.encode())


def write_unlabelled_scenes(folder: Path, height: int, width: int) -> Dataset:
    """The frames that are used when the user gives none."""
    for index in range(UNLABELLED_SCENES):
        write_png(folder / f"{SCENE_PREFIX}{index}.png", generate_scene("test", index, height, width)[0])
    return load_dataset(folder)


def write_dataset_yaml(folder: Path, **splits: str) -> Path:
    """Describe written scenes as a dataset; `val="test"` scores on the split written as "test"."""
    fields = {role: f"images/{split}" for role, split in splits.items()}
    path = folder / "scenes.yaml"
    write_atomically(path, yaml.safe_dump({**fields, "channels": 1, "names": ["target"]}).encode())
    return path


def _background(rng: np.random.Generator, height: int, width: int) -> Field:
    rows = np.linspace(0, 1, height)[:, None]
    sky = rng.uniform(30, 100) + rng.uniform(-10, 40) * rows
    cloud_cover = 1 / (1 + np.exp(-rng.uniform(2, 7) * (_texture(rng, height, width) - rng.uniform(-0.3, 0.9))))
    scene: Field = sky + rng.uniform(5, 60) * cloud_cover
    if rng.random() < 0.5:
        skyline = rng.uniform(0.55, 0.9) + 0.06 * _texture(rng, height, width)[0]
        ground = rng.uniform(70, 150) + rng.uniform(8, 25) * _texture(rng, height, width, roughness=0.75)
        scene = np.where(rows > skyline, ground, scene)
    return np.asarray(cv2.GaussianBlur(scene, (0, 0), 0.8), np.float64)


def _texture(rng: np.random.Generator, height: int, width: int, roughness: float = 0.5) -> Field:
    """Fractal noise: five octaves, each `roughness` times as strong as the coarser one before it."""
    texture = np.zeros((height, width))
    for octave in range(5):
        coarse = rng.normal(0, 0.7 * roughness**octave, (3 * 2**octave, 3 * 2**octave))
        texture += cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
    return texture


def _add_target(rng: np.random.Generator, scene: Field) -> list[float]:
    """Add a Gaussian spot, and return its box: two standard deviations to each side."""
    height, width = scene.shape
    long_side = np.exp(rng.uniform(np.log(SMALLEST_TARGET), np.log(LARGEST_TARGET)))
    box_width, box_height = rng.permutation([long_side, max(SMALLEST_TARGET, long_side * rng.uniform(0.6, 1))])
    x = rng.uniform(box_width / 2, width - box_width / 2)
    y = rng.uniform(box_height / 2, height - box_height / 2)
    across = np.exp(-8 * ((np.arange(width) + 0.5 - x) / box_width) ** 2)
    down = np.exp(-8 * ((np.arange(height) + 0.5 - y) / box_height) ** 2)
    scene += rng.uniform(25, 110) * np.outer(down, across)
    return [x - box_width / 2, y - box_height / 2, x + box_width / 2, y + box_height / 2]
