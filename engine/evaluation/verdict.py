"""How good a network is on rows that it never saw, beside two baselines, in figures and words."""

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property

import numpy as np

from neuropad.engine.base.arrays import Flags, Ints
from neuropad.engine.base.formatting import counted
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.base.sampling import sampled
from neuropad.engine.data.split import SplitRule
from neuropad.engine.evaluation.baselines import guesses, last_season_of, linear_model
from neuropad.engine.evaluation.cost_scores import CostScores
from neuropad.engine.evaluation.labelled_rows import LabelledRows
from neuropad.engine.evaluation.metrics import ClassScores, NumberScores, Scores, advantage
from neuropad.engine.evaluation.other_use import OtherUse, other_use
from neuropad.engine.evaluation.pitfalls import repeated_test_rows
from neuropad.engine.project.predictor import Predictor
from neuropad.engine.project.problems import problem, require_none
from neuropad.engine.project.project import Project
from neuropad.engine.project.split import clusters_of

FEWEST_TO_JUDGE = 20  # test rows
FEWEST_SUBJECTS = 3
MOST_TRAINING_ROWS = 50_000  # the training score of a larger table is taken on a sample
OVERFITTING_GAP = 0.05  # by which the training score must pass what the test makes likely
DRIFT_RATIO = 9  # in squares: the next stretch may drift three times as far, or a third as far
LEAKAGE = 0.01  # by which repeated rows must raise the score to be worth a word


