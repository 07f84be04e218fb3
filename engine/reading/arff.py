"""Cuts Weka's ARFF files into cells. SciPy's reader refuses text attributes and sparse rows."""

import re

import numpy as np

from neuropad.engine.base.errors import TableError
from neuropad.engine.base.formatting import counted
from neuropad.engine.base.progress import Report
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.reading import limits
from neuropad.engine.reading.grid import CellGrid, Cells
from neuropad.engine.reading.options import Note, ReadOptions

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_VALUE = re.compile(rf"\s*({_QUOTED}|[^,\t]*?)\s*(?:[,\t]|(%.*)?$)")
_SPARSE_VALUE = re.compile(rf"([0-9]{{1,9}})\s+({_QUOTED}|[^,}}]+)")
_ROW_WEIGHT = re.compile(r",\s*\{[0-9.]+\}$")
_KINDS = {"numeric": ColumnKind.NUMBER, "real": ColumnKind.NUMBER, "integer": ColumnKind.NUMBER}


def is_arff(data: bytes) -> bool:
    lines = (line.strip() for line in data[:1_000_000].split(b"\n"))
    first = next((line for line in lines if line and not line.startswith(b"%")), b"")
    return first.lower().startswith((b"@relation", b"@attribute"))


def arff_grid(data: bytes, report: Report) -> CellGrid:
    limits.check_rows(data.count(b"\n") - 100_000)
    lines = [line.strip() for line in data.decode().split("\n")]
    start = next((at for at, line in enumerate(lines) if line.lower().startswith("@data")), None)
    attributes = [found.groups() for found in map(_ATTRIBUTE.match, lines[:start]) if found]
    if start is None or not attributes:
        raise TableError("It starts as ARFF but has no @attribute or @data line. Add them.")
    limits.check_columns(len(attributes))
    names, kinds, zeros = [], {}, []
    for name, kind in attributes:
        names.append(_unquoted(name))
        if kind.lower().startswith("relational"):
            raise TableError(f"“{names[-1]}” holds a table in each cell. Flatten it in Weka first.")
        is_nominal = kind.startswith("{")
        zeros.append(_values(kind.strip("{}"))[0] if is_nominal else "0")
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
        if line and not line.startswith("%"):
            rows.append(_row(line, zeros, number=at + 1))
    body = np.array(rows, dtype=object).reshape(len(rows), len(names))
    note = Note(f"The weights of {counted(weighted, 'row')} were not read.", doubt=True)
    return CellGrid(
        names=names,
        columns=[Cells.of(cells) for cells in body.T],
        verbatim=lambda: list(body.T),
        found=ReadOptions(decimal="."),
        notes=(note,) if weighted else (),
        kinds=kinds,
    )


def _row(line: str, zeros: list[str], number: int) -> list[str]:
    if line.startswith("{"):
        given = {int(place): _unquoted(value) for place, value in _SPARSE_VALUE.findall(line)}
        cells = [given.pop(place, zero) for place, zero in enumerate(zeros)] + list(given.values())
    else:
        cells = _values(line)
    if len(cells) < len(zeros) or any(cells[len(zeros) :]):
        raise TableError(
            f"Line {number:,} has {counted(len(cells), 'value')}, but the file declares "
            f"{counted(len(zeros), 'attribute')}. Correct that line."
        )
    return cells[: len(zeros)]


def _values(line: str) -> list[str]:
    if not re.search(r"""['"%\t]""", line):
        return line.split(",")
    return [_unquoted(value) for value, _ in _VALUE.findall(line)[:-1]] or [""]


def _unquoted(text: str) -> str:
    text = text.strip()
    if len(text) < 2 or text[0] not in "'\"" or text[-1] != text[0]:
        return text
    return re.sub(
        r"\\(.)", lambda found: {"n": "\n", "t": "\t"}.get(found[1], found[1]), text[1:-1]
    )
