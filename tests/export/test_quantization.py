"""Calibration, rounding and their diagnosis in torch. tests/cli/test_precision.py has the real engines."""

from dataclasses import replace
from itertools import pairwise

import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from pconv_edge import PconvEdgeError
from pconv_edge.artifacts.head import Head
from pconv_edge.artifacts.manifest import InputSpec
from pconv_edge.artifacts.precision import Budget
from pconv_edge.artifacts.spec import Precision
from pconv_edge.data.scenes import generate_scene
from pconv_edge.export.formats import FORMATS
from pconv_edge.export.formats.scheme import Scheme
from pconv_edge.export.graph.capture import CameraNetwork, blank_frame, capture
from pconv_edge.export.graph.conv import Conv
from pconv_edge.export.graph.nodes import editable, source_of
from pconv_edge.export.passes.manager import apply_passes
from pconv_edge.export.passes.options import PassOptions
from pconv_edge.export.quantization.annotation import Annotation
from pconv_edge.export.quantization.calibration import Example, Watcher, calibrate
from pconv_edge.export.quantization.calibration_set import Verdict
from pconv_edge.export.quantization.float_fallback import fallback_order, remaining_harm
from pconv_edge.export.quantization.params import QuantParams
from pconv_edge.export.quantization.qdq import with_integers
from pconv_edge.export.quantization.search import settle
from pconv_edge.export.quantization.sensitivity import drift_by_layer, measure_roundings
from pconv_edge.export.quantization.weights import InputStatistics
from pconv_edge.models import DEMO_CHECKPOINT
from pconv_edge.models.checkpoint import open_checkpoint
from tests.rewriting import Function, seeds

SIDE = 128
EXAMPLES = [
    Example("", torch.from_numpy(frame)[None, ..., None], torch.from_numpy(boxes).float() / SIDE)
    for frame, boxes in (generate_scene("val", index, SIDE, SIDE) for index in range(16))
]


@pytest.fixture(scope="module")
def calibration():
    spec = InputSpec(height=SIDE, width=SIDE, colour="gray")
    network = CameraNetwork(open_checkpoint(DEMO_CHECKPOINT, nms_free=False).network, 1, spec)
    graph = editable(capture(network, blank_frame(spec)))
    apply_passes(graph, PassOptions(without=("sum_concats",)))
    return calibrate(Annotation.of(graph, FORMATS["onnx"].schemes["int8"], Head.dense([4, 8, 16])), EXAMPLES)


def error_at_targets(calibration, in_float=()):
    """Root mean square of the logits that pass the threshold, by really running the rounded graph."""
    quantized, errors = with_integers(calibration, in_float), []
    for example in EXAMPLES:
        exact, rounded = calibration.annotation.network(example.tensor), quantized(example.tensor)
        errors += [(ours - theirs)[theirs > -1] for ours, theirs in zip(rounded[::2], exact[::2], strict=True)]
    return torch.cat(errors).square().mean().sqrt().item()


