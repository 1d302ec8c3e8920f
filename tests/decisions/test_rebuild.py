import pytest

from pconv_edge.artifacts.manifest import Source
from pconv_edge.decisions.rebuild import judge_rebuild
from pconv_edge.metrics.accuracy import Accuracy


@pytest.mark.parametrize(
    ("fields", "measured", "is_confirmed", "falls_short"),
    [
        ({"from_code": True}, None, True, False),
        ({"training_map50": 0.85}, (0.84, 0.9), True, False),
        ({"training_map50": 0.85}, (0.78, 0.86), False, False),
        ({"training_map50": 0.85}, (0.7, 0.78), False, True),
        ({"training_map50": 0.85}, None, False, False),
        ({}, (0.2, 0.3), False, False),
    ],
)
def test_only_source_or_trainings_figure_confirms_a_rebuild(fields, measured, is_confirmed, falls_short):
    measured = measured and (Accuracy.model_construct(map50=measured[0]), measured[1])
    rebuild = judge_rebuild(Source(name="a.pt", sha256="", saved_by_ultralytics=None, rebuilt=[], **fields), measured)
    assert (rebuild.is_confirmed, rebuild.falls_short) == (is_confirmed, falls_short)
    assert is_confirmed or "--code" in rebuild.text
