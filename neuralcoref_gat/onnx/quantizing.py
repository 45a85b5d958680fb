"""Making an ONNX graph's weights small, in place, and reading them back by their names."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, numpy_helper
from onnx.helper import make_node

_LARGE = 4096  # numbers; smaller tensors are not worth rounding
_STORED, _SCALES = ".stored", ".scales"
_CONSTANTS: dict[str, Any] = {
    "least": np.float32(1e-12),
    "step": np.float32(1 / 127),
    "zero": np.uint8(128),
}
_CONSTANTS |= {"last": np.array([-1])}


def _arrays(graph: onnx.GraphProto) -> dict[str, NDArray[Any]]:
    return {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}


def _save(
    model: onnx.ModelProto, nodes: list[NodeProto], arrays: dict[str, Any], path: Path
) -> None:
    """Write a graph with these nodes, and those of the arrays that they use."""
    graph, used = model.graph, {name for node in nodes for name in node.input}
    names = {tensor.name for tensor in graph.initializer}
    inputs = [one for one in graph.input if one.name not in names]
    for part in ("node", "initializer", "input"):
        graph.ClearField(part)
    graph.node.extend(nodes)
    graph.input.extend(inputs)
    graph.initializer.extend(
        numpy_helper.from_array(np.asarray(array), name)
        for name, array in arrays.items()
        if name in used
    )
    onnx.save(model, path)


def head(path: Path) -> None:
    """Store a graph's weights in half precision. It still computes in single precision."""
    model = onnx.load(path)
    arrays, casts = _arrays(model.graph), []
    for name in {name for node in model.graph.node for name in node.input} & arrays.keys():
        if arrays[name].size >= _LARGE:
            arrays[name + _STORED] = arrays.pop(name).astype(np.float16)
            casts.append(make_node("Cast", [name + _STORED], [name], to=TensorProto.FLOAT))
    casts.sort(key=lambda node: node.output[0])
    _save(model, [*casts, *model.graph.node], arrays, path)


def _lookup(table: str, ids: str, output: str) -> Iterator[NodeProto]:
    yield make_node("Gather", [table + _STORED, ids], [f"{output}.bytes"])
    yield make_node("Gather", [table + _SCALES, ids], [f"{output}.scales"])
    yield make_node("Cast", [f"{output}.bytes"], [f"{output}.cast"], to=TensorProto.FLOAT)
    yield make_node("Mul", [f"{output}.cast", f"{output}.scales"], [output])


def _rounding(tokens: str) -> Iterator[NodeProto]:
    """Round each token's vector to a scale of its own.

    A few tokens have huge outliers, so one scale for a window would cost several points. It would
    also make a text's result depend on the others in its batch.
    """
    yield make_node("Abs", [tokens], [f"{tokens}.sizes"])
    yield make_node("ReduceMax", [f"{tokens}.sizes", "last"], [f"{tokens}.most"])
    yield make_node("Max", [f"{tokens}.most", "least"], [f"{tokens}.scale"])
    yield make_node("Div", [tokens, f"{tokens}.scale"], [f"{tokens}.scaled"])
    yield make_node("QuantizeLinear", [f"{tokens}.scaled", "step", "zero"], [f"{tokens}.bytes"])


def _product(tokens: str, matrix: str, output: str) -> Iterator[NodeProto]:
    yield make_node("Transpose", [matrix + _STORED], [f"{output}.matrix"])
    yield make_node("Squeeze", [matrix + _SCALES], [f"{output}.scales"])
    inputs = [f"{tokens}.bytes", f"{output}.matrix", "step", f"{output}.scales", "zero"]
    yield make_node("MatMulIntegerToFloat", inputs, [f"{output}.scaled"], domain="com.microsoft")
    yield make_node("Mul", [f"{output}.scaled", f"{tokens}.scale"], [output])


def encoder(path: Path) -> None:
    """Give an encoder's graph eight-bit weights and arithmetic."""
    model = onnx.load(path)
    arrays, nodes = _arrays(model.graph) | _CONSTANTS, list[NodeProto]()
    large = {name for name, array in arrays.items() if array.size >= _LARGE and array.ndim == 2}
    transposed, rounded = dict[str, str](), set[str]()

    def store(name: str, most: int) -> str:
        scales = np.abs(arrays[name]).max(1, keepdims=True).clip(1e-12) / np.float32(most)
        stored = np.rint(arrays[name] / scales).astype(np.int8)
        arrays.update({name + _STORED: stored, name + _SCALES: scales})
        return name

    for node in model.graph.node:
        first, last = (node.input[0], node.input[-1]) if node.input else ("", "")
        if node.op_type == "Gather" and first in large:
            nodes += _lookup(store(first, 127), last, node.output[0])
        elif node.op_type == "Transpose" and first in large:
            # Seven bits, or sums would overflow on a processor without VNNI.
            transposed[node.output[0]] = store(first, 63)
        elif node.op_type == "MatMul" and last in transposed:
            nodes += [] if first in rounded else _rounding(first)
            nodes += _product(first, transposed[last], node.output[0])
            rounded.add(first)
        else:
            nodes.append(node)
    model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    _save(model, nodes, arrays, path)


def weights(path: Path) -> dict[str, NDArray[np.float32]]:
    """A graph's weights, under their names in PyTorch, as nearly as they were stored."""
    arrays = _arrays(onnx.load(path).graph)
    names = {name: name.removesuffix(_STORED) for name in arrays if not name.endswith(_SCALES)}
    return {
        own: arrays[name].astype(np.float32) * arrays.get(own + _SCALES, np.float32(1))
        for name, own in names.items()
        if name not in _CONSTANTS
    }
