"""The passes that spare copies: slices, concatenations, upsampling and attention's transposes."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn
from ultralytics.nn.modules.block import Attention, C2f

from pconv_edge.export.graph.nodes import aten, calls, shape_of
from tests.rewriting import Function, rewritten, seeds, sizes, weight_shapes

few = settings(max_examples=20)


@few
@given(seeds, sizes, st.integers(1, 2), st.booleans())
def test_c2f_needs_no_slices_or_concatenation(seed, size, repeats, shortcut):
    torch.manual_seed(seed)
    graph, _ = rewritten(C2f(3, 8, repeats, shortcut), (1, 3, *size), "split_filters", "sum_concats")
    assert not calls(graph, aten.slice.Tensor, aten.cat.default)


@few
@given(seeds, sizes, st.integers(1, 2))
def test_c2f_otherwise_keeps_one_slice(seed, size, repeats):
    torch.manual_seed(seed)
    graph, _ = rewritten(C2f(3, 8, repeats), (1, 3, *size), "rejoin_slices")
    assert len(calls(graph, aten.slice.Tensor)) == 1


@pytest.mark.parametrize(
    ("use", "groups"),
    [
        (lambda y: y[:, :2] + y.sum(), 1),
        (lambda y: y[:, :3] + y[:, 1:], 1),
        (lambda y: y[:, :, :2], 1),
        (lambda y: y[:, :2] * y[:, 2:], 2),
    ],
    ids=["read whole too", "overlapping", "rows", "grouped"],
)
def test_filters_that_must_stay_together(use, groups):
    module = Function(lambda x, conv: use(conv(x).relu()), nn.Conv2d(2, 4, 3, groups=groups))
    assert rewritten(module, (1, 2, 6, 6), "all")[1]["split_filters"].rewrites == 0


@pytest.mark.parametrize("pieces", [lambda x: [x[:, 2:], x[:, :2]], lambda x: [x[:, :1], x[:, 2:]]])
def test_slices_that_do_not_make_the_whole_are_not_rejoined(pieces):
    _, records = rewritten(Function(lambda x: torch.cat(pieces(x), 1)), (1, 4, 3, 3), "all")
    assert records["rejoin_slices"].rewrites == 0


@given(seeds, sizes, st.integers(2, 3), st.sampled_from(["nearest", "bilinear"]), st.sampled_from([1, 3]), st.data())
def test_only_a_plain_1x1_moves_before_nearest_upsampling(seed, size, factor, mode, kernel, data):
    torch.manual_seed(seed)
    stride, groups = data.draw(st.sampled_from([(1, 1), (1, 1), (2, 1), (1, 2)]))

    def neck(x, pool, upsample, conv):
        return conv(torch.cat([upsample(pool(x)), x, -x], 1))

    layers = (
        nn.AvgPool2d(factor),
        nn.Upsample(None, factor, mode),
        nn.Conv2d(6, 4, kernel, stride, kernel // 2, groups=groups),
    )
    graph, records = rewritten(Function(neck, *layers), (1, 2, size[0] * factor, size[1] * factor), "all")
    is_plain = (kernel, stride, groups) == (1, 1, 1)
    assert records["delay_upsampling"].rewrites == (is_plain and mode == "nearest")
    assert len(weight_shapes(graph)) == (3 if is_plain else 1)  # sum_concats makes one for each part
    if records["delay_upsampling"].rewrites:
        assert shape_of(calls(graph, aten.conv2d.default)[0])[2:] == size


def test_a_concatenation_that_others_read_or_along_rows_is_not_summed():
    for function in (
        lambda x, conv: conv(y := torch.cat([x, x], 1)) + y,
        lambda x, conv: conv(torch.cat([x, x], 2).repeat(1, 2, 1, 1)),
    ):
        _, records = rewritten(Function(function, nn.Conv2d(4, 4, 1)), (1, 2, 3, 3), "all")
        assert records["sum_concats"].rewrites == 0


@few
@given(seeds, sizes, st.integers(1, 3), st.sampled_from([0.5, 1.0]))
def test_attention_needs_no_slices(seed, size, heads, ratio):
    torch.manual_seed(seed)
    graph, records = rewritten(Attention(4 * heads, heads, ratio), (1, 4 * heads, *size), "unpack_attention")
    assert records["unpack_attention"].rewrites == 1
    assert not calls(graph, aten.slice.Tensor)


@pytest.mark.parametrize(("dim", "turned"), [(-2, True), (-1, False)])
def test_other_attention_is_left_alone(dim, turned):
    def attention(x, conv):
        q, k, v = conv(x).view(1, 2, 6, 9).split([2, 2, 2], 2)
        weights = ((q * 0.5).transpose(-2, -1) @ k).softmax(dim)
        return (v @ (weights.transpose(-2, -1) if turned else weights)).view(1, 4, 3, 3)

    _, records = rewritten(Function(attention, nn.Conv2d(4, 12, 1)), (1, 4, 3, 3), "all")
    assert records["unpack_attention"].rewrites == 0


def _adds_into_a_half(x, first, last):
    both = first(x)
    one, other = both.chunk(2, 1)
    one += other
    return last(torch.cat([one, other, both], 1))


def _assigns_to_channels(x, first, last):
    both = first(x)
    one, other = both.chunk(2, 1)
    both[:, 1:3], both[:, -1] = 2 * other[:, :2], 0.5
    return last(torch.cat([one, other, both], 1))


def _changes_a_part_after_joining_it(x, first, last):
    one, other = first(x), first(-x)
    joined = torch.cat([one, other], 1)
    one.relu_()
    joined.mul_(other.amax())
    return last(joined) + last(torch.cat([other, one], 1))


def _changes_a_part_before_the_joint_is_read(x, first, last):
    one, other = first(x), first(-x)
    joined = torch.cat([one, other], 1)
    one.relu_()
    return last(joined) + one[:, :3]


@given(
    seeds,
    sizes,
    st.sampled_from(
        [
            _adds_into_a_half,
            _assigns_to_channels,
            _changes_a_part_after_joining_it,
            _changes_a_part_before_the_joint_is_read,
        ]
    ),
)
@settings(max_examples=12)
def test_passes_are_exact_on_graphs_that_write_in_place(seed, size, function):
    torch.manual_seed(seed)
    first = nn.Sequential(nn.Conv2d(3, 8, 1), nn.BatchNorm2d(8), nn.SiLU(inplace=True))
    _, records = rewritten(Function(function, first, nn.Conv2d(16, 3, 1)), (1, 3, *size), "all")
    assert records["fold_batchnorm"].rewrites
