"""Infrared small-target detectors on edge hardware. `from pconv_edge import api` gives what the commands do."""

from pconv_edge.data.detections import Detections
from pconv_edge.errors import PconvEdgeError
from pconv_edge.runtimes.detector import Detector

__all__ = ["Detections", "Detector", "PconvEdgeError"]
