"""Cuts Weka's ARFF files into cells. SciPy's reader refuses text attributes and sparse rows."""

import datetime as dt
import re
from dataclasses import replace

import numpy as np

from neuropad.engine.base.errors import TableError
from neuropad.engine.base.formatting import counted
from neuropad.engine.base.progress import Report
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.cells.notation import Notation
from neuropad.engine.cells.text import cell_text
from neuropad.engine.reading import limits
from neuropad.engine.reading.grid import CellGrid, Cells
from neuropad.engine.reading.options import Note, ReadOptions

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_UP_TO_COMMENT = re.compile(rf"(?:(?<![^\s,{{])(?:{_QUOTED})|[^%])*")
_VALUE = re.compile(rf"\s*({_QUOTED}|[^,\t]*?)\s*(?:[,\t]|$)")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_ROW_WEIGHT = re.compile(r"(?<=[^,\s])[,\s]+\{[0-9.]+\}$")
_KINDS = {"numeric": ColumnKind.NUMBER, "real": ColumnKind.NUMBER, "integer": ColumnKind.NUMBER}
# Java's letters for the parts of a date, and Python's.
_DATE_PARTS = {
    **{"yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "D": "%j"},
    **{"EEEE": "%A", "E": "%a", "H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f"},
    **{"a": "%p", "z": "%Z", "Z": "%z", "X": "%z"},
}


def is_arff(data: bytes) -> bool:
    lines = (line.strip() for line in data[:1_000_000].split(b"\n"))
    first = next((line for line in lines if line and not line.startswith(b"%")), b"")
    return first.lower().startswith((b"@relation", b"@attribute"))


def arff_grid(data: bytes, report: Report) -> CellGrid:
    limits.check_rows(data.count(b"\n") - 100_000)
    lines = [_without_comment(line).strip() for line in data.decode().split("\n")]
    start = next((at for at, line in enumerate(lines) if line.lower().startswith("@data")), None)
    attributes = [found.groups() for found in map(_ATTRIBUTE.match, lines[:start]) if found]
    if start is None or not attributes:
        raise TableError("It starts as ARFF but has no @attribute or @data line. Add them.")
    limits.check_columns(len(attributes))
    names, kinds, zeros, patterns = [], {}, [], {}
    for name, kind in attributes:
        names.append(_unquoted(name))
        if kind.lower().startswith("relational"):
            raise TableError(f"“{names[-1]}” holds a table in each cell. Flatten it in Weka first.")
        is_nominal = kind.startswith("{")
        zeros.append(_first_level(kind.strip("{}")) if is_nominal else "0")
        if kind.lower().startswith("date") and "y" in kind:
            patterns[names[-1]] = _unquoted(kind[4:])
        if (
            known := ColumnKind.CATEGORY
            if is_nominal
            else _KINDS.get(re.split(r"\W", kind.lower())[0])
        ):
            kinds[names[-1]] = known

    rows: list[list[str]] = []
    weighted = 0
    for at in range(start + 1, len(lines)):
        if at % 5000 == 0:
            report(0.8 * at / len(lines), f"Read {len(rows):,} rows")
        line, weights = _ROW_WEIGHT.subn("", lines[at]) if "{" in lines[at] else (lines[at], 0)
        weighted += weights
        if line:
            rows.append(_row(line, zeros, number=at + 1))
    body = np.array(rows, dtype=object).reshape(len(rows), len(names))
    note = Note(f"The weights of {counted(weighted, 'row')} were not read.", doubt=True)
    return CellGrid(
        names=names,
        columns=[
            _dates(Cells.of(cells), patterns[name]) if name in patterns else Cells.of(cells)
            for name, cells in zip(names, body.T, strict=True)
        ],
        verbatim=lambda: list(body.T),
        found=ReadOptions(decimal="."),
        notes=(note,) if weighted else (),
        kinds=kinds,
        notations={
            name: Notation(day_first=pattern[0] == "d")
            for name, pattern in patterns.items()
            if re.match(r"(d+\WM+|M+\Wd+)\Wy", pattern)
        },
    )


def _without_comment(line: str) -> str:
    found = _UP_TO_COMMENT.match(line) if "%" in line else None
    return found[0] if found else line


def _first_level(levels: str) -> str:
    return _values(levels)[0] if "," in levels else "".join(_words(levels)[:1])


def _dates(cells: Cells, pattern: str) -> Cells:
    """The cells as year-month-day, where they fit the pattern that the file declares."""
    python_pattern = re.sub(
        r"'([^']*)'|([A-Za-z])\2*",
        lambda part: part[1] or _DATE_PARTS.get(part[0]) or _DATE_PARTS.get(part[2], "'"),
        pattern,
    )
    latest = dt.date.today().year + 20  # of a two-digit year, as in Java

    def written_out(text: str) -> str:
        try:
            date = dt.datetime.strptime(text, python_pattern)
            is_late = "%y" in python_pattern and date.year > latest
            return cell_text(date.replace(year=date.year - 100 * is_late))
        except (ValueError, re.error):
            return text

    return replace(cells, texts=list(map(written_out, cells.texts)))


def _row(line: str, zeros: list[str], number: int) -> list[str]:
    if line.startswith("{"):
        words = _words(line.strip("{}"))
        if len(words) % 2 or not all(place.isdecimal() and len(place) < 10 for place in words[::2]):
            raise TableError(f"Line {number:,} is not pairs of an index and a value. Correct it.")
        given = dict(zip(map(int, words[::2]), words[1::2], strict=True))
        cells = [given.pop(place, zero) for place, zero in enumerate(zeros)] + list(given.values())
    else:
        cells = _values(line)
        if len(cells) < len(zeros):  # for Weka a space parts values too
            cells = _words(line)
    if len(cells) < len(zeros) or any(cells[len(zeros) :]):
        raise TableError(
            f"Line {number:,} has {counted(len(cells), 'value')}, but the file declares "
            f"{counted(len(zeros), 'attribute')}. Correct that line."
        )
    return cells[: len(zeros)]


def _values(line: str) -> list[str]:
    if not re.search(r"""['"\t]""", line):
        return line.split(",")
    return [_unquoted(value) for value in _VALUE.findall(line)[:-1]] or [""]


def _words(line: str) -> list[str]:
    return list(map(_unquoted, _WORD.findall(line)))


def _unquoted(text: str) -> str:
    text = text.strip()
    if len(text) < 2 or text[0] not in "'\"" or text[-1] != text[0]:
        return text
    return re.sub(
        r"\\(.)", lambda found: {"n": "\n", "t": "\t"}.get(found[1], found[1]), text[1:-1]
    )
