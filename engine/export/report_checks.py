"""The parts of the report that say how far to believe each answer: ranges, gains, calibration."""

from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.colours import MUTED, POSITIVE, RULE
from neuropad.engine.base.formatting import counted
from neuropad.engine.base.progress import Report
from neuropad.engine.evaluation.bounds import bounds_of, width_words
from neuropad.engine.evaluation.probability_checks import calibration_of, gains_of
from neuropad.engine.evaluation.verdict import Judgement
from neuropad.engine.pictures.charts import share_chart
from neuropad.engine.pictures.render import markup
from neuropad.engine.project.conformal import ranged, why_no_ranges
from neuropad.engine.project.project import Project

DIAGONAL = np.array([[0.0, 0.0], [1.0, 1.0]])


@dataclass(frozen=True)
class Chart:
    picture: Markup
    caption: str


def probability_charts(project: Project, judgement: Judgement) -> list[Chart]:
    charts = []
    if gains := gains_of(project, judgement):
        curves = {
            "network": (gains.curve, POSITIVE),
            "perfect": (gains.perfect, MUTED),
            "chance": (DIAGONAL, RULE),
        }
        names = ("rows taken, likeliest first", f"“{gains.name}” found")
        charts.append(
            _chart(
                curves,
                np.array([gains.chosen]),
                names,
                f"Gains, with a dot at the cut-off. {gains.words}",
            )
        )
    if calibration := calibration_of(project, judgement):
        places = np.column_stack([calibration.said, calibration.happened])
        curves = {"network": (places, POSITIVE), "perfect": (DIAGONAL, RULE)}
        names = (f"probability given to {calibration.event}", "came true")
        charts.append(_chart(curves, places, names, f"Calibration. {calibration.words}"))
    return charts


def range_lines(project: Project, judgement: Judgement, report: Report) -> list[str]:
    """Paragraphs about the ranges of a model of numbers."""
    if judgement.classes:
        return []
    if not (ranges := ranged(project, report).ranges):
        return [why_no_ranges(project)]
    lines = [
        f"Each prediction comes with a {ranges.name}, which should hold the true value for that "
        "share of new rows. It is wider where the model is less sure, and was learned from the "
        f"errors on {counted(ranges.rows, 'row')}, each made by a network that had not seen it."
    ]
    for place, target in enumerate(judgement.targets):
        if bounds := bounds_of(project, judgement, place, report):
            named = f"{target}: " * (len(judgement.targets) > 1)
            lines.append(named + width_words(project, bounds, place))
    return lines


def _chart(
    curves: dict[str, tuple[Floats, str]], dots: Floats, names: tuple[str, str], caption: str
) -> Chart:
    return Chart(Markup(markup(share_chart(curves, dots, names, 420, 320))), caption)
