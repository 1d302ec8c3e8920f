"""Run passes on a small module, and compare whole outputs, borders included, with the module's own."""

import torch
from hypothesis import strategies as st
from torch import nn

from pconv_edge.export.graph.capture import capture
from pconv_edge.export.graph.nodes import aten, calls, editable, shape_of
from pconv_edge.export.passes.manager import apply_passes
from pconv_edge.export.passes.options import PASS_NAMES, PassOptions

seeds = st.integers(0, 2**16)
sizes = st.tuples(st.integers(1, 11), st.integers(1, 11))
BASICS = ("fold_masks", "fold_batchnorm", "split_to_slices")


class Function(nn.Module):
    def __init__(self, function, *layers):
        super().__init__()
        self.function, self.layers = function, nn.ModuleList(layers)

    def forward(self, x):
        return self.function(x, *self.layers)


def rewritten(module, example, *passes, **options):
    """The graph and each pass's record, after the basic passes and those named; "all" names every one."""
    for norm in module.modules():
        if isinstance(norm, nn.BatchNorm2d):
            for tensor in (*norm.parameters(), norm.running_mean):
                if tensor is not None:
                    nn.init.normal_(tensor)
            if norm.running_var is not None:
                nn.init.uniform_(norm.running_var, 0.2, 2)
    module.eval().requires_grad_(False)
    x = example if isinstance(example, torch.Tensor) else torch.randn(example)
    expected = module(x)
    graph = editable(capture(module, x))
    without = [name for name in PASS_NAMES if name not in BASICS + passes and "all" not in passes]
    records = {record.name: record for record in apply_passes(graph, PassOptions(without=without, **options)).records}
    torch.testing.assert_close(graph(x), expected, atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(module(x), expected, atol=0, rtol=0)  # the original is left as it was
    return graph, records


def weight_shapes(graph):
    return [shape_of(node.args[1]) for node in calls(graph, aten.conv2d.default)]
