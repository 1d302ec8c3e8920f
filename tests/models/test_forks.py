"""Models in the manner of public forks, against their own `forward`."""

from pathlib import Path

import pytest
import torch
from torch import nn
from torch.nn.utils import prune
from ultralytics import YOLO
from ultralytics.nn.modules import CBAM
from ultralytics.nn.tasks import DetectionModel
from ultralytics.utils.nms import non_max_suppression

from pconv_edge import Detector, api
from pconv_edge.artifacts.manifest import read_manifest
from pconv_edge.data.frames import find_images, read_frame
from pconv_edge.data.scenes import write_scenes
from pconv_edge.models.checkpoint import open_checkpoint
from pconv_edge.models.own_forward import tensors_in
from pconv_edge.runtimes.detector import DEFAULT_IOU
from tests.checkpoints import assert_computes_the_same, enliven, narrow_model, save
from tests.data.refusal import refused
from tests.models import forks
from tests.support import FORMATS, assert_same_detections, detections

CODE, SIDE, WIDTH = Path(forks.__file__), 64, 32


def small(layer=None, head=None, kind=DetectionModel):
    """Two levels, of the strides 8 and 16. `layer` makes the first."""
    rows = [[-1, 1, "Conv", [WIDTH, 3, stride]] for stride in (2, 2, 2, 1, 2)]
    model = DetectionModel({"nc": 2, "backbone": rows, "head": [[[3, 4], 1, "Detect", ["nc"]]]}, 1, verbose=False)
    for branch in model.model[5].cv3:
        nn.init.normal_(branch[-1].weight, std=0.3)
        nn.init.constant_(branch[-1].bias, -1)
    for index, new in (3, layer), (5, head):
        if isinstance(new, type):
            model.model[index].__class__ = new
        elif new:
            new.i, new.f = index, model.model[index].f
            model.model[index] = new
    for conv in getattr(head, "both", []):
        nn.init.constant_(conv.bias[:4], 1)
    model.__class__ = kind
    return model


def with_backbone(kind):
    model, backbone = small(kind=kind), forks.Stages(WIDTH)
    backbone.i, backbone.f, backbone.backbone = 4, -1, True
    model.model = nn.Sequential(backbone, model.model[5])
    return model


MODELS = {
    "shared head": lambda: small(forks.RenamedPConv(WIDTH, WIDTH), forks.SharedHead(2, WIDTH)),
    "coupled head": lambda: small(forks.TokenAttention(WIDTH), forks.CoupledHead(2, WIDTH)),
    "objectness head": lambda: small(head=forks.ObjectnessHead(2, WIDTH)),
    "mixing head": lambda: small(forks.Squeeze(WIDTH), forks.MixingDetect),
    "writes in place": lambda: small(forks.PartialConv(WIDTH)),
    "bound to its size": lambda: small(forks.Positions(WIDTH, SIDE // 8)),
    "own model with CBAM": lambda: small(CBAM(WIDTH), kind=forks.CentringModel),
    "list backbone": lambda: with_backbone(forks.BackboneModel),
}


def made(name):
    torch.manual_seed(0)
    return enliven(MODELS[name](), 1, SIDE)


def own_detections(model, frame, conf):
    with torch.no_grad():
        table = next(tensors_in(model(torch.from_numpy(frame)[None, None] / 255)))
    rows = non_max_suppression(table, conf, DEFAULT_IOU)[0]
    rows[:, :4].clamp_(0, SIDE)
    return detections(*rows.tolist())


@pytest.fixture(scope="module")
def frames(tmp_path_factory):
    write_scenes(folder := tmp_path_factory.mktemp("frames"), "train", 120, SIDE, SIDE)
    return folder / "images" / "train"


@pytest.mark.parametrize("name", MODELS)
def test_the_raw_head_is_found_by_what_it_computes(tmp_path, name):
    checkpoint = open_checkpoint(save(made(name), tmp_path / "best.pt"), code=CODE)
    assert checkpoint.box_bins == {"shared head": 8, "coupled head": 1, "objectness head": 1}.get(name, 16)
    assert any("sparse head" in note for note in checkpoint.notes) == (name == "objectness head")


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "formats", "slim"),
    [
        *((name, ["onnx"], False) for name in ("shared head", "objectness head")),
        ("own model with CBAM", ["openvino"], False),
        *(pytest.param(name, FORMATS, True, marks=pytest.mark.slow) for name in MODELS),
    ],
)
def test_each_exports_with_its_own_detections_and_in_int8(tmp_path, frames, name, formats, slim):
    model, options = made(name), {"formats": formats, "slim": slim, "max_drop": 0.5}  # it is untrained
    done = api.export(save(model, tmp_path / "best.pt"), code=CODE, calib=frames, out=tmp_path, **options)
    assert (len(done.artifacts), done.skipped) == (2 * len(formats) * (1 + slim), {})
    frame = read_frame(find_images(frames)[0])
    expected = own_detections(model, frame, 0.2)
    assert len(expected)
    for one in formats:
        assert_same_detections(Detector.load(done.artifacts[f"{one}-fp32"], conf=0.2)(frame), expected, 0.2, 0.05, 1e-3)
        assert read_manifest(done.artifacts[f"{one}-int8"]).quantization.integer_share > 0.5


