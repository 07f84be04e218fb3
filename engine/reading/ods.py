"""What Calamine does not report of an ods sheet's cells."""

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element, iterparse

Span = tuple[tuple[int, int], tuple[int, int]]  # the first and last (row, column), from 0

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_SPANS_ROWS = re.compile(rb'number-rows-spanned="(?!1")')


def merged_down(data: bytes, sheet: str) -> list[Span]:
    if not _SPANS_ROWS.search(_content(data)):  # as in most files, which are spared the slow way
        return []
    return [
        ((rows.start, columns.start), (rows.start + height - 1, columns.start))
        for rows, columns, cell in cells(data, sheet)
        if (height := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1
    ]


def cells(data: bytes, sheet: str) -> Iterator[tuple[range, range, Element]]:
    """Each cell of a sheet, after the rows and the columns that it is repeated over."""
    rows, is_wanted = range(0), False
    for event, element in iterparse(io.BytesIO(_content(data)), ("start", "end")):
        if (event, element.tag) == ("start", f"{_TABLE}table"):
            if is_wanted:
                return
            is_wanted = element.get(f"{_TABLE}name") == sheet
        elif (event, element.tag) == ("end", f"{_TABLE}table-row"):
            if is_wanted:
                rows, columns = _after(rows, element, "rows"), range(0)
                for cell in element:
                    columns = _after(columns, cell, "columns")
                    yield rows, columns, cell
            element.clear()


def _after(last: range, element: Element, what: str) -> range:
    return range(last.stop, last.stop + int(element.get(f"{_TABLE}number-{what}-repeated", 1)))


def _content(data: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return archive.read("content.xml")
