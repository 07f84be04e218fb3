"""A judgement's calibration and gains, about the class that the user is looking for."""

from neuropad.engine.evaluation.calibration import Calibration
from neuropad.engine.evaluation.gains import Gains
from neuropad.engine.evaluation.metrics import ClassScores
from neuropad.engine.evaluation.verdict import Judgement
from neuropad.engine.project.contributions import class_of_interest
from neuropad.engine.project.project import Project


def calibration_of(project: Project, judgement: Judgement) -> Calibration | None:
    scores = judgement.test or judgement.training
    if not isinstance(scores, ClassScores):
        return None
    return Calibration.of(scores, judgement.classes, class_of_interest(project))


def gains_of(project: Project, judgement: Judgement) -> Gains | None:
    scores = judgement.test or judgement.training
    if not isinstance(scores, ClassScores):
        return None
    return Gains.of(scores, judgement.classes, class_of_interest(project))
