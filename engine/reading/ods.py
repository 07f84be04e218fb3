"""What Calamine does not report of an ods sheet's cells."""

import html
import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element, iterparse

Span = tuple[tuple[int, int], tuple[int, int]]  # the first and last (row, column), from 0

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_SPANS_ROWS = re.compile(rb'number-rows-spanned="(?!1")')
_FAR_ROWS = re.compile(rb'number-rows-repeated="[0-9]{4}')
_FAR_COLUMNS = re.compile(rb'columns-repeated="[0-9]{2,}"/><table:table-cell [^>]*value-type')
_NAME = re.compile(rb'<table:table [^>]*?table:name="([^"]*)"')


def far_extents(data: bytes) -> Iterator[tuple[int, int]]:
    """The last row and column with a value, of each sheet that has one after a long gap."""
    for table in _content(data).split(b"</table:table>"):
        name, gap = _NAME.search(table), _FAR_ROWS.search(table)
        if name and ((gap and b"value-type" in table[gap.end() :]) or _FAR_COLUMNS.search(table)):
            height = width = 0
            for rows, columns, cell in cells(data, html.unescape(name[1].decode())):
                if any(key.endswith("value-type") for key in cell.attrib):
                    height, width = rows.stop, max(width, columns.stop)
            yield height, width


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
