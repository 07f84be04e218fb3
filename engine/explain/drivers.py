"""Which way a column pushes the answer, in a sentence."""

from collections.abc import Callable
from functools import partial

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.formatting import listed, percent
from neuropad.engine.cells.text import quoted
from neuropad.engine.explain.importance import MOST_CATEGORIES, Effect, effect
from neuropad.engine.project.amounts import amount, class_name
from neuropad.engine.project.contributions import class_of_interest
from neuropad.engine.project.project import Project
from neuropad.engine.surfaces.axes import space_of

TURN = 0.2  # of a curve's whole height; a smaller step back is not mentioned
FLAT = 0.01  # of the target's spread
NAMED_WORDS = 3


def direction(project: Project, column: str, shown: int | None = None) -> str:
    """Such as “Higher tenure lowers the probability of “Yes”: from 48.0% at 1 to 9.1% at 72.”

    `shown` is the place of a class or a target. By default it is the class of interest, or of more
    than two the one that the column moves most, or the first target.
    """
    return direction_of(project, effect(project, column), shown)


def direction_of(project: Project, found: Effect, shown: int | None = None) -> str:
    predictor, column = project.predictor, found.column
    classes, encoding = predictor.classes, predictor.encoding
    means = found.mean
    if not len(means):
        return ""
    if shown is None:
        is_open = len(classes) > 2
        shown = int(np.ptp(means, axis=0).argmax()) if is_open else class_of_interest(project)
    written: Callable[[float], str]
    if classes:
        subject, written = f"the probability of “{class_name(encoding, shown)}”", percent
    else:
        subject = predictor.targets[shown]
        written = partial(amount, encoding, subject)
    least = FLAT * encoding.summaries[predictor.answering.features[shown]].spread
    curve = means[:, shown]
    if np.ptp(curve) <= least:
        return f"On average, {column} hardly moves {subject}."
    if encoding[column].words:
        return _of_words(subject, found.values.tolist(), curve - curve[0], least)
    dimension = space_of(project.data).dimensions[column]
    if dimension.names:
        low, high = (
            f"{quoted([found.values.iloc[at] or '(empty)'])} ({written(curve[at])})"
            for at in (int(curve.argmin()), int(curve.argmax()))
        )
        among = (
            "Of the commonest"
            if len(curve) == MOST_CATEGORIES < len(encoding[column].categories)
            else "On average"
        )
        return f"{among}, {subject} is highest for {high} and lowest for {low}."
    places = dimension.places(found.values.to_frame(column))

    def point(at: int | np.intp) -> str:
        where = "on" if dimension.is_date else "at"
        return f"{written(curve[at])} {where} {dimension.words(places[at])}"

    allowed = TURN * np.ptp(curve)
    if sign := _steady_sign(curve, allowed):
        verb = "raises" if sign > 0 else "lowers"
        more = "A later" if dimension.is_date else "Higher"
        return f"{more} {column} {verb} {subject}: from {point(0)} to {point(-1)}."
    for sign, turn in ((1, curve.argmax()), (-1, curve.argmin())):
        before, after = (_steady_sign(part, allowed) for part in (curve[: turn + 1], curve[turn:]))
        if (before, after) == (sign, -sign):
            ways = "rises and then falls" if sign > 0 else "falls and then rises"
            steps = f"from {point(0)} to {point(turn)}, and to {point(-1)}"
            return f"With {column}, {subject} {ways}: {steps}."
    ends = f"{point(curve.argmin())} and {point(curve.argmax())}"
    return f"With {column}, {subject} goes up and down, between {ends}."


def _steady_sign(curve: Floats, allowed: float) -> int:
    """1 if it rises and −1 if it falls, never stepping back by more than is allowed; else 0."""
    sign = int(np.sign(curve[-1] - curve[0]))
    steps_back = np.maximum.accumulate(sign * curve) - sign * curve
    return sign if steps_back.max() <= allowed else 0


def _of_words(subject: str, words: list[str], changes: Floats, least: float) -> str:
    parts = []
    for verb, sizes in (("raised", changes), ("lowered", -changes)):
        first = np.argsort(-sizes, kind="stable")[:NAMED_WORDS]
        if named := [f"“{words[at]}”" for at in first if sizes[at] > least / 2]:
            parts.append(f"{verb} most by {listed(named)}")
    return f"Of single words, {subject} is {', and '.join(parts)}."
