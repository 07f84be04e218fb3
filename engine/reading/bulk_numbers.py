"""Reads a long column of written numbers, such as sums of money that are all different.

Texts that differ only in their digits are read alike: $2,345.60 as $1,111.10. So each such shape
is read once, with care, and the digits of all its texts are then converted together.
"""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats
from neuropad.engine.cells.numbers import PER_DAY, read_numbers

FEWEST = 2_000  # texts that make it worth while
_PIECE = 50_000  # at a time, so that other threads get their turn
_SHAPE = bytes.maketrans(b"23456789", b"11111111")
_PLAIN = re.compile(rb"[0-9]{1,20}(\.[0-9]{0,20})?(e-2)?")
_POINT = bytes.maketrans(b",", b".")


def read_many(texts: Sequence[str], decimal: str, unit: str) -> Floats:
    """The same as `read_numbers`."""
    if len(texts) < FEWEST or unit in PER_DAY:
        return read_numbers(texts, decimal, unit)
    starts = range(0, len(texts), _PIECE)
    return np.concatenate([_read_piece(texts[at : at + _PIECE], decimal, unit) for at in starts])


def shapes_of(texts: Iterable[str]) -> set[str]:
    """Their different shapes, without spaces around them. No text holds a NUL."""
    joined = "\0".join(texts).encode().translate(_SHAPE).decode()
    return set(map(str.strip, joined.split("\0")))


def _read_piece(texts: Sequence[str], decimal: str, unit: str) -> Floats:
    joined = "\0".join(texts).encode(errors="replace")
    codes, shapes = pd.factorize(np.array(joined.translate(_SHAPE).split(b"\0"), dtype=object))
    if len(codes) != len(texts) or len(shapes) > len(texts) / 4:
        return read_numbers(texts, decimal, unit)
    meant = read_numbers([shape.decode() for shape in shapes], decimal, unit)
    bare = np.array([_plain(each) for each in _digits(b"\0".join(shapes), decimal)])
    # A shape that means anything but its bare digits and a sign is left to the careful way.
    quick = ((np.abs(meant) == bare) & (meant != 0))[codes]
    values = np.empty(len(texts))
    values[quick] = (
        _digits(joined, decimal)[quick].astype(np.float64) * np.sign(meant)[codes[quick]]
    )
    values[~quick] = read_numbers(np.array(texts, dtype=object)[~quick].tolist(), decimal, unit)
    return values


def _plain(digits: bytes) -> float:
    return float(digits) if _PLAIN.fullmatch(digits) else np.nan


def _digits(joined: bytes, decimal: str) -> np.ndarray:
    others = bytes(set(range(256)) - set(b"\x000123456789%" + (decimal or ".").encode()))
    bare = joined.translate(_POINT, others).replace(b"%", b"e-2")
    return np.array(bare.split(b"\0"), dtype=object)
