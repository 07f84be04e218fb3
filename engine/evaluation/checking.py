"""Checking a model on new rows that hold the true answers: then against now, and what shifted."""

from dataclasses import asdict, dataclass, replace
from math import hypot, sqrt
from zlib import crc32

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Flags, Ints
from neuropad.engine.base.errors import TableError
from neuropad.engine.base.formatting import counted, decimal, percent
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.base.sampling import sampled
from neuropad.engine.cells.columns import Role
from neuropad.engine.cells.text import quoted
from neuropad.engine.data.carry_over import rule_for, unseen_rows
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.drift import Shift, shifts
from neuropad.engine.data.fingerprints import among, cell_hashes, recognised
from neuropad.engine.data.matching import Matching, match_rows
from neuropad.engine.data.split import SplitRule
from neuropad.engine.evaluation.labelled_rows import LabelledRows
from neuropad.engine.evaluation.metrics import SURE, ClassScores, NumberScores, Scores
from neuropad.engine.evaluation.scorecards import scorecard
from neuropad.engine.evaluation.verdict import FEWEST_TO_JUDGE, Judgement, judge
from neuropad.engine.project.check import Change, Check
from neuropad.engine.project.conformal import ranged
from neuropad.engine.project.predictor import Predictor
from neuropad.engine.project.problems import network_problem, require_none
from neuropad.engine.project.project import Project
from neuropad.engine.project.reloading import appended
from neuropad.engine.project.split import clusters_of

MOST_COMPARED = 50_000  # rows on each side, which show any shift that matters
SMALLEST_CHANGE = 0.01  # in a score, to be worth a word
ERROR_GROWTH = 1.05  # likewise, of the errors


@dataclass(frozen=True, eq=False)
class Checked:
    check: Check
    project: Project
    rows: pd.DataFrame  # that were scored
    left_out: int  # rows that the model has learned from

    def figures(self, report: Report = silent) -> dict[str, object]:
        """As `Judgement.figures` for the new rows, with the comparison."""
        if self.rows.empty:
            raise TableError(self.check.verdict)
        has_table = len(self.project.data.training_rows) > 0
        return {
            **_judged(self.project, self.rows, report).figures(),
            "verdict": " ".join(filter(None, [self.check.verdict, self.check.drift])),
            "change": self.check.change,
            "then": judge(self.project.tested, report).figures() if has_table else None,
            "shifted": [asdict(shift) for shift in self.check.shifts or ()],
            "left_out": self.left_out,
            "notes": list(self.check.notes),
        }


def has_answers(project: Project, table: pd.DataFrame) -> bool:
    """Whether some row holds a true answer of the kind that the model gives."""
    targets = project.data.encoding.targets
    return all(each.name in table for each in targets) and bool(_answered(project, table)[1].any())


def check(
    project: Project, table: pd.DataFrame, report: Report = silent, matching: Matching | None = None
) -> Checked:
    """`table` is tidy. Any input that it lacks counts as empty."""
    require_none(network_problem(project))
    data, predictor = project.data, project.predictor
    if absent := [each.name for each in data.encoding.targets if each.name not in table]:
        raise TableError(
            f"To be checked, a model needs the true answers, and this table has no column "
            f"{quoted(absent)}. Its columns are {quoted(table.columns, most=8)}."
        )
    report(0, "Looking for rows that it has learned from")
    matching = matching or match_rows(table, data)
    lost = [name for name in predictor.columns if name not in table]
    table = table.assign(**dict.fromkeys(lost, np.nan))
    given, known = _answered(project, table)
    if not known.any():
        raise TableError(
            f"No row has a value of {quoted(predictor.targets)} that the model could have "
            "answered, so there is nothing to check it on."
        )
    unseen = known & unseen_rows(table, data, matching, project.provenance.departed)
    new = unseen & matching.is_new
    scored = new if new.any() else unseen
    notes = _notes(project, given, known, unseen, scored)
    if lost:
        notes.insert(0, f"The model needs {quoted(lost)}, which had to count as empty.")
    scored, strangers = _of_new_subjects(project, table, scored)
    report(0.5, "Scoring the new rows")
    rows = table[scored]
    then, now = _scores(project.tested, project.tested.data), _scores(project, _bare(data, rows))
    notes += strangers + _coverage(project, rows, now, report)
    report(0.8, "Looking for columns that have shifted")
    shifted = _shifts(project, table[~matching.repeated], lost)
    before, after = (scorecard(each, predictor) if each else None for each in (then, now))
    noun = "new row" if new.any() and not data.table.empty else "row"
    verdict, change = _verdict(then, now, predictor, noun)
    found = Check(verdict, change, before, after, shifted, tuple(notes))
    return Checked(found, project, rows, int((known & ~unseen).sum()))


