"""Predictions for rows that did not train the weights: the test rows and, if few, the folds."""

from dataclasses import dataclass, replace
from functools import partial
from math import ceil

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.errors import TrainingError
from neuropad.engine.base.parallel import on_all_cores
from neuropad.engine.base.progress import Report
from neuropad.engine.base.sampling import sampled
from neuropad.engine.data.split import Fold
from neuropad.engine.project.folds import folds_of, trained_on
from neuropad.engine.project.project import Project
from neuropad.engine.training.run import Reason

FOLDS = 5
PAST_FOLDS = 2  # over time; the earlier ones learn from too little to be like the model
ENOUGH_ROWS = 1_000  # with so many, a 90% range is true to within two points
SCARCE_ROWS = 100  # with fewer test rows, the folds are trained however long they take
USUAL_GAP = 0.08  # by which the errors of two networks that were trained alike differ in size
MOST_ROWS = 5_000
MOST_WORK = 2e10  # rows times parameters times epochs, over all the folds


@dataclass(frozen=True, eq=False)
class HeldOut:
    rows: Ints  # of the table
    estimates: Floats  # (rows, targets)
    errors: Floats  # the truth less the estimate
    ahead: Floats  # over time, how far each row lies past those that its network learned from
    networks: Ints  # which network answered it, counted from the latest

    @property
    def stretch(self) -> float:
        """How far ahead the latest forecast went."""
        return float(self.ahead[self.networks == self.networks[0]].max())

    @classmethod
    def of(cls, project: Project, rows: Ints) -> "HeldOut":
        table = project.data.table.iloc[rows]
        estimates = project.predictor.estimates(table)
        truth = project.data.encoding.values(table, project.network.output_features)
        data, ahead = project.data, np.zeros(len(rows))
        if data.rule.kind == "time":
            ahead = (data.times[rows] - data.times[data.training_rows].max()).clip(0)
        return cls(rows, estimates, truth - estimates, ahead, np.zeros(len(rows), np.int64))

    @classmethod
    def joined(cls, parts: list["HeldOut"]) -> "HeldOut":
        return cls(
            np.concatenate([each.rows for each in parts]),
            np.concatenate([each.estimates for each in parts]),
            np.concatenate([each.errors for each in parts]),
            np.concatenate([each.ahead for each in parts]),
            np.concatenate([each.networks + place for place, each in enumerate(parts)]),
        )


def held_out(project: Project, report: Report) -> HeldOut:
    test = HeldOut.of(project, sampled(project.data.test_rows, MOST_ROWS))
    if not (folds := _folds(project)):
        return test
    settings = project.run.hyperparameters or project.settings
    if project.run.stop and project.run.stop.reason is Reason.EPOCH_LIMIT:
        settings = settings.changed(epochs=project.run.epoch)
    jobs = [partial(_try, replace(project, settings=settings), fold) for fold in folds]
    try:
        crossed = HeldOut.joined(on_all_cores(jobs, report, "Measuring how far off it can be"))
    except TrainingError:
        return test
    # Subjects and seasons differ by nature. Among rows that are alike, the networks must.
    if project.data.rule.kind == "random" and len(test.rows) >= SCARCE_ROWS:
        gap, chance = _gap(test, crossed)
        if (np.abs(gap) > 3 * chance).any():  # as an ensemble differs from one network
            return test
        # This network is a little better or worse than the folds', as far as the test can tell.
        believed = gap * USUAL_GAP**2 / (USUAL_GAP**2 + chance**2)
        crossed = replace(crossed, errors=crossed.errors * (1 + believed))
    return HeldOut.joined([test, crossed])


def can_be_repeated(project: Project) -> bool:
    """Whether training afresh on a fold gives a network like this one."""
    run, provenance = project.run, project.provenance
    is_own = not (provenance.is_given or provenance.is_pretrained)
    return bool(run.epoch and run.stop and not run.divergence and is_own)


def _folds(project: Project) -> list[Fold]:
    """As many as it takes. Few subjects are never enough, and nor is one stretch of time."""
    data, kind = project.data, project.data.rule.kind
    units = len(np.unique(data.groups[data.test_rows]) if kind == "group" else data.test_rows)
    if not can_be_repeated(project) or (units >= ENOUGH_ROWS and kind != "time"):
        return []
    rows = len(data.training_rows)
    wanted = {"time": PAST_FOLDS, "group": FOLDS}.get(kind, ceil(FOLDS * 2 * ENOUGH_ROWS / rows))
    work = rows * len(project.weights) * project.run.epoch
    affordable = int(MOST_WORK / work) if len(data.test_rows) >= SCARCE_ROWS else FOLDS
    return folds_of(project, FOLDS)[: min(wanted, affordable)]


def _try(project: Project, fold: Fold, report: Report) -> HeldOut:
    return HeldOut.of(trained_on(project, fold, report), sampled(fold.validation, MOST_ROWS // 2))


def _gap(test: HeldOut, crossed: HeldOut) -> tuple[Floats, Floats]:
    """By what share the test's errors are larger than the folds', and its standard error."""
    ours, theirs = np.abs(test.errors), np.abs(crossed.errors)
    usual = np.where(theirs.any(axis=0), theirs.mean(axis=0), 1)
    chance = np.sqrt(theirs.var(axis=0) * (1 / len(ours) + 1 / len(theirs)))
    return (ours.mean(axis=0) - theirs.mean(axis=0)) / usual, chance / usual
