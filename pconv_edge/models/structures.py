"""Recognise a PConv by its exact structure, whatever its author called it."""

from collections.abc import Callable
from typing import Any

import torch
import ultralytics.nn.modules
from torch import nn

from pconv_edge.models.layers import APBottleneck, APC2f, ConvBlock, MaskedConv2d, PaddedPConv, PConv, PConvBlock

TORCH_LAYERS = "torch.nn.modules."
# What Ultralytics' YAML parser and FLOP counter attach to layers. None of it changes what a layer computes.
BOOKKEEPING = {"i", "f", "type", "np", "total_ops", "total_params"}
TORCH_FIELDS = set(vars(nn.Module())) | {"_compiled_call_impl"}
HOOK = "a forward hook"
NORMS = {"bn", "gn", "norm"}
EPSILONS = {"eps", "epsilon", "mask_eps"}
FUSED_ZERO_SHARE = 0.1  # a plain convolution with more zero weights than this counts as a fused masked one


class Unknown(nn.Module):
    """A layer whose children, tensors and attributes are restored, but whose class is not yet known."""


def assign_pconv_class(module: Any) -> bool:
    """If the layer has the structure of one of our classes, make it an instance of that class and return True."""
    ours = next((layer for layer, matches in STRUCTURES.items() if matches(module)), None)
    if ours is None:
        return False
    if ours is MaskedConv2d:
        _standardise_mask(module)
    elif ours in (PConv, PConvBlock):
        _standardise_norm(module)
    else:  # convolution, norm and activation could be any block; only its place here says what it is
        if ours is PaddedPConv:
            _standardise_names(module)
        blocks: list[Any] = [child for child in module.children() if isinstance(child, Unknown)]
        for block in blocks:
            _standardise_norm(block)
            block.__class__ = ConvBlock
    module.__class__ = ours
    return True


def parts_of(module: nn.Module) -> set[str]:
    """The names of a layer's children, tensors and settings."""
    hooks = [HOOK] if module._forward_hooks or module._forward_pre_hooks else []
    names = {*vars(module), *module._modules, *module._parameters, *module._buffers, *hooks}
    return names - TORCH_FIELDS - BOOKKEEPING


def _is_masked_conv(module: Any) -> bool:
    epsilons = [getattr(module, name) for name in parts_of(module) & EPSILONS]
    if parts_of(module) - EPSILONS != {"conv", "mask", "kernel_size", "ratio"} or type(module.conv) is not nn.Conv2d:
        return False
    mask, weight = module.mask, module.conv.weight
    return (
        isinstance(mask, torch.Tensor)
        # A learned mask may go through a sigmoid or a threshold first, which the file does not show.
        and not (isinstance(mask, nn.Parameter) and ((mask != 0) & (mask != 1)).any())
        and mask.dim() <= weight.dim()
        and mask.shape[-2:] == weight.shape[-2:]
        and all(ours in (1, theirs) for ours, theirs in zip(mask.shape[::-1], weight.shape[::-1], strict=False))
        and module.conv.padding_mode == "zeros"
        and len(epsilons) <= 1
        and all(type(one) in (int, float) or (isinstance(one, torch.Tensor) and one.numel() == 1) for one in epsilons)
    )


def _is_pconv(module: Any) -> bool:
    return _is_block(module, "pconv") and _is_masked(module.pconv)


def _is_pconv_block(module: Any) -> bool:
    return _is_block(module, "dw_pconv", "pw") and _is_masked(module.dw_pconv) and _kernel(module.pw) == (1, 1)


def _is_padded_pconv(module: Any) -> bool:
    return _roles_in_padded_pconv(module) is not None


def _roles_in_padded_pconv(module: Any) -> dict[str, str] | None:
    """The name of the part that plays each role, if it has four pads, a 1×k, a k×1 and a 2×2, and nothing else."""
    parts = {name: getattr(module, name) for name in parts_of(module)}
    pads = [name for name, part in parts.items() if _are_four_pads(part)]
    by_kernel = {kernel: name for name, part in parts.items() if (kernel := _block_kernel(part))}
    k = max((width for height, width in by_kernel if height == 1), default=0)
    if len(parts) != 4 or len(pads) != 1 or by_kernel.keys() != {(1, k), (k, 1), (2, 2)}:
        return None
    roles = {"pad": pads[0], "cw": by_kernel[1, k], "ch": by_kernel[k, 1], "cat": by_kernel[2, 2]}
    if all(role == name for role, name in roles.items()):
        return roles
    # Under other names, only the published pads, in their order, show which blade reads which.
    is_published = [pad.padding for pad in parts[pads[0]]] == [(k, 0, 1, 0), (0, k, 0, 1), (0, 1, k, 0), (1, 0, 0, k)]
    across, down, join = (parts[roles[role]].conv for role in ("cw", "ch", "cat"))
    fit = (
        across.in_channels == down.in_channels and join.in_channels == 4 * across.out_channels == 4 * down.out_channels
    )
    takes_anothers_name = any(name in roles and name != role for role, name in roles.items())
    return roles if is_published and fit and not takes_anothers_name else None


