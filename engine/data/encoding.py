"""How raw cells become features, as learned from the training rows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.cells.categories import match_categories
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.convert import as_dates, as_numbers, category_texts
from neuropad.engine.data.definitions import WORDS, define, number_of
from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.data.image import Image
from neuropad.engine.data.treatment import Treatment
from neuropad.engine.data.words import spaced
from neuropad.engine.expressions.evaluate import evaluate, evaluate_each
from neuropad.engine.expressions.phrases import Phrases
from neuropad.engine.expressions.tree import Expression, Number, Variable, first_present, variables

MAX_CLASSES = 200
LARGEST = 1e150  # beyond this a square overflows


@dataclass(frozen=True)
class Summary:
    """A feature on the training rows. Its mean also stands in for a missing number."""

    feature: Feature
    mean: float
    spread: float  # the standard deviation
    low: float
    high: float
    has_gaps: bool = False  # if so, a gap in a new row is nothing unusual


@dataclass(frozen=True)
class Coding:
    """The features that one column offers. An ignored column offers none."""

    column: Column
    summaries: tuple[Summary, ...] = ()
    rare: tuple[str, ...] = ()  # the categories with no flag of their own
    treatment: Treatment = field(default_factory=Treatment)

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        return tuple(summary.feature for summary in self.summaries)

    @cached_property
    def inputs(self) -> tuple[Feature, ...]:
        """What a network with hidden neurons usually reads: a number's curve, and no ramps."""
        if self.column.role is not Role.INPUT:
            return ()
        treated = {f.untreated for f in self.features if f.kind is FeatureKind.CURVE}
        return tuple(
            f for f in self.features if f.kind is not FeatureKind.RAMP and f not in treated
        )

    @cached_property
    def linear_inputs(self) -> tuple[Feature, ...]:
        """What a regression reads: numbers as they are, and effects only in place of flags.

        But one wild cell would set a column's slope, so such a column keeps its curve.
        """
        is_flagged = not self.rare or Feature(FeatureKind.RARE, self.column.name) in self.features
        return tuple(
            f if self.treatment.fences else f.untreated
            for f in self.inputs
            if not (is_flagged and f.kind is FeatureKind.EFFECT)
        )

    @cached_property
    def ramps(self) -> tuple[Feature, ...]:
        """Its number in straight pieces, for a network that has to bend sharply."""
        return tuple(f for f in self.features if f.kind is FeatureKind.RAMP)

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(f.detail for f in self.features if f.kind is FeatureKind.WORD)

    @cached_property
    def categories(self) -> tuple[str, ...]:
        """Every category seen in training: those with a feature of their own, then the rare."""
        return tuple(f.detail for f in self.features if f.kind is FeatureKind.CATEGORY) + self.rare

    @cached_property
    def definitions(self) -> Mapping[Feature, Expression]:
        """Missing at a gap."""
        return define(self.column, self.features, self.treatment)

    @cached_property
    def filled(self) -> Mapping[Feature, Expression]:
        """The definitions, with the mean in each gap. A flag has none."""
        return {
            feature: definition
            if feature.is_flag
            else first_present(
                definition, Number(summary.mean, (feature.label, "used when missing"))
            )
            for summary, (feature, definition) in zip(
                self.summaries, self.definitions.items(), strict=True
            )
        }

    @cached_property
    def _without_ramps(self) -> "Coding":
        rest = tuple(each for each in self.summaries if each.feature.kind is not FeatureKind.RAMP)
        return replace(self, summaries=rest)

    def definition(self, feature: Feature, fill: bool = False) -> Expression:
        """Ramps are many and few networks read them, so they are defined only when one is."""
        needs_no_ramps = self.ramps and feature.kind is not FeatureKind.RAMP
        coding = self._without_ramps if needs_no_ramps else self
        return (coding.filled if fill else coding.definitions)[feature]

    def without_wild(self, summary: Summary) -> Summary:
        """With the range that the training rows have without their wild cells."""
        if summary.feature.kind is not FeatureKind.NUMBER or not self.treatment.span:
            return summary
        low, high = self.treatment.span
        # The curve comes next, and no wild cell has pulled its mean.
        mean = self.summaries[:2][-1].mean if self.treatment.fences else summary.mean
        return replace(summary, mean=mean, low=low, high=high)

    def numbers(self, table: pd.DataFrame) -> Floats:
        """Its numbers as they are, or its dates in years."""
        (cell,) = variables(number := number_of(self.column))
        return evaluate(number, {cell: self.read(table, cell.read_as)})

    def read(self, table: pd.DataFrame, kind: str) -> Floats:
        """Its column as a variable of the definitions."""
        column = self.column
        if kind == ColumnKind.CATEGORY:
            # The rare feature comes last, as the rare categories do. Effects tell those apart.
            places = self.categories if self.treatment.effects else self.features
            return np.minimum(self.codes(table), len(places) - 1, dtype=np.float64)
        if kind == WORDS:
            codes, texts = category_texts(table[column.name], column)
            return spaced(texts, self.words).take(codes).view(Phrases)
        if kind == ColumnKind.DATE:
            dates = as_dates(table[column.name], column).to_numpy("datetime64[h]")
            return np.where(np.isnat(dates), np.nan, dates.view(np.int64))
        return as_numbers(table[column.name], column)

    def codes(self, table: pd.DataFrame) -> Ints:
        """Each row's place in `categories`, or -1 for a category never seen."""
        codes, texts = category_texts(table[self.column.name], self.column)
        return match_categories(texts, self.categories).take(codes)


