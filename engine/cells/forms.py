"""The ways in which a column writes its numbers, which the exports must be able to read."""

import re
from collections.abc import Sequence

import numpy as np

from neuropad.engine.cells.numbers import read_numbers

MOST_FORMS = 100
_MASK = bytes.maketrans(b"0123456789", b"1" * 10)
_PLAIN = re.compile(r"[-+]?(1+\.?1*|\.1+)([eE][-+]?1+)?")
_RUN = re.compile(r"(?<!1)(1{1,2}|1{4,})(?!1)")  # only a run of three can be a group of thousands


def forms_of(texts: Sequence[str], decimal: str, unit: str) -> tuple[str, ...]:
    """One cell of each form but the plain one, with 1 for every digit, so that no value shows."""
    masked = set(_masked("\n".join(texts)).split("\n"))
    found = sorted(
        (text.replace(_masked(unit), unit) for text in masked), key=lambda t: (len(t), t)
    )
    forms: dict[str, str] = {}
    for text, value in zip(found, read_numbers(found, decimal, unit).tolist(), strict=True):
        if not np.isnan(value) and not (_PLAIN.fullmatch(text) and float(text) == value):
            forms.setdefault(_RUN.sub("1", text), text)
    return tuple(forms.values())[:MOST_FORMS]


def _masked(text: str) -> str:
    return text.encode(errors="replace").translate(_MASK).decode()
