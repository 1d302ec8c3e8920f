"""Find targets with OpenCV's DNN module and an ONNX drop-in. It needs neither pconv-edge nor Ultralytics.

python opencv_dnn.py out/artifacts/onnx-fp32-dropin frame.png
"""

import json
import sys
from pathlib import Path

import cv2
import numpy as np

CONF, IOU = 0.25, 0.7

artifact, image = Path(sys.argv[1]), sys.argv[2]
manifest = json.loads((artifact / "manifest.json").read_bytes())
if manifest["output"]["nms_free"]:
    sys.exit("This example is for a drop-in that was exported without --nms-free.")
height, width = manifest["input"]["height"], manifest["input"]["width"]
frame = cv2.imread(image, cv2.IMREAD_GRAYSCALE if manifest["input"]["colour"] == "gray" else cv2.IMREAD_COLOR)

# Letterbox the frame: resize it to fit, and centre it on gray padding.
zoom = min(height / frame.shape[0], width / frame.shape[1])
resized = cv2.resize(frame, (round(frame.shape[1] * zoom), round(frame.shape[0] * zoom)))
spare_rows, spare_columns = height - resized.shape[0], width - resized.shape[1]
top, left = spare_rows // 2, spare_columns // 2
sides = top, spare_rows - top, left, spare_columns - left
padded = cv2.copyMakeBorder(resized, *sides, cv2.BORDER_CONSTANT, value=(114, 114, 114))

network = cv2.dnn.readNetFromONNX(str(artifact / manifest["model_file"]))
network.setInput(cv2.dnn.blobFromImage(padded, 1 / 255, swapRB=frame.ndim == 3))
table = network.forward()[0].T  # a row for each grid cell: centre x and y, width, height, and each class's score

scores, classes = table[:, 4:].max(axis=1), table[:, 4:].argmax(axis=1)
boxes = np.column_stack([table[:, :2] - table[:, 2:4] / 2 - (left, top), table[:, 2:4]]) / zoom
for index in cv2.dnn.NMSBoxesBatched(boxes, scores, classes, CONF, IOU):
    x, y, box_width, box_height = boxes[index]
    print(f"{x:.2f} {y:.2f} {x + box_width:.2f} {y + box_height:.2f} {scores[index]:.4f} {classes[index]}")