def test_a_padded_pconv_is_known_by_its_parts_unless_its_wiring_is_in_doubt(tmp_path):
    model = enliven(small(layer := forks.RenamedPConv(WIDTH, WIDTH)), 1)
    assert_computes_the_same(open_checkpoint(save(model, tmp_path / "best.pt")), model)
    layer.pads = layer.pads[::-1]
    with refused("RenamedPConv", "--code"):
        open_checkpoint(save(model, tmp_path / "best.pt"))


def test_a_marked_backbone_runs_without_its_forks_model_class(tmp_path):
    model = made("list backbone")
    as_stock = with_backbone(DetectionModel)
    as_stock.load_state_dict(model.state_dict())
    assert_computes_the_same(open_checkpoint(save(as_stock, tmp_path / "best.pt"), code=CODE), model)


def test_a_layer_that_is_bound_to_one_size_names_that_size(tmp_path):
    with refused("--imgsz 64x64", without=["--code"]):
        open_checkpoint(save(made("bound to its size"), tmp_path / "best.pt"), code=CODE, size=(128, 128))


def test_a_head_without_the_coarsest_level_gets_a_size_that_its_backbone_takes(tmp_path):
    rows = [[-1, 1, "Conv", [8, 3, 2]] for _ in range(5)]
    head = [[-1, 1, "nn.Upsample", [None, 4, "nearest"]], [[-1, 2], 1, "Concat", [1]], [[1, 6], 1, "Detect", ["nc"]]]
    model = DetectionModel({"nc": 1, "backbone": rows, "head": head}, verbose=False)
    checkpoint = open_checkpoint(save(model, tmp_path / "best.pt"), size=(72, 100))
    assert (checkpoint.strides, checkpoint.input_size) == ([4, 8], (96, 128))


@pytest.mark.parametrize("nms_free", [False, True])
def test_yolov10s_head_needs_no_code(tmp_path, nms_free):
    model = narrow_model("yolov10n.yaml")
    checkpoint = open_checkpoint(save(model, tmp_path / "best.pt"), nms_free)
    assert_computes_the_same(checkpoint, model, "one2one" if nms_free else "one2many")


def test_a_subclass_a_wrapper_and_live_pruning_open_without_code(tmp_path):
    model = enliven(small(), 1)
    torch.save(YOLO(save(model, tmp_path / "best.pt")), tmp_path / "whole.pt")
    assert_computes_the_same(open_checkpoint(tmp_path / "whole.pt"), model)
    prune.l1_unstructured(model.model[1].conv, "weight", 0.3)
    model.__class__ = forks.OwnLossModel
    torch.save({"ema": model}, tmp_path / "last.pt")
    assert_computes_the_same(checkpoint := open_checkpoint(tmp_path / "last.pt", size=(64, 64)), model)
    assert "EMA" in checkpoint.notes[0]


@pytest.mark.long
def test_an_operator_that_a_format_cannot_take_is_named_with_its_layer(tmp_path):
    checkpoint = save(enliven(small(forks.MaxGrid()), 1), tmp_path / "best.pt")
    with pytest.raises(api.IncompleteError, match=r"adaptive_max_pool2d\S* of layer 3\. .*format"):
        api.export(checkpoint, code=CODE, formats="onnx", out=tmp_path)
