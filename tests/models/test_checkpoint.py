import os
import pathlib
import pickle
import subprocess
from collections import defaultdict, deque
from copy import deepcopy
from enum import Enum
from functools import partial

import numpy as np
import onnx
import pytest
import torch
from torch import nn
from ultralytics.nn.tasks import ClassificationModel, PoseModel, SegmentationModel

from pconv_edge.models import DEMO_CHECKPOINT
from pconv_edge.models.checkpoint import open_checkpoint
from pconv_edge.models.layers import APBottleneck, APC2f, ConvBlock, PaddedPConv, PConv, PConvBlock, pconv_cascade
from tests.checkpoints import assert_computes_the_same, enliven, fork, narrow_model, put_first, save, with_names
from tests.data.refusal import refused


@pytest.mark.parametrize(
    ("config", "channels", "strides"),
    [
        ("yolo26n.yaml", 3, [8, 16, 32]),
        ("yolo26n-p2.yaml", 1, [4, 8, 16, 32]),
        ("yolo11n.yaml", 1, [8, 16, 32]),
        ("yolov8n-p2.yaml", 3, [4, 8, 16, 32]),
    ],
)
def test_stock_models_open(tmp_path, config, channels, strides):
    model = narrow_model(config, channels)
    checkpoint = open_checkpoint(save(model, tmp_path / "best.pt"))
    assert (checkpoint.channels, checkpoint.strides, checkpoint.training_size) == (channels, strides, (64, 64))
    assert not checkpoint.rebuilt
    assert_computes_the_same(checkpoint, model)


def test_nms_free_head_is_an_option_where_there_is_one(tmp_path):
    model = narrow_model("yolo26n.yaml")
    assert_computes_the_same(open_checkpoint(save(model, tmp_path / "26.pt"), nms_free=True), model, "one2one")
    with refused(tmp_path / "8.pt", "--nms-free"):
        open_checkpoint(save(narrow_model(), tmp_path / "8.pt"), nms_free=True)
    assert not open_checkpoint(tmp_path / "8.pt").nms_free


@pytest.mark.parametrize(
    ("layer", "expected"),
    [
        (PConv(3, 8, 7, 2), {"PConv", "MaskedConv2d"}),
        (pconv_cascade(3, 8, 2), {"PConv", "MaskedConv2d"}),
        (nn.Sequential(nn.AvgPool2d(2), PConvBlock(3, 8)), {"PConvBlock", "MaskedConv2d"}),
        (PaddedPConv(3, 8, 4, 2), {"PaddedPConv", "ConvBlock"}),
        (nn.Sequential(nn.AvgPool2d(2), APC2f(3, 8, 2, shortcut=True)), {"APC2f", "APBottleneck", "ConvBlock"}),
    ],
)
@pytest.mark.parametrize("home", ["__main__", "ultralytics.nn.extra_modules.block"])
def test_pconv_is_recognised_under_any_name(tmp_path, layer, expected, home):
    model = enliven(put_first(narrow_model(), layer := deepcopy(layer)))
    with fork(home) as move:
        for module in layer.modules():
            if type(module).__name__ in expected:
                move(module, f"Thing{len(type(module).__name__)}")
        save(model, tmp_path / "best.pt")
    checkpoint = open_checkpoint(tmp_path / "best.pt")
    assert {ours for _, ours in checkpoint.rebuilt} == expected
    assert all(origin.startswith(f"{home}.Thing") for origin, _ in checkpoint.rebuilt)
    assert_computes_the_same(checkpoint, model)


def test_mask_and_activation_come_from_the_file(tmp_path):
    layer = PConv(3, 8, 5, 2)
    layer.pconv.mask = torch.rand(5, 5) > 0.5
    layer.act = nn.LeakyReLU(0.3)
    model = enliven(put_first(narrow_model(), layer))
    assert_computes_the_same(open_checkpoint(save(model, tmp_path / "best.pt")), model)


def test_a_model_saved_after_fusing_opens(tmp_path):
    model = narrow_model("yolo26n.yaml").fuse(verbose=False).half().float()
    assert_computes_the_same(open_checkpoint(save(model, tmp_path / "best.pt")), model)


