"""What `predict` says beside its detections: why a frame's targets may have been missed, and what was dropped."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from pconv_edge.artifacts.manifest import InputSpec
from pconv_edge.data.frames import NOTABLE_SHRINKING, shrinking
from pconv_edge.data.streams import Stream, describe_source
from pconv_edge.data.streams.files import Files
from pconv_edge.data.streams.raw import RawFrames
from pconv_edge.runtimes.clipping import ClippingWarning
from pconv_edge.runtimes.scheduler import Answer
from pconv_edge.wording import plural


class StreamNotes:
    def __init__(self, streams: Sequence[Stream], spec: InputSpec, tile: bool, note: Callable[[str], None]) -> None:
        self._streams, self._spec, self._tile, self._note = streams, spec, tile, note
        self._said: set[str] = set()
        self._clipping: defaultdict[int, ClippingWarning] = defaultdict(lambda: ClippingWarning(note))
        self._answered, self._clipped = Counter[int](), Counter[int]()
        self._latest: dict[int, tuple[str, int]] = {}  # each stream's source and dropped frames

    def add(self, answer: Answer) -> None:
        spec, image, source = self._spec, answer.capture.image, describe_source(answer.capture.source)
        self._answered[answer.stream] += 1
        self._latest[answer.stream] = source, answer.dropped
        if answer.found.clipped and spec.scale:
            self._clipped[answer.stream] += 1
            self._clipping[answer.stream](image, spec.scale, source)
        height, width = image.shape[:2]
        if not self._tile and (times := shrinking(image.shape, spec.size)) >= NOTABLE_SHRINKING:
            self._once(
                "shrinking",
                f"Frames of {height}×{width} are shrunk {times:.1f} times to fit the {spec.height}×{spec.width} input, "
                "which can hide small targets. --tile keeps their scale, and takes longer.",
            )
        if spec.scale and image.dtype == np.uint8:
            self._once("depth", f"{source} has 8 bits a pixel, so the scale {spec.scale.describe()} is not applied.")
        if spec.from_colour_model and image.ndim == 3:
            self._once("gray", "This artifact was made with --gray: colour frames are converted.")

    def sum_up(self) -> None:
        for index, (source, dropped) in sorted(self._latest.items()):
            stream, answered, clipped = self._streams[index], self._answered[index], self._clipped[index]
            name = "the files" if isinstance(stream, Files) else source
            text = f"Of {name}: {plural(answered, 'frame')} answered, {dropped} dropped"
            text += f", {clipped} mostly clipped." if clipped else "."
            if dropped and isinstance(stream, RawFrames):
                text += " If it is a recording, add --no-drop."
            if stream.is_live or clipped:
                self._note(text)

    def _once(self, subject: str, text: str) -> None:
        if subject not in self._said:
            self._said.add(subject)
            self._note(text)
