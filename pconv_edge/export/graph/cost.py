"""Parameters and arithmetic of a captured graph."""

import math

from torch.fx import GraphModule, Node

from pconv_edge.export.graph.conv import Conv
from pconv_edge.export.graph.nodes import arguments, aten, constant, location_of, shape_of, source_of
from pconv_edge.export.inspection.findings import Cost

NOT_LEARNED = (".mask", ".running_mean", ".running_var")


def multiply_adds(operation: Node | Conv) -> int:
    """Of a node, or of a convolution that a pass is considering. Only convolutions and matrix products count."""
    if isinstance(operation, Conv):
        return operation.weight.numel() * math.prod(operation.size)
    if operation.target is aten.conv2d.default:
        return math.prod(shape_of(arguments(operation)["weight"])) * math.prod(shape_of(operation)[2:])
    if operation.target is aten.matmul.default:
        return math.prod(shape_of(operation)) * shape_of(source_of(operation))[-1]
    return 0


def cost_of(graph: GraphModule, scope: str = "") -> Cost:
    """Of the checkpoint's modules whose location starts with `scope`."""
    stored: dict[str, int] = {}
    work = 0
    for node in graph.graph.nodes:
        location = location_of(node)
        if node.op != "call_function" or not location or not f"{location}.".startswith(scope):
            continue
        for source in node.all_input_nodes:
            tensor = constant(graph, source)
            if tensor is not None and not str(source.target).endswith(NOT_LEARNED):
                stored[str(source.target)] = tensor.numel()
        work += multiply_adds(node)
    return Cost(sum(stored.values()), 2 * work)
