"""Each row's top reasons: the cells that move its answer furthest from the average row's."""

from collections.abc import Callable
from functools import partial
from numbers import Integral

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.errors import NetworkError, SettingError
from neuropad.engine.base.formatting import listed, shortened
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.cells.text import cell_text
from neuropad.engine.data.encoding import TableValues
from neuropad.engine.data.features import FeatureKind
from neuropad.engine.project.amounts import amount, class_name, points
from neuropad.engine.project.contributions import class_of_interest, contributions
from neuropad.engine.project.problems import data_problem
from neuropad.engine.project.project import Project
from neuropad.engine.scoring.pixel_reasons import PARTS, part_pushes, reads_only_pixels

Wording = Callable[[int], str]  # of a cause, for each row
USUAL_REASONS = 3
WALKS = 16
LONGEST_VALUE = 40
NAMED_WORDS = 4
SMALLEST_SHARE = 0.01  # of a row's strongest push; a smaller one is no reason


def require_reasons(project: Project, count: int) -> None:
    if isinstance(count, bool) or not isinstance(count, Integral) or count < 0:
        raise SettingError(f"Say how many reasons a row gets, such as 3, and not “{count}”.")
    if count and project.data.encoding.is_autoencoder:
        raise NetworkError("An autoencoder gives its inputs back, so it has no reasons to give.")
    if count and data_problem(project):
        raise NetworkError(
            "Reasons compare a row with the training rows, and this model came without them. "
            "Use its project file."
        )


def top_reasons(
    project: Project,
    table: pd.DataFrame,
    written: pd.DataFrame,
    count: int,
    report: Report = silent,
) -> pd.DataFrame:
    """The columns `reason 1` and so on, with cells such as “tenure = 2 (+14.1 points to Yes)”.

    `written` has the same rows, with their cells as they are to be quoted.
    """
    require_reasons(project, count)
    predictor = project.predictor
    if not count:
        return pd.DataFrame(index=table.index)
    classes, targets, rows = predictor.classes, predictor.targets, np.arange(len(table))
    if reads_only_pixels(predictor):

        def causes(shown: Ints) -> tuple[Floats, list[Wording]]:
            pushes, inks = part_pushes(predictor, table, shown, report)
            return pushes, [*map(_ink_wording, PARTS, inks.T)]

    else:
        found, values = contributions(project, table, WALKS, report), predictor.read(table)

        def causes(shown: Ints) -> tuple[Floats, list[Wording]]:
            wordings = [_wording(values, written, name) for name in found.columns]
            return found.pushes[rows, :, shown], wordings

    def in_words(about: Ints, size: Callable[[int, float], str]) -> list[list[str]]:
        pushes, wordings = causes(about)
        order = np.argsort(-np.abs(pushes), axis=1, kind="stable")[:, :count]
        strongest = np.take_along_axis(pushes, order, axis=1)
        matters = np.abs(strongest) > SMALLEST_SHARE * np.abs(strongest[:, :1])
        return [
            [
                f"{wordings[at](row)} ({size(row, push)})" if shown else ""
                for row, (at, push, shown) in enumerate(
                    zip(*(e.tolist() for e in each), strict=True)
                )
            ]
            for each in zip(order.T, strongest.T, matters.T, strict=True)
        ]

    if classes:
        about = np.full(len(table), class_of_interest(project))
        if len(classes) > 2:
            about = predictor.decide(predictor.estimates(table))
        names = [class_name(predictor.encoding, place) for place in range(len(classes))]
        texts = {
            "": in_words(
                about,
                lambda row, push: f"{points(push)} points to {names[about[row]]}",
            )
        }
    else:

        def sized(target: str, _: int, push: float) -> str:
            return amount(predictor.encoding, target, push, signed=True)

        texts = {
            f" for {target}" * (len(targets) > 1): in_words(
                np.full(len(table), place), partial(sized, target)
            )
            for place, target in enumerate(targets)
        }
    named = {
        f"reason {place}{whose}": pd.array(words, "str")
        for whose, each in texts.items()
        for place, words in enumerate(each, start=1)
    }
    return pd.DataFrame(named, index=table.index)


def _ink_wording(part: str, inks: Floats) -> Wording:
    return lambda row: f"{'much' if inks[row] > 0 else 'little'} ink {part}"


def _wording(values: TableValues, written: pd.DataFrame, name: str) -> Wording:
    """How a row's cell is quoted. Of a text, only the words that the network reads count."""
    coding = values.encoding[name]
    if not coding.words:
        cells = np.asarray(written[name], dtype=object)
        return lambda row: f"{name} = {_value(cells[row])}"
    words = [each for each in coding.features if each.kind is FeatureKind.WORD]
    has = np.column_stack([values.features([each]) > 0 for each in words])

    def quote(row: int) -> str:
        found = [f"“{words[at].detail}”" for at in np.flatnonzero(has[row])[:NAMED_WORDS]]
        return f"{name} has {listed(found) or 'no telling word'}"

    return quote


def _value(cell: object) -> str:
    text = f"{cell:.10g}" if isinstance(cell, float) and np.isfinite(cell) else cell_text(cell)
    return shortened(" ".join(text.split()), LONGEST_VALUE) or "(empty)"
