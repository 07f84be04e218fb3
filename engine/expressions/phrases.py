"""Texts that are searched for many whole words, and so are cut into words once."""

from functools import cached_property
from itertools import count, repeat

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Flags

_PIECE = 20_000  # texts at a time, so that other threads get their turn


class Phrases(np.ndarray):
    """An array of texts that each start and end with a space."""

    def holding(self, word: str) -> Flags:
        """Which have this word, with a space on each side of it."""
        found = np.zeros(len(self), dtype=bool)
        for words, rows, ends in self._indexes:
            if (place := words.get(word)) is not None:
                found[rows[ends[place] : ends[place + 1]]] = True
        return found

    @cached_property
    def _indexes(self) -> list[tuple[dict[str, int], np.ndarray, np.ndarray]]:
        """For each piece: its words' places, the rows sorted by word, and where each word's end."""
        indexes = []
        for first in range(0, len(self), _PIECE):
            texts = self[first : first + _PIECE].tolist()
            spaces = np.fromiter(map(str.count, texts, repeat(" ")), np.int64, len(texts))
            rows = np.repeat(np.arange(first, first + len(texts), dtype=np.int32), spaces)
            codes, words = pd.factorize(np.array("".join(texts).split(" ")[1:], dtype=object))
            order = np.argsort(codes.astype(np.min_scalar_type(len(words))), kind="stable")
            ends = np.append(0, np.bincount(codes).cumsum())
            indexes.append((dict(zip(words.tolist(), count(), strict=False)), rows[order], ends))
        return indexes