class Reduction(Enum):
    mean = 1


class UnknownLoss:
    def __init__(self):
        self.parts = (
            Reduction.mean,
            partial(max, 1),
            slice(2),
            defaultdict(list, a=[1]),
            deque([1]),
            nn.BCELoss(),
            torch.device("cpu"),
        )


@pytest.mark.parametrize("numpy_core", ["numpy.core", "numpy._core"])
@pytest.mark.parametrize("stale", [False, True])
def test_mid_training_file_gives_its_ema_and_ignores_the_rest(tmp_path, numpy_core, stale):
    model = narrow_model()
    model.criterion, model.names = UnknownLoss(), {0: np.str_("飞机"), 1: "b"}
    model.model[0].np, model.model[2].c = np.int64(5), np.int64(model.model[2].c)
    clutter = {"path": pathlib.PureWindowsPath("C:/runs"), "imgsz": np.int32(96), "curve": np.arange(3.0)}
    older = narrow_model(classes=1) if stale else None
    torch.save({"model": older, "ema": model, "train_args": clutter}, tmp_path / "last.pt")
    renames = {"pathlib\nPureWindowsPath": "pathlib._local\nWindowsPath", "numpy._core": numpy_core}
    checkpoint = open_checkpoint(with_names(tmp_path / "last.pt", renames))
    assert (checkpoint.classes, checkpoint.training_size) == (["飞机", "b"], (96, 96))
    assert_computes_the_same(checkpoint, model)


def test_a_file_in_the_layout_of_ultralytics_8_0(tmp_path):
    model = narrow_model()
    old = deepcopy(model)
    for module in old.modules():
        for name in "_forward_hooks_with_kwargs", "_state_dict_pre_hooks", "recompute_scale_factor", "n":
            vars(module).pop(name, None)
    flat = {f"ultralytics.nn.modules.{part}\n": "ultralytics.nn.modules\n" for part in ("conv", "block", "head")}
    torch.save({"model": old}, tmp_path / "best.pt")
    assert_computes_the_same(open_checkpoint(with_names(tmp_path / "best.pt", flat)), model)


def test_a_wrapped_model_or_averaged_weights_beside_it(tmp_path):
    model, stale = narrow_model(), narrow_model()
    nn.init.zeros_(stale.model[0].conv.weight)
    for content in nn.DataParallel(model), {"model": stale, "ema": model.state_dict()}:
        torch.save(content, tmp_path / "best.pt")
        assert_computes_the_same(open_checkpoint(tmp_path / "best.pt"), model)
    torch.save({"model": stale, "ema": {"module": model.state_dict(), "updates": 3}}, tmp_path / "best.pt")
    with refused(tmp_path / "best.pt", "`ema`", "`model`"):
        open_checkpoint(tmp_path / "best.pt")


def with_part(layer, name, value):
    setattr(layer, name, value)
    return layer


@pytest.mark.parametrize(
    "layer",
    [
        with_part(PConv(3, 8, 5, 2), "shift", 1),
        with_part(PConv(3, 8, 5, 2), "gain", nn.Parameter(torch.ones(1))),
        with_part(PConv(3, 8, 5, 2), "bn", nn.Conv2d(8, 8, 1)),
        with_part(PConv(3, 8, 5, 2), "pconv", nn.Conv2d(3, 8, 3, 2, 1)),
        with_part(APBottleneck(8), "shift", 1),
        with_part(PaddedPConv(3, 8, 3, 2), "attention", nn.Sigmoid()),
        with_part(PaddedPConv(3, 8, 3, 2), "pad", [nn.ReflectionPad2d(1)] * 4),
        with_part(with_part(nn.Module(), "partial_conv3", nn.Conv2d(1, 1, 3)), "dim_untouched", 2),
        ConvBlock(3, 8, (2, 2), 2),
    ],
)
def test_look_alikes_are_refused_by_name(tmp_path, layer):
    with fork("fasternet") as move:
        save(put_first(narrow_model(), move(layer, "PConv")), tmp_path / "best.pt")
    with refused(tmp_path / "best.pt", "fasternet.PConv", "layer 0", "--code"):
        open_checkpoint(tmp_path / "best.pt")


