"""Run a frame's tiles side by side. A small network uses a core each better than it shares them all."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

from pconv_edge.data.detections import Detections
from pconv_edge.data.frames import Frame
from pconv_edge.runtimes.network import Network


class TilePool:
    def __init__(self, whole: Network, open_network: Callable[[int], Network], threads_each: Sequence[int]) -> None:
        """`whole` has all the threads, and takes the frames that have too few tiles to share out."""
        self._whole, self._open_network, self._threads_each = whole, open_network, threads_each
        self._idle: SimpleQueue[Network] = SimpleQueue()
        self._executor: ThreadPoolExecutor | None = None

    def detect(self, tiles: Sequence[Frame], conf: float, iou: float) -> list[Detections]:
        def in_tile(network: Network, tile: Frame) -> Detections:
            placement = network.letterbox.fill(tile)
            return network.detections(network.engine.run(), placement, conf, iou)

        def on_an_idle_one(tile: Frame) -> Detections:
            network = self._idle.get()
            try:
                return in_tile(network, tile)
            finally:
                self._idle.put(network)

        if not 1 < len(self._threads_each) <= len(tiles):
            return [in_tile(self._whole, tile) for tile in tiles]
        if self._executor is None:
            for threads in self._threads_each:
                self._idle.put(self._open_network(threads))
            self._executor = ThreadPoolExecutor(len(self._threads_each))
        return list(self._executor.map(on_an_idle_one, tiles))
