"""Small untrained checkpoints, saved as Ultralytics saves them."""

import sys
import types
import zipfile
from contextlib import contextmanager
from copy import deepcopy
from unittest import mock

import torch
from torch import nn
from ultralytics.nn.tasks import DetectionModel, yaml_model_load


def narrow_model(config="yolov8n.yaml", channels=3, classes=2):
    described = yaml_model_load(config) if isinstance(config, str) else config
    torch.manual_seed(0)
    model = DetectionModel(described | {"scales": {"n": [0.33, 0.125, 1024]}, "scale": "n"}, channels, classes, False)
    return enliven(model, channels)


def enliven(model, channels=3, side=128):
    """Fit BatchNorm to noise. As initialised, the signal dies out and every input gives the same output."""
    for module in model.modules():
        if isinstance(module, nn.BatchNorm2d):
            module.momentum = 1.0
            nn.init.uniform_(module.weight, 0.3, 0.6)
            nn.init.normal_(module.bias, std=0.3)
    with torch.no_grad():
        model.train()(torch.rand(4, channels, side, side))
    return model.eval().half().float()


def put_first(model, layer):
    """Replace layer 0, which in a narrow model makes 8 channels at stride 2."""
    layer.i, layer.f, layer.type, layer.np = 0, -1, "custom", 0
    model.model[0] = layer
    return model


def save(model, path, **fields):
    torch.save({"model": deepcopy(model).half(), "train_args": {"imgsz": 64}, **fields}, path)
    return path


@contextmanager
def fork(module_name):
    """A module that exists only while a checkpoint is saved. Call the result to rename a layer's class into it."""
    module = types.ModuleType(module_name)

    def move(layer, name):
        if not hasattr(module, name):
            setattr(module, name, type(name, (type(layer),), {"__module__": module_name}))
        layer.__class__ = getattr(module, name)
        return layer

    with mock.patch.dict(sys.modules, {module_name: module}):
        yield move


def assert_computes_the_same(checkpoint, model, branch="one2many"):
    x = torch.rand(1, checkpoint.channels, 64, 96)
    with torch.no_grad():
        raw = model(x)[1]
    raw = raw.get(branch, raw)
    outputs = [output.flatten(2) for output in checkpoint.network(x)]
    torch.testing.assert_close(torch.cat(outputs[0::2], dim=2), raw["scores"])
    torch.testing.assert_close(torch.cat(outputs[1::2], dim=2), raw["boxes"])


def with_names(path, renames):
    """Rename modules and classes in a saved checkpoint, as another version of a library would have named them."""
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            for old, new in renames.items() if name.endswith("data.pkl") else ():
                assert old.encode() in content
                content = content.replace(old.encode(), new.encode())
            archive.writestr(name, content)
    return path
