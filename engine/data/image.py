"""The picture that a table's pixels make up."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.cells.columns import Column, ColumnKind
from neuropad.engine.cells.convert import as_numbers
from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.data.pixels import shape_of

if TYPE_CHECKING:
    from neuropad.engine.data.encoding import Coding

STRAY = 3  # times the range that most pixels have


@dataclass(frozen=True, eq=False)
class Image:
    columns: tuple[Column, ...]  # the pixels that are in use; one that is left out leaves a hole
    shape: tuple[int, int]  # rows, columns
    darkest: float  # of all the pixels of the training rows
    brightest: float
    blank: float  # the paper: `darkest`, or `brightest` where the ink is dark
    average: Floats  # of each of `columns`

    @classmethod
    def of(cls, codings: "Sequence[Coding]") -> "Image | None":
        """None unless some pixels are in use."""
        pixels = [each for each in codings if each.column.pixel]
        used = [c for c in pixels if c.summaries and c.column.kind is ColumnKind.NUMBER]
        if not used:
            return None
        summaries = [coding.summaries[0] for coding in used]
        low, high = _shared_range(np.array([(each.low, each.high) for each in summaries]))
        means = np.array([each.mean for each in summaries])
        # Paper is what the pixels that vary least are near to.
        calm = np.argsort([each.spread for each in summaries])[: len(means) // 10 + 1]
        blank = high if means[calm].mean() > low + 0.8 * (high - low) else low
        shape = shape_of([each.column.pixel for each in pixels if each.column.pixel])
        return cls(tuple(each.column for each in used), shape, low, high, blank, means)

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        return tuple(Feature(FeatureKind.NUMBER, column.name) for column in self.columns)

    @cached_property
    def places(self) -> Ints:
        """Of `columns` in the flattened picture."""
        return np.asarray(np.array([c.pixel for c in self.columns]) @ [self.shape[1], 1])

    @property
    def scale(self) -> float:
        """What every pixel is divided by on its way into a network."""
        return max(abs(self.darkest), abs(self.brightest)) or 1.0

    @property
    def stroke(self) -> float:
        """What full ink adds to the paper."""
        return (self.darkest + self.brightest - 2 * self.blank) or 1.0

    def grid(self, values: Floats, hole: float = 0.0) -> Floats:
        """A value for each of `columns`, along the last axis, as (..., rows, columns)."""
        flat = np.full((*values.shape[:-1], self.shape[0] * self.shape[1]), hole)
        flat[..., self.places] = values
        return flat.reshape(*values.shape[:-1], *self.shape)

    def ink(self, values: Floats) -> Floats:
        """Pixels in the table's units as pictures, from 0 for paper to 1 for full ink."""
        return self.grid(np.nan_to_num((values - self.blank) / self.stroke).clip(0, 1))

    def values(self, ink: Floats) -> Floats:
        """The reverse of `ink`."""
        return ink.reshape(*ink.shape[:-2], -1)[..., self.places] * self.stroke + self.blank

    def rebuilt(self, features: Sequence[Feature], values: Floats) -> Floats:
        """As `ink`, from values of `features` along the last axis. Other pixels are blank."""
        places = {feature: place for place, feature in enumerate(features)}
        padded = np.concatenate([values, np.full((*values.shape[:-1], 1), self.blank)], axis=-1)
        return self.ink(padded[..., [places.get(each, -1) for each in self.features]])

    def pictures(self, table: pd.DataFrame, rows: Sequence[int] | Ints) -> Floats:
        """These rows of a tidy table as ink, shape (rows, height, width)."""
        cells = table.iloc[np.asarray(rows, np.int64)][[column.name for column in self.columns]]
        if all(kind.kind in "if" for kind in cells.dtypes):
            return self.ink(cells.to_numpy(np.float64))
        return self.ink(np.column_stack([as_numbers(cells[c.name], c) for c in self.columns]))


def _shared_range(ranges: Floats) -> tuple[float, float]:
    """Of each pixel's (low, high). One mistyped cell must not make all the pictures faint."""
    spans = np.ptp(ranges, axis=1)
    usual = np.quantile(spans[spans > 0], 0.9, method="lower") if spans.any() else 0
    sound = ranges[spans <= STRAY * usual]
    return float(sound.min()), float(sound.max())
