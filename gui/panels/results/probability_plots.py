"""The gains chart and the calibration curve, laid out in the background."""

import numpy as np

from neuropad.engine.base.formatting import number, shortened
from neuropad.engine.evaluation.calibration import Calibration
from neuropad.engine.evaluation.gains import STEPS, Gains
from neuropad.gui.kit.theme import Theme
from neuropad.gui.panels.results.score_plots import diagonal
from neuropad.gui.plotting.figure import Figure, whole_percent
from neuropad.gui.plotting.layers import Marks, Strokes, joined
from neuropad.gui.plotting.legend import Entry

PERCENTS = (whole_percent, whole_percent)


def gains_figure(gains: Gains, colours: Theme) -> Figure:
    def describe(point: int) -> str:
        taken, found = STEPS[point], gains.found[point]
        lift = f"\n{number(found / taken, 2)} times as many as by chance" if taken else ""
        return f"The likeliest {taken:.0%} of rows\nhold {found:.0%} of “{gains.name}”{lift}"

    return Figure(
        ("Rows taken, likeliest first", f"“{shortened(gains.name, 10)}” found"),
        layers=[
            diagonal((0, 1), colours),
            Strokes(joined(gains.perfect), colours.muted),
            Strokes(joined(gains.curve), colours.positive, 2),
            Marks(np.array([gains.chosen]), (("dot", colours.text),), 4.5),
        ],
        legend=[
            Entry("network", colours.positive),
            Entry("perfect", colours.muted),
            Entry("chance", colours.muted, "dash"),
            Entry("cut-off", colours.text, "dot"),
        ],
        wordings=PERCENTS,
        places=gains.curve,
        describe=describe,
    )


def calibration_figure(calibration: Calibration, colours: Theme) -> Figure:
    said, places = calibration.said, np.column_stack([calibration.said, calibration.happened])
    whiskers = np.stack([np.column_stack([said, end]) for end in calibration.likely], axis=1)
    ink = colours.negative if calibration.is_off else colours.positive

    def describe(point: int) -> str:
        return (
            f"{number(round(calibration.rows[point]))} rows were given {said[point]:.1%}\n"
            f"It came true for {calibration.happened[point]:.1%}"
        )

    return Figure(
        (f"Probability given to {shortened(calibration.event, 20)}", "Came true"),
        layers=[
            diagonal((0, 1), colours),
            Strokes(whiskers, ink, 1.5, 0.45),
            Strokes(joined(places), ink, 1.5),
            Marks(places, (("dot", ink),), 3.6),
        ],
        legend=[
            Entry(f"network: {calibration.summary}", ink, "dot"),
            Entry("perfect", colours.muted, "dash"),
        ],
        wordings=PERCENTS,
        places=places,
        describe=describe,
    )
