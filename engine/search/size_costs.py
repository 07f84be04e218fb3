"""What each size of a simplified network costs in score."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.formatting import decimal, percent
from neuropad.engine.base.parallel import part_of
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.base.sampling import sampled
from neuropad.engine.evaluation.labelled_rows import LabelledRows
from neuropad.engine.evaluation.metrics import ClassScores, NumberScores
from neuropad.engine.project.project import Project
from neuropad.engine.search.simplify import Teacher

SIZES = (32, 16, 8, 4, 2, 0)
MOST_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class SizeCost:
    project: Project  # as it was tested; `simplify.in_place_of` adds any refit
    size: int  # that it was allowed
    score: float | None  # as `measure_of` names it
    change: float | None  # from the score of the whole model
    agreement: float  # with the whole model: the share of like classes, or the R² of its numbers

    @property
    def neurons(self) -> int:
        return len(self.project.network.hidden)

    @property
    def cells(self) -> tuple[str, str, str, str]:
        """Under `headings`."""
        change = "–" if self.change is None else f"{round(self.change, 3) + 0:+.3f}"
        score = "–" if self.score is None else decimal(self.score)
        return f"{self.neurons:,}", score, change.replace("-", "−"), percent(self.agreement)


def measure_of(project: Project) -> str:
    """AUC depends on no cut-off, and moves when accuracy is too coarse to."""
    rows = "Test" if len(project.tested.data.test_rows) else "Training"
    return f"{rows} {'AUC' if project.predictor.classes else 'R²'}"


def headings(project: Project) -> tuple[str, str, str, str]:
    return "Hidden neurons", measure_of(project), "Change", "Agreement"


def size_costs(
    project: Project,
    sizes: Sequence[int] = SIZES,
    report: Report = silent,
    on_each: Callable[[list[SizeCost]], object] | None = None,
) -> list[SizeCost]:
    """The model itself, and then each of the sizes that is smaller. Test rows only score them."""
    project = project.tested
    teacher, data = Teacher(project), project.data
    pupils = sorted(set(map(teacher.checked, sizes)) - {len(project.network.hidden)}, reverse=True)
    chosen = data.test_rows if len(data.test_rows) else data.training_rows
    rows = LabelledRows(data, sampled(chosen, MOST_ROWS))
    theirs = project.predictor.estimates(rows.table)
    whole = _score(rows, project, theirs)
    found = [SizeCost(project, len(project.network.hidden), whole, None, 1.0)]
    for done, size in enumerate(pupils):
        if on_each:
            on_each(list(found))
        pupil = teacher.pupil(size, part_of(report, done / len(pupils), (done + 1) / len(pupils)))
        ours = pupil.predictor.estimates(rows.table)
        score = _score(rows, pupil, ours)
        change = None if score is None or whole is None else score - whole
        found = listed(
            found, SizeCost(pupil, size, score, change, _agreement(project, ours, theirs))
        )
    return found


def listed(found: list[SizeCost], new: SizeCost) -> list[SizeCost]:
    """Largest first. Without their dead neurons two can be of one size. The closer stays."""
    alike = [each for each in found if each.neurons == new.neurons]
    best = replace(max([new, *alike], key=lambda each: each.agreement), size=new.size)
    others = (each for each in found if each not in alike)
    return sorted([*others, best], key=lambda each: -each.neurons)


def _score(rows: LabelledRows, project: Project, estimates: Floats) -> float | None:
    scores = rows.scores(project.predictor, estimates)
    return scores.auc if isinstance(scores, ClassScores) else scores.score


def _agreement(project: Project, ours: Floats, theirs: Floats) -> float:
    if project.predictor.classes:
        return float(np.mean(project.predictor.decide(ours) == project.predictor.decide(theirs)))
    explained = NumberScores(theirs, ours, np.ones(len(ours))).score
    return 1.0 if explained is None else max(explained, 0.0)
