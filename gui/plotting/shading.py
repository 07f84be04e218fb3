"""From numbers to colours. A colour here is red, green and blue, each from 0 to 1."""

from functools import cache

import numpy as np
from PySide6.QtGui import QColor, QImage

from neuropad.engine.base.arrays import Floats, Pixels
from neuropad.engine.base.colours import class_colour
from neuropad.engine.surfaces.axes import Range
from neuropad.engine.surfaces.surface import Answers, Surface
from neuropad.gui.kit.theme import Theme

BRIGHTNESS = np.array([0.3, 0.59, 0.11])
MAX_LISTED = 12  # classes in the legend; beyond that their colours repeat


@cache
def rgb(colour: str) -> Floats:
    made = QColor(colour)
    return np.array([made.redF(), made.greenF(), made.blueF()])


def named(colour: Floats) -> str:
    return "#" + bytes(np.rint(255 * colour).astype(np.uint8)).hex()


@cache
def class_inks(count: int, colours: Theme) -> tuple[str, ...]:
    """The colours of so many classes, lightened where the panel is dark."""
    is_dark = rgb(colours.panel).mean() < 0.5

    def lightened(ink: Floats) -> str:
        lift = max(0.22, 1 - 0.47 / (1 - ink @ BRIGHTNESS)) * is_dark  # the darkest gain most
        return named(lift + (1 - lift) * ink)

    others = (lightened(rgb(class_colour(k))) for k in range(2, count))
    return (colours.negative, colours.positive, *others)[:count]


def ramp(signed: Floats, low: str, middle: str, high: str) -> Floats:
    """From -1 through 0 to 1. The colour is a new last axis."""
    levels = ((signed.clip(-1, 1) + 1) * 127 + 0.5).astype(np.intp)
    return np.asarray(_ramp(low, middle, high).take(levels, axis=0))


def sign_stops(colours: Theme) -> tuple[str, str, str]:
    return colours.negative, colours.neutral, colours.positive


def diverging(signed: Floats, colours: Theme) -> Floats:
    return ramp(signed, *sign_stops(colours))


def signed_share(values: Floats, within: Range) -> Floats:
    """-1 at the low end of the range and 1 at the high end."""
    low, high = within
    return (values - (low + high) / 2) / ((high - low) / 2 or 1.0)


def answer_colours(answers: Answers, surface: Surface, colours: Theme, strength: float) -> Floats:
    """A heat map, or each class's colour fading to neutral as its lead shrinks."""
    if answers.certainty is None:
        share = signed_share(answers.values, surface.shading_range)
        return diverging(strength * share.clip(-1, 1), colours)
    # The map gives doubtful rows much of its room, and they too must lie on a clear colour.
    lead = strength * (answers.certainty if surface.slice else np.sqrt(answers.certainty))
    inks = np.array([rgb(each) for each in class_inks(len(surface.classes), colours)])
    neutral = rgb(colours.neutral)
    towards = (inks - neutral).take(answers.values.astype(np.intp), axis=0)
    return np.asarray(neutral + lead[..., None] * towards)


def pixels_of(colours: Floats) -> Pixels:
    """From colours indexed [..., x, y] to opaque pixels with the top row first."""
    upright = np.flip(colours.swapaxes(-2, -3), axis=-3)
    pixels = np.full((*upright.shape[:-1], 4), 255, np.uint8)
    pixels[..., :3] = 255 * upright + 0.5
    return pixels


def image_of(pixels: Pixels) -> QImage:
    """A copy in the format that Qt paints fastest. Any thread may make or free a QImage."""
    height, width, _ = pixels.shape
    lent = QImage(pixels.data, width, height, QImage.Format.Format_RGBA8888_Premultiplied)
    return lent.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


@cache
def _ramp(*stops: str) -> Floats:
    steps = np.linspace(0, 2, 255)
    return np.column_stack(
        [np.interp(steps, range(3), each) for each in np.array([rgb(s) for s in stops]).T]
    )
