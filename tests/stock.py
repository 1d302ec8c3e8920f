"""Run exported files in stock Ultralytics, in a process that can import neither pconv-edge nor a fork."""

import json
import subprocess
import sys

from pconv_edge.artifacts.manifest import read_manifest
from tests.support import detections

PROGRAM = """
import json, os, sys
sys.modules["pconv_edge"] = None
answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
from ultralytics import YOLO

job, found = json.load(sys.stdin), {}
for name, file in job["models"].items():
    model = YOLO(file)
    results = [model.predict(image, conf=job["conf"], verbose=False)[0] for image in job["images"]]
    found[name] = {"rows": [one.boxes.data.tolist() for one in results], "names": list(results[0].names.values())}
    if job["data"]:
        found[name]["map50"] = YOLO(file).val(data=job["data"], plots=False, project=job["scratch"]).box.map50
        tracked = [model.track(job["images"][0], persist=True, verbose=False)[0].boxes for _ in range(2)]
        found[name]["tracks"] = [boxes.id.tolist() for boxes in tracked]
json.dump(found, answers)
answers.close()
"""


def in_stock_ultralytics(artifacts, images, conf=0.25, data=None):
    """By artifact: each image's `detections`, and the `names`. With `data`, which it writes into, `val` and `track`."""
    models = {folder.name: str(folder / read_manifest(folder).model_file) for folder in artifacts}
    job = {"models": models, "images": images, "conf": conf, "data": data, "scratch": data and data.parent / "runs"}
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM], input=json.dumps(job, default=str), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-3000:]
    answers = json.loads(done.stdout)
    return {name: one | {"detections": [detections(*rows) for rows in one["rows"]]} for name, one in answers.items()}
