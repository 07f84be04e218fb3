"""Which of a model's categories a cell stands for."""

from collections.abc import Sequence

import numpy as np

from neuropad.engine.base.arrays import Ints
from neuropad.engine.cells.text import category_key

TRUTH_WORDS = {
    **dict.fromkeys(("true", "yes", "t", "y", "1"), True),
    **dict.fromkeys(("false", "no", "f", "n", "0"), False),
}


def match_categories(found: Sequence[str], known: Sequence[str]) -> Ints:
    """The place of each found category in `known`, or -1. An exact match wins."""
    exact = {text: place for place, text in enumerate(known)}
    if exact.keys() >= set(found):
        return np.array([exact[text] for text in found], dtype=np.int64)
    alike: dict[str, int] = {}
    for text, place in exact.items():
        alike.setdefault(category_key(text), place)
    alike = _truths(alike) | alike
    places = [exact[text] if text in exact else alike.get(category_key(text), -1) for text in found]
    return np.array(places, dtype=np.int64)


def _truths(places: dict[str, int]) -> dict[str, int]:
    """Other words for a column's yes and no, which many programs load as booleans or as 1 and 0."""
    own = {TRUTH_WORDS[key]: place for key, place in reversed(places.items()) if key in TRUTH_WORDS}
    if places.keys() - {""} <= TRUTH_WORDS.keys():
        return {word: own[truth] for word, truth in TRUTH_WORDS.items() if truth in own}
    # Among other categories a letter or a digit is more likely a code, as F is beside M.
    is_in_words = {"yes", "no"} <= places.keys() or {"true", "false"} <= places.keys()
    return {word: own[TRUTH_WORDS[word]] for word in ("true", "false") if is_in_words}
