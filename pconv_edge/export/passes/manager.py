"""Run the passes in order, and record what each one changed."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from torch.fx import GraphModule, Node

from pconv_edge.artifacts.head import Head
from pconv_edge.artifacts.manifest import PassRecord
from pconv_edge.export.graph.nodes import location_of
from pconv_edge.export.passes.detach_boxes import detach_boxes
from pconv_edge.export.passes.options import PASS_NAMES, PassOptions
from pconv_edge.runtimes.box_branch import BoxLayer

Pass = Callable[[GraphModule, PassOptions], tuple[int, str]]

HEAD_PASS = detach_boxes.__name__  # it changes the outputs, so it needs a detector's head and hands back its branches


@dataclass(frozen=True)
class Rewritten:
    records: list[PassRecord]
    box_branches: list[list[BoxLayer]]  # of each level, if the head became sparse


def apply_passes(network: GraphModule, options: PassOptions, head: Head | None = None) -> Rewritten:
    """Edits the network in place. `head` describes its outputs, if it is a whole detector."""
    branches: list[list[BoxLayer]] = []

    def detach(network: GraphModule, options: PassOptions) -> tuple[int, str]:
        detached, note = detach_boxes(network, head, options) if head else ([], "there is no head")
        branches.extend(detached)
        return len(detached), note

    passes = {name: detach if name == HEAD_PASS else _load(name) for name in PASS_NAMES}
    records = [_apply(name, rewrite, network, options) for name, rewrite in passes.items()]
    network.recompile()
    return Rewritten(records, branches)


def _load(name: str) -> Pass:
    rewrite: Pass = getattr(import_module(f"{__package__}.{name}"), name)
    return rewrite


def _apply(name: str, rewrite: Pass, network: GraphModule, options: PassOptions) -> PassRecord:
    before, reason = set(network.graph.nodes), options.why_left_out(name)
    count, note = (0, reason) if reason else rewrite(network, options)
    network.graph.eliminate_dead_code()
    new = [node for node in network.graph.nodes if node not in before]
    return PassRecord(name=name, rewrites=count, note=note, layers=_layers_of(new))


def _layers_of(nodes: list[Node]) -> list[str]:
    """The checkpoint's top-level layers. A stored tensor belongs to the layers that read it."""
    operations = (one for node in nodes for one in (node.users if node.op == "get_attr" else [node]))
    return list(dict.fromkeys(filter(None, (location_of(one).partition(".")[0] for one in operations))))