def _is_ap_bottleneck(module: Any) -> bool:
    return (
        parts_of(module) == {"pad", "cv1", "cv2", "add"}
        and _are_four_pads(module.pad)
        and None not in (_block_kernel(module.cv1), _block_kernel(module.cv2))
        and 4 * module.cv1.conv.out_channels == module.cv2.conv.in_channels
    )


def _is_apc2f(module: Any) -> bool:
    return (
        parts_of(module) == {"c", "cv1", "cv2", "m"}
        and type(module.m) is nn.ModuleList
        and {type(one) for one in module.m} == {APBottleneck}
        and _block_kernel(module.cv1) == _block_kernel(module.cv2) == (1, 1)
        and (module.cv1.conv.out_channels, module.cv2.conv.in_channels)
        == (2 * module.c, (2 + len(module.m)) * module.c)
    )


STRUCTURES: dict[type[nn.Module], Callable[[Any], bool]] = {
    MaskedConv2d: _is_masked_conv,
    PConv: _is_pconv,
    PConvBlock: _is_pconv_block,
    PaddedPConv: _is_padded_pconv,
    APBottleneck: _is_ap_bottleneck,
    APC2f: _is_apc2f,
}


def _is_block(module: Any, *convolutions: str) -> bool:
    """Whether it holds exactly these convolutions, a norm and an activation.

    Fusing removes the norm, and may replace `forward` with a method that skips it.
    """
    if not isinstance(module, nn.Module):
        return False
    parts = parts_of(module)
    norms = [type(getattr(module, name)) for name in parts & NORMS]
    is_fused = norms in ([], [nn.Identity], [type(None)])
    return (
        parts - NORMS - ({"forward"} if is_fused else set()) == {*convolutions, "act"}
        and (is_fused or norms in ([nn.BatchNorm2d], [nn.GroupNorm]))
        and type(module.act).__module__.startswith(TORCH_LAYERS)
    )


def _is_masked(conv: Any) -> bool:
    is_fused = type(conv) is nn.Conv2d and float((conv.weight == 0).float().mean()) > FUSED_ZERO_SHARE
    return is_fused or type(conv) is MaskedConv2d


def _kernel(conv: Any) -> tuple[int, ...] | None:
    return conv.kernel_size if type(conv) is nn.Conv2d else None


def _block_kernel(block: Any) -> tuple[int, ...] | None:
    is_known = type(block) in (Unknown, ConvBlock, ultralytics.nn.modules.Conv)
    return _kernel(block.conv) if is_known and _is_block(block, "conv") else None


def _are_four_pads(part: Any) -> bool:
    return isinstance(part, list | tuple | nn.ModuleList) and list(map(type, part)) == [nn.ZeroPad2d] * 4


def _standardise_names(module: Any) -> None:
    for role, name in (_roles_in_padded_pconv(module) or {}).items():
        if role != name:
            part = getattr(module, name)
            delattr(module, name)
            setattr(module, role, part)


def _standardise_mask(module: Any) -> None:
    """Store the mask as a buffer, with the layer's ε, if it has one, already added."""
    mask = module.mask.detach()
    del module.mask
    for name in parts_of(module) & EPSILONS:
        module.floor = float(getattr(module, name))
        mask = mask.float() + module.floor
        delattr(module, name)
    module.register_buffer("mask", mask)


def _standardise_norm(module: Any) -> None:
    """Store the norm as `bn`, whatever it was called. A fused layer gets an Identity."""
    vars(module).pop("forward", None)
    norm = None
    for name in parts_of(module) & NORMS:
        norm = getattr(module, name)
        delattr(module, name)
    module.bn = norm or nn.Identity()
