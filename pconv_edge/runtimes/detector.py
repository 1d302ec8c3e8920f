"""An artifact, ready to find targets in frames."""

import logging
import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from pconv_edge.artifacts.manifest import Manifest, read_manifest
from pconv_edge.data.detections import Detections
from pconv_edge.data.frames import Frame, shrinking
from pconv_edge.errors import InputError
from pconv_edge.resources import default_threads, share_threads
from pconv_edge.runtimes.bit_depth import DepthCheck, with_scale
from pconv_edge.runtimes.clipping import ClippingWarning
from pconv_edge.runtimes.engines import Engine, most_side_by_side
from pconv_edge.runtimes.heads import HeadOutputs
from pconv_edge.runtimes.network import Network
from pconv_edge.runtimes.preprocess import checked_frame
from pconv_edge.runtimes.tiles.layout import lay_out
from pconv_edge.runtimes.tiles.merge import LEAST_PART_SCORE, merge
from pconv_edge.runtimes.tiles.pool import TilePool

DEFAULT_CONF = 0.25  # Ultralytics' defaults
DEFAULT_IOU = 0.7

warn = logging.getLogger("pconv_edge").warning


class Detector:
    """Call it with a frame. Threads may share it and then take turns; to run side by side, give each its own.

    It is a context manager, which frees the engine and its memory at the end of the block.
    """

    def __init__(
        self,
        folder: Path,
        manifest: Manifest,
        threads: int | None = None,
        conf: float = DEFAULT_CONF,
        iou: float = DEFAULT_IOU,
        device: str | None = None,
        *,
        scale: str | Sequence[float] | None = None,
        tile: bool = False,
        check_frames: bool = False,
    ) -> None:
        if not (0 <= conf <= 1 and 0 <= iou <= 1):
            raise InputError(f"conf and iou must lie between 0 and 1, not {conf} and {iou}.")
        if threads is not None and threads < 1:
            raise InputError(f"threads must be at least 1, not {threads}.")
        self.manifest = manifest
        self.conf = conf
        self.iou = iou
        self.input = with_scale(manifest.input, scale)
        self._depth_check = DepthCheck(self.input.scale, manifest.input.scale) if check_frames else None
        self._clipping_warning = ClippingWarning(warn) if check_frames else None
        self._must_mention_gray = check_frames and manifest.input.from_colour_model
        self._buffers_lock = threading.Lock()  # the input and the outputs are the same arrays in every call
        threads, open_network = threads or default_threads(), partial(Network, folder, manifest, device=device)
        self._open_network: Network | None = open_network(threads)
        threads_each = share_threads(threads, most_side_by_side(manifest, device, threads))
        self._tile_pool = TilePool(self._network, open_network, threads_each) if tile else None

    @classmethod
    def load(
        cls,
        artifact: str | os.PathLike[str],
        threads: int | None = None,
        conf: float = DEFAULT_CONF,
        iou: float = DEFAULT_IOU,
        device: str | None = None,
        scale: str | Sequence[float] | None = None,
        tile: bool = False,
    ) -> "Detector":
        """Open an artifact's folder, after checking its files against their hashes.

        `scale` replaces the artifact's own, and is written as for --scale. With "none", frames are uint8.
        With `tile`, a frame that is larger than the input is cut into overlapping tiles, and not shrunk.
        """
        folder = Path(artifact)
        manifest = checked_manifest(folder)
        return cls(folder, manifest, threads, conf, iou, device, scale=scale, tile=tile, check_frames=True)

    @classmethod
    def for_files(
        cls,
        artifact: str | os.PathLike[str],
        threads: int | None = None,
        conf: float = DEFAULT_CONF,
        iou: float = DEFAULT_IOU,
        device: str | None = None,
        tile: bool = False,
    ) -> "Detector":
        """For frames read from files at their true depth: 8-bit ones are left as they are, and deeper ones scaled."""
        folder = Path(artifact)
        return cls(folder, checked_manifest(folder), threads, conf, iou, device, tile=tile)

    def __enter__(self) -> "Detector":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the engine, once a call in another thread has ended."""
        with self._buffers_lock:
            self._open_network = self._tile_pool = None

    @property
    def engine(self) -> Engine:
        return self._network.engine

    @property
    def class_names(self) -> list[str]:
        return self.manifest.classes

    def __call__(self, frame: Frame) -> Detections:
        """Find targets in a frame of any size: H×W, BGR or BGRA; uint8, or the camera's counts if it has a scale."""
        return self.in_stages(frame, lambda: None)

    def in_stages(self, frame: Frame, between: Callable[[], None]) -> Detections:
        """The same, with a call after preprocessing and one after inference, so that the stages can be timed."""
        with self._buffers_lock:
            frame = self._checked(frame)
            pixels, scale = self.input.in_8_bits(frame), self.input.scale
            is_clipped = scale is not None and scale.clips_most_of(frame)
            if self._tile_pool and shrinking(frame.shape, self.input.size) > 1:
                found = self._in_tiles(self._tile_pool, pixels, between)
            else:
                found = self._in_one_piece(pixels, between)
            if scale and is_clipped and self._clipping_warning:
                self._clipping_warning(frame, scale)
            return replace(found, clipped=True) if is_clipped else found

    def head_outputs(self, frame: Frame) -> HeadOutputs:
        """All that the model gives for a frame, before any threshold."""
        with self._buffers_lock:
            return self._network.head_outputs(self.input.in_8_bits(self._checked(frame)))

    @property
    def _network(self) -> Network:
        if self._open_network is None:
            raise InputError("This Detector is closed. Use it inside its `with` block, or load it again.")
        return self._open_network

    def _checked(self, given: object) -> Frame:
        frame = checked_frame(given)
        if self._depth_check:
            self._depth_check(frame)
        if self._must_mention_gray and frame.shape[2:] == (3,):
            self._must_mention_gray = False
            warn("This artifact was made with --gray: colour frames are converted.")
        return frame

    def _in_one_piece(self, pixels: Frame, between: Callable[[], None]) -> Detections:
        network = self._network
        placement = network.letterbox.fill(pixels)
        between()
        outputs = network.engine.run()
        between()
        return network.detections(outputs, placement, self.conf, self.iou)

    def _in_tiles(self, pool: TilePool, pixels: Frame, between: Callable[[], None]) -> Detections:
        layout = lay_out(pixels.shape[:2], self.input.size)
        tiles = [pixels[tile.top : tile.bottom, tile.left : tile.right] for tile in layout.tiles]
        between()
        per_tile = pool.detect(tiles, min(self.conf, LEAST_PART_SCORE), self.iou)
        between()
        return merge(per_tile, layout).above(self.conf)


def checked_manifest(folder: Path) -> Manifest:
    manifest = read_manifest(folder)
    manifest.check_files(folder)
    return manifest
