"""The second score of a table with subjects, whose model could be asked about known or new ones."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.progress import Report
from neuropad.engine.data.split import USUAL_HOLDOUT, SplitRule
from neuropad.engine.evaluation.labelled_rows import LabelledRows
from neuropad.engine.evaluation.metrics import Scores
from neuropad.engine.project.held_out import can_be_repeated
from neuropad.engine.project.project import Project
from neuropad.engine.project.refit import repeated_on
from neuropad.engine.training.run import Run

NAMES = {
    "random": "known subjects",
    "group": "new subjects",
    "time": "known subjects, later",
}

# A run ends with any edit that would change the answers, and a new cut-off changes none.
_tried: WeakKeyDictionary[Run, tuple[Ints, Floats] | None] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class OtherUse:
    rule: SplitRule
    scores: Scores

    @property
    def name(self) -> str:
        return NAMES[self.rule.kind]


def other_use(project: Project, report: Report) -> OtherUse | None:
    """From a network that is trained in the same way, with other rows set aside."""
    data, rule = project.data, project.data.rule
    if not (rule.group and can_be_repeated(project)):
        return None
    other = replace(
        rule, kind="group" if rule.kind == "time" else "time" if rule.time else "random", reason=""
    )
    if project.run not in _tried:
        _tried[project.run] = _try(project, other, report)
    if not (found := _tried[project.run]):
        return None
    return OtherUse(other, LabelledRows(data, found[0]).scores(project.predictor, found[1]))


def _try(project: Project, rule: SplitRule, report: Report) -> tuple[Ints, Floats] | None:
    data = project.data
    rows, words = np.flatnonzero(data.usable), f"Trying it on {NAMES[rule.kind]}"
    aside = replace(data, rule=rule).set_aside(rows, USUAL_HOLDOUT, project.settings)
    learned, tried = rows[~aside], rows[aside]
    if rule.kind != "group":
        tried = tried[np.isin(data.groups[tried], data.groups[learned])]
    if not len(tried):
        return None
    twin = repeated_on(project, learned, lambda share, _: report(share, words))
    if twin.run.divergence:
        return None
    return tried, twin.predictor.estimates(data.table.iloc[tried])
