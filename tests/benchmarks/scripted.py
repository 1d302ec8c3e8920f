"""An entrant for the timing loop, in a module that its workers can import."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from pconv_edge.benchmarks.timing.samples import FrameTime


@dataclass(frozen=True)
class Scripted:
    """Its machine gets 0.5 % slower with each frame of any process. A negative time crashes it in its turns."""

    ms: float
    record: Path  # a line for each frame, with the number of processes that were loaded
    really_waits: bool = False
    patience_s: float = 60

    def read_frames(self):
        return list(range(16))

    def load(self):
        return self.time_frame

    def time_frame(self, frame):
        if self.ms < 0 and frame == 10:
            os.abort()
        with self.record.open("a") as file:
            print(len(psutil.Process().parent().children()), file=file)
        time.sleep(self.ms / 1000 if self.really_waits else 0)
        slowdown = 1 if self.really_waits else 1.005 ** len(self.record.read_text().split())
        return FrameTime(0, abs(self.ms) * slowdown, 0)