@dataclass(frozen=True, eq=False)
class Judgement:
    """With no test rows, `test`, `guess` and `linear` are None."""

    targets: tuple[str, ...]
    classes: tuple[str, ...]  # empty for numbers
    cutoff: float
    training: Scores
    rows: Ints  # of the table, as in `test` or else in `training`
    test: Scores | None = None
    guess: Scores | None = None  # of always guessing the commonest class or the average
    linear: Scores | None = None
    rows_name: str = "test row"
    repeated: Flags | None = None  # which test rows are copies of training rows
    validation: Scores | None = None  # if training set rows aside for early stopping
    rule: SplitRule = field(default_factory=SplitRule)
    season: Scores | None = None  # over time, of repeating what happened a season before
    season_name: str = ""
    other: OtherUse | None = None
    is_refitted: bool = False  # whether the network went on to learn from the test rows
    are_later: bool = False  # whether test rows are later than the training rows, or came later

    @property
    def test_rows(self) -> int:
        return len(self.test.weights) if self.test else 0

    @property
    def subjects(self) -> int | None:
        """How many the test rows come from, if they are whole subjects."""
        clusters = self.test.clusters if self.test and self.rule.kind == "group" else None
        return None if clusters is None or not self.rule.group else len(np.unique(clusters))

    @property
    def rows_words(self) -> str:
        """“1,131 test rows from 8 new subjects”."""
        rows, rule = counted(self.test_rows, self.rows_name), self.rule
        if self.subjects:
            return f"{rows} from {counted(self.subjects, 'new subject')} (“{rule.group}”)"
        if rule.kind == "time":
            is_test = self.rows_name == Judgement.rows_name
            return f"{rows} ({rule.test_rows if is_test else 'each fold from its past'})"
        return f"{rows} in whole runs of neighbours" if rule.kind == "group" else rows

    @property
    def likely(self) -> tuple[float, float]:
        """Where the score will lie in use. A test over time saw only one way for it to drift."""
        assert self.test
        low, high = self.test.likely
        if self.rule.kind != "time" or not isinstance(self.test, NumberScores):
            return low, high
        drift = self.test.shared_error
        worst, best = 1 - drift + drift * DRIFT_RATIO, 1 - drift + drift / DRIFT_RATIO
        return 1 - (1 - low) * worst, 1 - (1 - high) * best

    @property
    def guess_name(self) -> str:
        if isinstance(self.guess, ClassScores) and len(set(self.guess.predicted.tolist())) == 1:
            return f"always guessing “{self.classes[self.guess.predicted[0]]}”"
        return "always guessing the " + ("commonest" if self.classes else "average")

    @property
    def is_overfitting(self) -> bool:
        """Later rows may differ from the earlier ones, so a gap to them proves nothing."""
        return self._has_gap and not self.are_later

    @property
    def _has_gap(self) -> bool:
        test, learned = self.test, self.training.score
        if not test or test.score is None or learned is None or self.test_rows < FEWEST_TO_JUDGE:
            return False
        # What holds for other rows of the same subjects was not learned by heart.
        known = self.other.scores.score if self.other and self.rule.kind == "group" else None
        return learned > max(test.likely[1], known or -np.inf) + OVERFITTING_GAP

    @cached_property
    def verdict(self) -> str:
        """One plain sentence, and then whatever else is needed to read it rightly."""
        after = " After this test it learned from the test rows too." * self.is_refitted
        return f"{self._headline}{self._last_season}{self._other_use}{after}"

    @property
    def _headline(self) -> str:
        test, guess, linear, rows = self.test, self.guess, self.linear, self.rows_words
        if not (test and guess and linear):
            return (
                "No rows were kept for a test, so nothing shows how well it does on new ones: "
                f"its {self.training.measure} of {self.training.written(self.training.score)} "
                "is on the rows that it learned from."
            )
        if test.score is None:
            return f"The target does not vary over the {rows}, so they cannot judge the network."
        found = f"{test.measure} is {test.written(test.score)}"
        if len(self.classes) == 2 and self.cutoff != 0.5:
            found = f"at a cut-off of {self.cutoff:.3g}, {found}"
        if self.test_rows < FEWEST_TO_JUDGE:
            return f"Too few rows to judge: {found} on only {rows}, which could well be chance."
        if self.subjects and self.subjects < FEWEST_SUBJECTS:
            return f"Too few subjects to judge: {found} on {rows}, which could well be chance."

        low, high = map(test.written, self.likely)
        over_guess, over_linear = advantage(test, guess), advantage(test, linear)
        if test.written(test.score) == test.written(linear.score):
            over_linear = 0  # a difference too small to be shown is not worth a word
        words = {1: "better than", 0: "not clearly better than", -1: "worse than"}
        guessing, line = self.guess_name, "a linear model"
        if over_guess == over_linear:
            both = f"both {line} and" if over_guess else f"{line} or"
            compared = f"{words[over_guess]} {both} {guessing}"
        else:
            joint = "but" if 1 in (over_guess, over_linear) else "and"
            parts = [f"{words[over_guess]} {guessing}", f"{words[over_linear]} {line}"]
            compared = f", {joint} ".join(parts if over_guess > over_linear else parts[::-1])
        sentence = f"On {rows}, {found} (likely {low} to {high}): {compared}"
        if over_guess < 1 and isinstance(test, ClassScores) and test.ranks_well:
            # With a rare class, accuracy hides a model that is useful at another cut-off.
            sentence += f", though its probabilities do tell the classes apart (AUC {test.auc:.2f})"
        if self._has_gap:
            cause = "it does better on earlier rows" if self.are_later else "it is overfitting"
            learned = test.written(self.training.score)
            sentence += f"; {cause}, with {learned} on the rows that it learned from"
        priced = f" {test.words}" if isinstance(test, CostScores) else ""
        return f"{sentence}.{priced}{self._leakage}"

    @property
    def _last_season(self) -> str:
        test, season = self.test, self.season
        if not (test and season) or season.score is None or advantage(test, season) > 0:
            return ""
        score = test.written(season.score)
        return f" It does not clearly beat {self.season_name} ({score})."

    @property
    def _other_use(self) -> str:
        test, other = self.test, self.other
        if not (test and other) or test.score is None or other.scores.score is None:
            return ""
        only = "only " * (other.scores.score < test.likely[0])
        return f" On {other.name}, {test.measure} is {only}{test.written(other.scores.score)}."

    @property
    def _leakage(self) -> str:
        test, repeated = self.test, self.repeated
        if (
            not test
            or repeated is None
            or not 0 < repeated.sum() <= len(repeated) - FEWEST_TO_JUDGE
        ):
            return ""
        fair = test.on(~repeated).score
        if fair is None or test.score is None or fair > test.score - LEAKAGE:
            return ""
        copies = counted(int(repeated.sum()), "test row repeats", "test rows repeat")
        return f" {copies} a training row exactly; on the others it is {test.written(fair)}."

    def rows_given(self, real: int, said: int) -> list[int]:
        """The table's rows in one cell of the confusion matrix."""
        scores = self.test or self.training
        return list(self.rows[(scores.actual == real) & (scores.predicted == said)].tolist())

    def decided_by(self, predictor: Predictor) -> "Judgement":
        """The same probabilities at that predictor's cut-off, which has the same costs."""
        parts = {
            name: replace(scores, predicted=predictor.decide(scores.probabilities))
            for name in ("training", "validation", "test", "linear")
            if isinstance(scores := getattr(self, name), ClassScores)
        }
        other = self.other
        if other and isinstance(scores := other.scores, ClassScores):
            decided = replace(scores, predicted=predictor.decide(scores.probabilities))
            other = replace(other, scores=decided)
        return replace(self, cutoff=predictor.cutoff, other=other, **parts)  # type: ignore[arg-type]

    def figures(self) -> dict[str, object]:
        """Plain values for JSON. A figure that has no meaning on these rows is None."""
        names = ("test", "guess", "linear", "season", "training", "validation")
        other = self.other
        parts = {name: getattr(self, name) for name in names}
        costs = self.training.costs if isinstance(self.training, CostScores) else None
        judged = self.test and self.test.score is not None
        return {
            "verdict": self.verdict,
            "measure": "cost_saved" if costs else "accuracy" if self.classes else "r2",
            "score": self.test.score if self.test else None,
            "likely": list(self.likely) if self.test and judged else None,
            "test_rows": self.test_rows,
            "split": asdict(self.rule),
            "other_use": other
            and {"name": other.name, "score": other.scores.score, **other.scores.figures()},
            "refitted": self.is_refitted,
            "overfitting": self.is_overfitting,
            "classes": list(self.classes),
            "cutoff": self.cutoff if len(self.classes) == 2 else None,
            "costs": costs and asdict(costs),
            **{name: scores and scores.figures() for name, scores in parts.items()},
        }


