"""Model selection: cross-validation ranks the candidates, and picks an ensemble of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.formatting import counted
from neuropad.engine.base.parallel import on_all_cores, part_of
from neuropad.engine.base.progress import Report
from neuropad.engine.base.sampling import sampled
from neuropad.engine.evaluation.cross_validation import Fold, folds_of
from neuropad.engine.evaluation.metrics import NumberScores, is_clear
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import MAX_CONNECTIONS, MAX_NEURONS
from neuropad.engine.search.candidates import WEAK_STRENGTHS, Candidate, SearchSpace
from neuropad.engine.search.ensemble import member_names
from neuropad.engine.training.trials import FOLDS

MOST_MEMBERS, MOST_HIDDEN = 8, 400  # networks in an ensemble, and their hidden neurons in all
READABLE = 24  # hidden neurons
MOST_ROWS = 40_000  # that a candidate learns from, or is checked on
# Rows times parameters, over all candidates and folds. Past it, fewer folds are used.
MOST_WORK = 2.5e8
SLIGHT, CLEAN, HARD, NOTHING_FOUND = 0.002, 0.1, 0.9, 0.98  # errors


@dataclass(frozen=True)
class LeaderboardRow:
    """A line of the leaderboard."""

    network: str
    training: str
    error: float  # squared, on rows left out, where always guessing the average makes 1
    score: float  # accuracy or R² on those rows
    candidates: tuple[Candidate, ...]  # one, or those of the ensemble
    part: str = ""  # that it has in the winner


Leaderboard = Callable[[list[LeaderboardRow]], object]


class ModelSelection:
    def __init__(self, space: SearchSpace, show: Leaderboard, report: Report) -> None:
        self._space, self._show, self._report = space, show, report
        self._is_classes = bool(space.project.data.encoding.classes)
        # What each candidate's outputs sum to on unseen rows.
        self._sums: dict[Candidate, Floats] = {}
        self._entries: dict[Candidate, LeaderboardRow] = {}
        self.tried: list[Candidate] = []

        report(0, "Preparing the rows")
        self._candidates = space.candidates(space.strengths, part_of(report, 0, 0))
        self._candidates += space.with_l1(self._candidates)
        rows = min(len(space.project.data.training_rows), MOST_ROWS)
        work = rows * sum(len(each.network.parameters) for each in self._candidates)
        self._folds = [
            Fold(sampled(fold.training, MOST_ROWS), sampled(fold.validation, MOST_ROWS))
            for fold in folds_of(space.project, FOLDS)[: max(int(MOST_WORK / work), 1)]
        ]
        self._rows = [space.encoded(fold) for fold in self._folds]
        self._truth = np.concatenate([validation.targets for _, validation in self._rows])
        self._weights = np.concatenate([validation.weights for _, validation in self._rows])

    @property
    def ranked(self) -> list[Candidate]:
        finished = [candidate for candidate in self.tried if candidate in self._entries]
        return sorted(finished, key=lambda candidate: self._entries[candidate].error)

    def decide(self) -> list[Candidate]:
        """The candidates to average, best first, or none if no candidate found a pattern."""
        self._run(self._candidates, part_of(self._report, 0, 0.85))
        ensemble, trusted = self._ensemble(), self.ranked
        if ensemble and self._may_want_less_decay():
            weak = self._space.candidates(WEAK_STRENGTHS, part_of(self._report, 0.85, 0.85))
            self._run(weak, part_of(self._report, 0.85, 1))
            # So little decay is a risk, which a row or two of luck must not decide.
            if self._beats(bolder := self._ensemble(), ensemble):
                ensemble, trusted = bolder, self.ranked
        if not ensemble or self._entries[ensemble[0]].error > NOTHING_FOUND:
            self._show([])
            return []

        ensemble = self._smallest_as_good_as(ensemble, trusted)
        parts = {
            each: name or "✓"
            for each, name in zip(ensemble, member_names(len(ensemble)), strict=True)
        }
        board = [replace(self._entries[each], part=parts.get(each, "")) for each in self.ranked]
        if len(ensemble) > 1:
            board.insert(0, self._entry(f"Ensemble of {len(ensemble)} networks", "", ensemble))
        self._show(board)
        return ensemble

    def _may_want_less_decay(self) -> bool:
        """A clean pattern does, and a hard one may show only then."""
        best = min(self.ranked, key=lambda each: bool(each.l1_strength))  # the first with no L1
        if self._space.is_large or best.strength is None:
            return False
        return best.strength == min(self._space.strengths) or self._entries[best].error > HARD

    def _run(self, candidates: list[Candidate], report: Report) -> None:
        shown = len(self._entries)

        def watch(share: float, words: str) -> None:
            nonlocal shown
            report(share, words)
            if len(self._entries) > shown:
                shown = len(self._entries)
                self._show([self._entries[candidate] for candidate in self.ranked])

        jobs = [partial(self._try, each, len(self.tried) + k) for k, each in enumerate(candidates)]
        self.tried += candidates
        on_all_cores(jobs, watch, f"Trying {counted(len(self.tried), 'candidate')}")
        watch(1, "Choosing")

    def _try(self, candidate: Candidate, number: int, report: Report) -> None:
        from neuropad.engine.kernels.evaluate import outputs  # loads Numba

        ends = [neuron.id for neuron in candidate.network.outputs]
        unsquashed = candidate.network.change(ends, activation=Activation.LINEAR)
        found, count = [], len(self._folds)
        for done, fold in enumerate(self._folds):
            draw = MOST_MEMBERS + number * count + done  # the lowest draws are the winner's
            note = part_of(report, done / count, (done + 1) / count)
            training, validation = self._rows[done]
            trainer = self._space.train(candidate, fold.training, training, draw, note)
            if trainer.run.divergence:
                return
            inputs = self._space.read_by(candidate.network, validation).inputs
            found.append(outputs(unsquashed, trainer.weights, inputs))
        self._sums[candidate] = np.concatenate(found)
        self._entries[candidate] = self._entry(candidate.shape, candidate.training, [candidate])

    def _ensemble(self) -> list[Candidate]:
        """Adds whichever other candidate helps the average most, in turn (Caruana and others)."""
        ensemble, others = self.ranked[:1], self.ranked[1:]
        while others and len(ensemble) < MOST_MEMBERS and self._space.hidden is None:
            best = min(others, key=lambda each: self._errors([*ensemble, each]).sum())
            if not _fits([*ensemble, best]):
                break
            ensemble.append(best)
            others.remove(best)
        # A larger ensemble depends less on luck, so its last members go only if they do harm.
        while any(self._beats(ensemble[:size], ensemble) for size in range(1, len(ensemble))):
            ensemble.pop()
        return ensemble

    def _smallest_as_good_as(
        self, ensemble: list[Candidate], others: list[Candidate]
    ) -> list[Candidate]:
        """People want to see their network, so a large one has to earn its size.

        On a noisy table, a lone network that seems as good was mostly lucky, unless it is linear.
        An ensemble is kept whole or not at all, since a part of one is still too large to read.
        """
        error = self._error(ensemble)
        allowed, most = (1.1 * error, READABLE) if error < CLEAN else (error + SLIGHT, 0)
        small = (each for each in others if _size([each]) <= most)
        alone = ([each] for each in small if self._entries[each].error <= allowed)
        return min(
            [ensemble, *(each for each in alone if not self._beats(ensemble, each))], key=_size
        )

    def _beats(self, ours: list[Candidate], theirs: list[Candidate]) -> bool:
        return is_clear(self._errors(theirs) - self._errors(ours))

    def _entry(self, network: str, training: str, ensemble: list[Candidate]) -> LeaderboardRow:
        truth, weights, answers = (
            self._truth,
            self._weights,
            self._answers(ensemble),
        )
        if not self._is_classes:
            score = NumberScores(truth, answers, weights).score or 0.0
        elif truth.shape[1] == 1:
            score = float(np.average((answers[:, 0] >= 0.5) == truth[:, 0], weights=weights))
        else:
            score = float(np.average(answers.argmax(1) == truth.argmax(1), weights=weights))
        return LeaderboardRow(network, training, self._error(ensemble), score, tuple(ensemble))

    def _error(self, ensemble: list[Candidate]) -> float:
        truth, weights = self._truth, self._weights
        of_guessing = np.square(truth - np.average(truth, 0, weights)).sum(axis=1) @ weights
        return float(self._errors(ensemble).sum() / (of_guessing or 1))

    def _errors(self, ensemble: list[Candidate]) -> Floats:
        """Each row's squared error. For classes it is that of the probabilities (Brier's score)."""
        misses = self._truth - self._answers(ensemble)
        return np.asarray(np.square(misses).sum(axis=1) * self._weights)

    def _answers(self, ensemble: list[Candidate]) -> Floats:
        sums: Floats = np.mean([self._sums[each] for each in ensemble], axis=0)
        if not self._is_classes:
            return sums
        rivals = np.column_stack([sums, np.zeros(len(sums))]) if sums.shape[1] == 1 else sums
        return np.asarray(np.exp(sums - np.logaddexp.reduce(rivals, axis=1, keepdims=True)))


def _fits(ensemble: list[Candidate]) -> bool:
    """On a very wide table, the ensemble could pass the limits of a network."""
    hidden, first = _size(ensemble), ensemble[0].network
    return (
        hidden <= min(MOST_HIDDEN, MAX_NEURONS - len(first.inputs + first.outputs))
        and sum(len(each.network.connections) for each in ensemble) <= MAX_CONNECTIONS
    )


def _size(ensemble: list[Candidate]) -> int:
    return sum(len(each.network.hidden) for each in ensemble)
