"""A table's input columns as directions to draw along, and the rows that are drawn."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.formatting import number
from neuropad.engine.base.sampling import sampled
from neuropad.engine.cells.columns import Column, ColumnKind
from neuropad.engine.cells.convert import as_dates, as_numbers
from neuropad.engine.data.curves import outside
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.encoding import Coding, Encoding

MAX_POINTS = 3_000
FEW_ROWS = 30
RANKING_ROWS = 1_000
ALIKE = 0.96  # the correlation past which two columns say the same
DAY = 86_400
CALENDAR = (-719_162, 2_932_896)  # the years 1 to 9999, in days

Range = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Dimension:
    """A place along it is a number, a date in days since 1970, or a category's position."""

    coding: Coding
    low: float = 0.0
    high: float = 0.0
    usual: float = 0.0  # the median, or the commonest category
    margin: float = 0.0  # of the range, left free at each end

    @property
    def column(self) -> Column:
        return self.coding.column

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_date(self) -> bool:
        return self.column.kind is ColumnKind.DATE

    @property
    def is_calendar(self) -> bool:
        """Whether it holds dates, or what may be years, which take no thousands mark."""
        return self.is_date or (self.low >= 1800 and self.high <= 2200)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Its categories, pooled as the network pools them, or a text's telling words."""
        if self.column.kind is not ColumnKind.CATEGORY:
            return ()
        if self.coding.words:
            return ("(none)", *(f"has “{word}”" for word in self.coding.words))
        if self.coding.treatment.effects:
            return tuple(each or "(empty)" for each in self._members)
        return tuple(f.label.removeprefix(f"{self.name} = ") for f in self.coding.features)

    @cached_property
    def _order(self) -> Ints:
        """Of the categories along it. Many make a picture only in the order of their effects."""
        effects = self.coding.treatment.effects
        return np.argsort(effects[0] if effects else range(len(self.coding.categories)))

    @cached_property
    def _members(self) -> pd.Series:
        """A cell for each name."""
        if self.coding.words:
            return pd.Series(["", *self.coding.words], dtype="str")
        return pd.Series(self.coding.categories, dtype="str").take(self._order)

    @property
    def direction(self) -> "Direction":
        return Direction(self.name, self.names, wording=self.words if self.is_calendar else None)

    @property
    def limits(self) -> Range:
        if self.names:
            return -0.5, len(self.names) - 0.5
        return padded(self.low, self.high, self.margin)

    def places(self, table: pd.DataFrame) -> Floats:
        """Where each row lies, or NaN if it has no place. A text is at its most telling word."""
        if self.coding.words:
            has = Encoding((self.coding,)).values(table, self.coding.features)
            return np.asarray((has.argmax(axis=1) + 1) * has.max(axis=1))
        if self.names:
            codes = self.coding.codes(table)
            places = np.minimum(np.argsort(self._order)[codes], len(self.names) - 1)
            return np.where(codes < 0, np.nan, places)
        if self.is_date:
            dates = as_dates(table[self.name], self.column).to_numpy("datetime64[s]")
            return np.asarray((dates - np.datetime64(0, "s")) / np.timedelta64(DAY, "s"))
        return as_numbers(table[self.name], self.column)

    def cells(self, places: Floats) -> pd.Series:
        """What a table would hold at these places."""
        if self.names:
            return self._members.take(self._codes(places))
        if self.is_date:
            seconds = np.rint(np.clip(places, *CALENDAR) * DAY)
            return pd.Series(seconds.astype(np.int64).astype("datetime64[s]"))
        return pd.Series(places)

    def cell(self, place: float) -> object:
        is_number = not (self.names or self.is_date)
        return float(place) if is_number else self.cells(np.array([place])).iloc[0]

    @cached_property
    def usual_cell(self) -> object:
        return self.cell(self.usual)

    def words(self, place: float) -> str:
        if np.isnan(place):
            return "(empty)"
        if self.names:
            return self.names[self._codes(np.array([place])).item()]
        if self.is_date:
            moment = np.datetime64(round(np.clip(place, *CALENDAR) * DAY), "s")
            return str(moment)[: 10 if self.high - self.low > 10 else 16].replace("T", " ")
        # A narrow range far from 0, such as a town's latitudes, needs more digits.
        digits = 4 + min(
            int(np.log10(max(abs(self.high) / (self.high - self.low or np.inf), 1))), 9
        )
        return f"{place:.5g}" if self.is_calendar else number(place, digits)

    def _codes(self, places: Floats) -> Ints:
        return np.clip(np.rint(places), 0, len(self.names) - 1).astype(np.int64)


@dataclass(frozen=True)
class Direction:
    """An axis of a picture, as it is labelled."""

    name: str
    names: tuple[str, ...] = ()  # of what lies at 0, 1, 2 and so on
    # Places and their words, the most wanted first. With None, it gets round numbers.
    ticks: tuple[tuple[float, str], ...] | None = None
    wording: Callable[[float], str] | None = None  # for those round numbers


@lru_cache(maxsize=256)
def place_of(dimension: Dimension, cell: object) -> float:
    return float(dimension.places(pd.DataFrame({dimension.name: [cell]}))[0])


def padded(low: float, high: float, margin: float) -> Range:
    """A range with room at both ends, even around a single value."""
    spread = high - low
    room = margin * spread if spread > 1e-12 * abs(high) else abs(high) or 1.0
    return low - room, high + room


