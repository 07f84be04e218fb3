"""Expressions in the SQL that SQLite, DuckDB and PostgreSQL share. A missing number is NULL.

Databases raise an error on overflow and on a failed cast, so each of those is guarded.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate
from math import isnan

from neuropad.engine.export.printer import Printer, constant
from neuropad.engine.expressions.tree import (
    LONGEST_WORDS,
    SPACES,
    Call,
    Expression,
    F,
    Number,
    Table,
)

DIGITS = "'0123456789'"
MOST_NESTING = 8  # before version 3.46, SQLite's parser has a stack of only 100 symbols


class SqlPrinter(Printer):
    def __init__(self, let: Callable[[str, str], str], spark: bool) -> None:
        """`let` names an expression, given a stem for the name."""
        self._let, self._spark = let, spark
        super().__init__(
            {
                F.ADD: "{0} + {1}",
                F.SUBTRACT: "{0} - {1}",
                F.MULTIPLY: "{0} * {1}",
                F.DIVIDE: self._divide,
                F.POWER: "CASE WHEN {0} > 0 OR ({0} = 0 AND {1} >= 0) "
                "OR ({0} < 0 AND {1} = FLOOR({1})) THEN POWER({0}, {1}) END",
                F.NEGATIVE: "-{0}",
                F.SIN: "SIN({0})",
                F.COS: "COS({0})",
                F.TAN: "TAN({0})",
                F.TANH: "TANH({0})",
                F.ASINH: "CASE WHEN ABS({0}) > 1e8 THEN SIGN({0}) * (LN(ABS({0})) + LN(2e0)) "
                "ELSE SIGN({0}) * LN(ABS({0}) + SQRT({0} * {0} + 1)) END",
                F.SIGMOID: "CASE WHEN {0} > 300 THEN 1e0 WHEN {0} < -300 THEN 0e0 "
                "ELSE 1 / (1 + EXP(-{0})) END",
                F.EXP: "CASE WHEN {0} < -700 THEN 0e0 WHEN {0} < 709.78 THEN EXP({0}) END",
                F.LOG: "CASE WHEN {0} > 0 THEN LN({0}) END",
                F.LOG10: "CASE WHEN {0} > 0 THEN LOG10({0}) END",
                F.SQRT: "CASE WHEN {0} >= 0 THEN SQRT({0}) END",
                F.ABS: "ABS({0})",
                F.FLOOR: "FLOOR({0})",
                F.MAX: "CASE WHEN {0} > {1} THEN {0} ELSE {1} END",  # SQLite has no GREATEST
                F.CLIP: "CASE WHEN {0} < {1} THEN {1} WHEN {0} > {2} THEN {2} ELSE {0} END",
                F.FINITE: "CASE WHEN ABS({0}) < 1.797e308 THEN {0} END",
                F.LESS: "{0} < {1}",
                F.AT_MOST: "{0} <= {1}",
                F.EQUAL: "{0} = {1}",
                F.AND: "{0} AND {1}",
                F.OR: "{0} OR {1}",
                F.IS_MISSING: "{0} IS NULL",
                F.IN_SET: self._in_set,
                F.LIKE: self._like,
                F.CONTAINS: "(REPLACE({0}, {1}, '') <> {0})",
                # PostgreSQL would take 1e0 for a decimal of any length, which is slow.
                F.INDICATOR: double("CASE WHEN {0} THEN 1 ELSE 0 END"),
                F.CHOOSE: "CASE WHEN {0} THEN {1} ELSE {2} END",
                F.FIRST_PRESENT: "COALESCE({0}, {1})",
                F.LOOK_UP: self._look_up,
                F.ARG_MAX: self._arg_max,
                F.TRIM: lambda text: f"TRIM({self.print(text)}, {self.text(SPACES)})",
                # Each space is marked, and a marked space that follows another is dropped.
                F.SQUEEZE: "TRIM(REPLACE(REPLACE(REPLACE({0}, ' ', ' ¶'), '¶ ', ''), '¶', ''))",
                F.LOWER: "LOWER({0})",
                F.REPLACE: "REPLACE({0}, {1}, {2})",
                F.JOIN: "({0} || {1})",
                F.WORD: self._word,
                F.NUMBER: self._number,
                F.DIGITS: f"CASE WHEN LENGTH({{0}}) BETWEEN 1 AND 9 AND TRIM({{0}}, {DIGITS}) = '' "
                f"THEN {double('{0}')} END",
            }
        )

    def print(self, part: Expression) -> str:
        text = super().print(part)
        return self.name(text, part) if _nesting(text) > MOST_NESTING else text

    def number(self, number: Number) -> str:
        return double("NULL") if isnan(number.value) else literal(number.value)

    def text(self, text: str) -> str:
        """One that cannot be seen is written once, under a name."""
        return literal(text) if text.isprintable() else self._let(literal(text), "blank")

    def name(self, text: str, part: Expression) -> str:
        return self._let(text, getattr(part, "label", "").replace(" ", "_") or "v")

    def largest(self, names: list[str]) -> str:
        """By rounds of pairs."""
        template = self.spellings[F.MAX]
        assert isinstance(template, str)
        while len(names) > 1:
            pairs = zip(names[::2], names[1::2], strict=False)
            winners = [self._let(template.format(*pair), "largest") for pair in pairs]
            names = winners + names[2 * len(winners) :]
        return names[0]

    def _divide(self, top: Expression, bottom: Expression) -> str:
        if isinstance(bottom, Number) and bottom.value:
            return f"{self.operand(top)} / {self.operand(bottom)}"
        return f"{self.operand(top)} / NULLIF({double(self.print(bottom))}, 0)"

    def _in_set(self, key: Expression, table: Table) -> str:
        if key.type is str and len(table.entries) > 5:
            # DuckDB makes a long IN a join, which it runs even where a CASE would skip it.
            listed = f"¦{'¦'.join(map(str, table.entries))}¦"
            rest = f"REPLACE({literal(listed)}, '¦' || {self.operand(key)} || '¦', '')"
            return f"LENGTH({rest}) < {len(listed)}"
        return f"{self.operand(key)} IN ({', '.join(map(literal, table.entries))})"

    def _like(self, text: Expression, pattern: Expression) -> str:
        wildcards = str.maketrans("?*", "_%")
        return f"{self.operand(text)} LIKE {literal(constant(pattern).translate(wildcards))}"

    def _look_up(self, key: Expression, table: Table, otherwise: Expression) -> str:
        keys = defaultdict(list)
        for each, value in table.entries.items():
            keys[literal(value)].append(literal(each))
        # A name would make the database work the key out even where it is not needed.
        is_cheap = isinstance(key, Call) and key.function is F.LOWER and len(keys) <= 2
        subject = self.operand(key) if len(keys) == 1 or is_cheap else self.named(key)
        cases = [f"WHEN {subject} IN ({', '.join(keys[value])}) THEN {value}" for value in keys]
        between = "\n      " if len(cases) > 2 else " "
        return between.join(["CASE", *cases, f"ELSE {self.print(otherwise)} END"])

    def _arg_max(self, *numbers: Expression) -> str:
        names = list(map(self.named, numbers))
        cases = " ".join(f"WHEN {name} THEN {place}" for place, name in enumerate(names))
        return f"CASE {self.largest(names)} {cases} END"

    def _word(self, text: Expression, place: Expression) -> str:
        """With every space made wide, each word has a stretch of its own."""
        wide = f"REPLACE({self.named(text)}, ' ', '{' ' * LONGEST_WORDS}')"
        start = LONGEST_WORDS * int(constant(place)) + 1
        return f"TRIM(SUBSTR({self._let(wide, 'wide')}, {start}, {LONGEST_WORDS}))"

    def _number(self, text: Expression) -> str:
        """SQLite would cast E46 to 0 and 1:30 to 1, and the others would stop the whole query."""
        x = self.named(text)
        tail = self._let(self._trimmed("L", f"SUBSTR({x}, 2)", "'0123456789.'"), "exponent")
        size, first = self._trimmed("L", tail, "'eE+-'"), self._trimmed("L", x, "'+-.'")
        marks = self._trimmed("R", tail, DIGITS)
        return (
            f"CASE WHEN LENGTH(REPLACE('0123456789+-.', SUBSTR({x}, 1, 1), '')) = 13\n"
            f"        OR {x} IN ('+', '-', '.', '+.', '-.') OR {x} LIKE '%.%.%' "
            f"OR LENGTH({x}) > 60 THEN NULL\n"
            f"      WHEN {tail} = '' THEN {double(x)}\n"
            f"      WHEN LOWER({marks}) IN ('e', 'e+', 'e-') AND LOWER({first}) NOT LIKE 'e%'\n"
            f"        AND (LENGTH({size}) IN (1, 2) OR (LENGTH({size}) = 3 AND {size} < '2'))\n"
            f"        THEN {double(x)} END"
        )

    def _trimmed(self, side: str, text: str, characters: str) -> str:
        if self._spark:
            return f"{side}TRIM({characters}, {text})"
        return f"{side}TRIM({text}, {characters})"


def _nesting(text: str) -> int:
    """How deeply its brackets and CASEs lie within each other."""
    steps = {"(": 1, "CASE": 1, ")": -1, "END": -1}
    return max(
        accumulate(steps.get(t, 0) for t in re.findall(r"'[^']*'|[()]|CASE|END", text)), default=0
    )


def double(expression: str) -> str:
    return f"CAST({expression} AS DOUBLE PRECISION)"


def literal(value: float | str) -> str:
    """A number has an exponent, or DuckDB would take it for a fixed-point decimal."""
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    text = repr(float(value))
    return text if "e" in text else f"{text.removesuffix('.0')}e0"
