"""Model selection: a race on the folds ranks the candidates, and picks an ensemble of them.

One design finds how strong the decay should be, and the others take that over. They run on half
of the folds, and only those that would help an ensemble run on the rest.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from threading import Event

from neuropad.engine.base.parallel import on_all_cores, part_of
from neuropad.engine.base.progress import Report
from neuropad.engine.network.graph import MAX_CONNECTIONS, MAX_NEURONS
from neuropad.engine.search.candidates import WEAK, Candidate, Fit, SearchSpace
from neuropad.engine.search.ensemble import member_names
from neuropad.engine.search.leaderboard import DROPPED, Candidates, Leaderboard, LeaderboardRow

MOST_MEMBERS, MOST_ALIKE = 8, 2  # networks in an ensemble, and those of one candidate among them
FIRST_MEMBERS = 3
READABLE = 24  # hidden neurons
WEAKEST, STRONGEST = -9, 3  # strides
SLIGHT, CLEAN, HARD, NOTHING_FOUND = 0.002, 0.1, 0.9, 0.99  # errors

OnLeaderboard = Callable[[list[LeaderboardRow]], object]


class _AcceptedError(Exception):
    """The user will take the best so far."""


class ModelSelection:
    def __init__(self, space: SearchSpace, show: OnLeaderboard | None, accepted: Event) -> None:
        self._space, self._show, self._accepted = space, show, accepted
        self.board = Leaderboard(space)
        self._fits: dict[tuple[Candidate, int], Fit] = {}
        self._shown = 0

    def decide(self, report: Report) -> Candidates:
        """The candidates to average, best first, or none if no candidate found a pattern."""
        report(0, "Preparing the rows")
        if not self._space.rows.folds:
            return []
        with suppress(_AcceptedError):
            self._race(self._best_stride(part_of(report, 0, 0.35)), part_of(report, 0.35, 1))
        best = self._ensemble()
        has_pattern = best and self.board.error(best) <= NOTHING_FOUND
        ensemble = self._smallest_as_good_as(best) if has_pattern else []
        if self._show:
            self._show(self._rows(ensemble) if ensemble else [])
        return ensemble

    def trial(self, candidate: Candidate, fold: int) -> Fit | None:
        return self._fits.get((candidate, fold))

    def _best_stride(self, report: Report) -> int:
        """Downhill from the usual strength, one stride at a time."""
        lead, folds = next(iter(self._space.designs)), range(len(self._space.rows.folds))
        wanted, tried = [0], set[int]()
        while wanted:
            tried.update(wanted)
            stage = part_of(report, 1 - 0.6 ** (len(tried) - 1), 1 - 0.6 ** len(tried))
            self._run([Candidate(lead, each) for each in wanted], folds, stage)
            if self._space.project.settings.decay is not None or not self.board.ranked():
                return 0
            best = self.board.ranked()[0]
            near = (each for each in (best.stride - 1, best.stride + 1) if each not in tried)
            wanted = [each for each in near if WEAKEST <= each <= STRONGEST][:1]
            # Spirals and the like get worse before they get better.
            if not (wanted or self._space.is_table) and self.board.error([best]) > HARD:
                wanted = [each for each in (WEAK, WEAK - 3) if each not in tried]
        return best.stride

    def _race(self, stride: int, report: Report) -> None:
        space, count = self._space, len(self._space.rows.folds)
        is_given = space.project.settings.decay is not None
        # A few rows cost little, and one design's best strength says less about the next one's.
        near = (0,) if space.is_table or is_given else (0, 1, -1)
        rivals = [
            Candidate(design, 0 if is_given else stride - weaker + step)
            for design, weaker in space.designs.items()
            for step in near
        ]
        half = max(count // 2, 1) if space.is_table else count
        self._run(rivals, range(half), part_of(report, 0, 0.6))
        helpful = self._ensemble(half, MOST_MEMBERS + 2) + self.board.ranked(half)[:2]
        small = [
            each for each in self.board.ranked(half) if self._may_stand_alone(each, helpful, half)
        ]
        self._run(dict.fromkeys(helpful + small), range(count), part_of(report, 0.6, 1))

    def _run(self, candidates: Iterable[Candidate], folds: range, report: Report) -> None:
        def watch(share: float, words: str) -> None:
            report(share, words)
            ranked = self.board.ranked() if self._show or self._accepted.is_set() else []
            if self._show and len(ranked) > self._shown:
                self._shown = len(ranked)
                self._show([self.board.row([each]) for each in ranked])
            if ranked and self._accepted.is_set():
                raise _AcceptedError

        jobs = []
        for candidate in candidates:
            sums = self.board.sums.setdefault(candidate, {})
            jobs += [partial(self._try, candidate, fold) for fold in folds if fold not in sums]
        on_all_cores(jobs, watch, "Trying candidates")
        watch(1, "Trying candidates")

    def _try(self, candidate: Candidate, fold: int, report: Report) -> None:
        from neuropad.engine.kernels.evaluate import outputs  # loads Numba

        space, rows = self._space, self._space.rows.folds[fold]
        earlier = self.trial(candidate.strict, fold) if candidate.design.is_relaxed else None
        draw = MOST_MEMBERS + list(self.board.sums).index(candidate) * len(space.rows.folds) + fold
        fit = space.fit(candidate, rows.places.training, rows.training, draw, report, earlier)
        if fit.run.divergence:
            return
        if space.goes_on(candidate.design):
            self._fits[candidate, fold] = fit
        inputs = space.seen_by(candidate.design, rows.validation).inputs
        self.board.sums[candidate][fold] = outputs(
            space.unsquashed(candidate.design), fit.weights, inputs
        )

    def _ensemble(self, folds: int = 0, most: int = MOST_MEMBERS) -> list[Candidate]:
        """Adds whichever candidate helps the average most, in turn (Caruana and others)."""
        board = self.board
        ranked = board.ranked(folds)
        # Among few rows the greedy choice follows noise, so the best few are all in from the start.
        best = ranked[: FIRST_MEMBERS if self._space.hidden is None else 1]
        ensemble = [each for each in best if board.can_join(each, best[0])]
        while ensemble[1:] and not self._fits_limits(ensemble):
            ensemble.pop()
        while ensemble and len(ensemble) < most and self._space.hidden is None:
            others = [
                each
                for each in ranked
                if ensemble.count(each) < MOST_ALIKE
                and board.can_join(each, ensemble[0])
                and self._fits_limits([*ensemble, each])
            ]
            if not others:
                break
            ensemble.append(min(others, key=lambda c: board.errors([*ensemble, c], folds).sum()))
        # A larger ensemble depends less on luck, so its last members go only if they do harm.
        while not folds and any(
            board.beats(ensemble[:k], ensemble) for k in range(1, len(ensemble))
        ):
            ensemble.pop()
        return ensemble

    def _smallest_as_good_as(self, ensemble: Candidates) -> Candidates:
        """People want to see their network, so a large one has to earn its size.

        An ensemble is kept whole or not at all, since a part of one is still too large to read.
        """
        alone = ([each] for each in self.board.ranked() if self._may_stand_alone(each, ensemble))
        choices = [ensemble, *(c for c in alone if not self.board.beats(ensemble, c))]
        return min(choices, key=lambda each: (self._size(each), len(each)))

    def _may_stand_alone(self, candidate: Candidate, ensemble: Candidates, folds: int = 0) -> bool:
        """On a noisy table, a lone network that seems as good was mostly lucky, unless linear."""
        error = self.board.error(
            [c for c in ensemble if self.board.can_join(c, ensemble[0])], folds
        )
        allowed, most = (1.1 * error, READABLE) if error < CLEAN else (error + SLIGHT, 0)
        allowed *= 1.02 if folds else 1  # it has more folds to catch up on
        is_small = self._size([candidate]) <= most and not (candidate.design.ramps and not most)
        return is_small and self.board.error([candidate], folds) <= allowed

    def _rows(self, ensemble: Candidates) -> list[LeaderboardRow]:
        """The winner, those that ran on every fold, and then those that were dropped."""
        board, names = self.board, member_names(len(ensemble))

        def part(candidate: Candidate) -> str:
            own = (name for name, each in zip(names, ensemble, strict=True) if each == candidate)
            return ", ".join(name.split()[-1] if name else "✓" for name in own)

        rows = [board.row(ensemble)] * (len(ensemble) > 1)
        finished = board.ranked()
        rows += [board.row([each], part(each)) for each in finished]
        return rows + [
            board.row([each], DROPPED, 1) for each in board.ranked(1) if each not in finished
        ]

    def _size(self, ensemble: Candidates) -> int:
        return sum(sum(each.design.hidden) for each in ensemble)

    def _fits_limits(self, ensemble: Candidates) -> bool:
        """On a very wide table, the ensemble could pass the limits of a network."""
        networks = [self._space.network(each.design) for each in ensemble]
        ends = len(self._space.rows.inputs) + len(ensemble) * len(networks[0].outputs)
        connections = sum(len(each.connections) for each in networks)
        return self._size(ensemble) + ends <= MAX_NEURONS and connections <= MAX_CONNECTIONS
