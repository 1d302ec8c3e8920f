"""The report's pictures: crops of what changed, and each model's masks and heat maps."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from pconv_edge.artifacts.model_summary import ModelSummary
from pconv_edge.benchmarks.results import Results
from pconv_edge.data.frames import from_base64, to_base64
from pconv_edge.decisions.recommendation import Decision, Option, checkpoint_names
from pconv_edge.metrics.snapshots import MOST_SNAPSHOTS, Snapshot

MOST_CROPS = 360  # in one report, which keeps it small
RING = (255, 255, 80)


@dataclass(frozen=True)
class Crop:
    source: str
    snapshot: Snapshot
    class_name: str


@dataclass(frozen=True)
class Gallery:
    artifact: str
    is_lost: bool  # or else added
    count: int
    crops: list[Crop]


@dataclass(frozen=True)
class ModelView:
    name: str
    model_summary: ModelSummary
    frames: list[tuple[str, str]]  # each picture's title and source


def crops_per_gallery(decisions: Sequence[Decision]) -> int:
    count = sum(len(_pictured(option)) for decision in decisions for option in decision.options)
    return min(max(MOST_CROPS // max(count, 1), 1), MOST_SNAPSHOTS)


def galleries(decision: Decision, most: int) -> list[Gallery]:
    found = []
    for option in sorted(decision.options, key=lambda one: one is not decision.chosen):
        manifest = option.measurement.manifest
        classes = dict(enumerate(manifest.classes if manifest else []))
        for is_lost, count, snapshots in _pictured(option):
            crops = [Crop(_stretched(one.png), one, classes.get(one.label, "")) for one in snapshots[:most]]
            found.append(Gallery(option.name, is_lost, count, crops))
    return found


def model_views(all_results: Sequence[Results]) -> list[ModelView]:
    """One for each trained model, however many input sizes it was measured at."""
    summaries: dict[str | None, ModelSummary] = {
        run.model.model_id: run.model_summary for run in reversed(all_results) if run.model and run.model_summary
    }
    names = checkpoint_names(all_results)
    return [ModelView(name, summaries[key], _frames(summaries[key])) for key, name in names.items() if key in summaries]


def _pictured(option: Option) -> list[tuple[bool, int, list[Snapshot]]]:
    """For lost targets and for added false alarms, if they have pictures: which kind, how many, and the pictures."""
    drift = option.measurement.drift
    if drift is None:
        return []
    kept = drift.snapshots
    kinds = (True, len(drift.lost_targets), kept.lost), (False, kept.added_count, kept.added)
    return [
        (is_lost, count, pictured)
        for is_lost, count, snapshots in kinds
        if (pictured := [one for one in snapshots if one.png])
    ]


def _stretched(png: str) -> str:
    """A dim target is only a few gray levels above its background, which a screen would not show."""
    crop = from_base64(png).astype(np.float32)
    stretched = (crop - crop.min()) * 255 / max(float(np.ptp(crop)), 1)
    return f"data:image/png;base64,{to_base64(stretched.astype(np.uint8))}"


def _frames(model_summary: ModelSummary) -> list[tuple[str, str]]:
    if not (model_summary.png and all(one.png for one in model_summary.heat_maps)):
        return []
    frame = cv2.cvtColor(from_base64(model_summary.png), cv2.COLOR_GRAY2BGR)
    size = np.array(frame.shape[1::-1])
    pictures = {}
    for one in model_summary.heat_maps:
        heat = cv2.applyColorMap(cv2.resize(from_base64(one.png), size.tolist()), cv2.COLORMAP_INFERNO)
        pictures[f"Layer {one.layer}: {one.kind}, stride {one.stride}"] = cv2.addWeighted(heat, 0.8, frame, 0.2, 0)
    for box in np.array(model_summary.targets).reshape(-1, 2, 2) * size:
        radius = round(float(np.ptp(box, axis=0).max())) + 4
        cv2.circle(frame, box.mean(axis=0).round().astype(int).tolist(), radius, RING, 1, cv2.LINE_AA)
    shown = {model_summary.frame: frame} | pictures
    return [(title, f"data:image/jpeg;base64,{to_base64(picture, '.jpg')}") for title, picture in shown.items()]
