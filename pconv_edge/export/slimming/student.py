"""The network that is being slimmed: a graph whose convolutions each own their weights."""

from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor
from torch.fx import GraphModule, Node

from pconv_edge.artifacts.head import Head
from pconv_edge.artifacts.manifest import InputSpec
from pconv_edge.export.graph.capture import blank_frame, capture
from pconv_edge.export.graph.conv import convs
from pconv_edge.export.graph.nodes import arguments, aten, calls, editable, ending_in, outputs_of, rebuilding, shape_of
from pconv_edge.export.passes.manager import apply_passes
from pconv_edge.export.passes.options import PASS_NAMES, PassOptions

# These leave plain convolutions with whole feature maps between them. The other passes suit one engine, and run later.
PREPARING_PASSES = (
    "fold_masks",
    "fold_batchnorm",
    "split_to_slices",
    "fold_input",
    "merge_pairs",
    "crop_kernels",
    "join_blades",
    "split_filters",
)


@dataclass(frozen=True)
class Student:
    network: GraphModule
    head: Head

    @classmethod
    def of_reference(cls, model: Path, head: Head, options: PassOptions) -> "Student":
        network = editable(torch.export.load(model))
        later = tuple(name for name in PASS_NAMES if name not in PREPARING_PASSES)
        apply_passes(network, options.model_copy(update={"without": later}))
        for node, conv in convs(network):  # gives it a bias, and weights that no other layer shares
            with rebuilding(network, node) as builder:
                builder.replace(conv.build(builder))
        return cls(network, head).with_levels(head.strides)

    @classmethod
    def load(cls, model: Path, head: Head) -> "Student":
        return cls(editable(torch.export.load(model)), head).with_levels(head.strides)

    def save(self, model: Path, spec: InputSpec) -> None:
        program = capture(self.network, blank_frame(spec))
        # Capturing forgets which layer a convolution came from, and INT8 keeps layers in float by that name.
        captured = program.graph.find_nodes(op="call_function", target=aten.conv2d.default)
        for new, old in zip(captured, calls(self.network, aten.conv2d.default), strict=True):
            new.meta["nn_module_stack"] = old.meta.get("nn_module_stack", {})
        torch.export.save(program, model)

    def with_levels(self, strides: list[int]) -> "Student":
        """Without the other head levels, and without any node or weight that nothing reads."""
        by_stride = dict(zip(self.head.strides, self.head.by_level(outputs_of(self.network)), strict=True))
        network = ending_in(self.network, [output for stride in strides for output in by_stride[stride]])
        return Student(network, Head.dense(strides, self.head.box_bins, self.head.nms_free))

    @property
    def convs(self) -> list[Node]:
        return [node for node in self.network.graph.nodes if has_own_weights(node)]

    def weights_of(self, conv: Node) -> tuple[Tensor, Tensor]:
        weight, bias = (self.network.get_buffer(name) for name in weight_names(conv))
        return weight, bias

    def set_weights(self, conv: Node, weight: Tensor, bias: Tensor) -> None:
        for name, tensor in zip(weight_names(conv), (weight, bias), strict=True):
            self.network.register_buffer(name, tensor.detach().float().contiguous().clone())


def has_own_weights(node: Node) -> bool:
    stored = node.all_input_nodes[1:]
    return node.target is aten.conv2d.default and len(stored) == 2 and all(one.op == "get_attr" for one in stored)


def weight_names(conv: Node) -> list[str]:
    return [str(stored.target) for stored in conv.all_input_nodes[1:]]


def is_dense(node: Node) -> bool:
    """A convolution in which every filter reads every channel."""
    return has_own_weights(node) and arguments(node)["groups"] == 1


def is_depthwise(node: Node) -> bool:
    if not has_own_weights(node):
        return False
    return bool(1 < arguments(node)["groups"] == shape_of(node)[1] == shape_of(node.all_input_nodes[0])[1])
