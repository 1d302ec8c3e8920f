"""What the board is asked to do. It travels as JSON."""

from pydantic import BaseModel

from pconv_edge.benchmarks.settings import BenchSettings
from pconv_edge.decisions.gate.comparison import GateSettings


class Task(BaseModel):
    """Either `bench` on one folder, or `compare` on two. Paths are relative to the runner's folder."""

    bench: BenchSettings | None = None
    fresh: bool = False
    compare: GateSettings | None = None
    folders: list[str] = []
    beside: tuple[str, ...] = ()  # see OutputFolder
    data: str | None = None
