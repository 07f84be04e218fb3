"""Shortening a name so that it can still be told from the names beside it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, zip_longest

WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+|.")  # camelCase is two words


class Abbreviator:
    def __init__(self, names: Iterable[str]) -> None:
        self._names = sorted(set(map(_one_line, names)))

    def fitted(self, name: str, fits: Callable[[str], bool]) -> str:
        """As much as fits: first the words at which it parts from other names, then its start."""
        name = _one_line(name)
        if fits(name):
            return name
        words = [range(*found.span()) for found in WORD.finditer(name)]
        telling = {
            place: abs(place - fork)
            for fork in self._forks(name)
            for word in words
            if fork in word
            for place in word
        }
        order = sorted(range(len(name)), key=lambda place: telling.get(place, len(name) + place))

        def cut(count: int) -> str:
            runs = groupby(range(len(name)), set(order[:count]).__contains__)
            parts = ((kept, "".join(name[place] for place in run)) for kept, run in runs)
            return "".join(part.strip() if kept else "…" for kept, part in parts)

        too_many = bisect_left(range(len(name)), True, key=lambda count: not fits(cut(count)))
        return cut(max(too_many - 1, 0))

    def _forks(self, name: str) -> Iterator[int]:
        """Each place at which the name differs from another that is the same up to there."""
        alike, place = self._names, -1
        while len(alike) > 1 and place < len(name):
            pairs = enumerate(zip_longest(alike[0], alike[-1]))
            place = next(at for at, (first, last) in pairs if first != last)
            yield place
            alike = _starting(alike, name[: place + 1])


def _starting(names: list[str], start: str) -> list[str]:
    end = bisect_right(names, start, key=lambda name: name[: len(start)])
    return names[bisect_left(names, start) : end]


def _one_line(name: str) -> str:
    return " ".join(name.split())
