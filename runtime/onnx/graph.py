"""Builds an ONNX graph from expressions that read like NumPy's."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

import runtime

# Opset 18 is the first with bitwise operators. The library's defaults are newer than runtimes accept.
IR_VERSION = 8
OPSET = 18
BATCH_ROWS = 32

Shape = Sequence[int | str | None]


def _operator(name: str, *, reflected: bool = False) -> Callable[[Value, Any], Value]:
    def apply(value: Value, other: Any) -> Value:
        return value.graph.op(name, *((other, value) if reflected else (value, other)))

    return apply


class Value:
    """A tensor in a graph. Python's ints become int64 constants, and its floats float32 ones."""

    def __init__(self, graph: Graph, name: str) -> None:
        self.graph = graph
        self.name = name

    __add__ = __radd__ = _operator("Add")
    __mul__ = __rmul__ = _operator("Mul")
    __sub__ = _operator("Sub")
    __rsub__ = _operator("Sub", reflected=True)
    __truediv__ = __floordiv__ = _operator("Div")
    __rtruediv__ = _operator("Div", reflected=True)
    __mod__ = _operator("Mod")
    __xor__ = _operator("BitwiseXor")
    __and__ = _operator("And")
    __or__ = _operator("Or")
    __lt__ = _operator("Less")
    __le__ = _operator("LessOrEqual")
    __gt__ = _operator("Greater")
    __ge__ = _operator("GreaterOrEqual")
    __matmul__ = _operator("MatMul")
    __getitem__ = _operator("Gather")
    equals = _operator("Equal")
    at_least = _operator("Max")
    at_most = _operator("Min")
    reshape = _operator("Reshape")
    unsqueeze = _operator("Unsqueeze")

    def __invert__(self) -> Value:
        return self.graph.op("Not", self)

    def to(self, dtype: type) -> Value:
        return self.graph.op("Cast", self, to=_element_type(dtype))

    def where(self, then: Any, otherwise: Any) -> Value:
        return self.graph.op("Where", self, then, otherwise)

    def columns(self, start: int, stop: int) -> Value:
        return self.graph.op("Slice", self, [start], [stop], [-1])

    def take_columns(self, indices: Any) -> Value:
        return self.graph.op("Gather", self, indices, axis=1)

    def pad_columns(self, before: int, after: int) -> Value:
        """A matrix with columns of zeros added."""
        return self.graph.op("Pad", self, [0, before, 0, after])

    def sum(self) -> Value:
        return self.graph.op("ReduceSum", self, [-1], keepdims=0)

    def max(self, axis: int) -> Value:
        return self.graph.op("ReduceMax", self, [axis], keepdims=0)

    def cumsum(self) -> Value:
        return self.graph.op("CumSum", self, -1)

    def all_so_far(self) -> Value:
        """Whether each item and all before it in its row are true."""
        return (~self).to(np.int32).cumsum().equals(np.int32(0))

    def pick(self, columns: Value) -> Value:
        """From each row, the items that the same row of `columns` names."""
        return self.graph.op("GatherElements", self, columns, axis=-1)

    def nonzero(self) -> Value:
        """The flat positions of the true items."""
        return self.graph.op("NonZero", self.reshape([-1]))[0]

    def size(self, axis: int) -> Value:
        """An axis's length, as a vector of one item."""
        return self.graph.op("Shape", self, start=axis, end=axis + 1)


