"""How to measure."""

from pydantic import BaseModel

from pconv_edge.runtimes.detector import DEFAULT_CONF
from pconv_edge.sharing import MayHoldPaths


class Camera(BaseModel):
    fps: float
    duration_s: float


class Cameras(BaseModel):
    count: int
    fps: float  # of each
    duration_s: float | None = None  # of a last, long run on the best split of the cores


class BenchSettings(BaseModel):
    threads: int | None = None  # None for one for each core, of the machine that measures
    devices: tuple[MayHoldPaths, ...] = ()  # those that the user named; otherwise each engine's first
    conf: float = DEFAULT_CONF
    processes: int = 5  # fresh ones for each artifact: timings differ more between processes than within one
    samples: int = 700  # over all of them; a p99 needs 662
    max_seconds: float = 10.0  # of timed frames in each process
    tile: bool = False  # `bench` then adds a tiled measurement of each artifact; `compare` runs both sides tiled
    cameras: Cameras | None = None  # from --streams
    camera: Camera | None = None  # each artifact is then also fed frames at this rate
