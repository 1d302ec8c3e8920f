"""Infrared small-target detectors on edge hardware. `from pconv_edge import api` gives what the commands do."""

from importlib.util import find_spec

if not find_spec("cv2"):  # an install on a Jetson brings none, so as not to hide JetPack's
    raise ModuleNotFoundError(
        "OpenCV is not installed. On a Jetson, make the venv with --system-site-packages, to use JetPack's. "
        "Where there is none, as in a container, run: pip install opencv-python-headless",
        name="cv2",
    )

from pconv_edge.data.detections import Detections
from pconv_edge.errors import PconvEdgeError
from pconv_edge.runtimes.detector import Detector

__all__ = ["Detections", "Detector", "PconvEdgeError"]