def test_each_instance_is_checked(tmp_path):
    layers = nn.Sequential(PConv(3, 8, 5, 2), with_part(PConv(8, 8), "shift", 1))
    with refused("layer 0.1", "shift", without=["layer 0.0"]):
        open_checkpoint(save(put_first(narrow_model(), layers), tmp_path / "best.pt"))


@pytest.mark.parametrize(("name", "value"), [("attention", nn.Conv2d(8, 8, 1)), ("shift", 2), ("add", os.getcwd)])
def test_a_stock_class_that_a_fork_edited_is_refused(tmp_path, name, value):
    model = narrow_model()
    setattr(model.model[2].m[0], name, value)
    facts = ["getcwd"] if value is os.getcwd else ["Bottleneck", "layer 2.m.0", name, "--code"]
    with refused(tmp_path / "best.pt", *facts):
        open_checkpoint(save(model, tmp_path / "best.pt"))


class Calls:
    def __init__(self, function, *arguments):
        self.call = function, arguments

    def __reduce__(self):
        return self.call


@pytest.mark.parametrize(
    ("function", "text"),
    [(os.system, "touch {}"), (subprocess.Popen, "{}"), (np.save, "{}"), (exec, "open('{}', 'w')"), (os.mkdir, "{}")],
)
def test_code_in_a_checkpoint_is_refused_and_does_not_run(tmp_path, function, text):
    marker = tmp_path / "ran"
    save(narrow_model(), tmp_path / "best.pt", extra=Calls(function, text.format(marker)))
    with refused(tmp_path / "best.pt", f".{function.__name__}"):
        open_checkpoint(tmp_path / "best.pt")
    assert not marker.exists()


WHOLE = DEMO_CHECKPOINT.read_bytes()
MIDDLE = len(WHOLE) // 2


@pytest.mark.parametrize(
    ("content", "fact"),
    [
        (b"", "0 bytes"),
        (WHOLE[:MIDDLE], f"{MIDDLE:,} bytes"),
        (WHOLE[:-10], f"{len(WHOLE) - 10:,} bytes"),
        (WHOLE[:MIDDLE] + bytes(4000) + WHOLE[MIDDLE + 4000 :], f"{len(WHOLE):,} bytes"),
        (pickle.dumps({"model": None}), "PyTorch"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 5\n", "git lfs pull"),
        (onnx.helper.make_model(onnx.GraphProto(name="g"), producer_name="x").SerializeToString(), "ONNX"),
    ],
    ids=["empty", "half", "tail", "zeroed", "bare pickle", "lfs", "onnx"],
)
def test_broken_files_are_named_as_such(tmp_path, content, fact):
    (tmp_path / "best.pt").write_bytes(content)
    with refused(tmp_path / "best.pt", fact):
        open_checkpoint(tmp_path / "best.pt")


def test_files_without_a_working_detector_are_refused(tmp_path):
    torch.save({"epoch": 3}, tmp_path / "notes.pt")
    with refused(tmp_path / "notes.pt", "best.pt", without=["--model-yaml", "--code"]):
        open_checkpoint(tmp_path / "notes.pt")
    for task, name in (SegmentationModel, "seg"), (PoseModel, "pose"), (ClassificationModel, "cls"):
        with refused(tmp_path / "other.pt", task.__name__):
            open_checkpoint(save(task(f"yolov8n-{name}.yaml", nc=2, verbose=False), tmp_path / "other.pt"))
    diverged = narrow_model()
    nn.init.constant_(diverged.model[3].conv.weight, float("nan"))
    with refused(tmp_path / "nan.pt", "NaN"):
        open_checkpoint(save(diverged, tmp_path / "nan.pt"))


def test_demo_checkpoint_is_a_small_yolo26_with_pconv():
    checkpoint = open_checkpoint(DEMO_CHECKPOINT)
    assert len(WHOLE) < 3e6
    assert checkpoint.box_bins == 1
    assert {ours for _, ours in checkpoint.rebuilt} == {"PConv", "PConvBlock", "MaskedConv2d"}
