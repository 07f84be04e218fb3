"""Pictures of the curves that input neurons show."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from neuropad.engine.base.arrays import Floats
from neuropad.engine.pictures.input_curves import Curve, learned_curves, own_curve
from neuropad.engine.project.project import Project
from neuropad.gui.kit import theme

MARGIN = 0.16  # of a picture's side
MOST_CURVES = 400


@dataclass(frozen=True, eq=False)
class CurvePicture:
    curve: Curve
    image: QImage

    @classmethod
    def of(cls, curve: Curve, colours: theme.Theme, reach: float = 0.0) -> "CurvePicture":
        return cls(curve, _image(curve.heights, 64, 5, colours, reach))

    def enlarged(self, colours: theme.Theme) -> QImage:
        return _image(self.curve.heights, 256, 4, colours)


def own_pictures(project: Project, colours: theme.Theme) -> Mapping[int, CurvePicture]:
    """By the id of each input that has a curve of its own."""
    inputs = project.network.inputs[:MOST_CURVES]
    found = ((n.id, own_curve(project, n.feature)) for n in inputs if n.feature)
    return {each: CurvePicture.of(curve, colours) for each, curve in found if curve}


def learned_pictures(project: Project, colours: theme.Theme) -> Mapping[str, CurvePicture]:
    """By the name of each column that is read through ramps. One that hardly matters lies flat."""
    curves = learned_curves(project)
    reach = max((float(np.ptp(each.heights)) for each in curves.values()), default=0.0)
    return {name: CurvePicture.of(each, colours, reach) for name, each in curves.items()}


def _image(
    heights: Floats, side: int, width: float, colours: theme.Theme, reach: float = 0.0
) -> QImage:
    """It is as tall as `reach`, or as the curve itself."""
    heights = np.nan_to_num(heights, posinf=0.0, neginf=0.0)
    middle = (heights.min() + heights.max()) / 2
    up = 0.5 + (heights - middle) / max(float(np.ptp(heights)), reach, 1e-12)
    shares = np.column_stack([np.linspace(0, 1, len(up)), 1 - up])
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(QColor(colours.field))
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(colours.text), width))
        points = side * (MARGIN + (1 - 2 * MARGIN) * shares)
        painter.drawPolyline([QPointF(x, y) for x, y in points.tolist()])
    return image
