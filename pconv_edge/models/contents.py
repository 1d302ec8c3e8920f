"""Find the model in what a checkpoint holds, and rebuild its layers."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from torch import nn
from ultralytics.nn.tasks import DetectionModel

from pconv_edge.errors import InputError
from pconv_edge.models.author_code import AuthorCode
from pconv_edge.models.files import SAVE_THE_MODEL, USE_WHAT_TRAINING_WROTE
from pconv_edge.models.recognise import Rebuilt, rebuild
from pconv_edge.models.state_dict import build_model, load_weights, mismatches, weights_in
from pconv_edge.models.structures import TORCH_FIELDS, TORCH_LAYERS
from pconv_edge.models.unpickle import Placeholder
from pconv_edge.models.values import holds_placeholders

OTHER_TASKS = {
    "SegmentationModel": "a segmentation model",
    "PoseModel": "a pose model",
    "OBBModel": "a model of oriented boxes",
    "ClassificationModel": "a classification model",
}
WRAPPER_CHILDREN = {"module", "_orig_mod"}  # by DataParallel and by torch.compile
STOCK_MODEL = "ultralytics.nn.tasks.DetectionModel"


@dataclass(frozen=True)
class Contents:
    model: Any  # a DetectionModel, or its author's own kind. Its `model` is the stack of layers
    fields: dict[str, Any]  # its attributes as they were stored
    rebuilt: Rebuilt
    is_ema: bool = False


def find_model(content: dict[str, Any], code: AuthorCode | None, model_yaml: Path | None) -> Contents:
    # Mid-training files keep the weights that were validated in `ema`.
    held = (content.get(name) for name in ("ema", "model"))
    stored = next((one for one in held if isinstance(one, Placeholder) and one.is_layer), None)
    if stored is None:
        return _from_weights(content, code, model_yaml)
    is_ema, stored = stored is content.get("ema"), _unwrapped(stored)
    model, rebuilt = _rebuild_model(stored, code)
    if averaged := weights_in({"ema": content.get("ema")}):
        if problems := mismatches(model.model, averaged):
            raise InputError(f"in its `ema`, {problems[0]}. {USE_WHAT_TRAINING_WROTE}")
        load_weights(model.model, averaged)
    elif content.get("ema") and not is_ema:
        raise InputError(
            "its `ema` entry is neither a model nor a state dict, and its `model` entry may hold other weights "
            "than those that were validated. Save the EMA model itself, or its state dict, as `ema`."
        )
    return Contents(model, stored.state, rebuilt, is_ema or bool(averaged))


def _from_weights(content: dict[str, Any], code: AuthorCode | None, model_yaml: Path | None) -> Contents:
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
    return Contents(built, vars(built), rebuilt, is_ema=bool(weights_in({"ema": content.get("ema")})))


def _unwrapped(stored: Placeholder) -> Placeholder:
    """Ultralytics' own YOLO object is a wrapper too: its `model` is not yet the stack of layers."""
    children = stored.state["_modules"]
    if inner := WRAPPER_CHILDREN & children.keys():
        return _unwrapped(children[min(inner)])
    if "model" in children and "model" in children["model"].state["_modules"]:
        return _unwrapped(children["model"])
    return stored


def _rebuild_model(stored: Placeholder, code: AuthorCode | None) -> tuple[Any, Rebuilt]:
    kind, children = stored.origin.rpartition(".")[2], dict(stored.state["_modules"])
    if kind in OTHER_TASKS or "model" not in children or not children["model"].origin.startswith(TORCH_LAYERS):
        raise InputError(
            f"it is {OTHER_TASKS.get(kind, 'another kind of model')} ({kind}). Only detection models can be exported."
        )
    own = code.find(stored.origin, set(), is_stock=stored.origin == STOCK_MODEL) if code else None
    others = sorted(children.keys() - {"model", "criterion"}) if kind != "DetectionModel" or own else []
    if others and not own:
        raise InputError(
            f"it is a {kind} that holds {', '.join(others)} beside its layers, which its `forward` may use. "
            f"Give --code the source that defines {kind}."
        )
    model = (own or DetectionModel).__new__(own or DetectionModel)
    nn.Module.__init__(model)
    plain = {name: value for name, value in stored.state.items() if not holds_placeholders(value)}
    vars(model).update({name: value for name, value in plain.items() if name not in TORCH_FIELDS})
    model._parameters.update(stored.state["_parameters"])
    model._buffers.update(stored.state["_buffers"])
    rebuilt = Rebuilt()
    for name in "model", *others:
        child, counts = rebuild(children[name], code)
        model.add_module(name, child)
        rebuilt += counts
    return model, rebuilt
