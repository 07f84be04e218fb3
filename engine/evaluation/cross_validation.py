"""K-fold cross-validation: the network is trained afresh without each part of its training rows."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.errors import SettingError, TableError, TrainingError
from neuropad.engine.base.parallel import on_all_cores
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.base.sampling import sampled
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.evaluation.baselines import guesses, linear_model
from neuropad.engine.evaluation.labelled_rows import LabelledRows
from neuropad.engine.evaluation.verdict import MOST_TRAINING_ROWS, Judgement
from neuropad.engine.project.problems import problem, require_none
from neuropad.engine.project.project import Project
from neuropad.engine.project.train import trained

MOST_FOLDS = 100
FOLD_STREAM = 100  # keeps the folds independent of the test and validation rows


@dataclass(frozen=True, eq=False)
class Fold:
    training: Ints  # rows of the table
    validation: Ints


@dataclass(frozen=True, eq=False)
class CrossValidation:
    judgement: Judgement  # of all the folds' answers together
    sizes: tuple[int, ...]  # how many of its rows each fold has

    @property
    def scores(self) -> list[float | None]:
        """Of each fold."""
        whole = self.judgement.test
        assert whole
        places = np.repeat(np.arange(len(self.sizes)), self.sizes)
        folds = (whole.weights * (places == place) for place in range(len(self.sizes)))
        return [replace(whole, weights=weights).score for weights in folds]

    def figures(self) -> dict[str, object]:
        return {**self.judgement.figures(), "folds": self.scores}


def folds_of(project: Project, count: int) -> list[Fold]:
    """Stratified parts of the training rows. In time order, each learns only from its past."""
    data, in_time = project.data, project.settings.split == "time"
    parts, rest = [], data.training_rows
    for left in range(count + in_time, 1, -1):
        taken = data.set_aside(rest, 1 / left, project.settings, FOLD_STREAM + left)
        parts.append(Fold(rest[~taken], rest[taken]))
        rest = rest[~taken]
    if not in_time:
        checked = [*(part.validation for part in parts), rest]
        parts = [Fold(np.setdiff1d(data.training_rows, rows, True), rows) for rows in checked]
    return [part for part in parts if len(part.training) and len(part.validation)]


def cross_validate(project: Project, folds: int = 5, report: Report = silent) -> CrossValidation:
    """The encoding and the automatic settings are fitted anew each time. Test rows take no part."""
    require_none(problem(project))
    if not (isinstance(folds, int) and 2 <= folds <= MOST_FOLDS):
        raise SettingError(f"Cross-validation takes from 2 to {MOST_FOLDS} folds, not {folds!r}.")
    parts = folds_of(project, folds)
    if len(parts) < folds:
        raise TableError(
            f"There are too few training rows for {folds} folds. Add rows, or use fewer folds."
        )
    jobs = [partial(_try, project, part) for part in parts]
    tried = on_all_cores(jobs, report, f"Training {folds} networks")
    ours, guess, linear, learned = (np.concatenate(each) for each in zip(*tried, strict=True))

    data, predictor = project.data, project.predictor
    checked = LabelledRows(data, np.concatenate([part.validation for part in parts]))
    seen = LabelledRows(data, np.concatenate([_sample(part) for part in parts]))
    judgement = Judgement(
        predictor.targets,
        predictor.classes,
        project.cutoff,
        training=seen.scores(predictor, learned),
        rows=checked.rows,
        test=checked.scores(predictor, ours),
        guess=checked.scores(replace(predictor, cutoff=0.5), guess),
        linear=checked.scores(predictor, linear),
        rows_name="cross-validated row",
    )
    return CrossValidation(judgement, tuple(len(part.validation) for part in parts))


def _try(project: Project, fold: Fold, report: Report) -> tuple[Floats, Floats, Floats, Floats]:
    """The estimates of the network and the baselines, and the network's on rows that it saw."""
    data = project.data
    hidden = np.ones(len(data.table), dtype=bool)
    hidden[fold.training] = False
    refitted = Dataset(data.table, is_test=hidden).with_columns(data.columns)
    fresh = project.randomised() if project.network.frozen else project.reset()
    done = trained(fresh.with_data(refitted), report)
    if done.run.divergence:
        raise TrainingError(done.run.divergence)
    checked = data.table.iloc[fold.validation]
    return (
        done.predictor.estimates(checked),
        guesses(done, len(checked)),
        linear_model(done, report).estimates(checked),
        done.predictor.estimates(data.table.iloc[_sample(fold)]),
    )


def _sample(fold: Fold) -> Ints:
    return sampled(fold.training, MOST_TRAINING_ROWS // 5)
