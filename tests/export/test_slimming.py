"""The parts of slimming, on small networks whose right answer is known. tests/api/test_slim.py has the whole."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torch._lazy import ts_backend

from pconv_edge.artifacts.head import Head
from pconv_edge.artifacts.manifest import InputSpec
from pconv_edge.artifacts.precision import Budget
from pconv_edge.export.graph.capture import blank_frame, capture
from pconv_edge.export.graph.nodes import location_of
from pconv_edge.export.passes.options import PassOptions
from pconv_edge.export.slimming import search
from pconv_edge.export.slimming.channels import Channels
from pconv_edge.export.slimming.cuts import Cuts, apply_cuts, residual_sums
from pconv_edge.export.slimming.distillation import distil, training_device
from pconv_edge.export.slimming.importance import measure_importance
from pconv_edge.export.slimming.selection import choose_cuts
from pconv_edge.export.slimming.soap import Soap
from pconv_edge.export.slimming.sparse_run import SparseRun
from pconv_edge.export.slimming.student import Student
from pconv_edge.export.slimming.time_model import TimeModel
from pconv_edge.export.slimming.views import View

SPEC = InputSpec(height=16, width=16, colour="gray")
CPU = torch.device("cpu")
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="torch finds no CUDA GPU")


class Network(nn.Module):
    """A residual block, a depthwise layer, a concatenation, and a layer whose channels are reshaped."""

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.stem, self.inner, self.outer = nn.Conv2d(1, 32, 3, padding=1), nn.Conv2d(32, 32, 1), nn.Conv2d(32, 32, 1)
        self.depthwise, self.shuffled = nn.Conv2d(32, 32, 3, padding=1, groups=32), nn.Conv2d(32, 32, 1)
        self.join, self.scores, self.boxes = nn.Conv2d(64, 32, 1), nn.Conv2d(32, 1, 1), nn.Conv2d(32, 4, 1)

    def forward(self, image):
        x = F.silu(self.stem(image.float().permute(0, 3, 1, 2) / 64))
        x = x + self.outer(F.silu(self.inner(x)))
        shuffled = self.shuffled(x).reshape(1, 2, 16, 16, 16).transpose(1, 2).reshape(1, 32, 16, 16)
        x = F.silu(self.join(torch.cat([self.depthwise(x), shuffled], 1)))
        return self.scores(x).permute(0, 2, 3, 1), self.boxes(x).permute(0, 2, 3, 1)


def frames(count, seed=0):
    return list(torch.randint(256, (count, *SPEC.shape), generator=torch.Generator().manual_seed(seed)).byte())


@pytest.fixture
def student_of(tmp_path):
    def make(network):
        torch.export.save(capture(network.requires_grad_(False), blank_frame(SPEC)), tmp_path / "model.pt2")
        return Student.of_reference(tmp_path / "model.pt2", Head.dense([1]), PassOptions())

    return make


def layer(student, name):
    return next(conv for conv in student.convs if location_of(conv) == name)


def error(student, network):
    with torch.no_grad():
        pairs = [pair for one in frames(4, seed=1) for pair in zip(student.network(one), network(one), strict=True)]
    return max(float((ours - theirs).square().mean().sqrt()) for ours, theirs in pairs)


def test_channels_that_meet_in_a_sum_go_together_and_reshaped_ones_stay(student_of):
    student = student_of(Network())
    channels = Channels.of(student.network)
    made_by = [
        {location_of(c) for c in student.convs if np.isin(channels.ids[c], group).any()} for group in channels.groups
    ]
    assert sorted(map(sorted, made_by)) == [["depthwise", "outer", "stem"], ["inner"], ["join"]]


def test_channels_that_repeat_others_are_found_and_refitted_away(student_of, tmp_path):
    network = Network().requires_grad_(False)
    for tensor in network.join.weight, network.join.bias:
        tensor[1::2] = tensor[::2]
    student = student_of(network)
    channels, importance = Channels.of(student.network), measure_importance(student, frames(8), seed=0)
    of_join = replace(channels, groups=[np.sort(channels.ids[layer(student, "join")])])
    cuts = choose_cuts(student, of_join, importance, saving=1)
    estimate = TimeModel(student, channels).time(cuts)
    apply_cuts(student, channels, cuts, importance.moments).save(tmp_path / "cut.pt2", SPEC)

    cut = Student.load(tmp_path / "cut.pt2", student.head)
    assert cut.weights_of(layer(cut, "join"))[0].shape[:2] == (16, 64)
    assert error(cut, network) < 2e-3
    assert TimeModel(cut, Channels.of(cut.network)).time(Cuts()) == pytest.approx(estimate)


def test_a_residual_branch_that_adds_nothing_goes_whole(student_of):
    network = Network().requires_grad_(False)
    for tensor in network.outer.parameters():
        tensor.zero_()
    student = student_of(network)
    before, channels = set(map(location_of, student.convs)), replace(Channels.of(student.network), groups=[])
    importance = measure_importance(student, frames(8), seed=0)
    assert list(importance.branch_harm.values()) == [0]
    cut = apply_cuts(student, channels, choose_cuts(student, channels, importance, saving=1), importance.moments)
    assert before - set(map(location_of, cut.convs)) == {"inner", "outer"}
    assert error(cut, network) < 1e-6


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
def test_distillation_repairs_a_cut_and_repeats_exactly(student_of, device):
    device = training_device() if device == "cuda" else CPU
    network, errors, weights = Network(), [], []
    for _ in range(2):
        teacher, student = student_of(network), student_of(network)
        importance, channels = measure_importance(student, frames(8), seed=0), Channels.of(student.network)
        student = apply_cuts(student, channels, Cuts(branches=frozenset(residual_sums(student))), importance.moments)
        errors.append(error(student, network))
        distil(student, teacher, ([frame] for frame in frames(80)), 80, device)
        errors.append(error(student, network))
        weights.append(student.weights_of(layer(student, "join"))[0])
    assert errors[1] < errors[0] / 2
    assert torch.equal(*weights)


@pytest.mark.long
def test_distillation_keeps_every_tensor_on_its_device(student_of):
    """Torch's lazy device computes on the CPU, but refuses to mix with CPU tensors as a GPU does."""
    ts_backend.init()
    network = Network()
    network.boxes = nn.Sequential(nn.Conv2d(32, 8, 3, padding=1), nn.SiLU(), nn.Conv2d(8, 4, 1))
    nn.init.zeros_(network.outer.weight[:16])
    teacher, trained = student_of(Network()), []
    for device in CPU, torch.device("lazy"):
        trained.append(student := student_of(network))
        distil(student, teacher, ([frame] for frame in frames(2)), 2, device)
    assert error(trained[1], trained[0].network) < error(trained[0], network) / 2


