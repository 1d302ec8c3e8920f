import pytest
from pydantic import ValidationError

from pconv_edge.artifacts.head import Head, HeadKind, Level
from pconv_edge.artifacts.manifest import read_manifest
from pconv_edge.artifacts.spec import ArtifactSpec


@pytest.mark.parametrize(
    ("fields", "name", "is_exact"),
    [
        ({"format": "onnx"}, "onnx-fp32", True),
        ({"format": "ethos-u", "precision": "int8"}, "ethos-u-int8", False),
        ({"format": "tflite", "precision": "int8-full"}, "tflite-int8-full", False),
        ({"format": "onnx", "slim": True}, "onnx-fp32-slim", False),
        ({"format": "onnx", "interface": "dropin"}, "onnx-fp32-dropin", True),
        ({"format": "onnx", "precision": "fp16", "slim": True, "interface": "dropin"}, "onnx-fp16-slim-dropin", False),
    ],
)
def test_a_spec_knows_its_name_and_whether_it_is_exact(fields, name, is_exact):
    spec = ArtifactSpec(input_size=(64, 96), **fields)
    assert (spec.name, spec.is_exact) == (name, is_exact)


@pytest.mark.parametrize(
    "wrong", [{"format": "../onnx"}, {"precision": "int4"}, {"input_size": (0, 64)}, {"slm": True}]
)
def test_a_spec_is_validated(wrong):
    with pytest.raises(ValidationError):
        ArtifactSpec(**{"format": "onnx", "input_size": (64, 64)} | wrong)


def test_the_input_size_belongs_to_the_artifact_and_not_to_the_model(spot_artifact):
    small = read_manifest(spot_artifact)
    large = small.model_copy(update={"input": small.input.model_copy(update={"width": 128})})
    other = small.model_copy(update={"source": small.source.model_copy(update={"sha256": "1" * 64})})
    assert small.model_id == large.model_id != other.model_id
    assert (small.spec.input_size, large.spec.input_size) == ((64, 64), (64, 128))
    assert "64×128" in large.why_left_over(small)
    assert other.why_left_over(small)
    assert small.why_left_over(small) is None


def test_a_head_gives_each_output_its_role():
    head = Head(
        levels=[Level(stride=8, scores="a", boxes="b"), Level(stride=16, scores="c", boxes="d")],
        box_bins=1,
        nms_free=False,
    )
    levels = head.by_level([name.upper() for name in head.names])
    assert [(level.scores, level.boxes) for level in levels] == [("A", "B"), ("C", "D")]
    assert (head.kind, head.made_sparse("model.npz").kind) == (HeadKind.raw_dense, HeadKind.raw_sparse)
    with pytest.raises(ValueError, match="shorter"):
        head.by_level(["A", "B", "C"])
