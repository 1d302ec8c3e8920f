"""The passes that change a kernel's shape: cropping, crosses, merged pairs and blades."""

import re

import pytest
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st
from torch import nn

from pconv_edge.export.graph.nodes import aten, calls
from pconv_edge.models.layers import MaskedConv2d, PaddedPConv, PConv, pconv_cascade
from tests.rewriting import Function, rewritten, seeds, sizes, weight_shapes

strides = st.tuples(st.integers(1, 3), st.integers(1, 3))
taps = st.tuples(st.integers(0, 6), st.integers(0, 6))


def masked(live, channels, stride=1, groups=1, dilation=1):
    layer = MaskedConv2d(channels, channels, 7, stride, groups=groups)
    layer.conv.dilation, layer.conv.padding = (dilation,) * 2, (3 * dilation,) * 2
    layer.mask = torch.zeros(7, 7, dtype=torch.bool)
    for tap in live:
        layer.mask[tap] = True
    return layer


@settings(max_examples=120)
@given(seeds, sizes, st.lists(taps, max_size=4), strides, st.sampled_from([1, 2, 4]), st.integers(1, 2))
@example(0, (1, 1), [(0, 0)], (1, 1), 1, 1)  # the one tap reads only padding
def test_kernels_are_cropped_to_any_support(seed, size, live, stride, groups, dilation):
    torch.manual_seed(seed)
    graph, records = rewritten(masked(live, 4, stride, groups, dilation), (1, 4, *size), "crop_kernels")
    support = tuple(max(axis) - min(axis) + 1 for axis in zip(*live, strict=True)) or (1, 1)
    assert weight_shapes(graph) == [(4, 4 // groups, *support)]
    assert records["crop_kernels"].rewrites == (support != (7, 7))


def test_a_tiny_weight_is_not_a_zero():
    conv = nn.Conv2d(2, 2, 5, padding=2)
    conv.weight.data[..., 0, :] = 1e-12
    assert rewritten(conv, (1, 2, 6, 6), "all")[1]["crop_kernels"].rewrites == 0


@given(seeds, sizes, taps, strides, st.sampled_from([1, 2, 8]), st.integers(1, 2))
def test_a_cross_anywhere_becomes_a_row_and_a_column(seed, size, centre, stride, groups, dilation):
    torch.manual_seed(seed)
    cross = [(centre[0], i) for i in range(7)] + [(i, centre[1]) for i in range(7)]
    graph, _ = rewritten(masked(cross, 8, stride, groups, dilation), (1, 8, *size), "split_crosses")
    row, column = weight_shapes(graph)
    assert (row[2:], column[3]) == ((1, 7), 1)


@pytest.mark.parametrize(
    "layer",
    [
        MaskedConv2d(8, 8, 9, ratio=0.7),
        MaskedConv2d(8, 8, 3),
        masked([(3, i) for i in range(7)], 8),
        nn.Conv2d(8, 8, 7),
    ],
    ids=["taps off the cross", "too little to save", "a row already", "dense"],
)
def test_other_kernels_are_not_split(layer):
    assert rewritten(layer, (1, 8, 9, 9), "split_crosses")[1]["split_crosses"].rewrites == 0


@settings(max_examples=120)
@given(seeds, st.tuples(st.integers(1, 20), st.integers(1, 20)), st.data())
def test_a_merged_pair_is_exact_on_the_border_too(seed, size, data):
    torch.manual_seed(seed)
    layers = []
    for _ in range(2):
        stride, groups = (
            data.draw(st.tuples(st.integers(1, 2), st.integers(1, 2))),
            data.draw(st.sampled_from([1, 2, 3, 6])),
        )
        conv = nn.Conv2d(6, 6, 3, stride, data.draw(st.integers(1, 3)), groups=groups, bias=data.draw(st.booleans()))
        layers += [conv, nn.BatchNorm2d(6)]
    later_passes = data.draw(st.sampled_from(["merge_pairs", "all"]))
    graph, records = rewritten(nn.Sequential(*layers), (1, 6, *size), later_passes, reparam="always")
    if min(size) >= 9 or records["merge_pairs"].rewrites:
        assert tuple(3 + 2 * step for step in layers[0].stride) in [shape[2:] for shape in weight_shapes(graph)]
    else:
        assert "border" in records["merge_pairs"].note


@pytest.mark.parametrize(
    ("pair", "reparam", "merged", "reason"),
    [
        (pconv_cascade(4, 16), "auto", 1, "0.56"),
        (pconv_cascade(4, 4), "auto", 0, "1.39"),
        (pconv_cascade(4, 4), "always", 1, "--reparam.*always"),
        (pconv_cascade(4, 16), "never", 0, "--reparam.*never"),
        (nn.Sequential(PConv(4, 16, 3), PConv(16, 16, 3)), "always", 0, "activation"),
        (Function(lambda x, a, b: b(y := a(x)) + y, *(nn.Conv2d(4, 4, 3, 1, 1) for _ in "ab")), "always", 0, "reads"),
        (nn.Sequential(nn.Conv2d(4, 4, 3), nn.Conv2d(4, 4, 3, dilation=2)), "always", 0, "3×3"),
    ],
)
def test_each_decision_about_a_pair_has_its_reason(pair, reparam, merged, reason):
    record = rewritten(pair, (1, 4, 12, 12), "all", reparam=reparam)[1]["merge_pairs"]
    assert record.rewrites == merged
    assert re.search(reason, record.note)


@given(seeds, sizes, st.integers(2, 5), st.integers(1, 2), st.sampled_from([(1, 16, 2), (4, 32, 3), (2, 64, 5)]))
def test_thin_blades_are_joined(seed, size, kernel, stride, case):
    torch.manual_seed(seed)
    in_channels, out_channels, convolutions = case
    layer = PaddedPConv(in_channels, out_channels, kernel, stride)
    graph, _ = rewritten(layer, (1, in_channels, size[0] + 1, size[1] + 1), "join_blades")
    assert len(weight_shapes(graph)) == convolutions


@given(seeds, sizes, st.integers(2, 5), st.integers(1, 2))
def test_shared_blades_are_computed_once_where_the_stride_allows(seed, size, kernel, stride):
    torch.manual_seed(seed)
    graph, _ = rewritten(PaddedPConv(2, 8, kernel, stride), (1, 2, size[0] + 1, size[1] + 1), "share_blades")
    assert len(weight_shapes(graph)) == (3 if stride == 1 else 5)


def test_blades_with_different_activations_are_neither_joined_nor_shared():
    layer = PaddedPConv(1, 8)
    layer.cw.act, layer.ch.act = nn.LeakyReLU(0.1), nn.LeakyReLU(0.3)
    graph, _ = rewritten(layer, (1, 1, 6, 6), "all")
    assert len(weight_shapes(graph)) == 5


def test_blades_with_their_own_weights_are_not_shared():
    def blades(x, one, other):
        return torch.cat([one(x).relu(), other(x).relu()], 1)

    _, records = rewritten(Function(blades, nn.Conv2d(2, 2, 3), nn.Conv2d(2, 2, 3)), (1, 2, 6, 6), "all")
    assert records["share_blades"].rewrites == 0


def test_even_padding_goes_into_the_convolution_and_other_kinds_stay():
    for pad, left in (nn.ZeroPad2d(2), 0), (nn.ReflectionPad2d(2), 1):
        graph, _ = rewritten(nn.Sequential(pad, nn.Conv2d(2, 2, 3), nn.BatchNorm2d(2)), (1, 2, 5, 5), "all")
        assert len(calls(graph, aten.pad.default)) == left
