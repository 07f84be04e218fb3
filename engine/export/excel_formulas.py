"""The formulas of a workbook. They hold only cell addresses and numbers, never users' text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from xlsxwriter.utility import xl_col_to_name, xl_range_abs, xl_rowcol_to_cell

from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.cells.convert import as_dates, as_numbers
from neuropad.engine.data import formula
from neuropad.engine.export.categories import UNSEEN, code_of, codes
from neuropad.engine.export.description import Description, Input, Layer, Source, operation
from neuropad.engine.export.spellings import DATE_PARTS, SPELLINGS
from neuropad.engine.network.activation import Activation
from neuropad.engine.project.predictor import FAR, Predictor

ROW = "§"  # stands for the number of the row that a formula is in
MOST_LEADING = 3  # two classes: the answer and both probabilities
FIRST_DAY = pd.Timestamp("1899-12-30")

Grid = dict[tuple[int, int], tuple[object, str]]
"""A sheet: the value and the style at each (row, column)."""


@dataclass(frozen=True)
class Worked:
    """A column of formulas. `values` are shown for the example rows until Excel recalculates."""

    title: str
    formula: str
    values: Sequence[Any]
    style: str


class Formulas:
    def __init__(self, model: Description, predictor: Predictor, rows: pd.DataFrame) -> None:
        self._model, self._predictor, self._rows = model, predictor, rows
        self._first = len(model.sources) + len(model.answers)
        # The answers come first, where they stay in sight. Many probabilities follow the inputs.
        self.leading = len(model.answers) if len(model.answers) <= MOST_LEADING else 1
        self._steps: list[Worked] = []
        self._numbers: dict[str, np.ndarray] = {}
        self.weights: Grid = {}
        self.inputs: Grid = {}
        self.categories: Grid = {}
        self.choices: dict[str, str] = {}  # for each category column, the range that lists it
        self.unusual: dict[str, str] = {}  # for each column, when to mark its cell

        cells = [_cell(self.leading + at) for at in range(len(model.sources))]
        typed = f"{cells[0]}:{cells[-1]}"
        self._steps.append(Worked("row in use", f"MIN(COUNTA({typed}),1)", [1] * len(rows), "step"))
        self._in_use = _cell(self._first)
        self._sources = {source.name: source for source in model.sources}
        self._read = {s.name: self._reading(s, cells[at]) for at, s in enumerate(model.sources)}
        numbers = [self._number(neuron) for neuron in model.inputs]

        network, encoding = predictor.network, predictor.encoding
        found = predictor.neuron_values(encoding.values(rows, network.input_features)).T.tolist()
        self._values = dict(zip(network.by_id, found, strict=True))
        _fill(self.inputs, 0, ["input", "used when missing", "centre", "scale"], "heading")
        self._layers = [[*map(self._input, model.inputs, numbers, range(1, len(numbers) + 1))]]
        self._names = [[each.name for each in model.inputs]]
        self._weights_row = 0
        for layer in model.layers():
            self._add_layer(layer)
        self.columns = self._answers(self._layers[-1]) + self._steps

    def _worked(self, title: str, text: str, shown: Any, style: str) -> Worked:
        return Worked(title, f'IF({self._in_use}=0,"",{text})', list(shown), style)

    def _add(self, title: str, text: str, shown: Any, style: str = "step") -> str:
        self._steps.append(self._worked(title, text, shown, style))
        return _cell(self._first + len(self._steps) - 1)

    def _reading(self, source: Source, cell: str) -> str:
        """A step that holds the category's code, or the number or date, with "" for none."""
        coding, cells = self._predictor.encoding[source.name], self._rows[source.name]
        if source.kind is ColumnKind.CATEGORY:
            code = np.minimum(coding.codes(self._rows) + 1, len(source.features))
            step = self._add(f"{source.name}: code", self._code(source, cell), code.tolist())
            self.unusual[source.name] = f"AND({self._in_use}=1,{step}={UNSEEN})"
            return step
        text, markers = f"TRIM({cell})", source.missing_numbers
        if source.kind is ColumnKind.DATE:
            text = f'SUBSTITUTE({text},"T"," ")'
            shown = (as_dates(cells, coding.column) - FIRST_DAY) / pd.Timedelta(days=1)
            dated = pd.to_datetime(pd.Series(source.missing), errors="coerce", format="ISO8601")
            markers = tuple((dated.dropna() - FIRST_DAY).dt.days)
        else:
            shown = pd.Series(as_numbers(cells, coding.column))
            self._numbers[source.name] = shown.to_numpy()
            if source.unit not in ("", "%"):  # VALUE knows per cent
                row = len(self._numbers)
                _fill(self.inputs, 0, ["column", "unit"], "heading", left=5)
                _fill(self.inputs, row, [source.name, source.unit], left=5)
                text = f'TRIM(SUBSTITUTE({cell},{_fixed("Inputs", row, 6)},""))'
        number = f'IF(ISNUMBER({cell}),{cell},IF({text}="",NA(),VALUE({text})))'
        if markers:
            number = f'IF(OR({",".join(f"{number}={each!r}" for each in markers)}),"",{number})'
        step = self._add(f"{source.name}: number", f'IFERROR({number},"")', shown)
        tests = [f'{step}=""']
        for each in source.features if source.kind is ColumnKind.NUMBER else ():
            margin = FAR * (each.high - each.low)
            tests += [f"{step}<{each.low - margin!r}", f"{step}>{each.high + margin!r}"]
        self.unusual[source.name] = f"AND({self._in_use}=1,OR({','.join(tests)}))"
        return step

    def _code(self, source: Source, cell: str) -> str:
        """With EXACT, since MATCH would take * and ? for wildcards."""
        text, found = f'IFERROR(TRIM({cell}),"")', []
        exact, loose = codes(self._model, source)
        left = 5 * len(self.choices)
        for spelled, title, subject in (
            (exact, source.name, text),
            (loose, "in lower case", f"LOWER({text})"),
        ):
            _fill(self.categories, 0, [title, "code"], "heading", left)
            for row, pair in enumerate(spelled.items(), 1):
                _fill(self.categories, row, pair, "", left)
            texts, numbers = (
                "Categories!" + xl_range_abs(1, column, max(len(spelled), 1), column)
                for column in (left, left + 1)
            )
            self.choices.setdefault(source.name, texts)
            found.append(f"SUMPRODUCT(EXACT({texts},{subject})*{numbers})")
            left += 2
        return f"IF({found[0]}>{UNSEEN},{found[0]},{found[1]})"

    def _number(self, neuron: Input) -> str:
        """An input's number in the table's units, or an error."""
        if neuron.formula is not None:
            return self._derived(formula.parse(neuron.column))
        cell = self._read[neuron.column]
        if neuron.categories:
            return f"IF({cell}={code_of(self._sources[neuron.column], neuron)},1,0)"
        return DATE_PARTS[neuron.part].excel.format(_known(cell)) if neuron.part else _known(cell)

    def _derived(self, expression: formula.Expression) -> str:
        match expression:
            case formula.Number(value):
                return repr(value)
            case formula.Variable(name):
                return _known(self._read[name])
        text = SPELLINGS[operation(expression)].excel.format(*map(self._derived, expression.parts))
        shown = np.broadcast_to(expression.evaluate(self._numbers), len(self._rows))
        return _known(self._add(expression.text, f'IFERROR({text},"")', shown.tolist()))

    def _input(self, neuron: Input, number: str, row: int) -> str:
        _fill(self.inputs, row, [neuron.name, neuron.fill, neuron.centre, neuron.scale])
        fill, centre, scale = (_fixed("Inputs", row, column) for column in (1, 2, 3))
        text = number if neuron.categories else f"(IFERROR({number},{fill})-{centre})/{scale}"
        return self._add(f"input: {neuron.name}", text, self._values[neuron.id], "value")

    def _add_layer(self, layer: Layer) -> None:
        """A neuron multiplies one unbroken range of earlier neurons by its row of weights."""
        span = range(layer.reads[0], layer.reads[-1] + 1)
        names = [name for depth in span for name in self._names[depth]]
        heard = f"{self._layers[span[0]][0]}:{self._layers[span[-1]][-1]}"
        places = {name: place for place, name in enumerate(names, 3)}
        top, cells = self._weights_row, []
        is_last = layer.units[-1] is self._model.neurons[-1]
        title = "outputs" if is_last else f"hidden layer {len(self._layers)}"
        _fill(self.weights, top, [title, "activation", "bias", *names], "heading")
        for row, unit in enumerate(layer.units, top + 1):
            _fill(self.weights, row, [unit.name, unit.activation.label], "bold")
            self.weights[row, 2] = (unit.bias, "weight")
            self.weights |= {(row, places[name]): (w, "weight") for name, w in unit.weights.items()}
            weights = "Weights!" + xl_range_abs(row, 3, row, len(names) + 2)
            total = f"(SUMPRODUCT({heard},{weights})+{_fixed('Weights', row, 2)})"
            if unit.activation is Activation.SOFTMAX:
                sums = np.full(len(self._rows), unit.bias or 0.0)
                for name, weight in unit.weights.items():
                    sums += weight * np.array(self._values[self._model.ids[name]])
                cells.append(self._add(f"sum: {unit.name}", total, sums.tolist(), "value"))
            else:
                text = SPELLINGS[unit.activation].excel.format(total)
                label = f"{unit.name} ({unit.activation.label})"
                cells.append(self._add(label, text, self._values[unit.id], "value"))
        self._layers.append(cells)
        self._names.append([unit.name for unit in layer.units])
        self._weights_row = top + len(layer.units) + 2

    def _answers(self, ends: list[str]) -> list[Worked]:
        model, row = self._model, len(self._model.inputs) + 2
        if model.classes:
            texts = self._class_answers(ends, row)
        else:
            _fill(self.inputs, row, ["target", "", "centre", "scale"], "heading")
            texts = []
            for at, (end, each) in enumerate(zip(ends, model.outputs, strict=True), row + 1):
                _fill(self.inputs, at, [each.target, "", each.centre, each.scale])
                texts.append(f"{end}*{_fixed('Inputs', at, 3)}+{_fixed('Inputs', at, 2)}")
        shown = self._predictor.answers(self._rows)
        return [
            self._worked(
                name, text, shown[name], "probability" if model.classes and at else "answer"
            )
            for at, (name, text) in enumerate(zip(model.answers, texts, strict=True))
        ]

    def _class_answers(self, ends: list[str], row: int) -> list[str]:
        model, sums = self._model, f"{ends[0]}:{ends[-1]}"
        _fill(self.inputs, row, ["class", "cut-off"][: 1 + (len(model.classes) == 2)], "heading")
        for at, name in enumerate(model.classes, row + 1):
            _fill(self.inputs, at, [name, model.cutoff if name == model.positive else ""])
        if len(ends) == 1:
            chances = [ends[0] if n == model.positive else f"1-{ends[0]}" for n in model.classes]
        else:
            total = f"SUMPRODUCT(EXP({sums}-MAX({sums})))"
            chances = [f"EXP({end}-MAX({sums}))/{total}" for end in ends]
        if model.positive is None:
            chosen = f"MATCH(MAX({sums}),{sums},0)"
        else:
            place = model.classes.index(model.positive)
            cutoff = _fixed("Inputs", row + 1 + place, 1)
            chosen = f"IF({_cell(1 + place)}>={cutoff},{place + 1},{2 - place})"
        names = "Inputs!" + xl_range_abs(row + 1, 0, row + len(model.classes), 0)
        return [f"INDEX({names},{chosen})", *chances]


def _cell(column: int) -> str:
    return f"{xl_col_to_name(column)}{ROW}"


def _known(cell: str) -> str:
    return f'IF({cell}="",NA(),{cell})'


def _fixed(sheet: str, row: int, column: int) -> str:
    return f"{sheet}!{xl_rowcol_to_cell(row, column, True, True)}"


def _fill(grid: Grid, row: int, cells: Sequence[object], style: str = "", left: int = 0) -> None:
    grid |= {(row, column): (value, style) for column, value in enumerate(cells, left)}
