"""The ways in which a column writes its numbers and its time zones, for the exports."""

import re
from collections.abc import Sequence

import numpy as np

from neuropad.engine.cells.numbers import read_numbers

MOST_FORMS = 100
_MASK = bytes.maketrans(b"0123456789", b"1" * 10)
_PLAIN = re.compile(r"[-+]?(1+\.?1*|\.1+)([eE][-+]?1+)?")
_RUN = re.compile(r"(?<!1)(1{1,2}|1{4,})(?!1)")  # only a run of three can be a group of thousands
_OFFSET = re.compile(r":[0-9.]+ ?(?:z|utc|([-+])([0-9]{2}):?([0-9]{2})?)$", re.IGNORECASE)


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


def offsets_of(texts: Sequence[str]) -> tuple[int, ...]:
    """Those from UTC, in minutes, that these dates end in."""
    ends = {found.groups("0") for found in map(_OFFSET.search, texts) if found}
    return tuple(
        sorted({int(sign + hours) * 60 + int(sign + minutes) for sign, hours, minutes in ends})
    )


def _masked(text: str) -> str:
    return text.encode(errors="replace").translate(_MASK).decode()
