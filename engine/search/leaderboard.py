"""How well candidates, alone or averaged, answer the rows that their folds left out."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.evaluation.metrics import NumberScores, is_clear
from neuropad.engine.network.activation import LARGEST_POWER, Activation
from neuropad.engine.search.candidates import Candidate, SearchSpace

Candidates = Sequence[Candidate]
DROPPED = "dropped"  # after the first fold, whose figures are not those of all the rows
SMALLEST = 1e-12  # probability


@dataclass(frozen=True)
class LeaderboardRow:
    network: str
    training: str
    error: float  # squared error or log loss, where always guessing the average makes 1
    score: float  # accuracy or R²
    candidates: tuple[Candidate, ...]  # one, or those of the ensemble
    part: str = ""  # that it has in the winner


@dataclass(frozen=True, eq=False)
class Leaderboard:
    """Candidates are compared on the first `folds` folds, or else on all."""

    space: SearchSpace
    sums: dict[Candidate, dict[int, Floats]] = field(default_factory=dict)  # of outputs, by fold
    _errors: dict[tuple[tuple[Candidate, ...], int], Floats] = field(default_factory=dict)

    def ranked(self, folds: int = 0) -> list[Candidate]:
        """Those that have run so far, best first."""
        wanted = set(range(folds or len(self.space.rows.folds)))
        done = [each for each, sums in list(self.sums.items()) if wanted <= sums.keys()]
        return sorted(done, key=lambda each: self.error([each], folds))

    def error(self, ensemble: Candidates, folds: int = 0) -> float:
        truth, weights = self._truth(folds)
        guess = np.broadcast_to(np.average(truth, 0, weights), truth.shape)
        of_guessing = float(self._losses(truth, guess) @ weights)
        return float(self.errors(ensemble, folds).sum()) / (of_guessing or 1)

    def errors(self, ensemble: Candidates, folds: int = 0) -> Floats:
        """Of each row."""
        key = (tuple(ensemble), folds or len(self.space.rows.folds))
        if key not in self._errors:
            truth, weights = self._truth(folds)
            self._errors[key] = self._losses(truth, self._answers(ensemble, folds)) * weights
        return self._errors[key]

    def beats(self, ours: Candidates, theirs: Candidates) -> bool:
        """Clearly, row by row or, since a subject's rows err alike, subject by subject."""
        gains, data = self.errors(theirs) - self.errors(ours), self.space.project.data
        if data.rule.kind == "group":
            rows = np.concatenate([fold.places.validation for fold in self.space.rows.folds])
            subjects = np.unique(data.groups[rows], return_inverse=True)[1]
            gains = np.bincount(subjects, gains).astype(np.float64)
        return is_clear(gains)

    def can_join(self, one: Candidate, other: Candidate) -> bool:
        """A regression on amounts keeps its straight output, so it cannot join the others."""
        ours, theirs = (self.space.network(each.design).outputs for each in (one, other))
        return [n.activation for n in ours] == [n.activation for n in theirs]

    def row(self, ensemble: Candidates, part: str = "", folds: int = 0) -> LeaderboardRow:
        (truth, weights), answers = self._truth(folds), self._answers(ensemble, folds)
        if not self._is_classes:
            score = NumberScores(truth, answers, weights).score or 0.0
        else:
            score = float(np.average(answers.argmax(1) == truth.argmax(1), weights=weights))
        names = f"Ensemble of {len(ensemble)} networks", ""
        if len(ensemble) == 1:
            names = self.space.shape(ensemble[0].design), self.space.training(ensemble[0])
        return LeaderboardRow(*names, self.error(ensemble, folds), score, tuple(ensemble), part)

    @property
    def _is_classes(self) -> bool:
        return bool(self.space.project.data.encoding.classes)

    def _truth(self, folds: int) -> tuple[Floats, Floats]:
        """With a column for each class, and the rows' weights."""
        parts = [fold.validation for fold in self.space.rows.folds[: folds or None]]
        truth = np.concatenate([each.targets for each in parts])
        if self._is_classes and truth.shape[1] == 1:
            truth = np.column_stack([1 - truth, truth])
        return truth, np.concatenate([each.weights for each in parts])

    def _losses(self, truth: Floats, answers: Floats) -> Floats:
        if self._is_classes:
            return np.asarray(-np.log(np.maximum((truth * answers).sum(axis=1), SMALLEST)))
        return np.asarray(np.square(truth - answers).sum(axis=1))

    def _answers(self, ensemble: Candidates, folds: int) -> Floats:
        used = range(folds or len(self.space.rows.folds))
        parts = [np.concatenate([self.sums[each][fold] for fold in used]) for each in ensemble]
        sums: Floats = np.mean(parts, axis=0)
        if self._is_classes:
            sums = np.column_stack([np.zeros(len(sums)), sums]) if sums.shape[1] == 1 else sums
            odds = np.exp(sums - sums.max(axis=1, keepdims=True))
            return np.asarray(odds / odds.sum(axis=1, keepdims=True))
        network = self.space.network(ensemble[0].design)
        is_power = [neuron.activation is Activation.EXPONENTIAL for neuron in network.outputs]
        values = np.where(is_power, np.exp(sums.clip(-LARGEST_POWER, LARGEST_POWER)), sums)
        return self.space.rows.on_one_scale(network, values)
