"""A pass is broken on purpose, in this process, and the job that a worker would run is run here."""

from dataclasses import replace

import pytest

from pconv_edge import Detector, PconvEdgeError, api
from pconv_edge.artifacts.manifest import read_manifest
from pconv_edge.data.frames import read_frame
from pconv_edge.export.building import faulty_pass
from pconv_edge.export.formats import onnx_format
from pconv_edge.export.graph.conv import convs
from pconv_edge.export.graph.nodes import rebuilding
from pconv_edge.export.jobs import ArtifactJob
from pconv_edge.export.passes.options import PASS_NAMES, PassOptions
from pconv_edge.progress import Progress
from tests.support import RELEASED, assert_same_detections, cli

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    return api.export(RELEASED / "tiny.pt", out=tmp_path_factory.mktemp("out"), formats="onnx")


@pytest.fixture
def job(exported, tmp_path):
    reference = exported.folder / "reference"
    planned = read_manifest(reference).model_copy(update={"format": "onnx", "model_file": "model.onnx"})
    return ArtifactJob(planned, PassOptions(), None, 0.01, reference, reference, tmp_path / "onnx-fp32")


def shift_a_bias(network, options):
    node, conv = list(convs(network))[-1]
    with rebuilding(network, node) as builder:
        builder.replace(replace(conv, bias=conv.bias + 1).build(builder))
    return 1, ""


def crash(network, options):
    raise KeyError("oops")


def named_in(error):
    return [name for name in PASS_NAMES if name in str(error.value)]


def skipping(job, *names):
    return replace(job, passes=PassOptions(skipped=names))


def test_the_first_faulty_pass_is_named_and_can_be_skipped(job, monkeypatch):
    monkeypatch.setattr("pconv_edge.export.passes.crop_kernels.crop_kernels", shift_a_bias)
    monkeypatch.setattr("pconv_edge.export.passes.rejoin_slices.rejoin_slices", crash)
    with pytest.raises(PconvEdgeError, match="--skip-pass crop_kernels") as first:
        job(Progress())
    with pytest.raises(PconvEdgeError, match="--skip-pass rejoin_slices") as second:
        skipping(job, "crop_kernels")(Progress())
    assert (named_in(first), named_in(second)) == (["crop_kernels"], ["rejoin_slices"])
    assert not job.folder.exists()
    manifest = skipping(job, "crop_kernels", "rejoin_slices")(Progress())
    assert manifest.verification.error < manifest.verification.tolerance


@pytest.mark.parametrize("trouble", ["fold_batchnorm", None])
def test_a_converters_fault_is_traced_to_the_pass_that_brings_it_out(job, monkeypatch, trouble):
    def refuse(*arguments):
        raise RuntimeError("unsupported")

    def works(graph):
        """As a converter would that fails on what one pass makes, or on anything."""
        return trouble and not any(one.rewrites for one in graph.manifest.passes if one.name == trouble)

    monkeypatch.setattr(onnx_format, "write", refuse)
    monkeypatch.setattr(faulty_pass, "_is_right_in_its_engine", works)
    with pytest.raises(PconvEdgeError, match="unsupported") as caught:
        job(Progress())
    assert named_in(caught) == ([trouble] if trouble else [])


def test_each_pass_records_the_layers_that_it_changed(exported):
    records = {one.name: one for one in read_manifest(exported.artifacts["onnx-fp32"]).passes}
    assert list(records) == list(PASS_NAMES)
    assert records["fold_input"].layers == ["0"]
    assert all(bool(one.layers) == bool(one.rewrites) for one in records.values() if one.name != "detach_boxes")


def test_int8_is_still_made_with_every_optional_pass_skipped(tmp_path):
    optional = ",".join(name for name in PASS_NAMES if name not in faulty_pass.NEEDED_TO_CONVERT)
    options = "--formats", "onnx", "--precisions", "int8", "--calib", RELEASED / "data" / "images"
    cli("export", RELEASED / "tiny.pt", "--skip-pass", optional, *options, "--out", tmp_path)
    detector = Detector.load(tmp_path / "artifacts" / "onnx-int8")
    assert {one.name for one in detector.manifest.passes if one.rewrites} <= set(faulty_pass.NEEDED_TO_CONVERT)
    frame = read_frame(RELEASED / "data/images/test/scene-0000.png")
    expected = Detector.load(tmp_path / "reference")(frame)
    assert len(expected) > 0
    assert_same_detections(detector(frame), expected, 0.25, pixels=1.5, score=0.15)
