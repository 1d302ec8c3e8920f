import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from pconv_edge.artifacts.manifest import InputSpec
from pconv_edge.export.graph.capture import CameraNetwork
from pconv_edge.export.graph.nodes import aten, calls
from pconv_edge.models.layers import MaskedConv2d, PaddedPConv, PConv
from tests.rewriting import Function, rewritten, seeds, sizes, weight_shapes


@given(seeds, sizes, st.sampled_from([1, 3, 5, 7]), st.integers(1, 3), st.sampled_from([1, 2, 4]), st.data())
def test_masks_and_batchnorm_fold_into_one_convolution(seed, size, kernel, stride, groups, data):
    torch.manual_seed(seed)
    conv = MaskedConv2d(4, 8, kernel, stride, groups=groups)
    conv.mask = torch.rand(*data.draw(st.sampled_from([(), (8, 1)])), kernel, kernel) > 0.5
    if data.draw(st.booleans()):
        conv.conv.bias = None
    norm = nn.BatchNorm2d(8, eps=data.draw(st.sampled_from([1e-5, 0.1])), affine=data.draw(st.booleans()))
    graph, records = rewritten(nn.Sequential(conv, norm), (1, 4, *size))
    assert [node.target for node in graph.graph.nodes if node.op == "call_function"] == [aten.conv2d.default]
    assert (records["fold_masks"].rewrites, records["fold_batchnorm"].rewrites) == (1, 1)


@settings(max_examples=20)
@given(seeds, sizes, st.integers(2, 5), st.integers(1, 2))
def test_shared_weights_are_folded_once_for_each_use(seed, size, kernel, stride):
    torch.manual_seed(seed)
    graph, records = rewritten(PaddedPConv(2, 8, kernel, stride), (1, 2, 2 * size[0], 2 * size[1]))
    assert records["fold_batchnorm"].rewrites == 5
    assert not calls(graph, aten.batch_norm.default)


def test_batchnorm_is_not_folded_into_a_convolution_that_others_read():
    module = Function(lambda x, conv, norm: norm(y := conv(x)) + y, nn.Conv2d(2, 3, 3), nn.BatchNorm2d(3))
    graph, records = rewritten(module, (1, 2, 5, 5))
    assert not calls(graph, aten.batch_norm.default)
    assert (records["fold_batchnorm"].rewrites, len(calls(graph, aten.conv2d.default))) == (1, 2)
    assert "depthwise" in records["fold_batchnorm"].note


def test_batchnorm_is_not_folded_across_an_activation():
    graph, _ = rewritten(nn.Sequential(nn.Conv2d(2, 3, 3), nn.SiLU(), nn.BatchNorm2d(3)), (1, 2, 5, 5))
    assert len(calls(graph, aten.conv2d.default)) == 2


def test_batchnorm_without_stored_statistics_is_left_and_says_why():
    module = nn.Sequential(nn.Conv2d(2, 3, 3), nn.BatchNorm2d(3, track_running_stats=False))
    _, records = rewritten(module, (1, 2, 5, 5))
    assert records["fold_batchnorm"].rewrites == 0
    assert "statistics" in records["fold_batchnorm"].note


def test_a_product_of_activations_is_no_mask():
    graph, records = rewritten(Function(lambda x, conv: conv(x * x) * conv.bias[0], nn.Conv2d(2, 3, 3)), (1, 2, 5, 5))
    assert records["fold_masks"].rewrites == 0
    assert len(calls(graph, aten.mul.Tensor)) == 2


@settings(max_examples=30)
@given(st.integers(2, 9), st.integers(2, 4), st.sampled_from([1, 2, -1]))
def test_splits_become_slices(length, count, dim):
    def shuffle(x):
        pieces = [*x.chunk(count, dim)[::-1], *x.split(count, dim)[::-1], x.split([1, length - 1], dim)[1]]
        return torch.cat(pieces, dim)

    graph, _ = rewritten(Function(shuffle), (1, length, length, length))
    assert not calls(graph, aten.chunk.default, aten.split.Tensor, aten.split_with_sizes.default)


def from_camera(layer, channels, colour, size, *passes):
    spec = InputSpec(height=size[0], width=size[1], colour=colour)
    camera = CameraNetwork(Function(lambda x, layer: (layer(x),), layer), channels, spec)
    frame = torch.randint(0, 256, spec.shape, dtype=torch.uint8)
    graph, records = rewritten(camera, frame, *passes)
    rgb = frame.flip(3).expand(-1, -1, -1, channels).permute(0, 3, 1, 2) / 255
    torch.testing.assert_close(graph(frame)[0], layer(rgb).permute(0, 2, 3, 1), atol=1e-4, rtol=1e-4)
    return graph, records


@given(seeds, sizes, st.sampled_from([(3, "BGR"), (3, "gray"), (1, "gray")]), st.booleans(), st.integers(1, 2))
def test_scaling_and_channel_order_fold_into_the_first_weights(seed, size, model, padded, stride):
    torch.manual_seed(seed)
    channels, colour = model
    layer = PaddedPConv(channels, 8, 3, stride) if padded else PConv(channels, 8, 5, stride)
    graph, records = from_camera(layer, channels, colour, (2 * size[0], 2 * size[1]), "fold_input")
    assert records["fold_input"].rewrites == (4 if padded else 1)
    assert len(weight_shapes(graph)) == (5 if padded else 1)
    assert weight_shapes(graph)[0][1] == (3 if colour == "BGR" else 1)


@pytest.mark.parametrize(
    "layer",
    [
        nn.Sequential(nn.MaxPool2d(2), nn.Conv2d(3, 4, 3)),
        nn.Conv2d(3, 6, 3, groups=3),
        nn.Sequential(nn.ConstantPad2d(1, 0.5), nn.Conv2d(3, 4, 3)),
    ],
)
def test_scaling_stays_a_step_where_the_first_layer_cannot_take_it(layer):
    _, records = from_camera(layer, 3, "BGR", (8, 8), "fold_input")
    assert records["fold_input"].rewrites == 0


def test_an_offset_is_not_folded_across_padding():
    _, records = rewritten(nn.Sequential(nn.Conv2d(3, 3, 1), nn.Conv2d(3, 4, 3, padding=1)), (1, 3, 5, 5), "all")
    assert records["fold_input"].rewrites == 0


@given(seeds, sizes, st.integers(1, 7), st.integers(1, 3), st.sampled_from(["gray", "BGR"]), st.integers(0, 1))
def test_gray_columns_are_paired_only_under_a_stride_of_two(seed, size, kernel, stride, colour, extra_padding):
    torch.manual_seed(seed)
    layer = nn.Conv2d(3, 4, kernel, stride, kernel // 2 + extra_padding)
    graph, records = from_camera(layer, 3, colour, size, "fold_input", "pair_columns")
    applies = colour == "gray" and stride == 2 and size[1] % 2 == 0
    assert records["pair_columns"].rewrites == applies
    assert (weight_shapes(graph)[0][1] == 2) == applies
