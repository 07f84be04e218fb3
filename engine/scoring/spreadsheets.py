"""Writing cells for a spreadsheet, in scored files and exports alike. Text stays text."""

import re
from typing import Any

from neuropad.engine.cells.numbers import written_number
from neuropad.engine.data.encoding import Encoding
from neuropad.engine.data.features import Feature
from neuropad.engine.project.amounts import decimals
from neuropad.engine.project.predictor import Predictor
from neuropad.engine.reading.number_formats import pattern_of

CELL_LENGTH = 32_767  # Excel's limit
FORMULA_STARTS = frozenset("=+-@\t\r ＝＋－＠")
_SIGNED_NUMBER = re.compile(r" *[-+]?[0-9]+[.,]?[0-9]*(?:[eE][-+]?[0-9]+)?| *-?")


def as_text(cell: str) -> str:
    """A CSV cell that a spreadsheet will not take for a formula. Numbers stay as they are."""
    start = cell.lstrip(" ")[:1]
    if start not in FORMULA_STARTS or _SIGNED_NUMBER.fullmatch(cell) or cell.strip() == "-":
        return cell
    return cell if written_number(cell.strip()) else f"'{cell}"


def answer_formats(predictor: Predictor) -> list[str]:
    """How a spreadsheet should show each of `answer_names`. The cells keep every digit."""
    return [_number_format(predictor.encoding, each.feature) for each in predictor.answer_columns]


def _number_format(encoding: Encoding, feature: Feature | None) -> str:
    if feature is None or feature.is_flag:
        return "0.0%" if feature else "General"
    places, unit = decimals(encoding, feature.column), encoding[feature.column].column.notation.unit
    if places > 9:
        return "0.000E+00"
    digits, number = f"0.{'0' * places}".rstrip("."), written_number(f"0 {unit}")
    if number and number.is_money:
        return pattern_of(unit + ("0.00" if places == 1 else digits))
    return pattern_of(f"{digits} {unit}") or f"#,##{digits}"


def write_text(sheet: Any, row: int, column: int, text: str, look: object = None) -> None:
    """Into an XlsxWriter sheet, never as a formula or a link."""
    if text.startswith("<r>"):  # whole, XlsxWriter would take it for its own XML
        sheet.write_rich_string(row, column, "<", "r", text[2:], *filter(None, [look]))
    else:
        sheet.write_string(row, column, text, look)