def check_of_new_rows(
    project: Project, table: pd.DataFrame, report: Report = silent, matching: Matching | None = None
) -> Check | None:
    """If there is a model to check, and the table has answers in rows that it has not met."""
    if project.is_fresh or network_problem(project) or not has_answers(project, table):
        return None
    matching = matching or match_rows(table, project.data)
    if not has_answers(project, table[matching.is_new]):
        return None
    return check(project, table, report, matching).check


def with_check(project: Project, found: Check | None) -> Project:
    """Results leads with it until training goes on."""
    if not (found and found.now and project.has_learned):
        return project
    found = replace(found, answerer=_answerer(project))
    return replace(project, provenance=replace(project.provenance, check=found))


def present_check(project: Project) -> Check | None:
    """The check that it holds, taken again if it has since come to answer otherwise."""
    found, data, predictor = project.provenance.check, project.data, project.predictor
    if not found or found.answerer == _answerer(project):
        return found
    new = data.is_test & recognised(data.table, project.provenance.arrived)
    scored, _ = _of_new_subjects(project, data.table, new)
    then, now = (
        _scores(project, _bare(data, data.table[rows])) if rows.any() else None
        for rows in (data.is_test & ~new, scored)
    )
    if now is None:
        return None
    before, after = (scorecard(each, predictor) if each else None for each in (then, now))
    verdict, change = _verdict(then, now, predictor, "new row")
    return replace(found, verdict=verdict, change=change, then=before, now=after)


def _answerer(project: Project) -> int:
    decision = repr((float(project.cutoff), project.costs, len(project.data.table)))
    return crc32(project.weights.tobytes() + decision.encode())


def _scores(project: Project, data: Dataset) -> Scores | None:
    if not len(rows := data.test_rows):
        return None
    scores = LabelledRows(data, rows).scores(project.predictor)
    return replace(scores, clusters=clusters_of(data, rows))


def _answered(project: Project, table: pd.DataFrame) -> tuple[Flags, Flags]:
    """The rows that have an answer, and those whose answer is one that the model can give."""
    rows = _bare(project.data, table)
    return rows.usable, rows.usable & (rows.labels >= 0 if rows.encoding.classes else True)


def _bare(data: Dataset, table: pd.DataFrame) -> Dataset:
    """The rows by themselves, as test rows. Without their weights, each counts as one."""
    absent = [c.name for c in data.columns if c.role is Role.WEIGHT and c.name not in table]
    table = table.assign(**dict.fromkeys(absent, 1.0)).reset_index(drop=True)
    every = np.ones(len(table), dtype=bool)
    return Dataset(table, data.encoding, every, rule=rule_for(data.rule, table))


def _judged(project: Project, rows: pd.DataFrame, report: Report) -> Judgement:
    """With these as its only test rows, and baselines that learned from the same rows as it did."""
    data, predictor = project.data, project.predictor
    fresh = _bare(data, rows)
    scores = _scores(project, fresh)
    assert scores
    if not len(data.training_rows):
        facts = (predictor.targets, predictor.classes, project.cutoff)
        return Judgement(*facts, training=scores, rows=fresh.test_rows, test=scores)
    learned = replace(data, table=data.table.iloc[data.training_rows])
    table = appended(learned, fresh.table)
    is_test = np.arange(len(table)) >= len(learned.table)
    joined = replace(data, table=table, is_test=is_test, rule=SplitRule())
    return replace(judge(replace(project, data=joined, refit=None), report), test=scores)


def _notes(project: Project, given: Flags, known: Flags, unseen: Flags, scored: Flags) -> list[str]:
    counts = {
        "that it learned from": known & ~unseen,
        "that had already tested it": unseen & ~scored,
        "with no answer": ~given,
        "of a class that it has never met, and so must get wrong": given & ~known,
    }
    notes = [
        f"Left out {counted(int(rows.sum()), 'row')} {why}."
        for why, rows in counts.items()
        if rows.any()
    ]
    if project.data.table.empty:
        notes.append(
            "This model came without its table, so any rows that it learned from count as new, "
            "and columns cannot be compared. Check its project file for that."
        )
    return notes


def _subjects(data: Dataset, table: pd.DataFrame) -> Ints | None:
    rule = data.rule
    if rule.kind != "group" or rule.group not in table:
        return None
    return cell_hashes(table[rule.group], data.encoding[rule.group].column)


def _of_new_subjects(project: Project, table: pd.DataFrame, rows: Flags) -> tuple[Flags, list[str]]:
    """A model that was tested on new subjects would be flattered by more rows of known ones."""
    data = project.data
    now, then = _subjects(data, table), _subjects(data, data.table)
    if now is None or then is None:
        return rows, []
    met = rows & among(now, then[data.training_rows])
    subject = f"a “{data.rule.group}” that it learned from"
    if not met.any():
        return rows, []
    if (rows & ~met).sum() < FEWEST_TO_JUDGE:
        return rows, [f"These rows are of {subject}, which is easier than its test was."]
    scores = _scores(project, _bare(data, table[met]))
    assert scores
    card = scorecard(scores, project.predictor)
    return rows & ~met, [
        f"Scored apart: {counted(card.rows, 'row')} of {subject}, {card.headline}."
    ]


