"""What the manifest says about a checkpoint: its origin, its input and its outputs."""

from typing import Literal

from pconv_edge.artifacts.head import Head
from pconv_edge.artifacts.manifest import InputSpec, RebuiltClass, Source
from pconv_edge.export.request import ExportRequest
from pconv_edge.models.checkpoint import Checkpoint
from pconv_edge.models.recognise import AUTHORS
from pconv_edge.storage import hash_file


def describe_source(checkpoint: Checkpoint, request: ExportRequest) -> Source:
    return Source(
        name=request.checkpoint.name,
        sha256=hash_file(request.checkpoint),
        companions_sha256=request.companions_sha256(),
        saved_by_ultralytics=checkpoint.saved_by,
        from_code=request.code is not None and all(ours == AUTHORS for _, ours in checkpoint.rebuilt),
        training_map50=checkpoint.training_map50,
        notes=checkpoint.notes,
        rebuilt=[
            RebuiltClass(original=original, rebuilt_as=ours, count=count)
            for (original, ours), count in checkpoint.rebuilt.items()
        ],
    )


def describe_input(checkpoint: Checkpoint, request: ExportRequest) -> InputSpec:
    height, width = checkpoint.input_size
    made_gray = request.gray and checkpoint.channels == 3
    colour: Literal["gray", "BGR"] = "gray" if made_gray or checkpoint.channels == 1 else "BGR"
    return InputSpec(height=height, width=width, colour=colour, from_colour_model=made_gray, scale=request.scale)


def describe_output(checkpoint: Checkpoint) -> Head:
    return Head.dense(checkpoint.strides, checkpoint.box_bins, checkpoint.nms_free)
