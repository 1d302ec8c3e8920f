"""Open an Ultralytics detection checkpoint, without its author's fork."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import nn
from ultralytics.nn.modules import Detect

from pconv_edge.errors import InputError, summarise
from pconv_edge.models.author_code import AuthorCode, author_code
from pconv_edge.models.files import SAVE_THE_MODEL, USE_WHAT_TRAINING_WROTE
from pconv_edge.models.network import RawHeadNetwork
from pconv_edge.models.recognise import Rebuilt, rebuild
from pconv_edge.models.state_dict import build_model, load_weights, mismatches, weights_in
from pconv_edge.models.unpickle import Placeholder, unpickle

OTHER_TASKS = {
    "SegmentationModel": "a segmentation model",
    "PoseModel": "a pose model",
    "OBBModel": "a model of oriented boxes",
    "ClassificationModel": "a classification model",
}
WRAPPER_CHILDREN = {"module", "_orig_mod"}  # by DataParallel and by torch.compile
DEFAULT_TRAINING_SIZE = 640  # Ultralytics', for checkpoints that do not record theirs


@dataclass(frozen=True)
class Checkpoint:
    network: RawHeadNetwork
    classes: list[str]
    channels: int
    strides: list[int]
    box_bins: int
    nms_free: bool
    training_size: tuple[int, int]
    training_map50: float | None
    saved_by: str | None
    rebuilt: Rebuilt


def open_checkpoint(
    path: Path, nms_free: bool = False, code: Path | None = None, model_yaml: Path | None = None
) -> Checkpoint:
    """Rebuild the model in FP32. Like Ultralytics, use the head that needs NMS unless told otherwise."""
    content = unpickle(path)
    content = content if isinstance(content, dict) else {"model": content}  # as torch.save(model) writes it
    try:
        with author_code(code) as source:
            return _read(content, *_layers(content, source, model_yaml), nms_free)
    except InputError as error:
        raise InputError(f"Cannot use {path}: {error}") from None
    except Exception as error:
        defined = f"as {code} defines them" if code else "as stock Ultralytics defines them"
        remedy = "If it was trained with a fork that changed them, give --code that fork."
        if code:
            remedy = "Give --code the version of the source that was used in training."
        raise InputError(f"Cannot use {path}: its layers do not run {defined} ({summarise(error)}). {remedy}") from None


def _layers(
    content: dict[str, Any], code: AuthorCode | None, model_yaml: Path | None
) -> tuple[nn.Module, dict[str, Any], Rebuilt]:
    """The stack of layers, the model's own attributes, and what was rebuilt."""
    # Mid-training files keep the weights that were validated in `ema`.
    held = (content.get(name) for name in ("ema", "model"))
    model = next((one for one in held if isinstance(one, Placeholder) and one.is_layer), None)
    if model is None:
        weights = weights_in(content)
        if not weights:
            raise InputError(f"it holds no Ultralytics model. {USE_WHAT_TRAINING_WROTE}")
        if not model_yaml:
            raise InputError("it holds only weights (a state dict). Give --model-yaml the YAML that built the model.")
        if code:
            raise InputError(
                "it holds only weights (a state dict), and --code cannot be used with those. Leave out --code. "
                f"If the model needs that code, {SAVE_THE_MODEL}"
            )
        built, rebuilt = build_model(model_yaml, weights)
        return built.model, vars(built), rebuilt

    while inner := WRAPPER_CHILDREN & model.state["_modules"].keys():
        model = model.state["_modules"][min(inner)]
    kind = model.origin.rpartition(".")[2]
    if kind != "DetectionModel":
        raise InputError(
            f"it is {OTHER_TASKS.get(kind, 'another kind of model')} ({kind}). Only detection models can be exported."
        )
    stack, rebuilt = rebuild(model.state["_modules"]["model"], code)
    if averaged := weights_in({"ema": content.get("ema")}):
        if problems := mismatches(stack, averaged):
            raise InputError(f"in its `ema`, {problems[0]}. {USE_WHAT_TRAINING_WROTE}")
        load_weights(stack, averaged)
    elif content.get("ema") and not getattr(content["ema"], "is_layer", False):
        raise InputError(
            "its `ema` entry is neither a model nor a state dict, and its `model` entry may hold other weights "
            "than those that were validated. Save the EMA model itself, or its state dict, as `ema`."
        )
    return stack, model.state, rebuilt


def _read(
    content: dict[str, Any], stack: nn.Module, own: dict[str, Any], rebuilt: Rebuilt, nms_free: bool
) -> Checkpoint:
    layers: list[Any] = list(stack.float().eval().requires_grad_(False)._modules.values())
    head = layers.pop()
    if type(head) is not Detect:
        raise InputError(f"its head is a {type(head).__name__}. Use a model with the Detect head of YOLOv8, 11 or 26.")
    if nms_free and getattr(head, "one2one_cv2", None) is None:
        raise InputError("it has no NMS-free head. Leave out --nms-free.")
    nms_free = nms_free or head.cv2 is None  # fusing can leave only that head
    if head.reg_max > 1 and head.dfl.conv.weight.flatten().tolist() != list(range(head.reg_max)):
        raise InputError(
            "its DFL layer has non-standard weights, so boxes would be decoded wrongly. Train with the stock DFL."
        )

    names = own.get("names") or [str(index) for index in range(head.nc)]
    trained_with = content.get("train_args") or own.get("args")
    trained_with = trained_with.state if isinstance(trained_with, Placeholder) else trained_with  # a namespace, in 8.0
    size = (trained_with or {}).get("imgsz") or DEFAULT_TRAINING_SIZE
    checkpoint = Checkpoint(
        network=RawHeadNetwork(layers, head, nms_free).eval(),
        classes=[str(names[index]) for index in range(head.nc)],
        channels=(own.get("yaml") or {}).get("channels") or _first_conv(stack).in_channels,
        strides=[int(stride) for stride in head.stride],
        box_bins=head.reg_max,
        nms_free=nms_free,
        training_size=(size, size) if isinstance(size, int) else (size[0], size[-1]),
        training_map50=_training_map50(content),
        saved_by=content["version"] if isinstance(content.get("version"), str) else None,
        rebuilt=rebuilt,
    )
    _check_forward_pass(checkpoint)
    return checkpoint


def _training_map50(content: dict[str, Any]) -> float | None:
    """A run that never validated stores 0."""
    metrics = content.get("train_metrics")
    value = metrics.get("metrics/mAP50(B)") if isinstance(metrics, dict) else None
    return float(value) if isinstance(value, int | float) and 0 < value <= 1 else None


def _first_conv(stack: nn.Module) -> nn.Conv2d:
    return next(module for module in stack.modules() if isinstance(module, nn.Conv2d))


def _check_forward_pass(checkpoint: Checkpoint) -> None:
    if checkpoint.channels not in (1, 3):
        raise InputError(
            f"it takes {checkpoint.channels} input channels. Only models with 1 (gray) or 3 (colour) can be exported."
        )
    side = 2 * max(checkpoint.strides)
    outputs = checkpoint.network(torch.full((1, checkpoint.channels, side, side), 0.5))
    expected = [
        (1, depth, side // stride, side // stride)
        for stride in checkpoint.strides
        for depth in (len(checkpoint.classes), 4 * checkpoint.box_bins)
    ]
    if [output.shape for output in outputs] != expected:
        raise InputError("its head's outputs do not fit its strides and classes. Train with the stock Detect head.")
    if not all(output.isfinite().all() for output in outputs):
        raise InputError("it computes NaN or infinity, so its training diverged. Use an earlier checkpoint.")
