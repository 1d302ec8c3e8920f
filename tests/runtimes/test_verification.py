import numpy as np
import pytest

from pconv_edge import Detector, PconvEdgeError
from pconv_edge.artifacts.head import LevelOutputs
from pconv_edge.runtimes.reference import Probe
from pconv_edge.runtimes.verification import verify, verify_reduced
from tests.support import shifted, spot_frame


def probe(corner_error=0.0):
    scores = np.full((8, 8, 1), -30, np.float32)
    scores[2, 3] = 10
    scores[7, 7] += corner_error
    return Probe(spot_frame((2, 3)), [LevelOutputs(scores, np.full((8, 8, 4), 0.5, np.float32))])


def test_matching_outputs_pass(spot_artifact):
    check = verify(Detector.load(spot_artifact), [probe()])
    assert check.error < check.tolerance
    assert check.engine.startswith("onnxruntime")


def test_one_wrong_border_cell_fails(spot_artifact):
    with pytest.raises(PconvEdgeError, match=r"0\.01"):
        verify(Detector.load(spot_artifact), [probe(), probe(corner_error=0.01)])


def test_a_reference_with_nan_proves_nothing(spot_artifact):
    with pytest.raises(PconvEdgeError, match="NaN"):
        verify(Detector.load(spot_artifact), [probe(corner_error=np.nan)])


def test_reduced_precision_may_differ_only_as_much_as_its_rounding_explains(spot_artifact):
    detector, off_by_one = Detector.load(spot_artifact), Probe(probe().frame, shifted(probe().outputs, 1))
    assert verify_reduced(detector, [off_by_one], simulated=[probe().outputs]).error == pytest.approx(1, abs=1e-4)
    with pytest.raises(PconvEdgeError, match=r"0\.2"):
        verify_reduced(detector, [off_by_one], simulated=[shifted(probe().outputs, 0.9)])