def test_soap_beats_adam_on_inputs_that_are_almost_the_same():
    random = torch.Generator().manual_seed(0)
    inputs = torch.randn(1, 1, 24, 24, generator=random) + 0.05 * torch.randn(1, 8, 24, 24, generator=random)
    wanted = F.conv2d(inputs, torch.randn(4, 8, 3, 2, generator=random))

    ours, adams = (torch.zeros(4, 8, 3, 2, requires_grad=True) for _ in range(2))
    soap, adam = Soap(ours), torch.optim.Adam([adams])
    for rate in np.linspace(0.1, 0, 150):
        errors = [F.mse_loss(F.conv2d(inputs, weight), wanted) for weight in (ours, adams)]
        sum(errors).backward()
        soap.step(rate)
        adam.param_groups[0]["lr"] = rate
        adam.step()
        adam.zero_grad()
    assert errors[0] < errors[1] / 2


@pytest.mark.parametrize(
    ("least", "least_for_map", "rounds"), [(0.1, 0.1, 6), (0.45, 0.45, 5), (0.8, 0.8, 3), (0.99, 0.99, 3), (0.8, 0, 4)]
)
def test_the_search_closes_in_on_the_smallest_model_that_holds(
    student_of, tmp_path, monkeypatch, least, least_for_map, rounds
):
    """A model here is only its time, as a share of the whole one's."""
    times = {0: 1.0}

    def cut(self, teacher, origin, number, saving, missed_time, task):
        assert times[origin] >= least_for_map
        times[number] = times[origin] - saving
        return teacher

    def judge(self, student, number, task):
        may_shrink = times[number] >= least_for_map
        held = times[number] >= least and number != 1  # a small target was lost by chance
        budget = Budget(max_drop=0, origin="", frames=[], labelled=True, lines=[], held=held)
        return search.Round(
            number=number, time=times[number], strides=[1], budget=budget, may_shrink=may_shrink, condition_losses={}
        )

    monkeypatch.setattr(search, "_time_of", lambda student: 1.0)
    for name, method in {"_cut": cut, "_judge": judge, "_firing_strides": lambda self: [1]}.items():
        monkeypatch.setattr(search.Search, name, method)
    done = list(search.Search(student_of(Network()), SimpleNamespace(input=SPEC), None, None, tmp_path, None).rounds())
    best = min((one.time for one in done if one.holds), default=1)
    assert len(done) == rounds
    assert best < max(least / search.CLOSE_ENOUGH, 1.01 * search.STEP**search.MOST_ROUNDS)


def test_boxes_at_chosen_cells_are_the_dense_ones_on_the_border_too(student_of):
    network = Network()
    network.boxes = nn.Sequential(nn.Conv2d(32, 8, 3, padding=1), nn.SiLU(), nn.Conv2d(8, 4, (3, 5), padding=(1, 2)))
    run, [frame] = SparseRun(student_of(network), CPU), frames(1)
    [level] = run.levels(frame)
    boxes = run.boxes_at(0, level.boxes, torch.ones(1, 16, 16).nonzero())
    assert level.boxes.shape[1] == 32
    torch.testing.assert_close(boxes, network(frame)[1].flatten(0, 2))


@given(st.floats(20, 44), st.floats(20, 44), st.floats(0.8, 2), st.booleans())
def test_a_views_boxes_lie_on_its_pixels(x, y, zoom, is_flipped):
    frame, box = np.zeros((64, 64, 1), np.uint8), np.array([[30, 28, 36, 32]], np.float32)
    frame[28:32, 30:36] = 255
    view = View((80, 96), (x, y), zoom, is_flipped)
    seen, moved = view.of_frame(frame, 0, np.random.default_rng(0))[..., 0], view.of_boxes(box)
    centre = [np.average(np.arange(length) + 0.5, weights=seen.sum(axis=axis)) for axis, length in enumerate((96, 80))]
    assert centre == pytest.approx(moved.reshape(2, 2).mean(axis=0), abs=0.15)
    assert view.to_frame(moved) == pytest.approx(box, abs=1e-3)
