"""Race `predict` on a video against Detector alone, decoding alone and `yolo predict`. See docs/cameras.md.

The sides take turns as whole processes. A rate is taken between a side's 50th line and its last, so it leaves out
starting. With --memory, it instead follows the memory of `predict` over that many frames.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

import cv2
import numpy as np
import psutil
from cases import Case
from entrants import ENVIRONMENT
from race import print_header, print_row

from pconv_edge.api.parsing import parse_size
from pconv_edge.artifacts.manifest import read_manifest
from pconv_edge.artifacts.spec import Precision
from pconv_edge.data.dataset import Dataset, load_dataset
from pconv_edge.export.formats import DEFAULT_FORMATS
from pconv_edge.export.passes.options import PassOptions
from pconv_edge.export.request import ExportRequest

WIDTH, HEIGHT, FRAMES, WARM_UP = 640, 512, 600, 50
PROGRAMS = Path(sys.executable).parent
DECODING = """
import cv2, sys
video = cv2.VideoCapture(sys.argv[1])
while video.read()[0]:
    print("frame", flush=True)
"""
DETECTOR = """
import cv2, sys
from pconv_edge import Detector
video, detector = cv2.VideoCapture(sys.argv[1]), Detector.load(sys.argv[2])
for frame in [video.read()[1] for _ in range(int(video.get(cv2.CAP_PROP_FRAME_COUNT)))]:
    detector(frame)
    print("frame", flush=True)
"""
YOLO_COMMAND = f"""
import sys
sys.path.insert(0, {str(Path(__file__).parent)!r})
import runner, ultralytics.cfg
runner.level_the_field(force_fp32=sys.argv.pop(1) == "openvino-fp32")
ultralytics.cfg.entrypoint()
"""
FROM_PYTHON = """
import sys
from pconv_edge import api
for prediction in api.predict(sys.argv[2], sys.argv[1]):
    print("frame", flush=True)
"""


def write_video(dataset: Dataset, path: Path) -> None:
    """Each scene pans for ten frames, as it would in front of a camera."""
    path.parent.mkdir(parents=True, exist_ok=True)
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), 30, (WIDTH, HEIGHT))
    for sample in dataset.spread(FRAMES // 10):
        scene = cv2.resize(np.asarray(cv2.imread(str(sample.image))), (WIDTH, HEIGHT))
        for shift in range(10):
            video.write(np.roll(scene, shift, axis=1))
    video.release()


def frames_printed(command: Sequence[object]) -> Iterator[psutil.Process]:
    words = list(map(str, command))
    with psutil.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=ENVIRONMENT) as process:
        yield from (process for line in process.stdout if b"frame" in line)
    if process.returncode:
        sys.exit(f"{words} failed.")


def rate_of(command: Sequence[object]) -> float:
    moments = [time.perf_counter() for _ in frames_printed(command)][WARM_UP:]
    return (len(moments) - 1) / (moments[-1] - moments[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("size", type=parse_size)
    parser.add_argument("--setup", default="", help="a Python file that lets Ultralytics open the checkpoint")
    parser.add_argument("--formats", nargs="+", default=DEFAULT_FORMATS)
    parser.add_argument("--bf16", action="store_true", help="also OpenVINO in bf16, which the peer uses where it can")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--memory", type=int, metavar="FRAMES")
    parser.add_argument("--out", type=Path, default=Path("out/race"))
    options = parser.parse_args()

    request = ExportRequest(options.checkpoint, options.size, tuple(options.formats))
    case = Case(request, load_dataset(options.data), options.out / options.checkpoint.stem)
    out, video = case.export("default", PassOptions()), case.folder / "video.mp4"
    write_video(case.dataset, video)
    if options.memory:
        videos = [video] * -(-options.memory // FRAMES)
        command = [PROGRAMS / "pconv-edge", "predict", out.artifact(f"{options.formats[0]}-fp32"), *videos]
        for number, process in enumerate(frames_printed(command), start=1):
            if number % (options.memory // 10) == 0 or number == FRAMES:
                print(f"{number} frames: {process.memory_info().rss / 1e6:.1f} MB", flush=True)
        return

    others = "api.predict", "Detector", "Decoding", "yolo predict"
    print_header("Artifact", "predict, frames a second", *others, "predict over Detector", "predict over yolo predict")
    artifacts = [out.artifact(f"{name}-fp32") for name in options.formats]
    if options.bf16:
        only_openvino = replace(case, request=replace(request, formats=("openvino",)))
        artifacts.append(only_openvino.export("bf16", PassOptions(), (Precision.bf16,)).artifact("openvino-bf16"))
    for artifact in artifacts:
        manifest = read_manifest(artifact)
        peer = case.peer("peer", manifest.format, manifest, options.setup).model
        settings = f"model={peer}", f"source={video}", "imgsz={},{}".format(*options.size), "rect=False", "save=False"
        commands: list[list[object]] = [
            [PROGRAMS / "pconv-edge", "predict", artifact, video],
            *([sys.executable, "-c", program, video, artifact] for program in (FROM_PYTHON, DETECTOR, DECODING)),
            [sys.executable, "-c", YOLO_COMMAND, manifest.name, "detect", "predict", *settings],
        ]
        rates = np.array([list(map(rate_of, commands)) for _ in range(options.rounds)]).T
        ratios = (rates[0] / rates[index] for index in (2, 4))
        spans = (f"{median(one):.2f}× ({min(one):.2f}–{max(one):.2f})" for one in ratios)
        print_row(manifest.name, *(f"{median(one):.0f}" for one in rates), *spans)


if __name__ == "__main__":
    main()
