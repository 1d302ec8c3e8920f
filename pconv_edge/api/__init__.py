"""What the commands do, for Python. docs/python.md has the guide.

Each function takes strings or paths, and the command's options as keywords. It prints nothing, and raises
PconvEdgeError. To follow its work, pass a subclass of `Progress` as `progress`.
"""

from pconv_edge.api.benchmarking import bench
from pconv_edge.api.comparing import compare
from pconv_edge.api.exporting import Export, export
from pconv_edge.api.predicting import Prediction, predict
from pconv_edge.api.reporting import Report, report
from pconv_edge.api.running import Run, run
from pconv_edge.benchmarks.results import Results
from pconv_edge.decisions.gate.comparison import Comparison
from pconv_edge.errors import IncompleteError
from pconv_edge.progress import Progress

__all__ = [
    "Comparison",
    "Export",
    "IncompleteError",
    "Prediction",
    "Progress",
    "Report",
    "Results",
    "Run",
    "bench",
    "compare",
    "export",
    "predict",
    "report",
    "run",
]
