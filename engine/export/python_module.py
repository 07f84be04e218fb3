"""What the NumPy and PyTorch exports share: a module that reads cells and gives answers."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from textwrap import fill

import numpy as np

from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.cells.numbers import DURATION, PER_DAY
from neuropad.engine.data.encoding import Coding
from neuropad.engine.export.cells import NUMBER, TEXT, cell_reading
from neuropad.engine.export.definition import Definition
from neuropad.engine.export.python_printer import PythonPrinter
from neuropad.engine.export.templates import filled
from neuropad.engine.expressions import tree
from neuropad.engine.expressions.tree import Expression, Variable

MAX_WEIGHTS = 1_000_000


@dataclass(frozen=True)
class Body:
    """Of a function."""

    calls: list[str]  # each reads one column
    steps: list[str]
    values: list[str]


class PythonModule:
    def __init__(self, definition: Definition) -> None:
        self.model, self._printer = definition.model, PythonPrinter()
        self._readers: dict[str, str] = {}  # the name of each function that reads cells, by body
        self._counts = Counter[str]()
        self._code: list[str] = []
        self._inputs = self.from_columns(definition.inputs, definition.columns)
        seen = {each: f"inputs[:, {at}]" for at, each in enumerate(self.model.input_variables)}
        seen |= {each: f"outputs[:, {at}]" for at, each in enumerate(definition.outputs)}
        seen |= {each: f"column[{at}]" for at, each in enumerate(definition.columns)}
        self._answers = self.printed([each.definition for each in definition.answers], seen)

    def printed(
        self, values: Sequence[Expression], bound: Mapping[Variable, str], calls: Sequence[str] = ()
    ) -> Body:
        texts = self._printer.print_all(values, bound)
        body = Body([*calls], self._printer.take_lines(), texts)
        self._code += [*body.calls, *body.steps, *body.values]
        return body

    def from_columns(
        self, values: Sequence[Expression], columns: Mapping[Variable, Coding]
    ) -> Body:
        calls = [self._call(column, coding) for column, coding in columns.items()]
        return self.printed(values, {c: f"column[{at}]" for at, c in enumerate(columns)}, calls)

    def filled(self, template: str, **values: object) -> bytes:
        """`template` extends module.py.jinja, which holds only the helpers that are called."""
        return filled(
            template,
            model=self.model,
            tree=tree,
            used=set(re.findall(r"(\w+)\(", " ".join(self._code))),
            readers=self._readers,
            inputs=self._inputs,
            answers=self._answers,
            tables=self._printer.tables,
            **values,
        )

    def _call(self, column: Variable, coding: Coding) -> str:
        is_number = column.read_as == ColumnKind.NUMBER
        reading = cell_reading(coding, column.read_as, NUMBER if is_number else tree.MISSING)
        reader = self.printed(reading.parts, {TEXT: "text", NUMBER: "number"})
        value, *flag = reader.values
        body = "\n    ".join([*reader.steps, f"return {value}, {flag[0] if flag else 0}"])
        if body not in self._readers:
            self._counts[column.read_as] += 1
            self._readers[body] = f"read_{column.read_as}_{self._counts[column.read_as]}"
        arguments = f"rows, {column.name!r}, {self._readers[body]}"
        per_day = PER_DAY.get(coding.column.notation.unit, PER_DAY[DURATION])
        timed = f", per_day={per_day}" * (per_day != PER_DAY[DURATION])
        return f"numbers({arguments}{timed})" if is_number else f"texts({arguments})"


def listed(numbers: np.ndarray, indent: int = 5) -> str:
    return fill(repr(numbers.tolist()), 96, subsequent_indent=" " * indent, break_on_hyphens=False)
