"""Choose the cuts that save a given time for the least harm."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray
from torch.fx import Node

from pconv_edge.export.graph.nodes import source_of
from pconv_edge.export.slimming.channels import Channels, Ids
from pconv_edge.export.slimming.cuts import Cuts
from pconv_edge.export.slimming.importance import Importance
from pconv_edge.export.slimming.student import Student
from pconv_edge.export.slimming.time_model import TimeModel

BLOCK = 16  # engines compute this many channels at once, so removing fewer saves nothing


@dataclass(frozen=True)
class _Offer:
    cuts: Cuts
    harm: float


class _Reader:
    """A convolution's inputs. One that the others predict does little harm, since the refit makes up for it."""

    def __init__(self, conv: Node, importance: Importance) -> None:
        self._weights = importance.harm_per_variance[conv]
        self._precision = np.linalg.inv(importance.moments[conv].covariance)

    def harms(self) -> NDArray[np.float64]:
        """1 / precision[c, c] is the variance of c that the remaining channels leave unexplained."""
        return np.asarray(self._weights / np.maximum(self._precision.diagonal(), 1e-30))

    def remove(self, position: int) -> float:
        harm, column = float(self.harms()[position]), self._precision[position].copy()
        self._precision -= np.outer(column, column / column[position])
        return harm


def choose_cuts(student: Student, channels: Channels, importance: Importance, saving: float) -> Cuts:
    """The best offer is taken until `saving` is reached. Each series of offers is taken in its own order."""
    series = [_blocks(group, channels, importance) for group in channels.groups]
    series += [iter([_Offer(Cuts(branches=frozenset([node])), harm)]) for node, harm in importance.branch_harm.items()]
    model, chosen, order = TimeModel(student, channels), Cuts(), count()
    time = model.time(chosen)
    goal = time - saving
    heap: list[tuple[float, int, _Offer, Iterator[_Offer]]] = []

    def push(offer: _Offer | None, later: Iterator[_Offer]) -> None:
        if offer and (saved := time - model.time(chosen | offer.cuts)) > 0:
            heapq.heappush(heap, (offer.harm / saved, next(order), offer, later))

    for offers in series:
        push(next(offers, None), offers)
    while heap and time > goal:
        price, _, offer, later = heapq.heappop(heap)
        after = model.time(chosen | offer.cuts)
        if offer.harm > 1.01 * price * (time - after):  # the cuts since it was priced have taken some of its saving
            push(offer, later)
        else:
            chosen, time = chosen | offer.cuts, after
            push(next(later, None), later)
    return chosen


def _blocks(group: Ids, channels: Channels, importance: Importance) -> Iterator[_Offer]:
    """Its least harmful channels, a block at a time, down to half of them."""
    readers = []
    for conv in importance.moments:
        ids = channels.ids[source_of(conv)]
        if (positions := np.flatnonzero(np.isin(ids, group))).size:
            readers.append((_Reader(conv, importance), positions, np.searchsorted(group, ids[positions])))
    is_left = np.ones(len(group), bool)
    while (goal := (int(is_left.sum()) - 1) // BLOCK * BLOCK) >= max(BLOCK, len(group) // 2):
        removed, harm = [], 0.0
        while is_left.sum() > goal:
            harms = np.zeros(len(group))
            for reader, positions, members in readers:
                np.add.at(harms, members, reader.harms()[positions])
            member = int(np.where(is_left, harms, np.inf).argmin())
            harm += sum(
                reader.remove(one) for reader, positions, members in readers for one in positions[members == member]
            )
            is_left[member] = False
            removed.append(int(group[member]))
        yield _Offer(Cuts(channels=frozenset(removed)), harm)