def damaged(calibration, layer, how):
    conv = next(node for node in calibration.weights if calibration.annotation.layer_of[node] == layer)
    if how == "weights":
        weights = replace(calibration.weights[conv], integers=calibration.weights[conv].integers // 32 * 32)
        return replace(calibration, weights=calibration.weights | {conv: weights})
    params = replace(
        calibration.params[conv], scale=calibration.params[conv].scale * {"clipped": 0.1, "coarse": 40}[how]
    )
    return replace(calibration, params=calibration.params | {conv: params})


@pytest.mark.long
@pytest.mark.parametrize(
    ("layer", "how"), [("4.cv2", "clipped"), ("2.m.0.cv1", "coarse"), ("16.cv2", "weights"), ("3.pconv", "coarse")]
)
def test_a_damaged_layer_is_named_and_keeping_it_in_float_repairs_the_model(calibration, layer, how):
    broken = damaged(calibration, layer, how)
    before, after = (measure_roundings(one, EXAMPLES, []) for one in (calibration, broken))
    [sound] = [one for one in drift_by_layer(before, frozenset()) if one.layer == layer]
    worst = drift_by_layer(after, frozenset())[0]
    assert worst.layer == layer
    assert sound.share < 0.2 < 0.6 < worst.share
    assert worst.at_targets > 3 * sound.at_targets

    in_float = next(layers for layers in fallback_order(broken.annotation, after, 0.81) if layer in layers)
    assert len(in_float) <= 3
    assert error_at_targets(broken, in_float) < 1.3 * error_at_targets(calibration) < error_at_targets(broken)


def test_clipping_shows_at_targets_more_than_on_background(calibration):
    roundings = measure_roundings(damaged(calibration, "2.cv2", "clipped"), EXAMPLES, [])
    worst = drift_by_layer(roundings, frozenset())[0]
    assert worst.at_targets > 1.2 * worst.on_background


@pytest.mark.long
def test_float_fallback_lowers_the_real_error_and_keeps_most_arithmetic_integer(calibration):
    roundings = measure_roundings(calibration, EXAMPLES, [])
    order = list(fallback_order(calibration.annotation, roundings, 0.81))
    assert all(remaining_harm(roundings, more) < remaining_harm(roundings, fewer) for fewer, more in pairwise(order))
    assert 0.8 < calibration.annotation.integer_share(order[-1]) < 0.85
    assert error_at_targets(calibration, order[-1]) < 0.8 * error_at_targets(calibration)
    assert error_at_targets(calibration, set(calibration.annotation.layer_of.values())) == 0


def test_no_peak_is_clipped_the_frame_is_exact_and_outputs_have_their_own_scales(calibration):
    def watch(node, values):
        if (params := calibration.params.get(node)) is not None:
            assert values.max() - params.round(values).max() <= 1.01 * params.scale, node

    annotation, params = calibration.annotation, calibration.params
    for example in EXAMPLES:
        Watcher(annotation.network, watch).run(example.tensor)
    assert torch.equal(params[annotation.frame].round(torch.arange(256.0)), torch.arange(256.0))
    boxes = [level.boxes for level in annotation.head.by_level(annotation.outputs)]
    assert len({params[source_of(output)].scale for output in boxes}) == 3


@given(st.floats(-50, 5), st.floats(0, 50), st.booleans())
def test_a_quantized_range_holds_zero_and_its_whole_range(low, width, symmetric):
    params = QuantParams.covering(low, low + width, Scheme(signed=symmetric, symmetric=symmetric))
    values = torch.linspace(low, low + width, 99)
    assert (params.round(values) - values).abs().max() <= 0.501 * params.scale
    assert params.limits[0] <= params.zero_point <= params.limits[1]
    assert not (symmetric and params.zero_point)


@given(seeds, st.sampled_from([1, 2, 4]), st.integers(1, 2), st.integers(0, 2), st.integers(1, 2))
def test_compensated_rounding_beats_nearest_on_smooth_bright_maps(seed, groups, stride, padding, dilation):
    torch.manual_seed(seed)
    features = 100 + F.interpolate(20 * torch.randn(1, 4, 4, 4), size=(24, 24), mode="bicubic")
    weight, bias = torch.randn(8, 4 // groups, 3, 3), torch.randn(8)

    def run(weight, bias):
        return F.conv2d(features, weight, bias, stride, padding, dilation, groups)

    exact = run(weight, bias)
    geometry = exact.shape[2:], (-padding,) * 2, (stride,) * 2, (dilation,) * 2, groups
    patches = InputStatistics(Conv(None, weight.double(), bias.double(), *geometry))
    patches.add(features, torch.rand(2000, 2))
    rounded = patches.round(63, input_scale=1.0)
    steps = rounded.scales.view(-1, 1, 1, 1)
    nearest = (weight / steps).round() * steps
    assert (run(rounded.values, rounded.bias) - exact).norm() < 0.6 * (run(nearest, bias) - exact).norm()
    assert rounded.integers.abs().max() <= (127 if groups == 4 else 63)


def test_a_dead_filter_with_a_bias_does_not_overflow():
    patches = InputStatistics(Conv(None, torch.zeros(1, 2, 1, 1).double(), torch.tensor([5.0]).double(), (4, 4)))
    patches.add(torch.zeros(1, 2, 4, 4), torch.rand(8, 2))
    rounded = patches.round(63, input_scale=0.01)
    assert rounded.bias == 5
    assert rounded.bias / (rounded.scales * 0.01) < 2**31


@pytest.mark.parametrize(
    ("verdicts", "chosen", "tried"),
    [
        ("sure sure sure", 0, (1, 2)),
        ("held sure sure", 1, (2, 2)),
        ("over held sure", 2, (3, 2)),
        ("held held held", 2, (3, 2)),
        ("held held over", 1, (3, 2)),
        ("held over over", 0, (3, 3)),
        ("over over over", 2, (3, 3)),
    ],
)
@pytest.mark.parametrize("start", [0, 1])
def test_where_the_search_settles(verdicts, chosen, tried, start):
    def judge(in_float):
        verdict = verdicts.split()[len(in_float)]
        return Verdict(Budget.model_construct(held=verdict != "over"), is_sure=verdict == "sure")

    in_float, budgets = settle([frozenset(), frozenset("a"), frozenset("ab")], judge, start)
    assert (len(in_float), len(budgets)) == (chosen, tried[start])


def one_layer(activation, scheme):
    """Calibrated on a frame for which the convolution spans -20 to 20."""
    first, last = nn.Conv2d(1, 1, 1), nn.Conv2d(1, 1, 1)
    first.weight.data.fill_(40 / 255)
    first.bias.data.fill_(-20)

    def forward(frame, first, activation, last):
        features = activation(first(frame.float().permute(0, 3, 1, 2)))
        return last(features).permute(0, 2, 3, 1), last(features).permute(0, 2, 3, 1)

    frame = torch.arange(256, dtype=torch.uint8).view(1, 16, 16, 1)
    graph = editable(capture(Function(forward, first, activation, last).requires_grad_(False), frame))
    return calibrate(Annotation.of(graph, scheme, Head.dense([1])), [Example("", frame, torch.empty(0, 4))]), frame


@pytest.mark.parametrize(("activation", "floor"), [(nn.SiLU(), -7), (nn.ReLU(True), 0), (nn.LeakyReLU(), -20)])
def test_no_steps_are_spent_on_what_an_activation_ignores(activation, floor):
    calibration, _ = one_layer(activation, Scheme())
    assert calibration.params[calibration.annotation.convs[0]].scale == pytest.approx((20 - floor) / 255)


@pytest.mark.long
def test_the_fully_integer_form_is_refused_where_a_float_would_be_left(tmp_path):
    from pconv_edge.export.formats.tflite_format import write

    calibration, frame = one_layer(nn.Mish(), FORMATS["tflite"].schemes["int8-full"])
    with pytest.raises(PconvEdgeError, match="--precisions int8"):
        write(
            with_integers(calibration, ()),
            {"image": frame},
            ["scores", "boxes"],
            tmp_path / "model.tflite",
            Precision.int8_full,
        )
