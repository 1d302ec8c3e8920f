"""Capture a checkpoint's network as one graph."""

import torch
from torch import Tensor, nn
from torch.export import ExportedProgram

from pconv_edge.artifacts.manifest import InputSpec
from pconv_edge.export.graph.functional import functionalised


class CameraNetwork(nn.Module):
    """An untouched network between an artifact's two ends: a uint8 frame in, and channels last throughout."""

    mix: Tensor

    def __init__(self, network: nn.Module, channels: int, spec: InputSpec) -> None:
        super().__init__()
        self.network = network
        # One matrix scales to 0…1, and turns BGR into RGB or repeats gray.
        mix = torch.ones(channels, 1) if spec.colour == "gray" else torch.eye(3).flip(0)
        self.register_buffer("mix", (mix / 255)[..., None, None])

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        outputs = self.network(torch.conv2d(image.float().permute(0, 3, 1, 2), self.mix))
        return tuple(output.permute(0, 2, 3, 1) for output in outputs)


def blank_frame(spec: InputSpec) -> Tensor:
    return torch.zeros(spec.shape, dtype=getattr(torch, spec.dtype))


def capture(network: nn.Module, example: Tensor) -> ExportedProgram:
    program = functionalised(torch.export.export(network, (example,)))
    for node in program.graph.nodes:
        node.meta.pop("stack_trace", None)  # paths of this machine, in a file that is made to be copied
    return program
