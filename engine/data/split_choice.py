"""Choosing how a table's test rows are set aside, by what its model will be asked."""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd

from neuropad.engine.base.errors import SettingError, TableError
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.data.clues import Clues, group_means
from neuropad.engine.data.neighbours import near_copies
from neuropad.engine.data.split import (
    FEWEST_TO_SPLIT,
    USUAL_HOLDOUT,
    SplitKind,
    SplitRule,
    latest,
    time_values,
)
from neuropad.engine.data.subjects import find_subjects
from neuropad.engine.data.telling import standard
from neuropad.engine.data.timeline import find_times

NEAR_COPIES = "neighbouring rows are near copies"
FEWEST_BESIDE_TIME = 8  # subjects; with fewer, a test would hold only one of them


def choose_split(
    table: pd.DataFrame,
    columns: Sequence[Column],
    kind: str | None = None,
    group: str | None = None,
    time: str | None = None,
) -> SplitRule:
    """What is left out is found from the cells. An empty `group` or `time` means no column."""
    if kind not in (None, *get_args(SplitKind)):
        raise SettingError(f"“split” is random, group or time, not {kind!r}.")
    if kind == "random":
        if group or time:
            raise SettingError("A random split takes no “group” or “time”. Leave out one of them.")
        return SplitRule()
    for name in filter(None, (group, time)):
        _check(table, columns, name, is_group=name == group)
    kind = kind or ("group" if group and not time else "time" if time and not group else None)
    is_open = not (kind or group or time)
    if not any(column.role is Role.TARGET for column in columns):
        return SplitRule()
    clues = Clues.of(table, columns)
    if len(clues) < (FEWEST_TO_SPLIT if is_open else 2):
        return SplitRule()

    reasons = {"group": "", "time": ""}
    times = [each for each in find_times(clues) if each.name != group]
    if time is None and times and (times[0].is_sure or kind == "time"):
        time, reasons["time"] = times[0].name, times[0].reason
    if group is None:
        taken = {time or "", *(each.name for each in times)}
        found = find_subjects(clues, taken)
        if found := found or (find_subjects(clues, taken, False) if kind == "group" else None):
            group, reasons["group"] = found.name, found.reason
    group, time = group or "", time or ""
    if is_open and time and _loses_a_class(clues, time):
        time = ""

    if kind == "time" or (not kind and time and not (group and _are_harder(clues, group, time))):
        return SplitRule("time", group, time, reasons["time"])
    if group:
        return SplitRule("group", group, time, reasons["group"])
    copies = near_copies(clues)
    if kind:
        return SplitRule("group", "", time, NEAR_COPIES * (copies != "random"))
    return SplitRule(copies, reason=NEAR_COPIES * (copies != "random"))


def with_subjects_as_labels(columns: Sequence[Column], rule: SplitRule) -> list[Column]:
    """A subject's number only names it: patient 9 is no more like patient 10 than like another."""
    in_formulas = any(c.kind is ColumnKind.FORMULA and rule.group in c.name for c in columns)
    return [
        replace(column, kind=ColumnKind.CATEGORY, reason="Its numbers name the subjects.")
        if (column.name, column.kind, column.role) == (rule.group, ColumnKind.NUMBER, Role.INPUT)
        and not in_formulas
        else column
        for column in columns
    ]


def _check(table: pd.DataFrame, columns: Sequence[Column], name: str, is_group: bool) -> None:
    what = "subjects" if is_group else "times"
    if any(column.name == name and column.role is Role.TARGET for column in columns):
        raise TableError(f"“{name}” is the target, so it cannot also give the {what}.")
    if table[name].nunique() < 2:
        raise TableError(f"“{name}” does not hold two different {what}, so it cannot split rows.")


def _times(clues: Clues, name: str) -> np.ndarray:
    return time_values(clues.table[name], next(c for c in clues.columns if c.name == name))


def _loses_a_class(clues: Clues, time: str) -> bool:
    """Whether most of the latest rows are of classes not seen before, as in a sorted table."""
    if clues.targets[0].kind is not ColumnKind.CATEGORY:
        return False
    labels, late = clues.codes[clues.targets[0].name], latest(_times(clues, time), USUAL_HOLDOUT)
    return bool(np.isin(labels[late], labels[~late]).mean() < 0.5)


def _are_harder(clues: Clues, group: str, time: str) -> bool:
    """Whether a straight line misses new subjects by more than later rows of the known ones."""
    if not {group, time} <= {column.name for column in clues.columns}:
        return False
    codes, times = clues.codes[group], _times(clues, time)
    late = latest(times, USUAL_HOLDOUT)
    if codes.max() + 1 < FEWEST_BESIDE_TIME or not late.any():
        return False
    numbers = [each for name, each in clues.measures.items() if name not in (group, time)]
    inputs = standard(np.column_stack([*numbers, np.zeros(len(clues))]))

    def misses(learning: np.ndarray, design: np.ndarray) -> np.ndarray:
        design = np.column_stack([design, np.ones(len(design))])
        seen = design[learning]
        ridge = seen.T @ seen + np.eye(design.shape[1])
        line = np.linalg.solve(ridge, seen.T @ clues.answers[learning])
        return np.asarray(clues.answers - design @ line)

    dated = np.column_stack([inputs, standard(times)])
    new = np.concatenate([misses(codes % 4 != k, dated)[codes % 4 == k] for k in range(4)])
    later = misses(~late, inputs)
    levels = np.zeros((codes.max() + 1, later.shape[1]))
    levels[: codes[~late].max() + 1] = group_means(later[~late], codes[~late])
    return bool(np.square(new).mean() > np.square(later - levels[codes])[late].mean())
