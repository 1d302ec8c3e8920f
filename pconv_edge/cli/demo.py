import shlex
from pathlib import Path

from pconv_edge import api
from pconv_edge.cli import options
from pconv_edge.cli.output import call_and_show, say, side_console
from pconv_edge.cli.run import show_run
from pconv_edge.data.scenes import write_dataset_yaml, write_scenes
from pconv_edge.export.request import ExportRequest
from pconv_edge.models import DEMO_CHECKPOINT

SCENES = 100
SCENE_SIZE = 256


def demo(out: options.Out = Path("pconv-edge-demo")) -> None:
    """Do the whole job on a bundled checkpoint."""
    ExportRequest(DEMO_CHECKPOINT).check()
    side_console.print(f"A small PConv detector, on {SCENES} generated infrared scenes that it has not seen.")
    write_scenes(out / "scenes", "test", SCENES, SCENE_SIZE, SCENE_SIZE)
    data = write_dataset_yaml(out / "scenes", val="test")
    with_int8 = shlex.join(["pconv-edge", "run", str(DEMO_CHECKPOINT), "--data", str(data), "--out", str(out)])
    say(f"The demo makes FP32. This adds INT8, in a few minutes more:\n  {with_int8}")
    call_and_show(
        lambda progress: api.run(
            DEMO_CHECKPOINT, out=out, data=data, precisions="fp32", processes=3, max_seconds=2, progress=progress
        ),
        show_run,
    )
