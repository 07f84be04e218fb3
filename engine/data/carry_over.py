"""Dividing the rows of a table for weights that have learned from an earlier one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Flags
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.encoding import Encoding
from neuropad.engine.data.fingerprints import Fingerprints, among, recognised, used_columns
from neuropad.engine.data.matching import Matching
from neuropad.engine.data.split import FEWEST_TO_SPLIT, USUAL_HOLDOUT, SplitRule
from neuropad.engine.settings.declarations import Settings


def unseen_rows(
    table: pd.DataFrame, earlier: Dataset, matching: Matching, departed: Sequence[Fingerprints]
) -> Flags:
    """The rows that are new, or that were test rows. `departed` were seen before `earlier`."""
    was_unseen = np.append(earlier.is_test, True).take(matching.places)
    return np.asarray(was_unseen & ~(matching.is_new & recognised(table, departed)))


def departures(earlier: Dataset, table: pd.DataFrame) -> tuple[Fingerprints, ...]:
    """The training rows that `table` no longer holds, to know them if they come back."""
    if earlier.table.empty:
        return ()
    seen = Fingerprints.of(earlier.table.iloc[earlier.training_rows], used_columns(earlier.columns))
    present = seen.of_rows_in(table)
    gone = seen.hashes if present is None else seen.hashes[~among(seen.hashes, present)]
    return (replace(seen, hashes=gone),) if len(gone) else ()


def arrivals(data: Dataset, is_new: Flags) -> tuple[Fingerprints, ...]:
    return (Fingerprints.of(data.table[is_new], used_columns(data.columns)),)


def rule_for(rule: SplitRule, table: pd.DataFrame) -> SplitRule:
    """The same, if the table still has the columns that it names."""
    return rule if {rule.group, rule.time} <= {"", *table} else SplitRule()


def fit_to_test(data: Dataset, unseen: Flags) -> Flags:
    """Less those that would flatter it: rows of a subject that it knows, or from its own past."""
    seen = data.usable & ~unseen
    if seen.any() and data.rule.kind == "group" and data.rule.group:
        return unseen & ~np.isin(data.groups, data.groups[seen])
    if seen.any() and data.rule.kind == "time" and data.rule.time:
        return np.asarray(unseen & (data.times >= data.times[seen].max()))
    return unseen


def read_through(fitted: Dataset, encoding: Encoding) -> Dataset:
    """With a model's own `encoding`, so that its answers stay exactly as they were.

    They cannot if a column has come or gone, or a class has come. One month may well lack a class.
    """
    if not set(fitted.encoding.classes) <= set(encoding.classes):
        return fitted
    own = {(c.column.name, c.column.kind, c.column.role): c for c in encoding.codings}
    codings = (
        replace(own.get((c.column.name, c.column.kind, c.column.role), c), column=c.column)
        for c in fitted.encoding.codings
    )
    return replace(fitted, encoding=Encoding(tuple(codings)))


def _holdout(data: Dataset, settings: Settings) -> float:
    usual = USUAL_HOLDOUT if data.usable.sum() >= FEWEST_TO_SPLIT else 0.0
    return usual if settings.holdout is None else settings.holdout


def carried_over(
    data: Dataset, earlier: Dataset, unseen: Flags, settings: Settings
) -> tuple[Dataset, bool]:
    """`data` with no test row but `unseen` ones, and whether those wait for training to go on.

    They wait, as test rows, if the table still has most of the rows that the model learned from.
    """
    if earlier.table.empty:  # weights from elsewhere may have seen any row of their task
        unseen = data.is_test & (data.task != earlier.task)
    left = int((data.usable & ~unseen).sum())
    is_continued = data.task == earlier.task and 0 < len(earlier.training_rows) <= 2 * left
    unseen = fit_to_test(data, unseen)
    if is_continued and _holdout(data, settings):
        return data.learning_from(np.flatnonzero(~unseen)), True
    return shared_out(data, unseen, settings), False


def shared_out(data: Dataset, unseen: Flags, settings: Settings) -> Dataset:
    """With the usual share of test rows, all of them `unseen`, and the rest to learn from."""
    rows = np.flatnonzero(unseen & data.usable)
    wanted = _holdout(data, settings) * data.usable.sum()
    if len(rows) == data.usable.sum():
        return data.split_again(settings)
    if len(rows) > wanted + bool(wanted):
        rows = rows[data.set_aside(rows, wanted / len(rows), settings)]
    return data.learning_from(np.setdiff1d(np.arange(len(unseen)), rows))


def admitted(data: Dataset, arrived: Sequence[Fingerprints], settings: Settings) -> Dataset:
    """With most of the rows that `arrived` to learn from. The earlier test rows stay as they are.

    Over time it is the other way round: the latest rows test it, and the earlier test rows teach.
    """
    if data.rule.kind == "time":
        return shared_out(data, data.is_test, settings)
    stays = data.is_test & data.usable & ~recognised(data.table, arrived)
    if data.rule.kind == "group" and data.rule.group:
        stays = data.is_test & data.usable & np.isin(data.groups, data.groups[stays])
    rows = np.flatnonzero(data.is_test & data.usable & ~stays)
    wanted = max(_holdout(data, settings) * data.usable.sum() - stays.sum(), 0)
    stays[rows] = wanted >= len(rows) or data.set_aside(rows, wanted / len(rows), settings)
    return data.learning_from(np.flatnonzero(~stays))
