"""How a range looks in every plot."""

import numpy as np
from PySide6.QtGui import QColor

from neuropad.engine.base.arrays import Floats
from neuropad.engine.project.ranges import Bounds
from neuropad.gui.kit.theme import Theme
from neuropad.gui.plotting.layers import Band, Layer, Strokes
from neuropad.gui.plotting.legend import Entry


def range_bars(across: Floats, low: Floats, high: Floats, colours: Theme) -> Layer:
    ends = [np.column_stack([across, each]) for each in (low, high)]
    return Strokes(np.stack(ends, axis=1), _ink(colours), 2 if len(across) < 700 else 1)


def range_band(across: Floats, bounds: Bounds, colours: Theme) -> Layer:
    return Band(across, bounds.low, bounds.high, _ink(colours))


def range_entry(bounds: Bounds, colours: Theme) -> Entry:
    return Entry(bounds.name, _ink(colours), "box")


def _ink(colours: Theme) -> str:
    """Opaque, or the bars would add up to the colour of the dots."""
    ink, paper = (np.array(QColor(each).getRgbF()) for each in (colours.positive, colours.panel))
    return QColor.fromRgbF(*(0.25 * ink + 0.75 * paper)).name()
