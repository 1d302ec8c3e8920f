"""Turn each split into slices. ONNX's Split changed in opset 18 and cannot be lowered to 17."""

from itertools import accumulate

from torch.fx import GraphModule

from pconv_edge.export.graph.nodes import arguments, aten, calls, rebuilding
from pconv_edge.export.passes.options import PassOptions


def split_to_slices(network: GraphModule, options: PassOptions) -> tuple[int, str]:
    splits = calls(network, aten.chunk.default, aten.split.Tensor, aten.split_with_sizes.default)
    for split in splits:
        given = arguments(split)
        edges = [0, *accumulate(piece.shape[given["dim"]] for piece in split.meta["val"])]
        for piece in list(split.users):  # each picks one item of the split's list
            index = piece.args[1]
            assert isinstance(index, int)
            with rebuilding(network, piece) as builder:
                builder.replace(builder.slice(given["self"], given["dim"], edges[index], edges[index + 1]))
    return len(splits), "replaced each split with slices, for ONNX opset 17" if splits else "nothing is split"
