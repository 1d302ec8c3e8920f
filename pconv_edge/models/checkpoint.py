"""Open an Ultralytics detection checkpoint, without its author's fork."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import nn
from ultralytics.nn.modules import Detect, v10Detect
from ultralytics.nn.tasks import DetectionModel

from pconv_edge.errors import InputError, summarise
from pconv_edge.models.author_code import author_code
from pconv_edge.models.contents import Contents, find_model
from pconv_edge.models.input_size import fit_size
from pconv_edge.models.network import RawHeadNetwork
from pconv_edge.models.own_forward import OwnForwardNetwork
from pconv_edge.models.recognise import Rebuilt
from pconv_edge.models.unpickle import Placeholder, unpickle

DEFAULT_TRAINING_SIZE = 640  # Ultralytics', for checkpoints that do not record theirs
OTHER_HEADS = ("Segment", "Pose", "OBB", "Classify", "RTDETRDecoder", "WorldDetect", "YOLOEDetect")
NO_RAW_HEAD = (
    ". It computes its scores or boxes in a way of its own, so its decoding stays in the model and in float. "
    "That rules out the sparse head and integer-only INT8, and slimming gains less"
)


@dataclass(frozen=True)
class Checkpoint:
    network: nn.Module  # gives each level's class logits and then its box values, each 1×C×H×W
    layers: list[Any]  # the rows of its YAML, the head last
    classes: list[str]
    channels: int
    strides: list[int]
    box_bins: int
    nms_free: bool
    input_size: tuple[int, int]  # the wanted one, rounded up to what its layers need
    training_size: tuple[int, int]
    training_map50: float | None
    saved_by: str | None
    rebuilt: Rebuilt
    notes: list[str]  # what the user should know of how it was read


def open_checkpoint(
    path: Path,
    nms_free: bool = False,
    code: Path | None = None,
    model_yaml: Path | None = None,
    size: tuple[int, int] | None = None,
) -> Checkpoint:
    """Rebuild the model in FP32. Like Ultralytics, use the head that needs NMS unless told otherwise."""
    content = unpickle(path)
    content = content if isinstance(content, dict) else {"model": content}  # as torch.save(model) writes it
    try:
        with author_code(code) as source:
            return _read(content, find_model(content, source, model_yaml), nms_free, size, has_code=code is not None)
    except InputError as error:
        raise InputError(f"Cannot use {path}: {error}") from None
    except Exception as error:
        defined = f"as {code} defines them" if code else "as stock Ultralytics defines them"
        remedy = "If it was trained with a fork that changed them, give --code that fork."
        if code:
            remedy = "Give --code the whole fork, in the version that was used in training."
        raise InputError(f"Cannot use {path}: its layers do not run {defined} ({summarise(error)}). {remedy}") from None


def _read(
    content: dict[str, Any], found: Contents, nms_free: bool, size: tuple[int, int] | None, has_code: bool
) -> Checkpoint:
    model, fields = nn.Module.float(found.model).eval().requires_grad_(False), found.fields
    layers: list[Any] = list(found.model.model._modules.values())
    head = layers[-1]
    channels = (fields.get("yaml") or {}).get("channels") or _first_conv(model).in_channels
    if channels not in (1, 3):
        raise InputError(
            f"it takes {channels} input channels. Only models with 1 (gray) or 3 (colour) can be exported."
        )
    if nms_free and getattr(head, "one2one_cv2", None) is None:
        raise InputError("it has no NMS-free head. Leave out --nms-free.")
    has_stock_name = type(head).__name__ in (Detect.__name__, v10Detect.__name__)
    nms_free = nms_free or (has_stock_name and head.cv2 is None)  # fusing can leave only that head
    if nms_free and not has_stock_name:
        raise InputError(
            f"--nms-free is for Ultralytics' own heads, and this one is a {type(head).__name__}. Leave it out."
        )
    is_stock = type(head) in (Detect, v10Detect) and type(model) is DetectionModel
    if not (is_stock or has_code) or type(head).__name__ in OTHER_HEADS:
        raise InputError(
            f"its head is a {type(head).__name__}. Only detection models with a YOLO head can be exported."
        )

    strides, trained = [int(stride) for stride in head.stride], _training_size(content, fields)
    notes = ["took its EMA weights, which are those that training validated"] if found.is_ema else []
    network: nn.Module
    if is_stock or nms_free:
        _check_dfl(head)
        network, bins = RawHeadNetwork(layers[:-1], head, nms_free).eval(), head.reg_max
        size = fit_size(network, layers, channels, max(strides), size or trained, trained)
    else:
        head.shape = None  # it makes its anchors again, in FP32
        with suppress(AttributeError):
            head.end2end = False
        size = fit_size(model, layers[:-1], channels, max(strides), size or trained, trained)
        noise = torch.rand(1, channels, *size, generator=torch.Generator().manual_seed(0))
        network = OwnForwardNetwork(model, strides, head.nc, noise).eval()
        bins = network.box_bins
        notes.append(
            f"ran its own `forward`, with the head {type(head).__name__}" + ("" if network.taps else NO_RAW_HEAD)
        )
    names = fields.get("names") or [str(index) for index in range(head.nc)]
    checkpoint = Checkpoint(
        network=network,
        layers=layers,
        classes=[str(names[index]) for index in range(head.nc)],
        channels=channels,
        strides=strides,
        box_bins=bins,
        nms_free=nms_free,
        input_size=size,
        training_size=trained,
        training_map50=_training_map50(content),
        saved_by=content["version"] if isinstance(content.get("version"), str) else None,
        rebuilt=found.rebuilt,
        notes=notes,
    )
    _check_forward_pass(checkpoint)
    return checkpoint


def _check_dfl(head: Any) -> None:
    if head.reg_max > 1 and head.dfl.conv.weight.flatten().tolist() != list(range(head.reg_max)):
        raise InputError(
            "its DFL layer has non-standard weights, so boxes would be decoded wrongly. Train with the stock DFL."
        )


def _training_size(content: dict[str, Any], fields: dict[str, Any]) -> tuple[int, int]:
    trained_with = content.get("train_args") or fields.get("args")
    trained_with = trained_with.state if isinstance(trained_with, Placeholder) else trained_with  # a namespace, in 8.0
    size = (trained_with or {}).get("imgsz") or DEFAULT_TRAINING_SIZE
    return (size, size) if isinstance(size, int) else (size[0], size[-1])


def _training_map50(content: dict[str, Any]) -> float | None:
    """A run that never validated stores 0."""
    metrics = content.get("train_metrics")
    value = metrics.get("metrics/mAP50(B)") if isinstance(metrics, dict) else None
    return float(value) if isinstance(value, int | float) and 0 < value <= 1 else None


def _first_conv(stack: nn.Module) -> nn.Conv2d:
    return next(module for module in stack.modules() if isinstance(module, nn.Conv2d))


def _check_forward_pass(checkpoint: Checkpoint) -> None:
    height, width = checkpoint.input_size
    outputs = checkpoint.network(torch.full((1, checkpoint.channels, height, width), 0.5))
    expected = [
        (1, depth, height // stride, width // stride)
        for stride in checkpoint.strides
        for depth in (len(checkpoint.classes), 4 * checkpoint.box_bins)
    ]
    if [output.shape for output in outputs] != expected:
        raise InputError("its head's outputs do not fit its strides and classes. Train with the stock Detect head.")
    if not all(output.isfinite().all() for output in outputs):
        raise InputError("it computes NaN or infinity, so its training diverged. Use an earlier checkpoint.")
