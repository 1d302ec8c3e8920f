"""Layers, heads and models in the manner of public forks. Tests give this file to --code."""

import torch
import torch.nn.functional as F
from torch import nn
from ultralytics.nn.modules import DFL, Conv, Detect
from ultralytics.nn.tasks import DetectionModel
from ultralytics.utils.tal import dist2bbox, make_anchors


class RenamedPConv(nn.Module):
    def __init__(self, c1, c2, k=3):
        super().__init__()
        self.pads = nn.ModuleList(map(nn.ZeroPad2d, [(k, 0, 1, 0), (0, k, 0, 1), (0, 1, k, 0), (1, 0, 0, k)]))
        self.horizontal, self.vertical = Conv(c1, c2 // 4, (1, k), p=0), Conv(c1, c2 // 4, (k, 1), p=0)
        self.fuse = Conv(c2, c2, 2, p=0)

    def forward(self, x):
        blades = [self.horizontal, self.horizontal, self.vertical, self.vertical]
        return self.fuse(torch.cat([blade(pad(x)) for blade, pad in zip(blades, self.pads, strict=True)], 1))


class PartialConv(nn.Module):
    """FasterNet's, which writes into its input."""

    def __init__(self, channels):
        super().__init__()
        self.first, self.part = Conv(channels, channels), nn.Conv2d(channels // 4, channels // 4, 3, 1, 1)

    def forward(self, x):
        y = self.first(x)
        y[:, : self.part.in_channels] = self.part(y[:, : self.part.in_channels])
        y += x
        return y


class Squeeze(nn.Module):
    def __init__(self, channels):
        super().__init__()
        self.gate = nn.Sequential(nn.Linear(channels, channels), nn.BatchNorm1d(channels), nn.Sigmoid())

    def forward(self, x):
        return x * self.gate(x.mean((2, 3)))[..., None, None]


class Positions(nn.Module):
    def __init__(self, channels, side):
        super().__init__()
        self.table = nn.Parameter(torch.randn(1, channels, side, side) / 10)

    def forward(self, x):
        return x + self.table


class TokenAttention(nn.Module):
    """Its shortcut joins sequences, not feature maps."""

    def __init__(self, channels):
        super().__init__()
        self.attention = nn.MultiheadAttention(channels, 2, batch_first=True)

    def forward(self, x):
        tokens = x.flatten(2).mT
        return (tokens + self.attention(tokens, tokens, tokens)[0]).mT.reshape(x.shape)


class MaxGrid(nn.Module):
    def forward(self, x):
        return x + F.interpolate(F.adaptive_max_pool2d(x, 3), x.shape[2:])


class Stages(nn.Module):
    def __init__(self, channels):
        super().__init__()
        self.stages = nn.ModuleList(Conv(c, channels, 3, 2) for c in (1, channels, channels, channels))

    def forward(self, x):
        return [x := stage(x) for stage in self.stages]


class OwnHead(nn.Module):
    def __init__(self, classes, bins):
        super().__init__()
        self.nc, self.reg_max, self.stride = classes, bins, torch.tensor([8.0, 16.0])
        self.dfl = DFL(bins) if bins > 1 else nn.Identity()

    def decode(self, maps):
        anchors, strides = (one.T for one in make_anchors(maps, self.stride, 0.5))
        boxes, rest = torch.cat([one.flatten(2) for one in maps], 2).tensor_split([4 * self.reg_max], 1)
        return dist2bbox(self.dfl(boxes), anchors[None], xywh=True, dim=1) * strides, rest


class SharedHead(OwnHead):
    """One tower with GroupNorm for all levels, and a learned scale for each level's boxes."""

    def __init__(self, classes, channels):
        super().__init__(classes, 8)
        self.tower = nn.Sequential(nn.Conv2d(channels, 32, 3, 1, 1), nn.GroupNorm(4, 32), nn.SiLU())
        self.boxes, self.scores = nn.Conv2d(32, 32, 1), nn.Conv2d(32, classes, 1)
        self.scales = nn.Parameter(torch.tensor([1.0, 1.5]))

    def forward(self, x):
        for i in range(len(x)):
            x[i] = self.tower(x[i])
            x[i] = torch.cat([self.boxes(x[i]) * self.scales[i], self.scores(x[i])], 1)
        boxes, logits = self.decode(x)
        return torch.cat([boxes, logits.sigmoid_()], 1), x


class CoupledHead(OwnHead):
    """One convolution gives a level's boxes and its scores."""

    def __init__(self, classes, channels):
        super().__init__(classes, 1)
        self.both = nn.ModuleList(nn.Conv2d(channels, 4 + classes, 3, 1, 1) for _ in range(2))

    def forward(self, x):
        boxes, logits = self.decode([conv(one) for conv, one in zip(self.both, x, strict=True)])
        return torch.cat([boxes, logits.sigmoid()], 1)


class ObjectnessHead(OwnHead):
    """Its score is a product, so no map holds its logit."""

    def __init__(self, classes, channels):
        super().__init__(classes, 1)
        self.both = nn.ModuleList(nn.Conv2d(channels, 5 + classes, 3, 1, 1) for _ in range(2))

    def forward(self, x):
        boxes, logits = self.decode([conv(one) for conv, one in zip(self.both, x, strict=True)])
        return torch.cat([boxes, logits[:, :1].sigmoid() * logits[:, 1:].sigmoid()], 1), x


class MixingDetect(Detect):
    """The stock branches, behind a fusion of the levels."""

    def forward(self, x):
        return super().forward([x[0] + F.interpolate(x[1], scale_factor=2.0), x[1]])


class OwnLossModel(DetectionModel):
    def init_criterion(self):
        return None


class CentringModel(DetectionModel):
    def predict(self, x, *arguments, **options):
        return super().predict(x - x.mean((2, 3), keepdim=True), *arguments, **options)


class BackboneModel(DetectionModel):
    def _predict_once(self, x, *arguments, **options):
        return self.model[1](self.model[0](x)[-2:])
