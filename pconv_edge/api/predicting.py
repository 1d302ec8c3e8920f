"""`predict`: an artifact's detections in files and live sources."""

import atexit
import inspect
import os
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakSet

from typing_extensions import Unpack

from pconv_edge.api.keywords import resolve
from pconv_edge.api.options import FilePath, PredictOptions
from pconv_edge.api.parsing import as_path, one_or_many, optional_path, parse_choices, parse_size, sizes_as_text
from pconv_edge.artifacts.manifest import Manifest
from pconv_edge.data.detections import Detections
from pconv_edge.data.frames import Frame
from pconv_edge.data.streams import Stream
from pconv_edge.data.streams.files import Files
from pconv_edge.data.streams.finding import FrameFormat, find_streams
from pconv_edge.data.streams.raw import PIXEL_FORMATS
from pconv_edge.errors import InputError, explaining_os_errors
from pconv_edge.progress import Progress
from pconv_edge.reports.content.stream_notes import StreamNotes
from pconv_edge.reports.render.drawing import draw
from pconv_edge.reports.render.recording import recording
from pconv_edge.resources import default_threads, share_threads
from pconv_edge.runtimes.bit_depth import with_scale
from pconv_edge.runtimes.detector import DEFAULT_CONF, DEFAULT_IOU, Detector, checked_manifest
from pconv_edge.runtimes.engines import most_side_by_side
from pconv_edge.runtimes.scheduler import detect_in_streams

Source = FilePath | int


@dataclass(frozen=True, eq=False)
class Prediction:
    source: str  # without any password
    frame: int  # counts from 0 within its source, dropped frames included
    capture_time: float  # when it was read, in seconds since 1970
    latency_ms: float  # from then until its detections were handed on
    dropped: int  # frames of its source so far
    detections: Detections
    class_names: list[str] = field(repr=False)
    image: Frame = field(repr=False)  # as it was read


_unfinished: WeakSet[Generator[Prediction, None, None]] = WeakSet()


@explaining_os_errors()
def predict(
    artifact: FilePath,
    sources: Source | Sequence[Source],
    *,
    progress: Progress | None = None,
    **keywords: Unpack[PredictOptions],
) -> Generator[Prediction, None, None]:
    """A prediction for each frame, as it comes. Live sources are read until the generator is closed."""
    options, progress, folder = resolve(PredictOptions, keywords), progress or Progress(), as_path(artifact)
    manifest = checked_manifest(folder)
    spec = with_scale(manifest.input, options.get("scale"))
    texts = list(map(_as_text, one_or_many(sources)))
    streams = find_streams(texts, _frame_format(options, wants_counts=spec.scale is not None), progress)
    for stream in streams:
        stream.is_live &= not options.get("no_drop")
    detectors = _open_detectors(folder, manifest, streams, options)
    notes = StreamNotes(streams, spec, options.get("tile", False), progress.note)
    _unfinished.add(predictions := _predictions(streams, detectors, notes, optional_path(options.get("draw"))))
    return predictions


@atexit.register
def _close_unfinished() -> None:
    """Later in Python's shutdown, their threads could no longer end, nor their videos be finished."""
    for predictions in list(_unfinished):
        if inspect.getgeneratorstate(predictions) != inspect.GEN_RUNNING:  # as in a daemon thread of the caller's
            predictions.close()


def _as_text(source: object) -> str:
    if not isinstance(source, str | int | os.PathLike):
        raise InputError(
            f"A source is a path, a URL or a camera's number; not this {type(source).__name__}. "
            "For a frame in memory, call a Detector."
        )
    return str(source) if isinstance(source, int) else os.fspath(source)


def _frame_format(options: PredictOptions, wants_counts: bool) -> FrameFormat:
    size, pixels = options.get("frame_size"), options.get("pixel_format")
    return FrameFormat(
        None if size is None else parse_size(sizes_as_text(size), "--frame-size"),
        None if pixels is None else parse_choices("--pixel-format", pixels, PIXEL_FORMATS)[0],
        wants_counts,
    )


def _open_detectors(folder: Path, manifest: Manifest, streams: list[Stream], options: PredictOptions) -> list[Detector]:
    """A live frame is answered soonest with all threads on it. Recordings go fastest with a detector on each core."""
    threads, device = options.get("threads") or default_threads(), options.get("device")
    most = most_side_by_side(manifest, device, threads)
    has_backlog = any(one.is_long if isinstance(one, Files) else not one.is_live for one in streams)
    count = options.get("detectors") or (most if has_backlog else min(len(streams), most))
    conf, iou = options.get("conf", DEFAULT_CONF), options.get("iou", DEFAULT_IOU)
    return [
        Detector(folder, manifest, own, conf, iou, device, scale=options.get("scale"), tile=options.get("tile", False))
        for own in share_threads(threads, count)
    ]


def _predictions(
    streams: list[Stream], detectors: list[Detector], notes: StreamNotes, draw_to: Path | None
) -> Generator[Prediction, None, None]:
    spec, class_names = detectors[0].input, detectors[0].class_names
    with explaining_os_errors(), ExitStack() as stack:
        for detector in detectors:
            stack.enter_context(detector)
        stack.callback(notes.sum_up)
        recorder = stack.enter_context(recording(draw_to, streams)) if draw_to else None
        for answer in stack.enter_context(closing(detect_in_streams(streams, detectors))):
            notes.add(answer)
            capture = answer.capture
            if recorder:
                recorder.add(answer, draw(spec.in_8_bits(capture.image), answer.found, class_names))
            yield Prediction(
                capture.source,
                capture.number or 0,
                capture.unix_time,
                answer.latency_ms,
                answer.dropped,
                answer.found,
                class_names,
                capture.image,
            )
