"""Expressions as a spreadsheet's formulas, which work alike in every language of Excel.

A missing number is an error within a formula, and "" in a cell, where an error would alarm.
"""

from collections.abc import Callable
from math import isnan
from string import digits

from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell

from neuropad.engine.export.printer import Printer, constant, trimmed_by_squeezing
from neuropad.engine.expressions.tree import LONGEST_WORDS, Expression, F, Number, Table

SheetCells = dict[tuple[int, int], tuple[object, str]]
"""The value and the style at each (row, column)."""

DEEPEST = "SUBSTITUTE(" * 30  # Excel nests at most 64 functions


class ExcelPrinter(Printer):
    def __init__(self, keep: Callable[[str, Expression], str]) -> None:
        """`keep` puts a formula in a column of its own, and gives that column's cell."""
        self._keep = keep
        self.parameters: SheetCells = {(0, 0): ("", "heading")}
        self.lookups: SheetCells = {}
        self._cells: dict[int, str] = {}
        self._rows: dict[str, int] = {}
        self._columns: dict[str, int] = {}
        self._tables: dict[tuple[object, ...], tuple[str, str]] = {}
        self.title = ""  # of the tables that are printed next
        super().__init__(
            {
                F.ADD: "{0}+{1}",
                F.SUBTRACT: "{0}-{1}",
                F.MULTIPLY: "{0}*{1}",
                F.DIVIDE: "{0}/{1}",
                F.POWER: "IF(AND({0}<0,{1}<>INT({1})),NA(),IF({1}=0,1,POWER({0},{1})))",
                F.NEGATIVE: "-{0}",
                F.SIN: "SIN({0})",
                F.COS: "COS({0})",
                F.TAN: "TAN({0})",
                F.TANH: "TANH({0})",
                F.ASINH: "ASINH({0})",
                F.SIGMOID: "(1/(1+EXP(-MAX({0},-700))))",
                F.EXP: "EXP({0})",
                F.LOG: "LN({0})",
                F.LOG10: "LOG10({0})",
                F.SQRT: "SQRT({0})",
                F.ABS: "ABS({0})",
                F.FLOOR: "INT({0})",
                F.MAX: "MAX({0},{1})",
                F.CLIP: "MIN(MAX({0},{1}),{2})",
                F.FINITE: self.named,  # a sheet has no infinity
                F.LESS: "IFERROR({0}<{1},FALSE)",
                F.AT_MOST: "IFERROR({0}<={1},FALSE)",
                F.EQUAL: "IFERROR({0}={1},FALSE)",
                F.AND: "AND({0},{1})",
                F.OR: "OR({0},{1})",
                F.IS_MISSING: "ISERROR({0})",
                F.IN_SET: self._in_set,
                F.LIKE: self._like,
                F.CONTAINS: "ISNUMBER(FIND({1},{0}))",
                F.INDICATOR: "IF({0},1,0)",
                F.CHOOSE: "IF({0},{1},{2})",
                F.FIRST_PRESENT: "IFERROR({0},{1})",
                F.LOOK_UP: self._look_up,
                F.ARG_MAX: self._arg_max,
                F.TRIM: lambda text: self.print(trimmed_by_squeezing(text)),
                F.SQUEEZE: "TRIM({0})",
                F.LOWER: "LOWER({0})",
                F.REPLACE: "SUBSTITUTE({0},{1},{2})",
                F.JOIN: "({0}&{1})",
                F.WORD: self._word,
                F.NUMBER: self._number,
                F.DIGITS: self._digits,
            }
        )

    def print(self, part: Expression) -> str:
        text = super().print(part)
        return self.name(text, part) if text.startswith(DEEPEST) else text

    def number(self, number: Number) -> str:
        if number.name is None:
            return "NA()" if isnan(number.value) else repr(number.value).removesuffix(".0")
        whose, what = number.name
        row = self._rows.setdefault(whose, len(self._rows) + 1)
        column = self._columns.setdefault(what, len(self._columns) + 1)
        self.parameters |= {(row, 0): (whose, "bold"), (0, column): (what, "heading")}
        self.parameters[row, column] = (number.value, "")
        return f"Inputs!{xl_rowcol_to_cell(row, column, True, True)}"

    def text(self, text: str) -> str:
        if len(text) == 1 and text < " ":
            return f"CHAR({ord(text)})"
        return '"' + text.replace('"', '""') + '"'

    def name(self, text: str, part: Expression) -> str:
        if part.type is not float:
            self._cells[id(part)] = self._keep(text, part)
            return self._cells[id(part)]
        self._cells[id(part)] = self._keep(f'IFERROR({text},"")', part)
        return known(self._cells[id(part)])

    def cell_of(self, number: Expression) -> str:
        """Where a value that was just printed is kept."""
        self.named(number)
        return self._cells[id(number)]

    def is_short(self, text: str, part: Expression) -> bool:
        return True  # neurons must stay side by side, so what they are given is never set apart

    def keys_of(self, table: Table) -> str:
        return self._ranges(table)[0]

    def _ranges(self, table: Table) -> tuple[str, str]:
        """Where its keys and its values stand."""
        entries = tuple(table.entries.items())
        if entries not in self._tables:
            left = 3 * len(self._tables)
            self.lookups |= {
                (0, left): (self.title, "heading"),
                (0, left + 1): ("gives", "heading"),
            }
            for row, (key, value) in enumerate(entries, 1):
                self.lookups |= {(row, left): (key, ""), (row, left + 1): (value, "")}
            keys, values = (
                f"Lookups!{xl_range_abs(1, k, len(entries), k)}" for k in (left, left + 1)
            )
            self._tables[entries] = keys, values
        return self._tables[entries]

    # Texts are compared by EXACT, since MATCH would take * and ? for wildcards.

    def _in_set(self, key: Expression, table: Table) -> str:
        if key.type is str:
            return f"(SUMPRODUCT(--EXACT({self.keys_of(table)},{self.named(key)}))>0)"
        return f"ISNUMBER(MATCH({self.print(key)},{self.keys_of(table)},0))"

    def _look_up(self, key: Expression, table: Table, otherwise: Expression) -> str:
        keys, values = self._ranges(table)
        if key.type is not str:
            found = f"INDEX({values},MATCH({self.print(key)},{keys},0))"
        elif table.type is float:
            fits = f"EXACT({keys},{self.named(key)})"
            found = f"SUMPRODUCT({fits}*{values})/SUMPRODUCT(--{fits})"
        else:
            raise NotImplementedError("ExcelPrinter cannot look up a text by a text")
        return f"IFERROR({found},{self.print(otherwise)})"

    def _like(self, text: Expression, pattern: Expression) -> str:
        return f'ISNUMBER(SEARCH("<{constant(pattern)}>","<"&{self.print(text)}&">"))'

    def _arg_max(self, *numbers: Expression) -> str:
        printed = list(map(self.print, numbers))
        first, *_, last = (self._keep(*pair) for pair in zip(printed, numbers, strict=True))
        return f"(MATCH(MAX({first}:{last}),{first}:{last},0)-1)"

    def _word(self, text: Expression, place: Expression) -> str:
        """With every space made wide, each word has a stretch of its own."""
        wide = f'SUBSTITUTE({self.print(text)}," ",REPT(" ",{LONGEST_WORDS}))'
        return f"TRIM(MID({wide},{LONGEST_WORDS * int(constant(place)) + 1},{LONGEST_WORDS}))"

    def _number(self, text: Expression) -> str:
        """NUMBERVALUE alone would take 1:30 for a time and 1-2 for a date."""
        x = self.named(text)
        has_digit = f"{_count(x, digits)}>0"
        is_signed_once = f'ISERROR(FIND("-",SUBSTITUTE(LOWER(MID({x},2,99)),"e-","")))'
        fits = f"AND({has_digit},{_count(x, digits + '.eE+-')}=LEN({x}),{is_signed_once})"
        return f'IF({fits},_xlfn.NUMBERVALUE({x},".",","),NA())'

    def _digits(self, text: Expression) -> str:
        x = self.named(text)
        return f"IF(AND({_count(x, digits)}=LEN({x}),LEN({x})>0,LEN({x})<10),VALUE({x}),NA())"


def known(cell: str) -> str:
    return f'IF({cell}="",NA(),{cell})'


def _count(text: str, characters: str) -> str:
    """How many of its characters are among these."""
    array = ",".join(f'"{each}"' for each in characters)
    return f'SUMPRODUCT(LEN({text})-LEN(SUBSTITUTE({text},{{{array}}},"")))'
