"""Joins spellings of one category: Male, male and MALE, or Yes and Y."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from neuropad.engine.base.arrays import Ints
from neuropad.engine.cells.categories import TRUTH_WORDS
from neuropad.engine.cells.text import category_key

_MOST_CATEGORIES = 20_000  # more different texts than this are no categories
_SHORT_WORDS = {"y", "n", "no", "ja", "si", "m", "f", "t", "ok", "on", "up"}


def respellings(texts: Sequence[str], counts: Ints) -> tuple[dict[str, str], list[str]]:
    """The commonest spelling for each rarer one, and the look-alikes that were kept apart.

    In short codes, such as the genotypes AA, Aa and aa, case can be the whole meaning.
    """
    if len(texts) > _MOST_CATEGORIES:
        return {}, []
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text, count in zip(texts, counts.tolist(), strict=True):
        if any(map(str.isalpha, text)):  # the codes 1.1 and 1.10 differ
            groups[category_key(text)][text] += count
    keys = groups.keys() | {text for text in texts if text and not any(map(str.isalpha, text))}
    if keys <= TRUTH_WORDS.keys() and any(len(key) > 1 for key in keys):  # F and N may be codes
        groups.clear()
        for text, count in zip(texts, counts.tolist(), strict=True):
            if text:
                groups["yes" if TRUTH_WORDS[category_key(text)] else "no"][text] += count
    only_words = all(key in _SHORT_WORDS for key in groups if len(key) <= 2)
    joined, apart = {}, []
    for key, spellings in groups.items():
        usual = max(
            spellings, key=lambda text: (spellings[text], text.lower() == key, not text.isupper())
        )
        most, others = spellings[usual], spellings.keys() - {usual}
        if len(key) > 2 or only_words or most >= 0.9 * spellings.total():
            joined.update(dict.fromkeys(sorted(others), usual))
        elif others:
            apart += list(spellings)
    return joined, apart
