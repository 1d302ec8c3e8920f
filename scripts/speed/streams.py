"""`predict` on one live stream and on two, each of which alone gives more frames than it can answer.

See docs/cameras.md. The streams are Motion JPEG over HTTP, from this process.
"""

import argparse
import itertools
import json
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from typing import Any

import cv2
import numpy as np
from race import print_header, print_row

from pconv_edge.data.dataset import load_dataset

WIDTH, HEIGHT, SCENES = 640, 512, 24
WARM_UP_S, TIMED_S, ROUNDS = 1, 5, 5


def start_cameras(data: Path, fps: float) -> str:
    frames = (np.asarray(cv2.imread(str(sample.image))) for sample in load_dataset(data).spread(SCENES))
    jpegs = [cv2.imencode(".jpg", cv2.resize(frame, (WIDTH, HEIGHT)))[1].tobytes() for frame in frames]

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n")
            start = time.monotonic()
            with suppress(ConnectionError):
                for number, jpeg in enumerate(itertools.cycle(jpegs)):
                    time.sleep(max(start + number / fps - time.monotonic(), 0))
                    header = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                    self.wfile.write(header.encode() + jpeg + b"\r\n")

    server = ThreadingHTTPServer(("127.0.0.1", 0), Camera)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/camera"


def lines_of(artifact: Path, urls: list[str]) -> list[dict[str, Any]]:
    """Those of the timed seconds."""
    command = [sys.executable, "-m", "pconv_edge", "predict", str(artifact), *urls]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        lines = map(json.loads, process.stdout or ())
        start = next(lines)["capture_time"] + WARM_UP_S
        read = list(itertools.takewhile(lambda line: line["capture_time"] < start + TIMED_S, lines))
        process.kill()
    return [line for line in read if line["capture_time"] >= start]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("artifacts", type=Path, nargs="+")
    parser.add_argument("--fps", type=float, default=75)
    options = parser.parse_args()

    url = start_cameras(options.data, options.fps)
    print_header("Artifact", "One stream, frames a second", "Two together", "Ratio", "Frames with other detections")
    for artifact in options.artifacts:
        rounds = [(lines_of(artifact, [url]), lines_of(artifact, [url, url])) for _ in range(ROUNDS)]
        alone = {line["frame"] % SCENES: line["detections"] for one, _ in rounds for line in one}
        is_other = [line["detections"] != alone[line["frame"] % SCENES] for _, two in rounds for line in two]
        ratios = [len(two) / len(one) for one, two in rounds]
        rates = (f"{median(map(len, side)) / TIMED_S:.0f}" for side in zip(*rounds, strict=True))
        span = f"{median(ratios):.2f}× ({min(ratios):.2f}–{max(ratios):.2f})"
        print_row(artifact.name, *rates, span, f"{sum(is_other)} of {len(is_other)}")


if __name__ == "__main__":
    main()