def judge(project: Project, report: Report = silent) -> Judgement:
    is_refitted, project = project.is_refitted, project.tested
    require_none(problem(project))
    data, predictor = project.data, project.predictor
    report(0, "Scoring the network")
    seen = sampled(project.split.training, MOST_TRAINING_ROWS)
    checked = sampled(project.split.validation, MOST_TRAINING_ROWS)
    validation = LabelledRows(data, checked).scores(predictor) if len(checked) else None
    training = LabelledRows(data, seen).scores(predictor)
    facts = (predictor.targets, predictor.classes, project.cutoff, training)
    if not len(data.test_rows):
        return Judgement(*facts, rows=seen, validation=validation)
    test = LabelledRows(data, data.test_rows)
    linear = linear_model(project, report)
    season_name, season = last_season_of(project, test.rows)
    return Judgement(
        *facts,
        rows=data.test_rows,
        test=replace(test.scores(predictor), clusters=clusters_of(data, test.rows)),
        guess=test.scores(replace(predictor, cutoff=0.5), guesses(project, len(test.rows))),
        linear=test.scores(predictor, linear.estimates(test.table)),
        repeated=repeated_test_rows(data),
        validation=validation,
        rule=data.rule,
        season=None if season is None else test.scores(predictor, season),
        season_name=season_name,
        other=other_use(project, report),
        is_refitted=is_refitted,
        are_later=data.rule.kind == "time" or project.provenance.has_new_rows,
    )
