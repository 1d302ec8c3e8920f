"""How sure a metric is, and a change in it: a bootstrap over frames."""

import hashlib
from collections.abc import Iterator
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from pconv_edge.metrics.accuracy import METRIC_TITLES, AccuracyMeter
from pconv_edge.metrics.average_precision import Weights

RESAMPLES = 1000
CONFIDENCE = 0.95

Values = NDArray[np.float64]  # one for each resample; NaN where it lacks the kind of target that the metric counts
Numbers = Annotated[str, Field(pattern=r"^(nan|\d+(\.\d+)?)( (nan|\d+(\.\d+)?))*$")]  # on one line of a JSON file


class Change(BaseModel):
    """The artifact's value minus the reference's."""

    reference: float
    change: float
    low: float
    high: float

    @property
    def loss(self) -> float:
        """As a share of the reference's value; negative for a gain."""
        return -self.change / self.reference if self.reference else 0.0

    @property
    def is_clear(self) -> bool:
        """Whether other frames of the same kind would show a change in the same direction."""
        return not self.low <= 0 <= self.high


class Resamples(BaseModel):
    """The main metrics on each resample of the frames.

    Every run draws the same resamples, so two runs on the same frames give a paired interval, though neither
    keeps any frame's detections.
    """

    draw: str  # a hash of the first resample, which another release of NumPy may draw differently
    metrics: dict[str, Numbers]

    def values(self, metric: str) -> Values | None:
        values = np.array(self.metrics.get(metric, "").split(), np.float64)
        return values if len(values) == RESAMPLES else None


class Bootstrap:
    """Every metric of a meter, on all its frames and on each resample of them."""

    def __init__(self, meter: AccuracyMeter, views: int = 1) -> None:
        """`views` is how many of the meter's frames in a row show one scene, and so are drawn together."""
        self._frames = meter.frames
        self._whole = _figures(meter, None) if meter.frames else {}
        rows = [list(_figures(meter, weights.repeat(views)).values()) for weights in _resamples(meter.frames // views)]
        self._resampled: dict[str, Values] = dict(zip(self._whole, np.array(rows).T, strict=True))

    def interval(self, metric: str) -> tuple[float, float] | None:
        """Where it would fall on other frames of the same kind."""
        return None if np.isnan(self._whole.get(metric, np.nan)) else interval_of(self._resampled[metric])

    def changes_from(self, reference: "Bootstrap", confidence: float = CONFIDENCE) -> dict[str, Change]:
        """For each metric that both have. They must have seen the same frames in the same order."""
        changes = {}
        for name, before in reference._whole.items():
            if not np.isnan(change := self._whole[name] - before):
                low, high = interval_of(self._resampled[name] - reference._resampled[name], confidence)
                changes[name] = Change(reference=before, change=change, low=low, high=high)
        return changes

    def to_store(self) -> Resamples | None:
        if not self._frames:
            return None
        known = [name for name in METRIC_TITLES if not np.isnan(self._whole[name])]
        return Resamples(
            draw=hashlib.sha256(str(next(_resamples(self._frames)).tolist()).encode()).hexdigest()[:16],
            metrics={name: " ".join(f"{value:.4f}" for value in self._resampled[name]) for name in known},
        )


def metric_changes(ours: AccuracyMeter, reference: AccuracyMeter, confidence: float = CONFIDENCE) -> dict[str, Change]:
    return Bootstrap(ours).changes_from(Bootstrap(reference), confidence)


def interval_of(values: Values, confidence: float = CONFIDENCE) -> tuple[float, float]:
    low, high = np.nanquantile(values, [(1 - confidence) / 2, (1 + confidence) / 2]).tolist()
    return low, high


def _figures(meter: AccuracyMeter, weights: Weights | None) -> dict[str, float]:
    accuracy = meter.result(weights)
    assert accuracy
    return {name: np.nan if value is None else value for name, value in accuracy.figures().items()}


def _resamples(frames: int) -> Iterator[Weights]:
    random = np.random.default_rng(0)
    count = RESAMPLES if frames else 0
    return (np.bincount(random.integers(frames, size=frames), minlength=frames) for _ in range(count))
