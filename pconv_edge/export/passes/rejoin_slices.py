"""cat(x[:a], x[a:], y) → cat(x, y). C2f halves a map, and later concatenates the halves again."""

from torch.fx import GraphModule

from pconv_edge.export.graph.nodes import aten, calls, channel_parts, channel_range, rebuilding, shape_of, source_of
from pconv_edge.export.passes.options import PassOptions


def rejoin_slices(network: GraphModule, options: PassOptions) -> tuple[int, str]:
    rejoined = 0
    for concat in calls(network, aten.cat.default):
        parts = channel_parts(concat)
        if len(parts) < 2 or not (channel_range(parts[0]) and source_of(parts[0]) in parts[1].all_input_nodes):
            continue
        whole = source_of(parts[0])
        if [*channel_range(parts[0]), *channel_range(parts[1])] == list(range(shape_of(whole)[1])):
            with rebuilding(network, concat) as builder:
                builder.replace(builder.concat([whole, *parts[2:]]))
            rejoined += 1
    return (
        rejoined,
        "concatenated whole maps in place of their halves" if rejoined else "no map is halved and concatenated again",
    )