def to_one_scale(limits: tuple[Range, ...], aspect: float) -> tuple[Range, ...]:
    """Two ranges, widened to have one scale in a picture `aspect` times as wide as it is high."""
    lows, highs = np.array(limits).T
    spans, shape = highs - lows, np.array([aspect, 1.0])
    extra = ((spans / shape).max() * shape - spans) / 2
    return tuple(zip((lows - extra).tolist(), (highs + extra).tolist(), strict=True))


@dataclass(frozen=True, eq=False)
class Space:
    data: Dataset

    @cached_property
    def rows(self) -> Ints:
        """Every usable row, or of a large table a fixed random sample."""
        return sampled(np.flatnonzero(self.data.usable), MAX_POINTS)

    @property
    def margin(self) -> float:
        return 0.22 if len(self.rows) <= FEW_ROWS else 0.06

    @cached_property
    def table(self) -> pd.DataFrame:
        return self.data.table.iloc[self.rows]

    @cached_property
    def truth(self) -> Floats:
        """For each of `rows`: a 1 under its class, or the value of each target."""
        encoding = self.data.encoding
        if not len(self.rows):
            return np.zeros((0, len(encoding.outputs)))
        return encoding.values(self.table, encoding.outputs)

    @cached_property
    def dimensions(self) -> Mapping[str, Dimension]:
        """The columns that inputs are worked out from, in the table's order."""
        encoding = self.data.encoding
        return {name: self._measured(encoding[name]) for name in encoding.sources(encoding.inputs)}

    @cached_property
    def ranking(self) -> tuple[str, ...]:
        """The columns, from the one that says most about the target on the training rows.

        One that only repeats an earlier one goes last: the two would make a line, not a plane.
        """
        chosen = sampled(np.flatnonzero(~self.data.is_test[self.rows]), RANKING_ROWS)
        if not len(chosen):
            return tuple(self.dimensions)
        table, truth = self.table.iloc[chosen], _standard(self.truth[chosen])
        bands = {name: _bands(each, table) for name, each in self.dimensions.items()}

        def worth(name: str) -> float:
            """The targets' variance between the column's bands, beyond what luck gives."""
            counts = np.bincount(bands[name])
            between = sum((np.bincount(bands[name], each) ** 2 / counts).sum() for each in truth.T)
            gain = float(between - (len(counts) - 1) * truth.shape[1])
            # Numbers make the better picture, so the others must say twice as much.
            is_number = self.dimensions[name].column.kind is ColumnKind.NUMBER
            return gain if is_number else min(gain, gain / 2)

        def repeats(name: str, earlier: str) -> bool:
            return bool(abs(np.mean(_standard(bands[name]) * _standard(bands[earlier]))) > ALIKE)

        ranked = sorted(self.dimensions, key=worth, reverse=True)
        for place in range(1, min(3, len(ranked))):
            ranked[place:] = sorted(ranked[place:], key=partial(repeats, earlier=ranked[place - 1]))
        return tuple(ranked)

    def among(self, rows: Ints) -> Ints:
        """Where some of its rows are in `rows`."""
        return np.searchsorted(self.rows, rows)

    def target_range(self, target: int) -> Range:
        encoding = self.data.encoding
        summary = encoding.summaries[encoding.outputs[target]]
        values = np.append(self.truth[:, target], [summary.low, summary.high])
        return float(values.min()), float(values.max())

    def shading_range(self, target: int) -> Range:
        """From fully orange to fully blue. A target with both signs is neutral at 0, and so
        is one that never varies, which has no range to be high or low in."""
        low, high = self.target_range(target)
        reach = max(-low, high)
        if low == high:
            return -max(reach, 1.0), max(reach, 1.0)
        return (-reach, reach) if min(-low, high) > reach / 4 else (low, high)

    def _measured(self, coding: Coding) -> Dimension:
        bare, summaries = Dimension(coding), coding.summaries
        if bare.names:
            last, commonest = len(bare.names) - 1, np.argmax([each.mean for each in summaries])
            place = 0 if coding.words else last // 2 if coding.treatment.effects else commonest
            return Dimension(coding, 0.0, float(last), float(place))
        places = bare.places(self.table) if len(self.rows) else np.zeros(0)
        if coding.treatment.fences and len(places):  # wild cells would crush the picture
            places = places[~outside(coding.numbers(self.table), coding.treatment.fences)]
        known = np.sort(places[~np.isnan(places)])
        if len(known):
            low, high, usual = known[[0, -1, len(known) // 2]].tolist()
        elif summaries and not bare.is_date:  # an imported model has no rows
            sound = coding.without_wild(summaries[0])
            low, high, usual = sound.low, sound.high, sound.mean
        else:
            return bare
        return Dimension(coding, low, high, usual, self.margin)


@lru_cache(maxsize=2)
def space_of(data: Dataset) -> Space:
    return Space(data)


def _bands(dimension: Dimension, table: pd.DataFrame) -> Ints:
    """Each row's category, or which eighth of the rows it is in, numbered without gaps."""
    places = np.nan_to_num(dimension.places(table), nan=-np.inf)
    eighths = np.searchsorted(np.sort(places), places) * 8 // len(places)
    return np.unique(places if dimension.names else eighths, return_inverse=True)[1]


def _standard(values: Floats | Ints) -> Floats:
    return np.asarray((values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-300))
