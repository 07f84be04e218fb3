"""Expressions as NumPy. Users' text enters only through `repr`.

The helpers that these spellings call are in resources/templates/module.py.jinja.
"""

from itertools import count
from math import isnan

from neuropad.engine.export.printer import Printer, constant
from neuropad.engine.expressions.tree import Call, Expression, F, Number, Table

LONGEST_LINE = 100  # a longer expression is given a name
LONGEST_INLINE = 40  # characters of a table


class PythonPrinter(Printer):
    def __init__(self) -> None:
        self.lines: list[str] = []  # what must run before the expressions that were printed
        self.tables: dict[str, str] = {}  # the name of each that stands at the module's end
        self._taken: set[str] = set()
        super().__init__(
            {
                F.ADD: "{0} + {1}",
                F.SUBTRACT: "{0} - {1}",
                F.MULTIPLY: "{0} * {1}",
                F.DIVIDE: self._divide,
                F.POWER: "power({0}, {1})",
                F.NEGATIVE: "-{0}",
                F.SIN: "np.sin({0})",
                F.COS: "np.cos({0})",
                F.TAN: "np.tan({0})",
                F.TANH: "np.tanh({0})",
                F.ASINH: "np.arcsinh({0})",
                F.SIGMOID: "np.exp(-np.logaddexp(0, np.negative({0})))",
                F.EXP: "np.exp({0})",
                F.LOG: "np.log({0})",
                F.LOG10: "np.log10({0})",
                F.SQRT: "np.sqrt({0})",
                F.ABS: "np.abs({0})",
                F.FLOOR: "np.floor({0})",
                F.MAX: "np.maximum({0}, {1})",
                F.CLIP: "np.clip({0}, {1}, {2})",
                F.FINITE: "finite({0})",
                F.LESS: "{0} < {1}",
                F.AT_MOST: "{0} <= {1}",
                F.EQUAL: "{0} == {1}",
                F.AND: "{0} & {1}",
                F.OR: "{0} | {1}",
                F.IS_MISSING: "np.isnan({0})",
                F.IN_SET: lambda key, table: f"among({self.print(key)}, {self._set(table)})",
                F.LIKE: "like({0}, {1})",
                F.CONTAINS: "each(str.__contains__, {0}, {1}, dtype=bool)",
                F.INDICATOR: "np.where({0}, 1.0, 0.0)",
                F.CHOOSE: "np.where({0}, {1}, {2})",
                F.FIRST_PRESENT: "first_present({0}, {1})",
                F.LOOK_UP: self._look_up,
                F.ARG_MAX: lambda *each: f"np.argmax([{', '.join(map(self.print, each))}], axis=0)",
                F.TRIM: "trim({0})",
                F.SQUEEZE: "squeeze({0})",
                F.LOWER: "lower({0})",
                F.REPLACE: self._replace,
                F.JOIN: "join({0}, {1})",
                F.WORD: lambda text, place: f"word({self.print(text)}, {int(constant(place))})",
                F.NUMBER: "to_number({0})",
                F.DIGITS: "from_digits({0})",
            }
        )

    def take_lines(self) -> list[str]:
        """Those of one function, whose names are then free again."""
        lines, self.lines, self._taken = self.lines, [], set()
        return lines

    def print(self, part: Expression) -> str:
        text = super().print(part)
        return self.name(text, part) if len(text) > LONGEST_LINE else text

    def number(self, number: Number) -> str:
        return "np.nan" if isnan(number.value) else _literal(number.value)

    def text(self, text: str) -> str:
        return repr(text)

    def name(self, text: str, part: Expression) -> str:
        stem = getattr(part, "label", "").replace(" ", "_") or "step"
        names = (f"{stem}_{n}" for n in count(1))
        name = next(each for each in names if each not in self._taken)
        self._taken.add(name)
        self.lines.append(f"{name} = {text}")
        return name

    def _divide(self, top: Expression, bottom: Expression) -> str:
        if isinstance(bottom, Number) and bottom.value:
            return f"{self.operand(top)} / {self.operand(bottom)}"
        return f"np.divide({self.print(top)}, {self.print(bottom)})"  # which never raises

    def _replace(self, text: Expression, *change: Expression) -> str:
        """A run of changes is one call."""
        changes = [change]
        while isinstance(text, Call) and text.function is F.REPLACE and not self.is_shared(text):
            changes.insert(0, text.arguments[1:])
            text = text.arguments[0]
        pairs = ", ".join(repr(tuple(map(constant, each))) for each in changes)
        return f"replace({self.print(text)}, {pairs})"

    def _set(self, table: Table) -> str:
        return self._table(", ".join(map(_literal, table.entries)))

    def _look_up(self, key: Expression, table: Table, otherwise: Expression) -> str:
        pairs = ", ".join(f"{_literal(k)}: {_literal(value)}" for k, value in table.entries.items())
        return f"look_up({self.print(key)}, {self._table(pairs)}, {self.print(otherwise)})"

    def _table(self, entries: str) -> str:
        if len(entries) <= LONGEST_INLINE:
            return f"{{{entries}}}"
        return self.tables.setdefault(f"{{{entries}}}", f"TABLE_{len(self.tables) + 1}")


def _literal(value: float | str) -> str:
    return repr(value) if isinstance(value, str) else repr(float(value)).removesuffix(".0")
