"""Showing which connections are tied."""

from itertools import starmap

import numpy as np
from PySide6.QtCore import QPointF

from neuropad.engine.base.arrays import Ints
from neuropad.engine.network.naming import tie_name
from neuropad.engine.pictures.geometry import along
from neuropad.engine.pictures.wires import MOST_MARKED
from neuropad.gui.canvas.connections import TAG_SHARES
from neuropad.gui.canvas.diagram import Diagram
from neuropad.gui.canvas.paint_context import PaintContext


def mates(diagram: Diagram, places: Ints) -> Ints:
    """The other wires that are tied to these."""
    leaders, tied = diagram.network.leaders, diagram.wires.tied
    return np.setdiff1d(tied[np.isin(leaders[tied], leaders[np.intersect1d(places, tied)])], places)


def paint_marks(frame: PaintContext, places: Ints) -> None:
    """Each of a few tied wires wears its tie's letter."""
    diagram = frame.diagram
    if not 0 < len(tied := np.intersect1d(places, diagram.wires.tied)) <= MOST_MARKED:
        return
    spots = along(frame.camera.points(diagram.controls(tied)), 1 - TAG_SHARES).tolist()
    for place, points in zip(tied.tolist(), spots, strict=True):
        text = f"= {tie_name(diagram.network, place)}"
        if rect := frame.free_rect(text, starmap(QPointF, points), 9.5):
            frame.tag(rect, text, frame.colours.text, 9.5, solid=True)