def _coverage(
    project: Project, rows: pd.DataFrame, scores: Scores | None, report: Report
) -> list[str]:
    if not isinstance(scores, NumberScores) or not (predictor := ranged(project, report)).ranges:
        return []
    low, high = predictor.bounds(predictor.read(rows), scores.predicted) or (np.inf, np.inf)
    held = float(((low <= scores.actual) & (scores.actual <= high)).mean())
    return [f"Its {predictor.ranges.name}s held {percent(held)} of the true answers."]


def _shifts(project: Project, table: pd.DataFrame, lost: list[str]) -> tuple[Shift, ...] | None:
    data, predictor = project.data, project.predictor
    if table.empty or not data.usable.any():
        return None
    then = data.table.iloc[sampled(np.flatnonzero(data.usable), MOST_COMPARED)]
    rows = _bare(data, table)
    answered = np.flatnonzero(rows.usable)
    if not len(answered):
        return None
    now = table.iloc[sampled(answered, MOST_COMPARED)]
    expected = {data.rule.group, data.rule.time, *lost}  # to differ, and so no news
    names = [name for name in (*predictor.columns, *predictor.targets) if name not in expected]
    before, after = _subjects(data, then), _subjects(data, now)
    units = None if before is None or after is None else (before, after)
    return tuple(shifts(then, now, [data.encoding[name].column for name in names], units))


def _verdict(
    earlier: Scores | None, later: Scores | None, predictor: Predictor, noun: str
) -> tuple[str, Change]:
    if later is None:
        return "The model has learned from all of these rows, so they cannot test it.", "unknown"
    rows = counted(len(later.weights), noun)
    if later.score is None:
        miss = scorecard(later, predictor).headline
        return f"On {rows}, whose answers do not vary, it has {miss}.", "unknown"
    found = f"{later.measure} is {later.written(later.score)}"
    if len(later.weights) < FEWEST_TO_JUDGE:
        return f"Too few rows to judge: {found} on only {rows}.", "unknown"
    low, high = map(later.written, later.likely)
    sentence = f"On {rows}, {found} (likely {low} to {high})"
    if earlier is None or earlier.score is None:
        return f"{sentence}. There is no earlier test to compare that with.", "unknown"
    sentence += f", against {earlier.written(earlier.score)} on its test rows"
    change = _change(earlier.score, later.score, _reach(earlier), _reach(later))
    if isinstance(earlier, NumberScores) and isinstance(later, NumberScores):
        # R² also falls when the answers merely lie closer together.
        growth = np.mean(np.add(later.rmse, 1e-300) / np.add(earlier.rmse, 1e-300))
        if change != "same" and (growth if change == "worse" else 1 / growth) < ERROR_GROWTH:
            spread = "less" if change == "worse" else "more"
            return f"{sentence}, but only because the answers vary {spread}.", "same"
    if isinstance(earlier, ClassScores) and isinstance(later, ClassScores) and change != "worse":
        before, after = earlier.auc, later.auc
        reaches = _auc_reach(earlier), _auc_reach(later)
        if before is not None and after is not None and _change(before, after, *reaches) == "worse":
            aucs = f"AUC {decimal(after)} against {decimal(before)}"
            return (
                f"{sentence}, but it tells the classes apart worse than it did ({aucs}).",
                "worse",
            )
    words = {"worse": "it has got worse", "better": "it does better", "same": "no clear change"}
    return f"{sentence}: {words[change]}.", change


def _change(then: float, now: float, *reaches: float) -> Change:
    """Scores on different rows are independent, so their margins add as a triangle's sides do."""
    if abs(now - then) <= max(hypot(*reaches), SMALLEST_CHANGE):
        return "same"
    return "better" if now > then else "worse"


def _reach(scores: Scores) -> float:
    low, high = scores.likely
    return (high - low) / 2


def _auc_reach(scores: ClassScores) -> float:
    """Hanley and McNeil's margin, for the rarest class against the rest."""
    auc, counts = scores.auc or 0.5, np.bincount(scores.actual)
    few = int(counts[counts > 0].min())
    many = max(len(scores.actual) - few, 1)
    ours, theirs = auc / (2 - auc) - auc**2, 2 * auc**2 / (1 + auc) - auc**2
    variance = (auc * (1 - auc) + (few - 1) * theirs + (many - 1) * ours) / (few * many)
    return SURE * sqrt(max(variance, 0))
