"""Decode a raw head inside the graph, into the one table that Ultralytics' exports give."""

import torch
from torch import Tensor, nn
from torch.fx import GraphModule

from pconv_edge.artifacts.manifest import Manifest
from pconv_edge.export.graph.planar import with_channels_first
from pconv_edge.runtimes.postprocess import MAX_DETECTIONS

# From the left, top, right and bottom distances to a box: as its centre and size, or as its corners.
TO_CENTRE_AND_SIZE = [[-0.5, 0, 0.5, 0], [0, -0.5, 0, 0.5], [1, 0, 1, 0], [0, 1, 0, 1]]
TO_CORNERS = [[-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]


class DecodedNetwork(nn.Module):
    """A box is linear in its distances, and they in their bins' shares, so one matrix for each level does it all."""

    def __init__(self, network: GraphModule, manifest: Manifest, channels_last: bool) -> None:
        super().__init__()
        head, size = manifest.output, manifest.input
        assert head.decoded
        self.network = network if channels_last else with_channels_first(network)
        self.head, self.channels_last, self.class_count = head, channels_last, len(manifest.classes)
        self.training = False  # a captured graph refuses eval()
        unit = torch.tensor([size.width, size.height] * 2 if head.decoded.box_unit == "fractions" else [1] * 4)
        from_distances = torch.tensor(TO_CORNERS if head.nms_free else TO_CENTRE_AND_SIZE)
        from_bins = torch.kron(from_distances, torch.arange(head.box_bins) if head.box_bins > 1 else torch.ones(1))
        for stride in head.strides:
            rows, columns = (torch.arange(side // stride) + 0.5 for side in (size.height, size.width))
            centres = torch.cartesian_prod(rows, columns).flip(1)
            offsets = torch.cat([centres, centres if head.nms_free else 0 * centres], dim=1) * stride / unit
            matrix = from_bins.T * stride / unit
            self.register_buffer(f"matrix_{stride}", (matrix if channels_last else matrix.T[None]).contiguous())
            self.register_buffer(f"offsets_{stride}", (offsets if channels_last else offsets.T)[None].contiguous())

    def forward(self, images: Tensor) -> tuple[Tensor]:
        cells, values = (1, 2) if self.channels_last else (2, 1)  # the axes
        levels = self.head.by_level(self.network(images))
        logits = torch.cat([level.scores.flatten(cells, cells + 1) for level in levels], cells)
        boxes = torch.cat(
            [self._boxes(one.boxes, stride) for one, stride in zip(levels, self.head.strides, strict=True)], cells
        )
        if self.head.nms_free:
            return (self._best_rows(boxes.movedim(cells, 1), logits.movedim(cells, 1)),)
        table = torch.cat([boxes, logits.sigmoid()], values)
        return (table.mT if self.channels_last else table,)

    def _boxes(self, raw: Tensor, stride: int) -> Tensor:
        bins, matrix, offsets = (
            self.head.box_bins,
            *(self.get_buffer(f"{one}_{stride}") for one in ("matrix", "offsets")),
        )
        if self.channels_last:
            shares = raw.reshape(1, -1, bins).softmax(2) if bins > 1 else raw
            return shares.reshape(1, -1, 4 * bins) @ matrix + offsets
        shares = raw.reshape(1, 4, bins, -1).softmax(2) if bins > 1 else raw
        return matrix @ shares.reshape(1, 4 * bins, -1) + offsets

    def _best_rows(self, boxes: Tensor, logits: Tensor) -> Tensor:
        best, places = logits.flatten().topk(min(MAX_DETECTIONS, logits.numel()))
        cells = places.div(self.class_count, rounding_mode="trunc")
        classes = (places - cells * self.class_count).float()
        return torch.cat([boxes[0].index_select(0, cells), best.sigmoid()[:, None], classes[:, None]], dim=1)[None]
