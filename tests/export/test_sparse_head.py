import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from pconv_edge import PconvEdgeError
from pconv_edge.artifacts.head import Head
from pconv_edge.export.passes.detach_boxes import detach_boxes
from pconv_edge.export.passes.options import PassOptions
from pconv_edge.runtimes.box_branch import boxes_at, read_box_branches, write_box_branches
from tests.rewriting import Function, rewritten, seeds


def detached(branch, size, head, channels=3):
    def level(x, neck, scores, boxes):
        features = neck(x)
        return scores(features).permute(0, 2, 3, 1), boxes(features).permute(0, 2, 3, 1)

    module = Function(level, nn.Conv2d(4, channels, 1), nn.Conv2d(channels, 1, 1), branch)
    graph, _ = rewritten(module, (1, 4, *size))
    branches, note = detach_boxes(graph, Head.dense([8]), PassOptions(head=head))
    graph.recompile()
    return module, graph, branches, note


def box_branch(kernels, channels=3):
    layers = []
    for height, width in kernels:
        conv = nn.Conv2d(channels, channels, (height, width), padding=(height // 2, width // 2))
        layers += [conv, nn.BatchNorm2d(channels), nn.SiLU()]
    return nn.Sequential(*layers, nn.Conv2d(channels, 4, 1))


odd = st.sampled_from([1, 3, 5])


@given(seeds, st.tuples(st.integers(1, 30), st.integers(1, 30)), st.lists(st.tuples(odd, odd), max_size=3), st.data())
def test_boxes_at_any_cells_are_the_dense_ones(tmp_path_factory, seed, size, kernels, data):
    torch.manual_seed(seed)
    module, graph, branches, _ = detached(box_branch(kernels), size, "sparse")
    path = tmp_path_factory.getbasetemp() / "boxes.npz"
    write_box_branches(path, branches)
    [layers] = read_box_branches(path)

    x = torch.randn(1, 4, *size)
    dense, features = module(x)[1].reshape(-1, 4).numpy(), graph(x)[1][0].numpy()
    some = data.draw(st.lists(st.integers(0, len(dense) - 1), min_size=1, max_size=6))
    for cells in np.array(some), np.arange(len(dense)):  # a few, in any order and with repeats; and a full frame
        np.testing.assert_allclose(boxes_at(layers, features, cells), dense[cells], atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(
    ("size", "head", "levels"), [((8, 8), "auto", 0), ((64, 64), "auto", 1), ((64, 64), "dense", 0)]
)
def test_only_a_large_branch_is_detached_by_default(size, head, levels):
    _, graph, branches, _ = detached(box_branch([(3, 3)] * 2, 32), size, head, 32)
    assert len(branches) == levels
    assert graph(torch.zeros(1, 4, *size))[1].shape[-1] == (32 if levels else 4)


@pytest.mark.parametrize(
    "branch",
    [
        nn.Sequential(nn.Conv2d(3, 3, 3, padding=1), nn.ReLU(), nn.Conv2d(3, 4, 1)),
        nn.Conv2d(3, 4, 3, padding=2, dilation=2),
        nn.Conv2d(3, 6, 3, padding=1, groups=3),
        nn.Sequential(nn.ZeroPad2d((2, 0, 2, 0)), nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4)),
    ],
)
def test_other_branches_stay_dense_or_fail_if_sparse_was_asked_for(branch):
    assert detached(branch, (256, 256), "auto")[2] == []
    with pytest.raises(PconvEdgeError, match="--head auto"):
        detached(branch, (6, 6), "sparse")
