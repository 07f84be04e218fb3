"""Which columns of a table are the pixels of a picture, and where each lies in it."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from math import isqrt
from numbers import Integral
from typing import Any, Literal

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.errors import SettingError, TableError
from neuropad.engine.base.formatting import counted
from neuropad.engine.base.sampling import sampled

Shape = tuple[int, int]  # rows, columns
Told = Shape | Literal[False] | None  # False: there is no picture. None: find out.
Places = dict[str, tuple[int, int]]

SMALLEST_SIDE = 5  # of a picture that is recognised
LONGEST_SIDE = 1_000
MOST_BESIDE = 2  # columns, such as a label and an identifier, that are named as the pixels are
FEWEST_ROWS, SAMPLE_ROWS = 10, 500
ALIKE, FADING = 0.25, 0.08  # correlation between neighbours, and how much of it distance takes
_NUMBER = re.compile(r"\d+")
_PIXEL_NAME = re.compile(r"(pixel|pix|px)[\W_]*#([\W_]*#)?|#x#", re.IGNORECASE)


def told_shape(image: object) -> Told:
    """From what a user gives: (28, 28), 28, “28x28”, False or “none”."""
    if image is None:
        return None
    if image is False or str(image).strip().lower() in ("none", "no"):
        return False
    sides: object = image
    if isinstance(image, str) and re.fullmatch(r"\s*\d{1,6}\s*([x×X*,]\s*\d{1,6}\s*)?", image):
        sides = [*map(int, _NUMBER.findall(image))]
    given: list[Any] = list(sides) if isinstance(sides, tuple | list) else [sides]
    fit = all(isinstance(each, Integral) and 1 < int(each) <= LONGEST_SIDE for each in given)
    if fit and len(given) in (1, 2):
        return int(given[0]), int(given[-1])
    raise SettingError(f"Give an image’s size as rows and columns, such as 28x28, not {image!r}.")


def find_pixels(table: pd.DataFrame, told: Told = None, others: Collection[str] = ()) -> Places:
    """Each pixel's row and column, by its name. `others` are known to have another use."""
    if told is False:
        return {}
    numbers = [str(name) for name, kind in table.dtypes.items() if kind.kind in "if"]
    families = defaultdict[str, list[str]](list)
    for name in numbers:
        families[_NUMBER.sub("#", name)].append(name)
    pattern, family = max(families.items(), key=lambda each: len(each[1]), default=("", []))
    if told:
        return _as_told(table, told, [name for name in numbers if name not in others], family)
    if len(family) < SMALLEST_SIDE**2:
        return {}
    is_named = bool(_PIXEL_NAME.fullmatch(pattern))
    places = _by_two_numbers(family)
    if not places and len(family) - (side := isqrt(len(family))) ** 2 <= MOST_BESIDE:
        places = _in_rows(_without_ends(table, _counted_up(family), side**2, others), side)
    return places if places and (is_named or _look_like_pictures(table, places)) else {}


def shape_of(places: Collection[tuple[int, int]]) -> Shape:
    return max(row for row, _ in places) + 1, max(column for _, column in places) + 1


def _as_told(table: pd.DataFrame, shape: Shape, numbers: list[str], family: list[str]) -> Places:
    count = shape[0] * shape[1]
    if (named := _by_two_numbers(family)) and shape_of(named.values()) == shape:
        return named
    family = _counted_up(list(set(family).intersection(numbers)))
    for names in (family, numbers):
        if len(names) == count:
            return _in_rows(names, shape[1])
    if 0 < len(family) - count <= MOST_BESIDE:
        return _in_rows(_without_ends(table, family, count, ()), shape[1])
    raise TableError(
        f"A picture of {shape[0]} × {shape[1]} has {count:,} pixels, but the table has "
        f"{counted(len(numbers), 'column')} of numbers to take them from. "
        "Give another size, or leave out the columns that are not pixels."
    )


def _in_rows(names: Sequence[str], width: int) -> Places:
    return {name: divmod(at, width) for at, name in enumerate(names)}


def _counted_up(family: list[str]) -> list[str]:
    """Some programs sort columns as text, which puts pixel10 before pixel2."""
    return sorted(family, key=lambda name: [*map(int, _NUMBER.findall(name))])


def _by_two_numbers(family: list[str]) -> Places:
    """Where names such as “pixel_3_4” or “4x5” fill a whole grid."""
    pairs = [_NUMBER.findall(name) for name in family]
    if not pairs or len(pairs[0]) != 2:
        return {}
    rows, columns = (
        np.unique([*map(float, each)], return_inverse=True)[1].tolist()
        for each in zip(*pairs, strict=True)
    )
    places = dict(zip(family, zip(rows, columns, strict=True), strict=True))
    shape = shape_of(places.values())
    is_whole = len(set(places.values())) == len(places) == shape[0] * shape[1]
    return places if is_whole and min(shape) > 2 else {}


def _without_ends(
    table: pd.DataFrame, names: list[str], count: int, others: Collection[str]
) -> list[str]:
    """So many in a run. A picture's corners are mostly blank, and a label is not."""

    def blankness(name: str) -> float:
        shares = table[name].iloc[:: len(table) // SAMPLE_ROWS + 1].value_counts(normalize=True)
        return -1 if name in others else float(shares.to_numpy().max(initial=0))

    def left_out(start: int) -> float:
        return sum(map(blankness, names[:start] + names[start + count :]))

    start = min(range(len(names) - count + 1), key=left_out)
    return names[start : start + count]


def _look_like_pictures(table: pd.DataFrame, places: Places) -> bool:
    """Whether the cells share a range, and are like their neighbours both across and down.

    A spectrum or a series is alike only along the row, and a repeating one as much far as near.
    """
    shape, rows = shape_of(places.values()), sampled(np.arange(len(table)), SAMPLE_ROWS)
    if len(rows) < FEWEST_ROWS or min(shape) < SMALLEST_SIDE:
        return False
    cells = table.iloc[rows][sorted(places, key=places.__getitem__)].to_numpy(np.float64)
    if not np.isfinite(cells).mean() > 0.99:
        return False
    cells = np.nan_to_num(cells, posinf=0, neginf=0)
    with np.errstate(all="ignore"):
        if not np.median(np.ptp(cells, axis=0)) >= np.ptp(np.quantile(cells, [0, 0.999])) / 3 > 0:
            return False
        standard = (cells - cells.mean(axis=0)) / cells.std(axis=0)
    width = shape[1]
    across, down, aside, far = (
        _correlation(standard, apart) for apart in (1, width, width // 2, width * (shape[0] // 2))
    )
    return min(across, down) > ALIKE and down > max(aside, far) + FADING


def _correlation(standard: Floats, apart: int) -> float:
    """The mean over pairs of columns that are so far apart and not constant."""
    each = (standard[:, apart:] * standard[:, :-apart]).mean(axis=0)
    return float(each[np.isfinite(each)].sum() / max(np.isfinite(each).sum(), 1))
