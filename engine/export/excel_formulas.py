"""The columns of formulas that lead from a workbook's typed cells to its answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from xlsxwriter.utility import xl_col_to_name, xl_range_abs, xl_rowcol_to_cell

from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.cells.numbers import PER_DAY
from neuropad.engine.data.curves import FAR
from neuropad.engine.data.definitions import UNSEEN
from neuropad.engine.data.encoding import Coding
from neuropad.engine.export.cells import NUMBER, TEXT, cell_reading
from neuropad.engine.export.definition import SUM, Definition
from neuropad.engine.export.description import Layer
from neuropad.engine.export.excel_printer import ExcelPrinter, SheetCells, known
from neuropad.engine.expressions.evaluate import evaluate_parts
from neuropad.engine.expressions.tree import MISSING, Expression, Variable
from neuropad.engine.network.activation import Activation
from neuropad.engine.project.oddities import usual_range

ROW = "\0"  # stands for the number of the row that a formula is in
MOST_LEADING = 3  # an answer with both its probabilities, or with both ends of its range
UNREADABLE = "unreadable"


@dataclass(frozen=True)
class Worked:
    """A column of formulas. `values` are shown for the example rows until Excel recalculates."""

    title: str
    formula: str
    values: Sequence[Any]
    style: str  # a "hidden" column is a small step that a reader can do without


@dataclass(frozen=True)
class Value:
    text: str  # how a formula refers to it
    rows: np.ndarray  # in the example rows


class Formulas:
    def __init__(
        self, definition: Definition, rows: Mapping[str, Sequence[object]], spare: int
    ) -> None:
        """`rows` has the examples by column: texts, numbers and timestamps, with "?" for a gap.

        Before the typed cells, `spare` columns are left free.
        """
        model, sources = definition.model, list(rows)
        self._model, self._count = model, len(rows[sources[0]])
        self._first = spare + len(sources) + len(model.answers)
        # The answers come first, where they stay in sight. Many probabilities follow the inputs.
        self.leading = len(model.answers) if len(model.answers) <= MOST_LEADING else 1
        self.typed_from = self.leading + spare
        self.printer = ExcelPrinter(self._keep)
        self.weights: SheetCells = {}
        self.unusual: dict[str, str] = {}  # for each column, when to mark its cell
        self._shown: dict[int, np.ndarray] = {}

        cells = {name: _cell(self.typed_from + at) for at, name in enumerate(sources)}
        typed = f"{cells[sources[0]]}:{cells[sources[-1]]}"
        self._steps = [Worked("row in use", f"MIN(COUNTA({typed}),1)", [1] * self._count, "step")]
        self._in_use = _cell(self._first)
        columns, flags = {}, []
        for each, coding in definition.columns.items():
            columns[each], *flag = self._read(each, coding, cells[each.name], rows[each.name])
            flags += flag
        # Each flag is added to the last, since one formula could not hold them all.
        faults = Value("0", np.zeros(self._count))
        for at in range(0, len(flags), 10):
            some = [faults, *flags[at : at + 10]]
            total = Value("+".join(f.text for f in some), np.sum([f.rows for f in some], axis=0))
            faults = self._add("unreadable cells", total, "hidden")

        inputs = zip(model.inputs, self._printed(definition.inputs, columns), strict=True)
        self._layers = [{n.name: self._add(f"input: {n.name}", x, "value") for n, x in inputs}]
        for layer in model.layers():
            self._add_layer(layer)
        ends = dict(zip(definition.outputs, self._layers[-1].values(), strict=True))
        ends |= dict(zip(model.input_variables, self._layers[0].values(), strict=True))
        self.printer.title = "class"
        answers = self._printed([each.definition for each in definition.answers], ends | columns)
        self.columns = [
            self._worked(
                answer.name,
                replace(value, text=f'IF({faults.text}>0,"{UNREADABLE}",{value.text})'),
                "probability" if answer.feature and answer.feature.is_flag else "answer",
            )
            for answer, value in zip(definition.answers, answers, strict=True)
        ]
        self.columns += self._steps

    def _printed(self, roots: Sequence[Expression], bound: Mapping[Variable, Value]) -> list[Value]:
        self._shown = evaluate_parts(roots, {each: value.rows for each, value in bound.items()})
        texts = self.printer.print_all(roots, {each: value.text for each, value in bound.items()})
        found = (np.broadcast_to(self._shown[id(root)], self._count) for root in roots)
        return list(map(Value, texts, found))

    def _keep(self, text: str, part: Expression) -> str:
        value = Value(text, np.broadcast_to(self._shown[id(part)], self._count))
        return self._add(getattr(part, "label", "") or "step", value, "hidden").text

    def _worked(self, title: str, value: Value, style: str) -> Worked:
        return Worked(title, f'IF({self._in_use}=0,"",{value.text})', value.rows.tolist(), style)

    def _add(self, title: str, value: Value, style: str) -> Value:
        self._steps.append(self._worked(title, value, style))
        return replace(value, text=_cell(self._first + len(self._steps) - 1))

    def _read(
        self, column: Variable, coding: Coding, cell: str, examples: Sequence[object]
    ) -> list[Value]:
        """Its variable and, if it has one, its flag for an unreadable cell."""
        texts = ["" if isinstance(each, float) else str(each) for each in examples]
        numbers = [each if isinstance(each, float) else np.nan for each in examples]
        bound = {
            TEXT: Value(_text_of(cell, column.read_as), np.array(texts, dtype=object)),
            NUMBER: Value(_number_of(cell, coding), np.array(numbers)),
        }
        is_date, self.printer.title = column.read_as == ColumnKind.DATE, column.name
        reading = cell_reading(coding, column.read_as, MISSING if is_date else NUMBER)
        value, *flag = self._printed(reading.parts, bound)
        step = self.printer.cell_of(reading.value)
        odd = [f'{step}=""', *[f"{step}={UNSEEN}"] * (column.read_as == ColumnKind.CATEGORY)]
        for each in coding.summaries[:1] if coding.column.kind is ColumnKind.NUMBER else ():
            low, high = usual_range(coding.without_wild(each))
            odd += [f"{step}<{low!r}", f"{step}>{high!r}"]
        self.unusual[column.name] = f"AND({self._in_use}=1,OR({','.join(odd)}))"
        return [replace(value, text=known(step)), *flag]

    def _add_layer(self, layer: Layer) -> None:
        """A neuron multiplies one unbroken range of earlier neurons by its row of weights."""
        span = range(layer.reads[0], layer.reads[-1] + 1)
        earlier = {name: value for depth in span for name, value in self._layers[depth].items()}
        first, *_, last = 2 * list(earlier.values())
        places = {name: place for place, name in enumerate(earlier, 3)}
        top = max((row for row, _ in self.weights), default=-2) + 2
        is_last = layer.units[-1] is self._model.neurons[-1]
        title = "outputs" if is_last else f"hidden layer {len(self._layers)}"
        _fill(self.weights, top, [title, "activation", "bias", *earlier], "heading")
        sums = np.column_stack([earlier[name].rows for name in layer.sources]) @ layer.weight.T
        values = {}
        for row, unit in enumerate(layer.units, top + 1):
            _fill(self.weights, row, [unit.name, unit.activation.label], "bold")
            self.weights[row, 2] = (unit.bias, "weight")
            self.weights |= {(row, places[name]): (w, "weight") for name, w in unit.weights.items()}
            weights = "Weights!" + xl_range_abs(row, 3, row, len(earlier) + 2)
            bias = f"Weights!{xl_rowcol_to_cell(row, 2, True, True)}"
            total = f"(SUMPRODUCT({first.text}:{last.text},{weights})+{bias})"
            given = Value(total, sums[:, row - top - 1] + (unit.bias or 0.0))
            (value,) = self._printed([unit.activation.facts.formula(SUM)], {SUM: given})
            is_shared = unit.activation is Activation.SOFTMAX
            label = f"sum: {unit.name}" if is_shared else f"{unit.name} ({unit.activation.label})"
            values[unit.name] = self._add(label, value, "value")
        self._layers.append(self._softmax(values) if is_shared else values)

    def _softmax(self, sums: dict[str, Value]) -> dict[str, Value]:
        first, *_, last = 2 * list(sums.values())
        every, rows = f"{first.text}:{last.text}", np.array([each.rows for each in sums.values()])
        total = f"SUMPRODUCT(EXP({every}-MAX({every})))"
        shares = np.exp(rows - np.logaddexp.reduce(rows))
        return {
            name: self._add(name, Value(f"EXP({each.text}-MAX({every}))/{total}", share), "hidden")
            for (name, each), share in zip(sums.items(), shares, strict=True)
        }


def _text_of(cell: str, kind: str) -> str:
    """Excel would spell a truth in its own language, and a date as a count of days."""
    text = f'IF(ISLOGICAL({cell}),IF({cell},"true","false"),{cell}&"")'
    if kind == ColumnKind.DATE:
        at = f"{cell}+1E-7"  # a moment such as 13:00 may be stored just short of itself
        date = f'YEAR({at})&"-"&MONTH({at})&"-"&DAY({at})&" "&HOUR({at})&":00"'
        text = f"IF(ISNUMBER({cell}),IF(AND({cell}>60,{cell}<1E6),{date},{text}),{text})"
    return f'IFERROR({text},"")'


def _number_of(cell: str, coding: Coding) -> str:
    """A sheet holds a time as a share of a day. A larger number is in the column's own unit."""
    number = cell
    if per_day := PER_DAY.get(coding.column.notation.unit):
        longest = max((each.high for each in coding.summaries), default=0) * (1 + FAR)
        number = f"IF({cell}<{max(longest / per_day, 1)!r},{cell}*{per_day},{cell})"
    return f"IF(ISNUMBER({cell}),{number},NA())"


def _cell(column: int) -> str:
    return f"{xl_col_to_name(column)}{ROW}"


def _fill(sheet: SheetCells, row: int, cells: Sequence[object], style: str) -> None:
    sheet |= {(row, column): (value, style) for column, value in enumerate(cells)}
