"""K-fold cross-validation: the network is trained afresh without each part of its training rows."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.errors import SettingError, TableError
from neuropad.engine.base.parallel import on_all_cores
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.base.sampling import sampled
from neuropad.engine.data.split import Fold as Fold
from neuropad.engine.evaluation.baselines import guesses, linear_model
from neuropad.engine.evaluation.labelled_rows import LabelledRows
from neuropad.engine.evaluation.verdict import MOST_TRAINING_ROWS, Judgement
from neuropad.engine.project.folds import folds_of as folds_of
from neuropad.engine.project.folds import trained_on
from neuropad.engine.project.problems import problem, require_none
from neuropad.engine.project.project import Project

MOST_FOLDS = 100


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


def cross_validate(project: Project, folds: int = 5, report: Report = silent) -> CrossValidation:
    """The encoding and the automatic settings are fitted anew each time. Test rows take no part."""
    project = project.tested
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
    data, done = project.data, trained_on(project, fold, report)
    checked = data.table.iloc[fold.validation]
    return (
        done.predictor.estimates(checked),
        guesses(done, len(checked)),
        linear_model(done, report).estimates(checked),
        done.predictor.estimates(data.table.iloc[_sample(fold)]),
    )


def _sample(fold: Fold) -> Ints:
    return sampled(fold.training, MOST_TRAINING_ROWS // 5)
