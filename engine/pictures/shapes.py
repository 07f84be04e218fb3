"""A picture as plain shapes, for the SVG, PNG, PDF and GIF writers alike. Lengths are pixels."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from PIL import Image

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.colours import INK, PAPER, RULE
from neuropad.engine.pictures.geometry import along


@dataclass(frozen=True, eq=False)
class Line:
    points: Floats  # (points, 2)
    colour: str
    width: float = 1.0
    curved: bool = False  # the four points are those of a Bézier curve
    fill: str | None = None  # for a line that ends where it starts

    @property
    def traced(self) -> Floats:
        return along(self.points, np.linspace(0, 1, 25)) if self.curved else self.points


@dataclass(frozen=True, eq=False)
class Box:
    """Centred on (x, y). A radius of half its size makes it a circle."""

    x: float
    y: float
    width: float
    height: float
    radius: float = 0.0
    fill: str = PAPER
    edge: str = INK
    line: float = 1.0
    image: Image.Image | None = None  # fills it

    @property
    def corner(self) -> tuple[float, float]:
        return self.x - self.width / 2, self.y - self.height / 2


@dataclass(frozen=True)
class Text:
    """One line, whose middle is at height y."""

    x: float
    y: float
    words: str
    size: float = 13.0
    colour: str = INK
    anchor: Literal["start", "middle", "end"] = "middle"
    bold: bool = False

    def left(self, width: float) -> float:
        """Where it starts, if it is so wide."""
        return self.x - width * {"start": 0, "middle": 0.5, "end": 1}[self.anchor]

    @property
    def baseline(self) -> float:
        return self.y + 0.36 * self.size


Shape = Line | Box | Text


@dataclass(frozen=True)
class Picture:
    width: float
    height: float
    shapes: list[Shape]
    title: str = ""

    def placed(self, x: float, y: float, scale: float = 1.0) -> list[Shape]:
        """Its shapes, enlarged by `scale` and then moved."""

        def moved(shape: Shape) -> Shape:
            if isinstance(shape, Line):
                points = shape.points * scale + (x, y)
                return replace(shape, points=points, width=shape.width * scale)
            shape = replace(shape, x=x + shape.x * scale, y=y + shape.y * scale)
            if isinstance(shape, Text):
                return replace(shape, size=shape.size * scale)
            sizes = ("width", "height", "radius", "line")
            return replace(shape, **{name: getattr(shape, name) * scale for name in sizes})

        return [moved(shape) for shape in self.shapes]


def line(*points: tuple[float, float], colour: str = RULE, width: float = 1.0) -> Line:
    return Line(np.array(points, dtype=np.float64), colour, width)


def one_line(text: str, most: int = 34) -> str:
    """Users' text, fit to be drawn."""
    shown = " ".join("".join(each if each.isprintable() else " " for each in text).split())
    return shown if len(shown) <= most else f"{shown[: most - 13]}…{shown[-12:]}"


def channels(colour: str) -> Floats:
    return np.array(list(bytes.fromhex(colour[1:])), dtype=np.float64)


def tint(colour: str, strength: float) -> str:
    """From white at 0 to the colour itself at 1."""
    parts = (round(255 + strength * (part - 255)) for part in bytes.fromhex(colour[1:]))
    return "#" + bytes(parts).hex()
