"""The merged cells of an ods sheet, which Calamine does not report."""

import io
import re
import zipfile
from xml.etree.ElementTree import iterparse

Span = tuple[tuple[int, int], tuple[int, int]]  # the first and last (row, column), from 0

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_SPANS_ROWS = re.compile(rb'number-rows-spanned="(?!1")')


def merged_down(data: bytes, sheet: str) -> list[Span]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        content = archive.read("content.xml")
    spans: list[Span] = []
    if not _SPANS_ROWS.search(content):  # as in most files, which are spared the slow way
        return spans
    row = 0
    for _, element in iterparse(io.BytesIO(content)):
        if element.tag == f"{_TABLE}table-row":
            column = 0
            for cell in element:
                if (rows := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                    spans.append(((row, column), (row + rows - 1, column)))
                column += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            row += int(element.get(f"{_TABLE}number-rows-repeated", 1))
            element.clear()
        elif element.tag == f"{_TABLE}table":
            if element.get(f"{_TABLE}name") == sheet:
                break
            spans, row = [], 0
    return spans
