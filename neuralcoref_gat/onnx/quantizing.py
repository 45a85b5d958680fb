"""Making an ONNX graph's weights small, in place."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic

_LARGE = 4096  # numbers; smaller tensors are not worth rounding

Stored = tuple[NDArray[Any], NDArray[np.float32] | None]  # with the scales that restore it


def _eight_bits(weights: NDArray[Any]) -> Stored:
    scales = np.abs(weights).max(1, keepdims=True).clip(1e-12) / np.float32(127)
    return np.rint(weights / scales).astype(np.int8), scales


def _store(path: Path, rounded: Callable[[onnx.NodeProto, NDArray[Any]], Stored | None]) -> None:
    """Keep some weights as ``rounded`` gives them, with nodes that make floats of them again."""
    graph = (model := onnx.load(path)).graph
    user = {name: node for node in graph.node for name in node.input}
    first_nodes = []
    for tensor in list(graph.initializer):
        name, weights = tensor.name, numpy_helper.to_array(tensor)
        is_large = weights.dtype == np.float32 and weights.size >= _LARGE
        if not (found := is_large and rounded(user[name], weights)):
            continue
        tensor.CopyFrom(numpy_helper.from_array(found[0], f"{name}.stored"))
        cast = name if found[1] is None else f"{name}.cast"
        first_nodes.append(helper.make_node("Cast", [tensor.name], [cast], to=TensorProto.FLOAT))
        if found[1] is not None:
            graph.initializer.append(numpy_helper.from_array(found[1], f"{name}.scales"))
            first_nodes.append(helper.make_node("Mul", [cast, f"{name}.scales"], [name]))
    nodes = [*first_nodes, *graph.node]
    graph.ClearField("node")
    graph.node.extend(nodes)
    onnx.save(model, path)


def head(path: Path) -> None:
    """Store a graph's weights in half precision. It still computes in single precision."""
    _store(path, lambda _, weights: (weights.astype(np.float16), None))


def _scale_by_token(path: Path) -> None:
    """Divide each token's vector by its largest number before a product, and multiply after.

    ONNX Runtime rounds a whole window to one scale. A few tokens have huge outliers, which would
    leave the others hardly a bit, at a cost of several points.
    """
    graph = (model := onnx.load(path)).graph
    weights, scaled, nodes = {tensor.name for tensor in graph.initializer}, set[str](), []
    graph.initializer.append(numpy_helper.from_array(np.array(1e-12, np.float32), "least"))
    for node in graph.node:
        if node.op_type != "MatMul" or node.input[1] not in weights:
            nodes.append(node)
            continue
        (tokens, matrix), (product,) = node.input, node.output
        if tokens not in scaled:
            scaled.add(tokens)
            nodes += [
                helper.make_node("Abs", [tokens], [f"{tokens}.sizes"]),
                helper.make_node("ReduceMax", [f"{tokens}.sizes"], [f"{tokens}.most"], axes=[-1]),
                helper.make_node("Max", [f"{tokens}.most", "least"], [f"{tokens}.scale"]),
                helper.make_node("Div", [tokens, f"{tokens}.scale"], [f"{tokens}.scaled"]),
            ]
        inputs, output = [f"{tokens}.scaled", matrix], f"{product}.scaled"
        nodes.append(helper.make_node("MatMul", inputs, [output], node.name))
        nodes.append(helper.make_node("Mul", [output, f"{tokens}.scale"], [product]))
    graph.ClearField("node")
    graph.node.extend(nodes)
    onnx.save(model, path)


def encoder(path: Path) -> None:
    """Give an encoder's graph eight-bit weights and arithmetic."""
    _store(path, lambda node, table: _eight_bits(table) if node.op_type == "Gather" else None)
    _scale_by_token(path)
    logging.disable(logging.WARNING)  # it advises the root logger to optimise the graph first
    try:
        # Seven bits, or sums would overflow on a processor without VNNI.
        quantize_dynamic(path, path, ["MatMul"], per_channel=True, reduce_range=True)
    finally:
        logging.disable(logging.NOTSET)
