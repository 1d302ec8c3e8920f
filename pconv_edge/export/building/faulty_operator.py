"""After an artifact has failed in FP32, find an operator that its format cannot take, and a format that can."""

import pkgutil
import tempfile
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.fx import Node, map_arg

from pconv_edge.artifacts.manifest import read_manifest
from pconv_edge.artifacts.spec import Precision
from pconv_edge.export.formats import FORMATS, Format
from pconv_edge.export.graph.capture import blank_frame
from pconv_edge.export.graph.nodes import aten, editable, location_of
from pconv_edge.export.jobs import ArtifactJob
from pconv_edge.export.passes.fold_masks import fold_masks
from pconv_edge.export.quantization.annotation import DATA_MOVERS, INTEGER_OPERATORS, is_attention
from pconv_edge.export.quantization.calibration import Watcher
from pconv_edge.models.own_forward import tensors_in
from pconv_edge.progress import Progress
from pconv_edge.runtimes.engines import ENGINES, Setup

# Every format takes these, or a pass replaces them.
USUAL = {*DATA_MOVERS, *INTEGER_OPERATORS, aten.to.dtype, aten.batch_norm.default}
USUAL |= {aten.chunk.default, aten.split.Tensor, aten.split_with_sizes.default}


def name_operator(job: ArtifactJob, progress: Progress) -> str | None:
    """Sentences with the remedy, if one operator alone fails to convert."""
    source, entry = read_manifest(job.source), FORMATS[job.planned.format]
    network, values = editable(torch.export.load(job.source / source.model_file)), dict[Node, Any]()
    fold_masks(network, job.passes)  # what it computes reaches no converter
    with torch.no_grad():
        Watcher(network, values.__setitem__).run(blank_frame(source.input))
    written_as = FORMATS[entry.source.format] if entry.source else entry
    unusual = {node.target: node for node in reversed(network.graph.nodes) if _is_unusual(node)}
    for node in reversed(unusual.values()):
        progress.update(f"{job.planned.name}: looking for an operator that cannot be converted")
        if not _converts(alone := _Alone(node, values), written_as):
            others = (one for one in FORMATS.values() if not (one.source or one is written_as or one.why_missing()))
            other = next((one.name for one in others if _converts(alone, one)), None)
            remedy = (
                f"{other} takes it, so use --formats {other}"
                if other
                else "No format here takes it, so replace that layer"
            )
            return f"{entry.name} cannot take the operator {node.target} of layer {location_of(node)}. {remedy}"
    return None


def _is_unusual(node: Node) -> bool:
    is_operator = isinstance(node.target, torch._ops.OpOverload) and bool(node.all_input_nodes)
    return is_operator and node.target not in USUAL and not is_attention(node)


class _Alone(nn.Module):
    """One operator. Its first input is the module's, and the others are constants."""

    def __init__(self, node: Node, values: dict[Node, Any]) -> None:
        super().__init__()
        self.node, self.example, self.training = node, values[node.all_input_nodes[0]], False
        for other in node.all_input_nodes[1:]:
            self.register_buffer(other.name, values[other].detach())

    def forward(self, features: Tensor) -> tuple[Tensor]:
        node: Any = self.node

        def read(one: Node) -> Tensor:
            return features if one is node.all_input_nodes[0] else self.get_buffer(one.name)

        return (next(tensors_in(node.target(*map_arg(node.args, read), **map_arg(node.kwargs, read)))).float(),)


def _converts(alone: _Alone, entry: Format) -> bool:
    example = alone.example.detach().contiguous()
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, entry.model_file)
        try:
            pkgutil.resolve_name(entry.writer)(alone, {"features": example}, ["result"], path, Precision.fp32)
            ENGINES[entry.name].load()(path, {"features": example.numpy()}, ["result"], Setup(threads=1)).run()
        except Exception:  # each converter has exception types of its own
            return False
    return True
