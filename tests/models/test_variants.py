"""Variants of the masked PConv, the author's own code, and bare weights."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import ultralytics
import yaml
from torch import nn
from ultralytics.nn.tasks import yaml_model_load

from pconv_edge.export.graph.capture import capture
from pconv_edge.export.graph.conv import convs
from pconv_edge.export.graph.nodes import editable
from pconv_edge.export.passes.manager import apply_passes
from pconv_edge.export.passes.options import PassOptions
from pconv_edge.models import YOLO26_PCONV, register
from pconv_edge.models.checkpoint import open_checkpoint
from pconv_edge.models.layers import pinwheel_mask
from pconv_edge.models.recognise import AUTHORS
from tests.checkpoints import assert_computes_the_same, enliven, narrow_model, put_first, save, with_names
from tests.data.refusal import refused
from tests.models import authors
from tests.support import FIXTURES, ROOT, needs_fixtures

MASK = pinwheel_mask(5, 0.5)


def fused_by_hand():
    layer = authors.KConv(nn.Conv2d(3, 8, 5, 2, 2), norm=None)
    layer.pconv.weight.data *= MASK
    layer.forward = layer.forward_fuse
    return layer


def saved_with(layer, folder, home="__main__"):
    model = enliven(put_first(narrow_model(), layer))
    return model, with_names(save(model, folder / "best.pt"), {"tests.models.authors": home})


def first_kernel(checkpoint):
    """As it is exported."""
    x = torch.rand(1, 3, 16, 16)
    graph = editable(capture(checkpoint.network.model[0], x))
    apply_passes(graph, PassOptions(without=("pair_columns", "split_crosses")))
    torch.testing.assert_close(graph(x), checkpoint.network.model[0](x))
    return next(convs(graph))[1].kernel


@pytest.mark.parametrize(
    ("make", "kernel"),
    [
        (lambda: authors.KConv(authors.Pinwheel(3, 8, MASK), "gn"), (3, 3)),
        (lambda: authors.KConv(authors.Pinwheel(3, 8, MASK & (torch.rand(8, 1, 5, 5) > 0.2))), (3, 3)),
        (lambda: authors.KConv(authors.Pinwheel(3, 8, MASK, eps=0.125)), (5, 5)),
        (fused_by_hand, (3, 3)),
    ],
    ids=["GroupNorm", "per filter", "epsilon", "fused by hand"],
)
def test_a_variant_computes_what_its_author_meant_and_is_cropped_only_where_it_is_zero(tmp_path, make, kernel):
    model, path = saved_with(make(), tmp_path)
    checkpoint = open_checkpoint(path)
    assert_computes_the_same(checkpoint, model)
    assert first_kernel(checkpoint) == kernel


def test_weights_that_forward_edits_in_place_are_not_folded_too_early():
    class Edited(nn.Conv2d):
        def forward(self, x):
            weight = self.weight.clone()
            weight[:, :, 0, 0] = 0
            return torch.conv2d(x, weight * 2)

    layer, x = Edited(3, 4, 3), torch.rand(1, 3, 8, 8)
    graph = editable(capture(layer, x))
    apply_passes(graph, PassOptions())
    torch.testing.assert_close(graph(x), layer(x))


def test_a_learned_mask_is_not_guessed_at(tmp_path):
    layer = authors.Pinwheel(3, 8, MASK)
    del layer.mask
    layer.mask = nn.Parameter(torch.randn(5, 5))
    with refused(tmp_path / "best.pt", "__main__.Pinwheel", "--code"):
        open_checkpoint(saved_with(authors.KConv(layer), tmp_path)[1])


@pytest.fixture
def source(tmp_path):
    (tmp_path / "src" / "my layers").mkdir(parents=True)
    (tmp_path / "src" / "train.py").write_text("raise SystemExit('a file that defines no layer was run')")
    return Path(shutil.copy(authors.__file__, tmp_path / "src" / "my layers" / "blocks-v2.py"))


@pytest.mark.parametrize("home", ["__main__", "ultralytics.nn.modules.conv"])
@pytest.mark.parametrize("as_folder", [False, True])
def test_code_opens_any_other_layer(tmp_path, source, home, as_folder):
    model, path = saved_with(authors.Shifted(), tmp_path, home)
    with refused(path, f"{home}.Shifted", "--code"):
        open_checkpoint(path)
    checkpoint = open_checkpoint(path, code=source.parents[1] if as_folder else source)
    assert checkpoint.rebuilt == {(f"{home}.Shifted", AUTHORS): 1}
    assert_computes_the_same(checkpoint, model)
    assert not list(tmp_path.rglob("__pycache__"))


def test_code_settles_what_a_checkpoint_cannot_reveal(tmp_path, source):
    model, path = saved_with(authors.KConv(authors.SecretivePinwheel(3, 8, MASK)), tmp_path)
    assert first_kernel(open_checkpoint(path)) == (3, 3)
    assert_computes_the_same(settled := open_checkpoint(path, code=source), model)
    assert first_kernel(settled) == (5, 5)


@pytest.mark.parametrize(
    ("change", "facts"),
    [
        (lambda source: source.write_text("import nowhere\nclass Way: pass"), ["blocks-v2.py", "'nowhere'"]),
        (
            lambda source: source.write_text(source.read_text().replace("self.shift", "self.by")),
            ["my layers", "Shifted", "shift"],
        ),
        (lambda source: shutil.copy(source, source.with_name("copy.py")), ["Shifted", "blocks-v2.py", "copy.py"]),
    ],
)
def test_code_that_does_not_fit_is_named(tmp_path, source, change, facts):
    change(source)
    with refused(tmp_path / "best.pt", "--code", *facts):
        open_checkpoint(saved_with(authors.Shifted(), tmp_path)[1], code=source.parent)


def test_a_fork_that_edited_a_stock_layers_forward(tmp_path):
    package = shutil.copytree(Path(ultralytics.__file__).parent, tmp_path / "fork" / "ultralytics")
    with (package / "nn" / "modules" / "block.py").open("a") as file:
        file.write("\nBottleneck.forward = lambda self, x: x - self.cv2(self.cv1(x))\n")
    script = """if True:
        import torch
        from tests.checkpoints import narrow_model, save
        model, x = narrow_model(), torch.rand(1, 3, 64, 64)
        save(model, "../best.pt")
        torch.save((x, model(x)[1]["scores"].detach()), "../answer.pt")
    """
    subprocess.run(
        [sys.executable, "-c", f"import sys; sys.path.append({str(ROOT)!r})\n{script}"], cwd=package.parent, check=True
    )
    x, expected = torch.load(tmp_path / "answer.pt")
    for code, is_right in (package.parent, True), (package, True), (None, False):
        scores = open_checkpoint(tmp_path / "best.pt", code=code).network(x)[0].flatten(2)
        assert torch.allclose(scores, expected[..., : scores.shape[2]], atol=1e-4) == is_right


@needs_fixtures
@pytest.mark.parametrize("name", ["yolo26n-masked", "yolov8n-p2-padded"])
def test_the_fixtures_are_the_same_with_their_authors_code(name):
    path = FIXTURES / "checkpoints" / f"{name}.pt"
    ours, theirs = open_checkpoint(path), open_checkpoint(path, code=FIXTURES / "author_code")
    assert {kind for _, kind in theirs.rebuilt} == {AUTHORS}
    x = torch.rand(1, ours.channels, 64, 64)
    torch.testing.assert_close(ours.network(x), theirs.network(x))


@pytest.fixture
def bare(tmp_path):
    """A model of the second of two scales, with classes and channels that its YAML does not state."""
    register()
    described = yaml_model_load(YOLO26_PCONV)
    described["backbone"][1][2:] = "PaddedPConv", [128, 3, 2]
    described["backbone"][2][1:] = 6, "APC2f", [256, True]
    model = narrow_model(described, channels=1, classes=3)
    model.model[0].pconv.mask = torch.rand(8, 1, 5, 5) > 0.5
    described = {key: described[key] for key in ("backbone", "head", "nc", "end2end", "reg_max")}
    text = yaml.safe_dump(described | {"scales": {"a": [0.33, 0.25, 1024], "b": [0.33, 0.125, 1024]}})
    (tmp_path / "model.yaml").write_text(text.replace("PaddedPConv", "PConv").replace("PConvBlock", "KBlock"))
    weights = {f"module.{key}": value for key, value in model.state_dict().items()}
    return model, weights | {"module.total_ops": torch.zeros(1), "module.model.0.total_params": torch.zeros(1)}


def test_bare_weights_open_with_their_yaml(tmp_path, bare):
    model, weights = bare
    for content in weights, {"epoch": 3, "state_dict": weights}:
        torch.save(content, tmp_path / "weights.pth")
        checkpoint = open_checkpoint(tmp_path / "weights.pth", model_yaml=tmp_path / "model.yaml")
        assert (checkpoint.classes, checkpoint.channels) == (["0", "1", "2"], 1)
        assert_computes_the_same(checkpoint, model)
    with refused(tmp_path / "weights.pth", "--model-yaml"):
        open_checkpoint(tmp_path / "weights.pth")


@pytest.mark.parametrize("key", ["model.4.cv1.bn.bias", "model.3.pconv.mask"])
def test_one_missing_weight_is_named(tmp_path, bare, key):
    del bare[1][f"module.{key}"]
    torch.save(bare[1], tmp_path / "weights.pth")
    with refused(tmp_path / "weights.pth", tmp_path / "model.yaml", key) as caught:
        open_checkpoint(tmp_path / "weights.pth", model_yaml=tmp_path / "model.yaml")
    rest = str(caught.value).replace(str(tmp_path), "").replace(key, "")
    assert not any(map(str.isdigit, rest))  # no count of further mismatches, as the YAML's other scale would give


def test_a_model_yaml_runs_no_code(tmp_path, bare):
    torch.save(bare[1], tmp_path / "weights.pth")
    text = (tmp_path / "model.yaml").read_text()
    for edited, facts in [
        (f"{text}activation: open('{tmp_path}/ran', 'w')", ["`activation`", "nn.ReLU()"]),
        (text.replace("nn.Upsample", "torch_safe_load"), ["torch_safe_load", "--code"]),
    ]:
        (tmp_path / "model.yaml").write_text(edited)
        with refused(*facts):
            open_checkpoint(tmp_path / "weights.pth", model_yaml=tmp_path / "model.yaml")
    assert not (tmp_path / "ran").exists()
