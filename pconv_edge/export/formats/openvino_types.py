"""Make an OpenVINO drop-in compute in its own precision.

Ultralytics leaves OpenVINO at its default, which is bf16 on recent x86, so the file itself must forbid that.
"""

from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import openvino
import openvino.passes
from openvino import opset1, opset10
from openvino.utils import replace_node

from pconv_edge.artifacts.spec import Precision
from pconv_edge.export.formats.decoding_steps import decoding_steps

ATTRIBUTE = "DisablePrecisionConversion"


def use_plugins_operators(model: openvino.Model) -> None:
    """The CPU plugin would replace these with new nodes, and those would not inherit what is forbidden."""
    for node in model.get_ordered_ops():
        inputs, given = node.input_values(), node.get_attributes()
        if node.get_type_name() == "Softmax":  # the newer one is fused with its attention, and taken apart again
            replace_node(node, opset1.softmax(inputs[0], given["axis"] % len(node.shape)))
        elif node.get_type_name() == "MatMul":
            (first, turns_first), (second, turns_second) = map(_before_transposing, inputs)
            flags = given["transpose_a"] != turns_first, given["transpose_b"] != turns_second
            if turns_first or turns_second:
                replace_node(node, opset1.matmul(first, second, *flags))
        elif node.get_type_name() == "Interpolate" and len(node.shape) == 4:
            sizes = np.array(list(node.shape), np.int64)
            scales = (sizes / list(inputs[0].shape)).astype(np.float32)
            axes = inputs[2].get_node().data if len(inputs) > 2 else np.arange(4)
            replace_node(node, opset10.interpolate(inputs[0], sizes[axes], scales[axes], axes=axes, **given))


def _before_transposing(value: openvino.Output) -> tuple[openvino.Output, bool]:
    """What it was made from, if that only had its last two axes swapped; and whether that is so."""
    node, rank = value.get_node(), len(value.shape)
    swapped = [*range(rank - 2), rank - 1, rank - 2]
    if node.get_type_name() == "Transpose" and list(node.input_value(1).get_node().data) == swapped:
        return node.input_value(0), True
    return value, False


def forbid_coarser_types(path: Path, precision: Precision) -> None:
    """In the saved file, as Python has no call for this attribute. A release that does not know it passes over it."""
    tree = ElementTree.parse(path)
    layers = {layer.attrib["id"]: layer for layer in tree.iterfind("layers/layer")}
    inputs = defaultdict(list)
    for edge in tree.iterfind("edges/edge"):
        inputs[edge.attrib["to-layer"]].append(edge.attrib["from-layer"])
    [result] = (number for number, layer in layers.items() if layer.attrib["type"] == "Result")
    decoding = decoding_steps(result, inputs.__getitem__, lambda number: layers[number].attrib["type"])
    for number, layer in layers.items():
        if number in decoding or precision is not Precision.bf16:
            earlier = layer.find(f"rt_info/attribute[@name='{ATTRIBUTE}']")  # compressing to FP16 spares some layers
            is_fp32 = number in decoding or precision is Precision.fp32 or earlier is not None
            attribute = _new_attribute(layer) if earlier is None else earlier
            attribute.set("value", "dynamic:bf16,f16" if is_fp32 else "dynamic:bf16")
    tree.write(path, "utf-8", xml_declaration=True)


def _new_attribute(layer: ElementTree.Element) -> ElementTree.Element:
    found = layer.find("rt_info")
    attributes = ElementTree.SubElement(layer, "rt_info") if found is None else found
    return ElementTree.SubElement(attributes, "attribute", name=ATTRIBUTE, version="0")
