"""Tells codes and levels from the numbers that they look like."""

import re
from collections.abc import Sequence
from itertools import pairwise

from neuropad.engine.cells.numbers import WrittenNumber
from neuropad.engine.cells.text import name_words

PADDED = re.compile(r"0[0-9]{2,}")
_WITH_ROOM = re.compile(r"00+[1-9][0-9]{2,}")  # a few codes would not be counted from 00414
_TOO_LONG = re.compile(r"[0-9]{16,}")  # as a number it would lose digits
_LIST = re.compile(r"[1-9][0-9]?(, ?[1-9][0-9]?)*")
_CODE_NAME = re.compile(
    r"\w*(code|zip|phone|nummer)|ids?|key|no|nr|num|number|#|identifier|serial|postal|plz|cep|cp"
    r"|fips|geoid|tract|county|state|district|region|commune|tel|mobile|fax|ssn|pin|account"
    r"|acct|sku|upc|ean|isbn|store|branch|station|site|dept|department|customer|client|employee"
    r"|patient|subject|product|item|part|order|invoice|ticket|batch|lot|class|label|category|group"
)


def is_varied(levels: int, cells: int) -> bool:
    """Whether so many different values in so many cells are more than a few levels."""
    return levels > 10 or levels > 0.6 * cells > 1


def code_among(name: str, texts: Sequence[str], cells: int, file_pads: bool) -> str | None:
    """A cell that shows a column of whole numbers to hold codes.

    Zeros in front do not, unless the column is named like a code, has only a few levels or is as
    long as a postcode: instruments pad their readings too.
    """
    if long := next(filter(_TOO_LONG.fullmatch, texts), None):
        return long
    is_named = any(map(_CODE_NAME.fullmatch, name_words(name)))
    has_room = all(map(_WITH_ROOM.fullmatch, texts))
    has_levels = len(texts) <= 10 and cells >= 2 * len(texts) and not has_room
    is_long = any(len(text.lstrip("0")) >= 5 for text in texts)
    if is_named or (not file_pads and (has_levels or is_long)):
        return next(filter(PADDED.fullmatch, texts), None)
    return None


def lists_among(texts: Sequence[str]) -> list[str]:
    """Cells such as 1,3 and 2,4,5, if all could be the ticked boxes of a form, in order."""
    if not all(map(_LIST.fullmatch, texts)):
        return []
    pairs = (pair for text in texts for pair in pairwise(map(int, text.split(","))))
    return [text for text in texts if "," in text] if all(a < b for a, b in pairs) else []


def are_levels(numbers: Sequence[WrittenNumber], cells: int) -> bool:
    """Whether marks make names of numbers, as in <=50K and >50K, 3* and 4*, or 1, 2 and 3+."""
    if not any(number.is_marked for number in numbers):
        return False
    if all(number.limit for number in numbers):
        return True
    if not all(number.digits.isdigit() for number in numbers):
        return False
    plain = sorted(float(number.digits) for number in numbers if not number.is_marked)
    large = [abs(each.value("")) for each in numbers if each.multiple and not each.is_money]
    if plain and large and min(large) > 100_000 * max(plain[-1], 10):  # house 12B among 1 to 90
        return True
    is_scale = all(second - first == 1 for first, second in pairwise(plain))
    return is_scale and not is_varied(len(numbers), cells)
