"""Give a graph the ends that Ultralytics, NCNN and Hailo work with: floats from 0 to 1, and channels first."""

import torch
from torch.fx import GraphModule, Node

from pconv_edge.artifacts.manifest import InputSpec
from pconv_edge.export.graph.conv import Conv
from pconv_edge.export.graph.nodes import Builder, aten, calls, ending_in, outputs_of, rebuilding, source_of

GRAY_OF_RGB = (0.299, 0.587, 0.114)  # OpenCV's weights


def take_planar_floats(network: GraphModule, spec: InputSpec) -> None:
    """The graph then starts with a matrix that turns such floats into the camera's values, for `fold_input`."""
    graph = network.graph
    [image] = graph.find_nodes(op="placeholder")
    [planes] = (user for user in calls(network, aten.to.dtype)[0].users if user.target is aten.permute.default)
    with graph.inserting_before(image):
        images = graph.placeholder(spec.name)
    images.meta["val"] = torch.empty(spec.shape, device="meta")
    channels = spec.as_from_camera().channels
    with rebuilding(network, planes) as builder:
        frame = builder.call(
            aten.to.dtype, images if channels == spec.channels else _gray(builder, images), torch.float32
        )
        to_camera = 255 * torch.eye(channels).flip(0)[..., None, None]
        builder.replace(Conv(frame, to_camera, torch.zeros(channels), (spec.height, spec.width)).build(builder))
    for node in reversed(_made_from(image)):
        graph.erase_node(node)
    graph.set_codegen(torch.fx.graph.CodeGen())  # the captured one still names the old input


def _gray(builder: Builder, images: Node) -> Node:
    red, green, blue = (
        builder.call(aten.mul.Tensor, builder.slice(images, 1, index, index + 1), weight)
        for index, weight in enumerate(GRAY_OF_RGB)
    )
    return builder.call(aten.add.Tensor, builder.call(aten.add.Tensor, red, green), blue)


def _made_from(node: Node) -> list[Node]:
    return [node, *(later for user in node.users for later in _made_from(user))]


def with_channels_first(network: GraphModule) -> GraphModule:
    """Every output ends in a move to channels last, which this copy leaves out."""
    return ending_in(network, list(map(source_of, outputs_of(network))))
