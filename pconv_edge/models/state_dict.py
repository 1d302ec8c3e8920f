"""Build a model from its YAML, and load a state dict into it."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
import yaml
from torch import Tensor, nn
from ultralytics.nn import tasks

from pconv_edge.data.yaml_file import read_yaml
from pconv_edge.errors import InputError, summarise
from pconv_edge.models import yaml_layers
from pconv_edge.models.files import SAVE_THE_MODEL
from pconv_edge.models.layers import ConvBlock, MaskedConv2d
from pconv_edge.models.recognise import Rebuilt
from pconv_edge.models.structures import STRUCTURES

WRAPPERS = re.compile(r"^((module|_orig_mod|model)\.)*")  # DataParallel's, torch.compile's and Ultralytics' own
UNUSED = ("total_ops", "total_params", "num_batches_tracked")
STATE_DICT_KEYS = ("ema", "state_dict", "model_state_dict", "model")
# A custom layer is identified by any weight that only it has, whatever the YAML calls it.
IDENTIFYING_WEIGHTS = {
    r"(\d+\.)?pconv\.(conv\.weight|mask)": "PConv",
    r"(\d+\.)?dw_pconv\.(conv\.weight|mask)": "PConvBlock",
    r"(\d+\.)?c[wh]\.conv\.weight": "PaddedPConv",
}
ACTIVATION = re.compile(r"(torch\.)?nn\.[A-Z]\w*\(([\d., ]|\w+=|True|False|(?<=\d)e-)*\)")

Weights = dict[str, Tensor]


def weights_in(content: object) -> Weights | None:
    """The file's state dict, if it has one, with prefixes removed so that keys read like 0.conv.weight."""
    if not isinstance(content, dict):
        return None
    for held in *(content.get(name) for name in STATE_DICT_KEYS), content:
        if isinstance(held, dict) and held and all(isinstance(value, Tensor) for value in held.values()):
            return {WRAPPERS.sub("", str(key)): value for key, value in held.items() if not str(key).endswith(UNUSED)}
    return None


def build_model(path: Path, weights: Weights) -> tuple[Any, Rebuilt]:
    """The number of classes and channels come from the weights; so does the scale, unless the YAML states it."""
    described = read_yaml(path, yaml.SafeLoader)
    rebuilt: Rebuilt = Counter()
    try:
        rows = described["backbone"] + described["head"]
        for index, row in enumerate(rows):
            row[2] = _known_name(row[2], index, weights)
        scales = [described["scale"]] if described.get("scale") else list(described.get("scales") or [""])
    except (TypeError, LookupError, AttributeError):
        raise InputError(
            f"{path} is not a model YAML, which lists layers in `backbone` and `head`. "
            "Give --model-yaml the YAML that built the model."
        ) from None
    if rows[-1][2] != "Detect":
        raise InputError(f"the head in {path} is a {rows[-1][2]}. Only detection models can be exported.")
    if not ACTIVATION.fullmatch(str(described.get("activation") or "nn.SiLU()")):  # Ultralytics would evaluate it
        raise InputError(f"the `activation` in {path} must be a torch.nn layer, such as nn.ReLU().")

    has_pconv = any(row[2] in yaml_layers.LAYERS for row in rows)
    if has_pconv and "SiLU" not in str(described.get("activation") or "SiLU"):
        raise InputError(
            f"{path} sets `activation`, and a state dict does not show whether the PConv layers used it. "
            f"To export this model, {SAVE_THE_MODEL}"
        )
    for key, mask in weights.items():
        if key.endswith(".mask") and ((mask != 0) & (mask != 1)).any():
            raise InputError(
                f"model.{key} has values other than 0 and 1, and a state dict does not show how the layer "
                f"applies them. To export this model, {SAVE_THE_MODEL}"
            )

    kernels = [value for key, value in weights.items() if key.endswith("weight") and value.dim() == 4]
    class_biases = (
        value for key, value in weights.items() if re.fullmatch(rf"{len(rows) - 1}\.cv3\.\d+\.2\.bias", key)
    )
    classes = len(next(class_biases, range(described.get("nc") or 1)))
    yaml_layers.install()
    problems = []
    for scale in scales:
        try:
            model = tasks.DetectionModel(
                described | {"scale": scale, "nc": classes}, kernels[0].shape[1], verbose=False
            )
        except Exception as error:
            raise InputError(
                f"no model can be built from {path} ({summarise(error)}). "
                "Give --model-yaml the YAML that was used in training."
            ) from None
        if not (found := mismatches(model.model, weights)):
            load_weights(model.model, weights)
            ours = (type(one).__name__ for one in model.modules() if type(one) in (*STRUCTURES, ConvBlock))
            rebuilt.update((f"layer of {path.name}", name) for name in ours)
            model.names = described.get("names") if len(described.get("names") or ()) == classes else None
            return model, rebuilt
        problems.append(found)
    first, *others = min(problems, key=len)
    more = f", and {len(others)} more weights do not fit" if others else ""
    raise InputError(f"it does not match {path}: {first}{more}. Use weights and a YAML from the same training run.")


def mismatches(stack: nn.Module, weights: Weights) -> list[str]:
    needed = {key: value for key, value in stack.state_dict().items() if not key.endswith(UNUSED)}
    return [
        *(f"the weight model.{key} is missing" for key in needed if key not in weights),
        *(f"the weight model.{key} has no place in the model" for key in weights if key not in needed),
        *(
            f"the weight model.{key} has the shape {list(weights[key].shape)}, not {list(value.shape)}"
            for key, value in needed.items()
            if key in weights and weights[key].shape != value.shape and not key.endswith(".mask")
        ),
    ]


def load_weights(stack: nn.Module, weights: Mapping[str, Tensor]) -> None:
    for name, module in stack.named_modules():
        if isinstance(module, MaskedConv2d):  # the saved mask may be per-filter, or not boolean
            module.mask = torch.empty_like(weights[f"{name}.mask"])
    stack.float().load_state_dict(weights, strict=False)


def _known_name(name: str, index: int, weights: Weights) -> str:
    stock = getattr(nn, name[3:], None) if name.startswith("nn.") else getattr(tasks, name, None)
    is_stock = isinstance(stock, type) and issubclass(stock, nn.Module) and name != "TorchVision"  # it would download
    if name in ("PConvCascade", "APC2f"):
        return name
    for pattern, ours in IDENTIFYING_WEIGHTS.items():
        if any(re.fullmatch(rf"{index}\.{pattern}", key) for key in weights):
            return ours
    if is_stock or name in yaml_layers.LAYERS:
        return name
    raise InputError(
        f"layer {index} of the model YAML is a {name}, which is neither a stock torch or Ultralytics layer nor a "
        f"PConv. Give --code its source, and {SAVE_THE_MODEL}"
    )
