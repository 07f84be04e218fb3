"""How a sheet shows its numbers, which Calamine does not report. A scored copy keeps it."""

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring

from neuropad.engine.cells.numbers import written_number
from neuropad.engine.reading import ods

Pattern = str | int  # such as "0.0%", or the number of one that spreadsheets have built in
Formatted = Iterator[tuple[int, int, Pattern]]  # with its row and column, from 0

_STYLED_CELL = re.compile(rb'<(?:\w+:)?c (?=[^>]*\bs="([0-9]+)")[^>]*\br="([A-Z]+)([0-9]+)"')
_LINK = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_VALUE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value"


def pattern_of(text: str, decimal: str = "") -> str:
    """The pattern that shows a number as `text` does, or "" if it carries no unit."""
    number = written_number(text)
    if number is None or not number.unit:
        return ""
    mark = number.decimal if number.decimal in (".", ",") else decimal or "."
    places = min(len(number.digits.partition(mark)[2]), 15)
    digits = f"#,##0.{'0' * places}".rstrip(".")
    if number.unit == "%":
        return f"{digits}%"
    leads = text.lstrip("'+-−( ").startswith(number.unit)
    return f'"{number.unit}"{digits}' if leads else f'{digits}" {number.unit}"'


def ods_formats(data: bytes, sheet: str) -> Formatted:
    """Of money and percentages, by the text that is saved beside each value."""
    for rows, columns, cell in ods.cells(data, sheet):
        text = "".join(cell.itertext()).strip() if cell.get(_VALUE) else ""
        if (number := written_number(text)) and (number.is_money or number.unit == "%"):
            pattern = pattern_of(text)
            yield from ((row, column, pattern) for row in rows for column in columns)


def xlsx_formats(data: bytes, sheet: str) -> Formatted:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if not {"xl/workbook.xml", "xl/styles.xml"} <= set(archive.namelist()):
            return
        book, links, styles = (
            fromstring(archive.read(f"xl/{name}"))
            for name in ("workbook.xml", "_rels/workbook.xml.rels", "styles.xml")
        )
        link = _by(book, "{*}sheets/*", "name", _LINK).get(sheet, "")
        part = _by(links, "*", "Id", "Target").get(link, "")
        part = part[1:] if part.startswith("/") else f"xl/{part}"
        content = archive.read(part) if part in archive.namelist() else b""
    own = _by(styles, "{*}numFmts/*", "numFmtId", "formatCode")
    codes = (style.get("numFmtId", "0") for style in styles.iterfind("{*}cellXfs/*"))
    patterns = {b"%d" % at: own.get(code) or int(code) for at, code in enumerate(codes)}
    for found in _STYLED_CELL.finditer(content):
        if pattern := patterns.get(found[1]):
            yield int(found[3]) - 1, column_number(found[2]) - 1, pattern


def column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _by(root: Element, path: str, key: str, value: str) -> dict[str, str]:
    return {each.get(key, ""): each.get(value, "") for each in root.iterfind(path)}
