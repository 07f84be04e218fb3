"""Expressions as ONNX nodes, in float64. A missing number is NaN."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from onnx import GraphProto, NodeProto, TensorProto, helper, numpy_helper

from neuropad.engine.export.printer import Printer, Spelling, constant, trimmed_by_squeezing
from neuropad.engine.expressions.tree import (
    DIGITS_PATTERN,
    NUMBER_PATTERN,
    Expression,
    F,
    Number,
    Table,
)

DOUBLE, STRING, INT64 = TensorProto.DOUBLE, TensorProto.STRING, TensorProto.INT64
ACROSS = np.array([1])


class Graph:
    def __init__(self, taken: set[str]) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._scalars: dict[tuple[type, object], str] = {}
        self.names: Iterator[str] = (name for n in count() if (name := f"_{n}") not in taken)

    def __call__(self, operator: str, *inputs: object, **attributes: Any) -> str:
        """Add a node. An input is the name of a value, or else a constant."""
        return self.several(operator, 1, *inputs, **attributes)[0]

    def several(self, operator: str, outputs: int, *inputs: object, **attributes: Any) -> list[str]:
        given = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        names = [next(self.names) for _ in range(outputs)]
        self.nodes.append(helper.make_node(operator, given, names, **attributes))
        return names

    def constant(self, value: object) -> str:
        key = (type(value), repr(value)) if np.isscalar(value) else None
        if key not in self._scalars:
            array = np.asarray(value, object if isinstance(value, str) else None)
            self.constants.append(numpy_helper.from_array(array, next(self.names)))
            if key is None:
                return self.constants[-1].name
            self._scalars[key] = self.constants[-1].name
        return self._scalars[key]

    def column(self, matrix: str, place: object) -> str:
        return self("Gather", matrix, np.int64(place) if isinstance(place, int) else place, axis=1)

    def stack(self, vectors: list[str]) -> str:
        return self("Concat", *(self("Unsqueeze", each, ACROSS) for each in vectors), axis=1)


class OnnxPrinter(Printer):
    """A text must have one axis and at least one row."""

    def __init__(self, node: Graph) -> None:
        self._node = node

        def of(build: Callable[..., str]) -> Spelling:
            return lambda *arguments: build(*map(self.named, arguments))

        operators = {
            **{F.ADD: "Add", F.SUBTRACT: "Sub", F.MULTIPLY: "Mul", F.DIVIDE: "Div"},
            **{F.NEGATIVE: "Neg", F.SIN: "Sin", F.TANH: "Tanh", F.EXP: "Exp", F.LOG: "Log"},
            **{F.SQRT: "Sqrt", F.ABS: "Abs", F.MAX: "Max", F.IS_MISSING: "IsNaN"},
            **{F.LESS: "Less", F.AT_MOST: "LessOrEqual", F.EQUAL: "Equal"},
            **{F.AND: "And", F.OR: "Or", F.CHOOSE: "Where", F.JOIN: "StringConcat"},
        }
        super().__init__(
            {function: of(partial(node, name)) for function, name in operators.items()}
            | {
                # ONNX takes a missing number to the power 0 as 1.
                F.POWER: of(lambda a, b: self._missing_with(node("Pow", a, b), a, b)),
                F.COS: of(self._cosine),
                F.TAN: of(lambda x: node("Div", node("Sin", x), self._cosine(x))),
                F.SIGMOID: of(
                    lambda x: node("Div", 1.0, node("Add", 1.0, node("Exp", node("Neg", x))))
                ),
                F.ASINH: of(self._asinh),
                F.CLIP: of(self._clip),
                F.LOG10: of(lambda x: node("Div", node("Log", x), node("Log", 10.0))),
                F.FLOOR: of(self._floor),
                F.FINITE: of(lambda x: self._missing_with(x, x)),
                F.IN_SET: lambda key, table: node("Less", np.int64(-1), self._place(key, table)),
                F.LIKE: self._like,
                F.CONTAINS: self._contains,
                F.INDICATOR: of(lambda truth: node("Cast", truth, to=DOUBLE)),
                F.FIRST_PRESENT: of(lambda a, b: node("Where", node("IsNaN", a), b, a)),
                F.LOOK_UP: self._look_up,
                F.ARG_MAX: of(self._arg_max),
                F.TRIM: lambda text: self.named(trimmed_by_squeezing(text)),
                F.SQUEEZE: of(lambda text: self._rejoined(text, " ")),
                F.LOWER: of(
                    lambda text: node(
                        "StringNormalizer", text, case_change_action="LOWER", locale="C"
                    )
                ),
                F.REPLACE: lambda text, old, new: self._rejoined(
                    self.named(text), constant(new), delimiter=constant(old)
                ),
                F.WORD: self._word,
                F.NUMBER: of(partial(self._value_if, NUMBER_PATTERN)),
                F.DIGITS: of(partial(self._value_if, DIGITS_PATTERN)),
            }
        )

    def number(self, number: Number) -> str:
        return self._node.constant(float(number.value))

    def text(self, text: str) -> str:
        return self._node.constant(text)

    def name(self, text: str, part: Expression) -> str:
        return text  # every value has one

    def _missing_with(self, value: str, *others: str) -> str:
        """0 times a number that is missing or infinite is NaN."""
        for other in others:
            value = self._node("Add", value, self._node("Mul", other, 0.0))
        return value

    def _clip(self, x: str, low: str, high: str) -> str:
        """ONNX's own Clip need not keep NaN."""
        node = self._node
        return node(
            "Where", node("Less", x, low), low, node("Where", node("Less", high, x), high, x)
        )

    # Older runtimes have no cosine, no asinh and no floor in float64.

    def _asinh(self, x: str) -> str:
        node = self._node
        size = node("Abs", x)
        value = node("Log", node("Add", size, node("Sqrt", node("Add", node("Mul", x, x), 1.0))))
        return node("Where", node("Less", x, 0.0), node("Neg", value), value)

    def _cosine(self, x: str) -> str:
        node = self._node
        half = node("Sin", node("Mul", x, 0.5))
        return node("Sub", 1.0, node("Mul", 2.0, node("Mul", half, half)))

    def _floor(self, x: str) -> str:
        node = self._node
        whole = node("Cast", node("Cast", x, to=INT64), to=DOUBLE)
        below = node("Cast", node("Less", x, whole), to=DOUBLE)
        return self._missing_with(node("Sub", whole, below), x)

    def _place(self, key: Expression, table: Table) -> str:
        """Of each key in the table, or -1."""
        keys = np.array(list(table.entries), object if key.type is str else np.float64)
        return self._node(
            "LabelEncoder",
            self.named(key),
            domain="ai.onnx.ml",
            keys_tensor=numpy_helper.from_array(keys),
            values_tensor=numpy_helper.from_array(np.arange(len(keys), dtype=np.int64)),
            default_tensor=numpy_helper.from_array(np.array([-1], np.int64)),
        )

    def _look_up(self, key: Expression, table: Table, otherwise: Expression) -> str:
        node, place = self._node, self._place(key, table)
        values = np.array(list(table.entries.values()), object if table.type is str else np.float64)
        is_absent = node("Less", place, np.int64(0))
        return node("Where", is_absent, self.named(otherwise), node("Gather", values, place))

    def _arg_max(self, *numbers: str) -> str:
        place = self._node("ArgMax", self._node.stack([*numbers]), axis=1, keepdims=0)
        return self._node("Cast", place, to=DOUBLE)

    def _like(self, text: Expression, pattern: Expression) -> str:
        regular = re.escape(constant(pattern)).replace(r"\?", ".").replace(r"\*", ".*")
        return self._node("RegexFullMatch", self.named(text), pattern=f"(?s){regular}")

    def _contains(self, text: Expression, part: Expression) -> str:
        pattern = f"(?s).*{re.escape(constant(part))}.*"
        return self._node("RegexFullMatch", self.named(text), pattern=pattern)

    def _value_if(self, pattern: str, text: str) -> str:
        node = self._node
        fits = node("RegexFullMatch", text, pattern=pattern)
        return node("Cast", node("Where", fits, text, node.constant("NaN")), to=DOUBLE)

    def _word(self, text: Expression, place: Expression) -> str:
        node, at = self._node, int(constant(place))
        padded = node("StringConcat", self.named(text), node.constant(" " * (at + 1)))
        words, _ = node.several("StringSplit", 2, padded, delimiter=" ", maxsplit=at + 1)
        return node.column(words, at)

    def _rejoined(self, text: str, between: str, **splitting: str) -> str:
        """ONNX cannot replace, but it can split, and a loop can join the pieces again."""
        node = self._node
        text = node("Concat", text, np.array(["x"], object), axis=0)  # blank ones have no piece
        pieces, counts = node.several("StringSplit", 2, text, **splitting)
        joins = node("Sub", node("ReduceMax", counts, keepdims=0), np.int64(1))
        body = self._joining(pieces, counts, node.constant(between), node.constant(np.int64(1)))
        joined = node("Loop", joins, "", node.column(pieces, 0), body=body)
        return node("Slice", joined, [0], [-1])

    def _joining(self, pieces: str, counts: str, between: str, one: str) -> GraphProto:
        body = Graph(set())
        body.names = self._node.names
        turn, going, so_far = (next(body.names) for _ in range(3))
        place = body("Add", turn, one)
        longer = body(
            "StringConcat", body("StringConcat", so_far, between), body.column(pieces, place)
        )
        joined = body("Where", body("Less", place, counts), longer, so_far)
        still_going, typed = body("Identity", going), helper.make_tensor_value_info
        return helper.make_graph(
            body.nodes,
            turn,
            [
                typed(turn, INT64, []),
                typed(going, TensorProto.BOOL, []),
                typed(so_far, STRING, [None]),
            ],
            [typed(still_going, TensorProto.BOOL, []), typed(joined, STRING, [None])],
        )
