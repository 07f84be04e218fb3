"""Finding the telling words of a column of short texts."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats
from neuropad.engine.data.definitions import WORD_BREAKS, WORDS, spaced_words
from neuropad.engine.data.telling import TELLING, standard
from neuropad.engine.expressions.evaluate import evaluate
from neuropad.engine.expressions.tree import Variable

FEWEST_WORDS = 3  # in the usual cell of a text
FEWEST_TEXTS = 30  # different ones
FEWEST_USES = 5
MOST_WORDS = 120
MOST_CANDIDATES = 1500
_PIECE = 5_000  # texts
_BREAKS = str.maketrans(WORD_BREAKS)
WORD = re.compile(r"[^\W_]{1,30}|[$£€%]")


def is_text(counts: dict[str, int]) -> bool:
    """Whether cells, with how often each occurs, are phrases that mostly do not come again."""
    texts = [text for text in counts if text]
    if len(texts) < max(FEWEST_TEXTS, sum(counts[text] for text in texts) / 4):
        return False
    some = texts[:: len(texts) // 200 + 1]
    return sum(len(text.split()) for text in some) >= FEWEST_WORDS * len(some)


def spaced(texts: Sequence[str], words: Sequence[str]) -> np.ndarray:
    """`spaced_words` of each. Many are joined into one text, so that each step is done once."""
    text, found = Variable("cells", WORDS), []
    definition = spaced_words(text, words)
    for first in range(0, len(texts), _PIECE):
        piece = texts[first : first + _PIECE]
        joined = evaluate(definition, {text: np.array([" \0 ".join(piece)], dtype=object)})
        if len(parts := joined[0].split("\0")) != len(piece):  # one holds a NUL of its own
            parts = evaluate(definition, {text: np.array(piece, dtype=object)}).tolist()
        found += parts
    return np.array(found, dtype=object)


def telling_words(texts: Sequence[str], answers: Floats) -> list[str]:
    """The most telling first. Each must add to what the words before it have told."""
    used = pd.Series(
        [sorted(set(t.lower().translate(_BREAKS).split(" "))) for t in texts]
    ).explode()
    counts = used.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    common = counts.index[(counts >= FEWEST_USES) & (counts < len(texts))]
    words = [word for word in common if WORD.fullmatch(word)][:MOST_CANDIDATES]
    places = pd.Index(words, dtype=object).get_indexer(pd.Index(used, dtype=object))
    has = np.zeros((len(texts), len(words)), np.float32)
    has[used.index[places >= 0], places[places >= 0]] = 1
    return [words[place] for place in _forward_selection(has, standard(answers))]


def _forward_selection(has: np.ndarray, answers: Floats) -> list[int]:
    """Stepwise regression, which needs only the columns' products with each other."""
    rows, has = len(has), has - has.mean(axis=0)
    shared = (has.T @ answers.astype(np.float32)).astype(np.float64)
    own, unexplained = (has**2).sum(axis=0, dtype=np.float64), (answers**2).sum(axis=0)
    chosen, earlier = list[int](), np.zeros((0, has.shape[1]))
    while len(chosen) < min(MOST_WORDS, has.shape[1]):
        # A word that all but repeats the chosen ones has next to nothing of its own left.
        gains = shared**2 / np.maximum(own, 1)[:, None] / (unexplained / rows + 1e-3)
        best = int(gains.max(axis=1).argmax())
        if gains[best].max() < TELLING**2:
            break
        size = max(own[best], 1) ** 0.5
        overlap = (has[:, best] @ has - earlier[:, best] @ earlier) / size
        told = shared[best] / size
        shared, own = shared - np.outer(overlap, told), own - overlap**2
        unexplained, earlier = unexplained - told**2, np.vstack([earlier, overlap])
        chosen.append(best)
    return chosen
