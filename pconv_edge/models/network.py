"""A YOLO detector that stops at its raw head."""

from typing import Any

from torch import Tensor, nn


class RawHeadNetwork(nn.Module):
    """A checkpoint's layers, unchanged, up to each level's class logits and box distances.

    Decoding is left to the host: in the graph it needs TopK, Mod and int64, which NPUs refuse.
    """

    def __init__(self, layers: list[Any], head: Any, nms_free: bool) -> None:
        super().__init__()
        self.model = nn.ModuleList(layers)
        self.score_branches = head.one2one_cv3 if nms_free else head.cv3
        self.box_branches = head.one2one_cv2 if nms_free else head.cv2
        self.head_inputs = list(head.f)

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        """Scores then boxes, level by level, each 1×C×H×W."""
        outputs: list[Any] = []
        layer: Any
        for layer in self.model:
            available, source = outputs or [image], layer.f
            result = layer(available[source] if isinstance(source, int) else [available[i] for i in source])
            # Forks mark a whole backbone in one row like this. Its maps fill the slots up to the row's own number.
            is_backbone = getattr(layer, "backbone", None) is True
            outputs += [*[None] * (layer.i + 1 - len(outputs) - len(result)), *result] if is_backbone else [result]
        levels = zip(self.head_inputs, self.score_branches, self.box_branches, strict=True)
        return tuple(branch(outputs[source]) for source, *branches in levels for branch in branches)
