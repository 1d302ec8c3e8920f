"""Checkpoints that older releases of Ultralytics really saved."""

import os
import subprocess
import sys

import pytest
import torch

from pconv_edge.artifacts.head import Head
from pconv_edge.models.checkpoint import open_checkpoint

pytestmark = pytest.mark.slow

SAVE = """
import pickle, socket, sys, torchvision
from unittest import mock
socket.create_connection = socket.getaddrinfo = mock.Mock(side_effect=OSError)  # they probe the network on import
for unused in "pandas seaborn tqdm thop cpuinfo sentry_sdk IPython hydra omegaconf".split():
    sys.modules[unused] = mock.MagicMock()
sys.modules["IPython"].version_info, sys.modules["IPython"].get_ipython = (9, 0), lambda: None
import dill, pathlib, torch, yaml, ultralytics
from ultralytics.nn.tasks import DetectionModel

torch.manual_seed(0)
described = yaml.safe_load(next(pathlib.Path(ultralytics.__file__).parent.rglob(sys.argv[1])).read_bytes())
model = DetectionModel(described | {"scale": "n"}, nc=2, verbose=False)
for module in model.modules():
    if isinstance(module, torch.nn.BatchNorm2d):
        module.momentum = 1.0
        torch.nn.init.uniform_(module.weight, 0.3, 0.6)
with torch.no_grad():
    model.train()(torch.rand(4, 3, 128, 128))
    x = torch.rand(1, 3, 64, 64)
    torch.save((x, model.eval().half().float()(x)[1]), "answer.pt")
content = {"model": model.half(), "version": ultralytics.__version__}
torch.save(content, "best.pt", pickle_module=sys.modules[sys.argv[2]])
"""


@pytest.mark.parametrize(
    ("release", "config", "pickler"),
    [
        ("8.0.60", "yolov8.yaml", "pickle"),
        ("8.0.100", "yolov8.yaml", "dill"),
        ("8.1.47", "yolov8-p2.yaml", "dill"),
        ("8.2.103", "yolov8.yaml", "pickle"),
        ("8.3.40", "yolo11.yaml", "pickle"),
    ],
)
def test_it_computes_what_that_release_did(tmp_path, release, config, pickler):
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", tmp_path / "old"]
    subprocess.run([*install, f"ultralytics=={release}", "dill", "setuptools<70"], check=True)
    there = {"PYTHONPATH": str(tmp_path / "old"), "HOME": str(tmp_path), "YOLO_CONFIG_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", SAVE, config, pickler], cwd=tmp_path, env=os.environ | there, check=True)

    checkpoint, (x, levels) = open_checkpoint(tmp_path / "best.pt"), torch.load(tmp_path / "answer.pt")
    outputs = checkpoint.network(x)
    assert checkpoint.saved_by == release
    # The outputs reach 15, and differ from YOLO11's by up to 2e-5.
    ours = [torch.cat([level.boxes, level.scores], dim=1) for level in Head.dense(checkpoint.strides).by_level(outputs)]
    torch.testing.assert_close(ours, levels, atol=1e-4, rtol=1e-5)
