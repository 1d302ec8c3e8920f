"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from pconv_edge.api.parsing import USUAL_FPS
from pconv_edge.artifacts.spec import Precision
from pconv_edge.benchmarks.settings import BenchSettings
from pconv_edge.export.formats import DEFAULT_FORMATS, FORMATS
from pconv_edge.export.passes.options import HeadChoice, Reparam
from pconv_edge.export.targets import targets

BENCH = BenchSettings()  # for its defaults

Checkpoint = Annotated[Path, Argument(help="A trained Ultralytics detection checkpoint (.pt).")]
Folder = Annotated[Path, Argument(metavar="DIR", help="The folder that export wrote, or one artifact's.")]
Out = Annotated[Path, Option(metavar="DIR", help="The folder to write to.")]
NeededOut = Annotated[Path | None, Option(metavar="DIR", help="The folder to write to.  [required, or in --config]")]
Data = Annotated[
    Path | None,
    Option(metavar="YAML", help="A dataset, whose val split is scored; or a folder of unlabelled frames."),
]
Size = Annotated[
    str | None,
    Option(
        metavar="HxW", help="Input size, as 512x640 or 320; or several, as 320,512x640.  [default: the training size]"
    ),
]
Formats = Annotated[
    str | None,
    Option(metavar="LIST", help=f"Any of {','.join(FORMATS)}.  [default: {','.join(DEFAULT_FORMATS)}, as installed]"),
]
Target = Annotated[str | None, Option(metavar="BOARD", help=f"A board's preset: {', '.join(targets())}.")]
Precisions = Annotated[
    str | None,
    Option(metavar="LIST", help=f"Any of {','.join(Precision)}.  [default: fp32; with --data or --calib, fp32,int8]"),
]
Calib = Annotated[
    Path | None,
    Option(metavar="DIR", help="Unlabelled frames to calibrate and slim on.  [default: the train split of --data]"),
]
MaxDrop = Annotated[
    float,
    Option(
        metavar="SHARE",
        help="The share of mAP50 that --slim and quantization may lose together; twice that of mAP50-95 and recall.",
    ),
]
Slim = Annotated[
    bool, Option("--slim", help="Also make faster artifacts, by removing what the model does not need on your frames.")
]
DropIn = Annotated[
    bool, Option("--drop-in", help="Also make artifacts that Ultralytics' YOLO(...) opens in place of its own exports.")
]
NmsFree = Annotated[bool, Option("--nms-free", help="Use YOLO26's one-to-one head, which needs no suppression.")]
Gray = Annotated[bool, Option("--gray", help="Make a one-channel artifact from a three-channel model.")]
Code = Annotated[
    Path | None,
    Option(metavar="PATH", help="The author's source for custom layers: a file, folder or fork. It is run."),
]
ModelYaml = Annotated[Path | None, Option(metavar="YAML", help="The model's YAML, for a checkpoint of bare weights.")]
ScaleChoice = Annotated[
    str | None, Option(metavar="HOW", help="How training scaled 16-bit frames to 8 bits: LO:HI, minmax or percentile.")
]
ReparamChoice = Annotated[Reparam, Option(help="Merge two 3×3 into one 5×5; auto does where it saves work.")]
HeadOption = Annotated[
    HeadChoice, Option(help="A sparse head computes boxes only at targets; auto picks it where it pays.")
]
SkipPass = Annotated[
    list[str] | None, Option(metavar="NAME", help="Leave out a graph pass; `inspect` lists them. May be repeated.")
]
Threads = Annotated[int | None, Option(min=1, metavar="N", help="Engine threads.  [default: one for each core]")]
Conf = Annotated[float, Option(min=0.001, max=1, metavar="SCORE", help="The confidence threshold.")]
Processes = Annotated[int, Option(metavar="N", help="Fresh processes that time each artifact.")]
Samples = Annotated[int, Option(metavar="N", help="Frames to time for each artifact, over all its processes.")]
MaxSeconds = Annotated[float, Option(metavar="S", help="A process stops timing after this long.")]
Device = Annotated[
    list[str] | None,
    Option(metavar="D", help="cpu, cuda, dla0, dla1, gpu or npu, or a TFLite delegate's library. May be repeated."),
]
Hosts = Annotated[list[str] | None, Option(metavar="NAME", help="Measure on this SSH host, not here. May be repeated.")]
HostFolder = Annotated[str, Option(metavar="DIR", help="The runner's own folder on each host, from the home folder.")]
Duration = Annotated[
    str | None,
    Option(metavar="TIME", help="Also feed each artifact frames at camera rate for this long, as 90s or 10m."),
]
Fps = Annotated[
    float | None, Option(metavar="N", help=f"A camera's rate, with --duration or --streams.  [default: {USUAL_FPS}]")
]
Streams = Annotated[
    int | None,
    Option(
        metavar="N", help="Also run N cameras at once, and find how many are carried, with which split of the cores."
    ),
]
Tile = Annotated[
    bool,
    Option(
        "--tile", help="Also measure each artifact on tiles of large frames.  [default: if shrinking costs targets]"
    ),
]
Fresh = Annotated[bool, Option("--fresh", help="Measure again, even where an earlier run has the result.")]
Config = Annotated[
    Path | None,
    Option(metavar="FILE", help="Options and budgets, from a TOML file."),
]
Budgets = Annotated[
    list[str] | None, Option(metavar="NAME=LIMIT", help="A budget, such as p99_ms=33 or map50=0.8. May be repeated.")
]
NoPictures = Annotated[bool, Option("--no-pictures", help="Leave your frames and their crops out of the report.")]
FalseAlarmRate = Annotated[
    float | None,
    Option(metavar="N", help="Recommend the threshold that gives at most so many false alarms a frame."),
]


def given(context: Context) -> dict[str, Any]:
    """The options that were typed, as keywords for `api`. It has the defaults, which a config file may replace."""
    names = (one.name for one in context.command.params if one.param_type_name == "option")
    sources = {name: context.get_parameter_source(name) for name in names if name}
    return {name: context.params[name] for name, source in sources.items() if source and source.name == "COMMANDLINE"}
