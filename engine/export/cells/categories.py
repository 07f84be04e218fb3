"""A cell's category. The app's own matching is asked about every likely spelling, once."""

import re
import unicodedata
from string import ascii_lowercase, ascii_uppercase

import numpy as np
import pandas as pd

from neuropad.engine.cells.categories import TRUTH_WORDS
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.cells.numbers import read_numbers
from neuropad.engine.cells.text import MISSING as EMPTY_WORDS
from neuropad.engine.cells.text import category_key, cell_text
from neuropad.engine.data.definitions import UNSEEN
from neuropad.engine.data.encoding import Coding
from neuropad.engine.export.cells.numbers import written_number
from neuropad.engine.expressions.evaluate import evaluate
from neuropad.engine.expressions.tree import (
    MISSING,
    Expression,
    F,
    Variable,
    call,
    choose,
    is_missing,
    labelled,
    look_up,
    replaced,
)

END = "¦"
_A_TO_Z = str.maketrans(ascii_uppercase, ascii_lowercase)
_DECIMAL = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?")  # with more digits, two codes are one float


def category_place(coding: Coding, text: Expression, typed: Expression) -> Expression:
    """Its place among the column's features, or UNSEEN."""
    notation = coding.column.notation
    words = [*coding.categories, *notation.missing, *sorted(EMPTY_WORDS), *TRUTH_WORDS]
    places = _places(coding, [each for word in words for each in _spellings(word)])
    probe = Variable("spelling", "text")
    tidied = evaluate(_tidied(probe), {probe: np.array(list(places), dtype=object)})
    loose: dict[str, float] = {}
    for spelling, place in zip(tidied.tolist(), places.values(), strict=True):
        for each in lower_cases(spelling):
            loose.setdefault(each, place)
    # Lower case cannot tell AA from Aa, and programs disagree on it beyond A to Z.
    exact = {
        each: places[each]
        for each in coding.categories
        if each in places and not (each.isascii() and loose.get(each.lower()) == places[each])
    }
    # A code such as 1 may arrive as 1.00, and a price that is used as a category as $1.
    codes = [float(key) for key in map(category_key, words) if _DECIMAL.fullmatch(key)]
    codes += filter(np.isfinite, read_numbers(notation.missing, notation.decimal).tolist())
    numbered = {float(t): place for t, place in _places(coding, [*map(cell_text, codes)]).items()}

    found = look_up(written_number(notation, text), numbered, UNSEEN)
    found = look_up(labelled("key", call(F.LOWER, _tidied(text))), loose, found)
    found = look_up(text, exact, found)
    if typed is MISSING or not numbered:
        return found
    return choose(is_missing(typed), found, look_up(typed, numbered, UNSEEN))


def lower_cases(text: str) -> list[str]:
    """What each consumer may make of it: some lower only A to Z, or one letter at a time."""
    by_letter = "".join(letter.lower()[0] for letter in text)
    return list(dict.fromkeys([text.lower(), text.translate(_A_TO_Z), by_letter]))


def _spellings(word: str) -> list[str]:
    if word.isascii():
        return [word]
    cases = (word, word.lower(), word.upper(), word.title(), word.capitalize())
    return [unicodedata.normalize(form, each) for each in cases for form in ("NFC", "NFD")]


def _tidied(text: Expression) -> Expression:
    """With plain, single spaces and no full stop at its end."""
    plain = replaced(text, {"\xa0": " ", "\u202f": " ", "\t": " ", "\n": " ", "’": "'"})
    return replaced(call(F.JOIN, call(F.SQUEEZE, plain), END), {f".{END}": "", END: ""})


def _places(coding: Coding, texts: list[str]) -> dict[str, float]:
    """Of those that the app knows."""
    cells = pd.DataFrame({coding.column.name: pd.Series(texts, dtype="str")})
    found = coding.read(cells, ColumnKind.CATEGORY).tolist()
    return {text: place for text, place in zip(texts, found, strict=True) if place != UNSEEN}
