"""Learning from the training rows how each column reaches the network."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.errors import TableError
from neuropad.engine.base.sampling import sampled
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.convert import as_categories, as_numbers
from neuropad.engine.data.curves import fit_curve, outside, wild_cells, without_gaps
from neuropad.engine.data.definitions import TREND, WORDS, define, number_of, without_wild
from neuropad.engine.data.effects import EffectRows
from neuropad.engine.data.encoding import (
    MAX_CLASSES,
    Coding,
    Encoding,
    Summary,
)
from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.data.levels import PARTS, telling_levels
from neuropad.engine.data.measuring import flag_summaries, ramp_summaries, summary_of
from neuropad.engine.data.seasons import cycles_of
from neuropad.engine.data.telling import TELLING, evidence, share_added, standard
from neuropad.engine.data.treatment import Treatment
from neuropad.engine.data.words import is_text, telling_words
from neuropad.engine.expressions.evaluate import evaluate
from neuropad.engine.expressions.tree import DATE_PARTS, Variable, variables

FEWEST_ROWS = 50  # fewer say too little about a column's shape, so numbers stay as they are
FEWEST_FOR_LIMITS = 400  # rows, if the target is a class
FEWEST_GAPS = 5
MAX_CATEGORIES = 50  # with a flag each
FEWEST_FOR_EFFECTS = 12  # categories
COMMON = 0.03  # of the rows: among many categories, one that holds so many keeps its flag
MOST_WITH_EFFECTS = 5_000  # categories; rarer ones count as unseen
MOST_EFFECTS = 8  # for each category: one for each target, or for each of the commonest classes
MOST_OTHERS = 40  # number columns that effects allow for
FEWEST_RAMPS, MOST_RAMPS, MOST_RAMPS_IN_ALL = 4, 16, 256
ROWS_PER_RAMP = 250
SHORT_YEARS = 2  # over fewer, a trend is hard to tell from the seasons
TREND_SHARE = 0.05  # of what the other inputs leave unexplained
MOST_BESIDE_TREND = 200
SAMPLE_ROWS = 10_000

Deal = Callable[[Ints, int, int], Ints]  # from rows, a count and a seed to each row's part


def fit_encoding(
    table: pd.DataFrame,
    columns: Sequence[Column],
    rows: Ints,
    kept: Mapping[str, Coding],
    time: str = "",
    deal: Deal | None = None,
) -> Encoding:
    """From the training `rows`. The `kept` codings still hold, unless a target has changed.

    `time` names the column along which the model is to forecast. `deal` is for rows that must
    not be dealt out at random.
    """
    if any(column.role is Role.TARGET and column.name not in kept for column in columns):
        kept = {}
    fitting = Fitting(table, columns, rows, deal)
    codings = [(c.name != time and kept.get(c.name)) or fitting.coding(c) for c in columns]
    return fitting.for_forecasts(fitting.with_effects(codings), time)


def shaped_like(earlier: Encoding, new: Encoding, table: pd.DataFrame, rows: Ints) -> Encoding:
    """`new`, with the inputs and the bends that weights learned on `earlier` count on."""
    before = {coding.column.name: coding for coding in earlier.codings}
    fitting = Fitting(table, new.columns, rows)

    def shaped(coding: Coding) -> Coding:
        column, old = coding.column, before.get(coding.column.name)
        if old is None or old is coding or column.role is not Role.INPUT or not old.features:
            return coding
        was = replace(old.column, reason=column.reason, notation=column.notation)
        return fitting.coding(column, old) if was == column else coding

    codings = list(map(shaped, new.codings))
    is_same = all(mine is theirs for mine, theirs in zip(codings, new.codings, strict=True))
    return new if is_same else fitting.with_effects(codings)


@dataclass(frozen=True, eq=False)
class Fitting:
    table: pd.DataFrame
    columns: Sequence[Column]
    rows: Ints
    deal: Deal | None = None

    def coding(self, column: Column, like: Coding | None = None) -> Coding:
        """One column's features, or those of `like` measured again. Effects are added later."""
        if column.role not in (Role.INPUT, Role.TARGET):
            return Coding(column)
        if column.kind is ColumnKind.CATEGORY:
            return self._categories(column, like)
        if column.kind is ColumnKind.FORMULA:
            return self._measured(column, [Feature(FeatureKind.FORMULA, column.name)])
        if column.kind is ColumnKind.DATE:
            return self._dates(column, like)
        return self._numbers(column, like)

    def with_effects(self, codings: Sequence[Coding]) -> Encoding:
        """The effects of all the columns that have them are fitted together."""
        having = [coding for coding in codings if coding.treatment.effects]
        if not having:
            return Encoding(tuple(codings))
        given, done = self.effect_rows(codings), {}
        for coding, effects in zip(
            having, given.fit(np.arange(len(self.rows))).values(), strict=True
        ):
            name = coding.column.name
            summaries = [each for each in coding.summaries if each.feature.is_flag]
            for answer, own in zip(self.answers, effects.T, strict=False):
                feature = Feature(FeatureKind.EFFECT, name, answer)
                summaries.append(summary_of(feature, own[given.codes[name]]))
            treatment = Treatment(effects=tuple(map(tuple, effects[:-1].T.tolist())))
            done[name] = replace(coding, summaries=tuple(summaries), treatment=treatment)
        return Encoding(tuple(done.get(each.column.name, each) for each in codings))

    def for_forecasts(self, encoding: Encoding, time: str) -> Encoding:
        """Without the trend of `time`, if that is short and the other inputs say as much.

        Over a year or so, a trend and the season's weather move together. A network would share
        their effect out between them at random, and go astray when they part.
        """
        coding = next((each for each in encoding.codings if each.column.name == time), None)
        if not (coding and coding.column.kind is ColumnKind.DATE and coding.treatment.span):
            return encoding
        trend, (first, last) = coding.inputs[0], coding.treatment.span
        others = [each for each in encoding.inputs if each != trend][:MOST_BESIDE_TREND]
        if last - first >= SHORT_YEARS or not others or not self.answers:
            return encoding
        values = encoding.values(self.table.iloc[self.rows[self._sample]], [trend, *others])
        if share_added(values[:, 0], values[:, 1:], self._answers[self._sample]) >= TREND_SHARE:
            return encoding
        rest = (FeatureKind.CYCLE, FeatureKind.GAP)
        summaries = tuple(each for each in coding.summaries if each.feature.kind in rest)
        without = Coding(coding.column, summaries, treatment=Treatment(coding.treatment.fences))
        return Encoding(tuple(without if each is coding else each for each in encoding.codings))

    def effect_rows(self, codings: Sequence[Coding]) -> EffectRows:
        having = {c.column.name: c for c in codings if c.treatment.effects}
        numbers = [c for c in codings if c.column.kind is ColumnKind.NUMBER and c.inputs]
        features = [coding.inputs[0] for coding in numbers[:MOST_OTHERS]]
        others = Encoding(tuple(numbers)).values(self.table, features)[self.rows]
        return EffectRows(
            {name: coding.codes(self.table)[self.rows] for name, coding in having.items()},
            {name: len(coding.categories) for name, coding in having.items()},
            standard(others),
            self._answers[:, :MOST_EFFECTS],
        )

    @cached_property
    def answers(self) -> dict[str, Floats]:
        """Of the rows, by name: each number target without its extremes, or flags for classes."""
        found: dict[str, Floats] = {}
        if not len(self.rows):
            return found
        for column in (each for each in self.columns if each.role is Role.TARGET):
            if column.kind is ColumnKind.NUMBER:
                numbers = as_numbers(self.table[column.name], column)[self.rows]
                found[column.name] = numbers.clip(*np.quantile(numbers, [0.005, 0.995]))
                continue
            classes = as_categories(self.table[column.name], column)
            codes, names = classes.codes[self.rows], classes.categories
            counts = np.bincount(codes, minlength=len(names))
            seen = np.sort(np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)][:50])
            for code in seen[len(seen) == 2 :].tolist():
                found[names[code]] = (codes == code).astype(np.float64)
        return found

    @cached_property
    def _answers(self) -> Floats:
        return np.column_stack([*self.answers.values(), np.zeros((len(self.rows), 0))])

    @cached_property
    def _sample(self) -> Ints:
        """Places among the rows."""
        return sampled(np.arange(len(self.rows)), SAMPLE_ROWS)

    @cached_property
    def _ramps(self) -> int:
        kinds = (ColumnKind.NUMBER, ColumnKind.DATE)
        sharing = sum(each.role is Role.INPUT and each.kind in kinds for each in self.columns)
        wanted = int(np.clip(len(self.rows) / ROWS_PER_RAMP, FEWEST_RAMPS, MOST_RAMPS))
        return min(wanted, MOST_RAMPS_IN_ALL // max(sharing, 1))

    @cached_property
    def _levels(self) -> dict[str, Floats]:
        """Of the columns of numbers that act as codes."""
        if self._ramps < 2 or not self.answers:
            return {}
        rows = self.rows[self._sample]
        treated = (c for c in self.columns if c.kind is ColumnKind.NUMBER and self._is_treated(c))
        columns = ((c.name, as_numbers(self.table[c.name], c)[rows]) for c in treated)
        at_random = np.random.default_rng(0).permutation(len(rows)) % PARTS
        parts = self.deal(rows, PARTS, 0) if self.deal else at_random
        answers = self._answers[self._sample]
        return telling_levels(columns, answers, parts, self._ramps, len(self.rows))

    def wild_rows(self, column: Column) -> Ints:
        """The rows of the table whose cells in this column of numbers or dates are wild."""
        numbers = Coding(column).numbers(self.table)[self.rows]
        answers = self._answers[:, :0] if column.role is Role.TARGET else self._answers
        return self.rows[wild_cells(numbers, answers)]

    def _is_treated(self, column: Column) -> bool:
        is_plain = column.plain or column.pixel or column.rebuilt
        return column.role is Role.INPUT and not is_plain and len(self.rows) >= FEWEST_ROWS

    @cached_property
    def _needs_no_limits(self) -> bool:
        """A probability cannot run wild, and a small table's network is meant to be read."""
        kinds = {column.kind for column in self.columns if column.role is Role.TARGET}
        return kinds == {ColumnKind.CATEGORY} and len(self.rows) < FEWEST_FOR_LIMITS

    def _numbers(self, column: Column, like: Coding | None) -> Coding:
        name, variable = column.name, Variable(column.name)
        numbers = self._read(column, variable)
        known = without_gaps(numbers)
        number, treatment = Feature(FeatureKind.NUMBER, name), Treatment()
        if like:
            if like.treatment.limits and len(known):
                treatment = fit_curve(numbers, self._answers, self._ramps, like.treatment)
            kept = treatment if treatment.limits else like.treatment
            return self._measured(column, like.features, kept, {variable: numbers})
        features = [number]
        if self._is_treated(column) and len(known):
            if known.min() < known.max():
                treatment = fit_curve(numbers, self._answers, self._ramps)
                if (levels := self._levels.get(name)) is not None:
                    knots = levels[~outside(levels, treatment.fences)].tolist()
                    treatment = replace(treatment, knots=tuple(knots) if len(knots) > 2 else ())
                curve, *ramps = _curve_and_ramps(number, treatment)
                if self._needs_no_limits and not (treatment.bend or treatment.fences):
                    treatment, features = replace(treatment, limits=None), [number, *ramps]
                else:
                    features += [curve, *ramps]
            sound = evaluate(without_wild(variable, treatment), {variable: numbers})
            features += self._gap(name, sound)
        return self._measured(column, features, treatment, {variable: numbers})

    def _dates(self, column: Column, like: Coding | None) -> Coding:
        name, variable = column.name, Variable(column.name, ColumnKind.DATE)
        read = {variable: self._read(column, variable)}
        years = evaluate(number_of(column), read)
        known = without_gaps(years)
        is_curved = like.treatment.limits if like else not column.plain
        if not is_curved or not len(known) or known.min() == known.max():
            parts = [Feature(FeatureKind.DATE_PART, name, part) for part in DATE_PARTS]
            if like:
                return self._measured(column, like.features, like.treatment, read)
            varying = (s for s in self._measured(column, parts, read=read).summaries if s.spread)
            return Coding(column, tuple(varying))

        def tells(cycle: str) -> bool:
            (wave,) = define(
                column, [Feature(FeatureKind.CYCLE, name, cycle)], Treatment()
            ).values()
            values = evaluate(wave, {variable: read[variable][self._sample]})
            return evidence(values, self._answers[self._sample]) > TELLING

        # Nothing is known of the trend after the last date, so it stays where it was then.
        curve = fit_curve(years, self._answers, self._ramps, like.treatment if like else None)
        treatment = replace(curve, bend=None, limits=curve.span)
        if like:
            return self._measured(column, like.features, treatment, read)
        trend = Feature(FeatureKind.NUMBER, name, TREND)
        sound = evaluate(without_wild(number_of(column), treatment), read)
        cycles = cycles_of(read[variable][~np.isnan(sound)], tells)
        features = [trend, *_curve_and_ramps(trend, treatment)]
        features += [Feature(FeatureKind.CYCLE, name, cycle) for cycle in cycles]
        return self._measured(column, features + self._gap(name, sound), treatment, read)

    def _gap(self, name: str, numbers: Floats) -> list[Feature]:
        """A flag, if the rows with a gap have other answers than the rest."""
        gaps = np.isnan(numbers)
        if gaps.sum() < FEWEST_GAPS or evidence(gaps.astype(np.float64), self._answers) < TELLING:
            return []
        return [Feature(FeatureKind.GAP, name)]

    def _categories(self, column: Column, like: Coding | None) -> Coding:
        name, found = column.name, as_categories(self.table[column.name], column)

        def counted(codes: np.ndarray) -> dict[str, int]:
            counts = np.bincount(codes, minlength=len(found.categories))
            return dict(zip(found.categories.tolist(), counts.tolist(), strict=True))

        counts, rows = counted(found.codes[self.rows]), len(self.rows)
        if column.role is Role.TARGET:
            # Every class counts, so that a test row is never of a class with no output.
            classes = [each for each, count in counted(found.codes).items() if each and count]
            if len(classes) > MAX_CLASSES:
                raise TableError(
                    f"“{name}” has {len(classes):,} different values, and the limit for classes "
                    f"is {MAX_CLASSES}. Choose another target, or read this one as a number."
                )
            return Coding(column, flag_summaries(name, classes, [], counts, rows))

        counts = {each: count for each, count in counts.items() if count}
        is_treated = self._is_treated(column) and bool(self.answers)
        if like.words if like else is_treated and is_text(counts):
            texts = list(map(str, found[self.rows[self._sample]]))
            words = like.words if like else telling_words(texts, self._answers[self._sample])
            features = [Feature(FeatureKind.WORD, name, word) for word in words]
            return self._words(column, features)
        seen = sorted(counts, key=lambda each: (-counts[each], each))
        has_effects = bool(self.answers) and (
            bool(like.treatment.effects) if like else is_treated and len(seen) >= FEWEST_FOR_EFFECTS
        )
        if like and has_effects:
            own = [each.detail for each in like.features if each.kind is FeatureKind.CATEGORY]
            is_pooled = Feature(FeatureKind.RARE, name) in like.features
        elif has_effects and len(seen) > MAX_CATEGORIES:
            own, is_pooled = [each for each in seen if counts[each] >= COMMON * rows], False
        else:
            kept = sum(counts[each] >= min(10, rows / 200) for each in seen[:MAX_CATEGORIES])
            is_pooled = len(seen) - kept > 1
            own = seen[:kept] if is_pooled else seen
        rare = sorted(set(seen[: MOST_WITH_EFFECTS if has_effects else None]).difference(own))
        flags = flag_summaries(name, own, rare if is_pooled else [], counts, rows)
        return Coding(column, flags, tuple(rare), Treatment(effects=((),) * has_effects))

    def _words(self, column: Column, features: list[Feature]) -> Coding:
        bare = Coding(column, tuple(Summary(each, 0, 0, 0, 1) for each in features))
        texts = bare.read(self.table.iloc[self.rows[self._sample]], WORDS)
        return self._measured(column, features, read={Variable(column.name, WORDS): texts})

    def _read(self, column: Column, variable: Variable) -> Floats:
        name = variable.name
        source = column if name == column.name else next(c for c in self.columns if c.name == name)
        cells = Coding(source).read(self.table, variable.read_as)
        return cells if self._has_every_row else cells[self.rows]

    @cached_property
    def _has_every_row(self) -> bool:
        return np.array_equal(self.rows, np.arange(len(self.table)))

    def _measured(
        self,
        column: Column,
        features: Sequence[Feature],
        treatment: Treatment | None = None,
        read: Mapping[Variable, np.ndarray] | None = None,
    ) -> Coding:
        treatment = treatment or Treatment()
        ramps = [each for each in features if each.kind is FeatureKind.RAMP]
        others = [each for each in features if each.kind is not FeatureKind.RAMP]
        definitions = define(column, others, treatment)
        given = read or {v: self._read(column, v) for v in variables(*definitions.values())}
        found: dict[Feature, Summary] = {}
        for f, definition in definitions.items():
            if (plain := found.get(f.untreated)) and _leaves_alone(treatment, f, plain):
                found[f] = replace(plain, feature=f)
            else:
                found[f] = summary_of(f, evaluate(definition, given))
        if ramps:
            some = {variable: cells[self._sample] for variable, cells in given.items()}
            sound = evaluate(without_wild(number_of(column), treatment), some)
            found |= {s.feature: s for s in ramp_summaries(ramps, treatment.knots, sound)}
        return Coding(column, tuple(found[each] for each in features), treatment=treatment)


def _leaves_alone(treatment: Treatment, feature: Feature, plain: Summary) -> bool:
    """Whether the feature is a curve that changes none of these numbers."""
    low, high = treatment.limits or (-np.inf, np.inf)
    is_straight = feature.kind is FeatureKind.CURVE and not (treatment.bend or treatment.fences)
    return is_straight and low <= plain.low and plain.high <= high


def _curve_and_ramps(number: Feature, treatment: Treatment) -> list[Feature]:
    ramps = (
        Feature(FeatureKind.RAMP, number.column, str(k)) for k in range(1, len(treatment.knots))
    )
    return [replace(number, kind=FeatureKind.CURVE), *ramps]
