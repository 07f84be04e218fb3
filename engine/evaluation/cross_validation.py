"""K-fold cross-validation: the network is trained afresh without each part of its training rows."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.errors import SettingError, TableError
from neuropad.engine.base.formatting import counted
from neuropad.engine.base.parallel import on_all_cores
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.base.sampling import sampled
from neuropad.engine.data.split import Fold as Fold
from neuropad.engine.evaluation.baselines import guesses, linear_model
from neuropad.engine.evaluation.labelled_rows import LabelledRows
from neuropad.engine.evaluation.metrics import NumberScores, Scores
from neuropad.engine.evaluation.verdict import MOST_TRAINING_ROWS, Judgement
from neuropad.engine.project.folds import folds_of as folds_of
from neuropad.engine.project.folds import trained_on
from neuropad.engine.project.problems import problem, require_none
from neuropad.engine.project.project import Project
from neuropad.engine.project.split import clusters_of

MOST_FOLDS = 100
ALIKE = 0.02  # scores so close need no explaining


@dataclass(frozen=True, eq=False)
class CrossValidation:
    judgement: Judgement  # of all the folds' answers together
    sizes: tuple[int, ...]  # how many of its rows each fold has
    is_of_ensemble: bool = False  # whether the search made the weights that it stands for

    @property
    def scores(self) -> list[float | None]:
        """Of each fold."""
        whole = self.judgement.test
        assert whole
        places = np.repeat(np.arange(len(self.sizes)), self.sizes)
        folds = (whole.weights * (places == place) for place in range(len(self.sizes)))
        return [replace(whole, weights=weights).score for weights in folds]

    def verdict_beside(self, test: Judgement | None) -> str:
        """Its own verdict, each fold's score, and how they square with the network's test."""
        whole = self.judgement.test
        assert whole
        folds = f"Fold by fold: {', '.join(map(whole.written, self.scores))}."
        return f"{self.judgement.verdict} {folds} {self._reconciled(test) if test else ''}".strip()

    def figures(self, test: Judgement | None = None) -> dict[str, object]:
        verdict = self.verdict_beside(test)
        return {**self.judgement.figures(), "verdict": verdict, "folds": self.scores}

    def _reconciled(self, judged: Judgement) -> str:
        ours, test = self.judgement.test, judged.test
        if not (ours and test) or ours.score is None or test.score is None:
            return ""
        said, gap = f"The test rows give {test.written(test.score)}", test.score - ours.score
        if abs(gap) < ALIKE:
            return f"{said}, which agrees."
        if judged.rule.kind == "time":
            why = (
                "the folds had less of the past to learn from, so go by the test, but allow for "
                "times as bad as theirs"
                if gap > 0
                else "the latest times were harder than the earlier ones, so go by the test"
            )
        elif self.is_of_ensemble and gap > 0 and not judged.subjects:
            why = "the folds train it as one network, which can do worse, so go by the test"
        elif self.judgement.test_rows <= judged.test_rows:
            why = "they are more, so go by the test"
        elif judged.subjects:
            few = counted(judged.subjects, "subject")
            why = f"they come from only {few}, so go by cross-validation"
        elif any(map(_hangs_on_a_few, (ours, test))):
            why = "a few far misses decide each score, so go by cross-validation, which has more"
        elif test.likely[0] <= ours.likely[1] and ours.likely[0] <= test.likely[1]:
            why = "among so few that can be chance, so go by cross-validation"
        else:
            why = "that is more than chance explains, so go by the lower score"
        return f"{said}: {why}."


def _hangs_on_a_few(scores: Scores) -> bool:
    """Whether one row in a hundred makes half the squared error."""
    misses = np.sort(scores.misses * scores.weights)
    worst = misses[-max(len(misses) // 100, 1) :]
    return isinstance(scores, NumberScores) and bool(worst.sum() > misses.sum() / 2)


def cross_validate(project: Project, folds: int = 5, report: Report = silent) -> CrossValidation:
    """The encoding and the automatic settings are fitted anew each time. Test rows take no part."""
    project = project.tested
    require_none(problem(project))
    if not (isinstance(folds, int) and 2 <= folds <= MOST_FOLDS):
        raise SettingError(f"Cross-validation takes from 2 to {MOST_FOLDS} folds, not {folds!r}.")
    parts = folds_of(project, folds)
    kind = project.data.rule.kind
    # A few subjects or dates make as many folds as they can.
    if len(parts) < (folds if kind == "random" else 2):
        what = {"random": "training rows", "group": "subjects", "time": "different times"}[kind]
        raise TableError(
            f"There are too few {what} for {folds} folds. Add rows, or use fewer folds."
        )
    jobs = [partial(_try, project, part) for part in parts]
    tried = on_all_cores(jobs, report, f"Training {len(parts)} networks")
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
        test=replace(checked.scores(predictor, ours), clusters=clusters_of(data, checked.rows)),
        guess=checked.scores(replace(predictor, cutoff=0.5), guess),
        linear=checked.scores(predictor, linear),
        rows_name="cross-validated row",
        rule=data.rule,
    )
    sizes = tuple(len(part.validation) for part in parts)
    return CrossValidation(judgement, sizes, project.run.is_final)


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
