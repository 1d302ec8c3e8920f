import runpy

import pytest
import torch
import yaml
from torch import nn
from ultralytics.nn.tasks import DetectionModel

from pconv_edge.models import YOLO26_PCONV, register
from pconv_edge.models.layers import MaskedConv2d, PaddedPConv, PConv, PConvBlock, pconv_cascade, pinwheel_mask
from tests.support import FIXTURES, needs_fixtures


@pytest.mark.parametrize(
    ("kernel", "ratio", "taps", "support"),
    [(3, 0.5, 5, 3), (5, 0.3, 1, 1), (5, 0.5, 5, 3), (5, 0.7, 9, 5), (7, 0.35, 5, 3), (7, 0.7, 13, 7), (9, 0.5, 13, 7)],
)
def test_mask_has_the_published_size(kernel, ratio, taps, support):
    mask = pinwheel_mask(kernel, ratio)
    assert (mask.sum(), mask.any(dim=0).sum()) == (taps, support)
    assert torch.equal(mask, mask.rot90())


@pytest.mark.parametrize(
    ("build", "facts"),
    [
        (lambda: PConv(3, 8, kernel=4), r"kernel.* 4\b"),
        (lambda: PConv(3, 8, ratio=0.0), r"ratio.* 0\.0"),
        (lambda: PConv(3, 8, ratio=1.5), r"ratio.* 1\.5"),
        (lambda: PaddedPConv(3, 6), r"channels.* 6\b"),
    ],
)
def test_impossible_layers_are_refused(build, facts):
    with pytest.raises(ValueError, match=facts):
        build()


def test_only_live_taps_learn():
    layer = MaskedConv2d(2, 4, 7)
    layer(torch.rand(1, 2, 9, 9)).sum().backward()
    assert torch.equal(layer.conv.weight.grad != 0, layer.mask.expand(4, 2, 7, 7))


def test_cascade_has_no_activation_between_its_halves():
    first, second = pconv_cascade(4, 8, stride=2)
    assert (type(first.act), type(second.act)) == (nn.Identity, nn.SiLU)
    assert second(first(torch.rand(2, 4, 8, 8))).shape == (2, 8, 4, 4)


@needs_fixtures
@pytest.mark.parametrize(
    ("file", "name", "ours", "arguments"),
    [
        ("masked_layers.py", "PConv", PConv, (4, 8, 7, 2, 0.7)),
        ("masked_layers.py", "PConvBlock", PConvBlock, (4, 8, 9, 0.5)),
        ("padded_layers.py", "PConv", PaddedPConv, (4, 8, 4, 2)),
    ],
)
def test_layers_compute_what_their_authors_do(file, name, ours, arguments):
    theirs, ours = runpy.run_path(FIXTURES / "author_code" / file)[name](*arguments), ours(*arguments)
    weights = {key: value for key, value in theirs.state_dict().items() if not key.endswith("mask")}
    assert ours.load_state_dict(weights, strict=False).unexpected_keys == []
    for norm in (module for module in ours.modules() if isinstance(module, nn.BatchNorm2d)):
        norm.eps = 1e-3  # as Ultralytics sets it
    x = torch.randn(1, 4, 13, 10)
    torch.testing.assert_close(ours.eval()(x), theirs.eval()(x))


def test_shipped_config_has_pconv_in_the_shallow_layers_and_before_the_head():
    register()
    model = DetectionModel(str(YOLO26_PCONV), ch=1, verbose=False)
    assert [i for i, layer in enumerate(model.model) if isinstance(layer, PConv)] == [0, 1, 3]
    assert isinstance(model.model[model.model[-1].f[0]], PConvBlock)
    assert model.model[1].pconv.conv.weight.shape == (32, 16, 7, 7)
    assert model.stride.tolist() == [8, 16, 32]


def test_every_layer_can_be_named_in_a_yaml_and_trains():
    register()
    config = yaml.safe_load("""
        nc: 1
        width_multiple: 0.5
        backbone:
          - [-1, 1, PaddedPConv, [16, 4, 2]]
          - [-1, 1, PConvCascade, [32, 2]]
          - [-1, 1, PConv, [48, 5, 2]]
          - [-1, 2, PConvBlock, [64]]
        head:
          - [[3], 1, Detect, [nc]]
    """)
    model = DetectionModel(config, verbose=False)
    assert model.stride.tolist() == [8]
    assert [(block.pw.in_channels, block.pw.out_channels) for block in model.model[3]] == [(24, 32), (32, 32)]
    model.train()(torch.rand(2, 3, 32, 32))["scores"].square().sum().backward()
    assert model.model[0].cw.conv.weight.grad.abs().sum() > 0