class Graph:
    """:ivar notes: facts for the file's metadata, such as the order of an input's columns."""

    def __init__(self) -> None:
        self.notes: dict[str, str] = {}
        self._graph = onnx.GraphProto(name="riido")
        self._nodes = self._graph.node
        self._constants: dict[object, Value] = {}
        self._count = 0

    def input(self, name: str, dtype: type, shape: Shape) -> Value:
        self._graph.input.append(_typed(name, dtype, shape))
        return Value(self, name)

    def output(self, name: str, value: Value, dtype: type, shape: Shape) -> None:
        self._graph.node.append(helper.make_node("Identity", [value.name], [name]))
        self._graph.output.append(_typed(name, dtype, shape))

    def constant(self, content: Any) -> Value:
        array = np.asarray(content, np.float32 if type(content) is float else None)
        key = (array.dtype, array.shape, array.tobytes())
        if key not in self._constants:
            self._constants[key] = value = self._new_value()
            self._graph.initializer.append(numpy_helper.from_array(array, value.name))
        return self._constants[key]

    def op(self, name: str, *inputs: Any, **attributes: Any) -> Value:
        return self.op_with_outputs(name, 1, *inputs, **attributes)[0]

    def op_with_outputs(self, name: str, count: int, *inputs: Any, **attributes: Any) -> list[Value]:
        names = [(item if isinstance(item, Value) else self.constant(item)).name for item in inputs]
        outputs = [self._new_value() for _ in range(count)]
        self._nodes.append(helper.make_node(name, names, [out.name for out in outputs], **attributes))
        return outputs

    def concat(self, parts: Sequence[Any], axis: int = -1) -> Value:
        return self.op("Concat", *parts, axis=axis)

    def count_to(self, size: Value) -> Value:
        return self.op("Range", 0, size[0], 1)

    def scatter_sum(self, shape: Sequence[Any], indices: Value, updates: Value, axis: int) -> Value:
        """Float zeros, with each update added at its index along `axis`. `shape` is in pieces to join."""
        zeros = self.op("ConstantOfShape", self.concat(shape))
        spread = self.op("Expand", indices, self.op("Shape", updates))
        return self.op("ScatterElements", zeros, spread, updates, axis=axis, reduction="add")

    def in_batches(self, compute: Callable[..., Value], *tables: Value) -> Value:
        """`compute`, which gives a float row for each row of `tables`, on a few rows at a time.

        That bounds its memory. The tables are matrices of bytes, and reach it with a column of zeros added.
        """
        rows = tables[0].size(0)
        size = rows.at_least(1).at_most(BATCH_ROWS)
        count = (rows.at_least(1) + size - 1) // size
        padding = self.concat([[0, 0], count * size - rows, [1]])
        batches = [
            self.op("Pad", table, padding).reshape(self.concat([count, size, [-1]])) for table in tables
        ]
        body, batch = onnx.GraphProto(name="batch"), [self._new_value() for _ in tables]
        self._nodes = body.node
        result = compute(*batch)
        self._nodes = self._graph.node
        body.input.extend(_typed(value.name, np.uint8, [None, None]) for value in batch)
        body.output.append(_typed(result.name, np.float32, [None, None]))
        results = self.op("Scan", *batches, body=body, num_scan_inputs=len(tables))
        return self.op("Slice", self.op("Flatten", results, axis=2), [0], rows, [0])

    def to_bytes(self, identity: dict[str, str]) -> bytes:
        model = helper.make_model(
            self._graph,
            ir_version=IR_VERSION,
            opset_imports=[helper.make_opsetid("", OPSET)],
            producer_name="riido-hints",
            producer_version=runtime.__version__,
        )
        helper.set_model_props(model, {f"riido.{key}": text for key, text in (identity | self.notes).items()})
        return bytes(model.SerializeToString())

    def _new_value(self) -> Value:
        self._count += 1
        return Value(self, f"{self._count:x}_")


def last_at_most(table: Value, keys: Value, first: Any, last: Any, longest: int) -> Value:
    """Binary search: each key's last place in the rising `table[first:last + 1]` that is not above it.

    It is `first` if there is none. `longest` bounds the length of a range.
    """
    place: Value = keys * 0 + first
    for bit in reversed(range((longest - 1).bit_length())):
        probe = (place + (1 << bit)).at_most(last)
        place = (table[probe].to(np.int64) <= keys).where(probe, place)
    return place


def _typed(name: str, dtype: type, shape: Shape) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, _element_type(dtype), shape)


def _element_type(dtype: type) -> int:
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