@dataclass(frozen=True)
class Encoding:
    codings: tuple[Coding, ...] = ()

    def __getitem__(self, column: str) -> Coding:
        return self._by_name[column]

    @cached_property
    def _by_name(self) -> Mapping[str, Coding]:
        return {coding.column.name: coding for coding in self.codings}

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return tuple(coding.column for coding in self.codings)

    @cached_property
    def summaries(self) -> Mapping[Feature, Summary]:
        return {each.feature: each for coding in self.codings for each in coding.summaries}

    @cached_property
    def inputs(self) -> tuple[Feature, ...]:
        """What a network with hidden neurons usually reads."""
        return tuple(feature for coding in self.codings for feature in coding.inputs)

    @cached_property
    def linear_inputs(self) -> tuple[Feature, ...]:
        """What a network with no hidden neuron usually reads, so that it is a plain regression."""
        return tuple(feature for coding in self.codings for feature in coding.linear_inputs)

    @cached_property
    def offered(self) -> tuple[Feature, ...]:
        """Everything that an input neuron can be bound to."""
        return tuple(f for c in self.codings if c.column.role is Role.INPUT for f in c.features)

    @cached_property
    def image(self) -> Image | None:
        """The picture, if the table has pixels in use."""
        return Image.of(self.codings)

    def inputs_for(self, has_hidden: bool) -> tuple[Feature, ...]:
        return self.inputs if has_hidden else self.linear_inputs

    @cached_property
    def targets(self) -> tuple[Column, ...]:
        own = tuple(column for column in self.columns if column.role is Role.TARGET)
        rebuilt = (c for c in self.columns if c.rebuilt and c.role is Role.INPUT)
        return own or tuple(column for column in rebuilt if column.kind is ColumnKind.NUMBER)

    @property
    def is_autoencoder(self) -> bool:
        return bool(self.targets) and self.targets[0].role is Role.INPUT

    @cached_property
    def outputs(self) -> tuple[Feature, ...]:
        """Everything that an output neuron can be bound to: each class, or each number target."""
        most = 1 if self.is_autoencoder else None  # an input may offer more than its number
        return tuple(f for column in self.targets for f in self[column.name].features[:most])

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """Empty when the targets are numbers."""
        return tuple(feature.detail for feature in self.outputs if feature.is_flag)

    @property
    def usual_outputs(self) -> tuple[Feature, ...]:
        """Two classes need only one output: the probability of the second."""
        return self.outputs[1:] if len(self.classes) == 2 else self.outputs

    def sources(self, features: Iterable[Feature]) -> tuple[str, ...]:
        """The table's columns that these features are worked out from."""
        needed = {v.name for v in variables(*(self[f.column].definition(f) for f in features))}
        return tuple(column.name for column in self.columns if column.name in needed)

    def values(self, table: pd.DataFrame, features: Sequence[Feature], fill: bool = True) -> Floats:
        """The features in real units, shape (rows, features). Without `fill`, gaps are NaN."""
        return TableValues(self, table).features(features, fill)


class TableValues:
    """A tidy table as an encoding reads it. Each column is read once, when it is first needed."""

    def __init__(self, encoding: Encoding, table: pd.DataFrame) -> None:
        self.encoding, self.table = encoding, table
        self._columns: dict[Variable, np.ndarray] = {}

    def column(self, variable: Variable, rows: slice | None = None) -> Floats:
        if variable not in self._columns:
            self._columns[variable] = self._read(variable)
        cells = self._columns[variable] if rows is None else self._columns[variable][rows]
        return cells.astype(np.float64) if cells.dtype.kind in "iu" else cells

    def _read(self, variable: Variable) -> np.ndarray:
        """Integers stay as the table has them, which may be a quarter of the size."""
        coding, cells = self.encoding[variable.name], self.table[variable.name]
        if variable.read_as != ColumnKind.NUMBER:
            return coding.read(self.table, variable.read_as)
        is_whole = isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "iu"
        if is_whole and not coding.column.notation.missing:
            return cells.to_numpy()
        return as_numbers(cells, coding.column)

    def each(
        self, features: Sequence[Feature], fill: bool = True, rows: slice | None = None
    ) -> Iterator[Floats]:
        """One feature at a time. One that uses no column has no axis."""
        definitions = (self.encoding[f.column].definition(f, fill) for f in features)
        # A column's features follow one another, and share what is found out about its text.
        return evaluate_each(definitions, lru_cache(1)(lambda v: self.column(v, rows)))

    def features(
        self, features: Sequence[Feature], fill: bool = True, rows: slice | None = None
    ) -> Floats:
        count = len(range(len(self.table))[rows or slice(None)])
        result = np.empty((count, len(features)), order="F")
        for place, values in enumerate(self.each(features, fill, rows)):
            result[:, place] = values
        return result
