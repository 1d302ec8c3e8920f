"""Describe a checkpoint, and what export would do to it."""

from torch import nn

from pconv_edge.artifacts.spec import ArtifactSpec
from pconv_edge.export.graph.capture import CameraNetwork, blank_frame, capture
from pconv_edge.export.graph.cost import cost_of
from pconv_edge.export.graph.nodes import editable
from pconv_edge.export.inspection.findings import Findings
from pconv_edge.export.inspection.manifest_fields import describe_input, describe_output, describe_source
from pconv_edge.export.inspection.model_summary import describe_pinwheel, pinwheels_of
from pconv_edge.export.passes.manager import apply_passes
from pconv_edge.export.request import ExportRequest
from pconv_edge.models.checkpoint import open_checkpoint
from pconv_edge.models.layers import MaskedConv2d
from pconv_edge.progress import Progress


def inspect_checkpoint(request: ExportRequest, progress: Progress) -> Findings:
    progress.update("Opening the checkpoint")
    checkpoint = open_checkpoint(request.checkpoint, request.nms_free, request.code, request.model_yaml, request.size)
    spec, network = describe_input(checkpoint, request), checkpoint.network
    pinwheels = pinwheels_of(network)
    # The blocks that hold the masked convolutions, since their BatchNorm ends up in the same weights.
    blocks = [
        name.rpartition(".")[0] if isinstance(module, MaskedConv2d) else name for name, module in pinwheels.items()
    ]
    scopes = {f"layer {block}": f"{block}." for block in blocks} | {"whole model": ""}

    progress.update("Trying the passes")
    graph = editable(capture(CameraNetwork(network, checkpoint.channels, spec), blank_frame(spec)))
    before = {name: cost_of(graph, scope) for name, scope in scopes.items()}
    onnx = ArtifactSpec(format="onnx", input_size=(spec.height, spec.width))
    passes = apply_passes(graph, request.pass_options_for(onnx), describe_output(checkpoint)).records

    layers = [(str(layer.f), type(layer).__name__, _parameters(layer)) for layer in checkpoint.layers]
    # Of a head with two sets of branches, only one is exported.
    layers[-1] = *layers[-1][:2], _parameters(network) - sum(count for _, _, count in layers[:-1])
    return Findings(
        source=describe_source(checkpoint, request),
        classes=checkpoint.classes,
        input=spec,
        output=describe_output(checkpoint),
        layers=layers,
        pinwheels=[describe_pinwheel(location, module) for location, module in pinwheels.items()],
        passes=passes,
        costs={name: (before[name], cost_of(graph, scope)) for name, scope in scopes.items()},
    )


def _parameters(module: nn.Module) -> int:
    return sum(parameter.numel() for parameter in module.parameters())
