"""Crop each kernel to the box around its nonzero taps, and move its padding to match.

A published pinwheel mask is much smaller than its kernel: at a ratio of 0.5, a 5×5 has five taps within 3×3.
"""

from collections import Counter

from torch.fx import GraphModule

from pconv_edge.export.graph.conv import convs
from pconv_edge.export.graph.nodes import rebuilding
from pconv_edge.export.passes.options import PassOptions


def crop_kernels(network: GraphModule, options: PassOptions) -> tuple[int, str]:
    crops: Counter[str] = Counter()
    for node, conv in convs(network):
        cropped = conv.cropped()
        if cropped.kernel != conv.kernel:
            crops["{}×{} to {}×{}".format(*conv.kernel, *cropped.kernel)] += 1
            with rebuilding(network, node) as builder:
                builder.replace(cropped.build(builder))
    done = ", ".join(f"{count} from {sizes}" for sizes, count in crops.items())
    return crops.total(), f"cropped {done}" if crops else "no kernel has only zeros along an edge"
