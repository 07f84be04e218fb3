"""A drawing turned into a picture like the training pictures: as upright, large and thick."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from neuropad.engine.base.arrays import Floats

FINE = 32  # about so many samples along a picture's side are averaged into its pixels
MOST_POINTS = 300
STEEPEST = 0.8  # of the slants that are taken out
WIDENING = 0.8  # how far a drawing's width is moved towards the usual, in ratio
NARROW = (0.25, 0.45)  # widths as a share of the height: no widening, and all of it
THINNEST, THICKEST = 0.7, 1.6  # times the usual pen
SMALLEST = 0.08  # of the pad; less than this is a dot or the start of a stroke


@dataclass(frozen=True, eq=False)
class Handwriting:
    """What the training pictures are usually like. Lengths are in pixels, (down, across)."""

    shape: tuple[int, int]
    centre: Floats  # of their ink
    size: Floats  # of the box around it
    pen: float  # the width of a stroke
    ink: float  # in all
    slant: float  # across for each pixel down

    @classmethod
    def of(cls, pictures: Floats) -> "Handwriting":
        """From pictures whose ink goes from 0 to 1, shape (pictures, rows, columns)."""
        shape = pictures.shape[1], pictures.shape[2]
        pictures = pictures[pictures.any(axis=(1, 2))]
        if not len(pictures):  # as in MNIST
            sides, pen = np.array(shape, np.float64), min(shape) / 10
            return cls(shape, sides / 2, sides * [0.7, 0.55], pen, pen * sides.sum() * 0.6, 0.0)
        inks, flat = pictures.sum(axis=(1, 2)), pictures.reshape(len(pictures), -1)
        centres, slants = _moments(np.indices(shape, np.float64).reshape(2, -1).T + 0.5, flat)
        sizes = [np.minimum(2 * pictures.max(axis=each), 1).sum(axis=1) for each in (2, 1)]
        centre, size = np.median(centres, axis=0), np.median(sizes, axis=1)
        ink, slant = float(np.median(inks)), float(np.median(slants))
        # A digit's strokes are about as long as its height and its width together.
        return cls(shape, centre, size, ink / size.sum(), ink, slant)

    def picture(self, strokes: Sequence[Floats]) -> Floats:
        """Each stroke is its points, (down, across), on a pad whose side is 1."""
        if not strokes:
            return np.zeros(self.shape)
        points = self._fitted(_evenly(strokes))
        fine = max(FINE // max(self.shape), 1)
        down, across = ((np.arange(side * fine) + 0.5) / fine for side in self.shape)
        squares = np.square(down[:, None, None] - points[:, 0])
        distances = np.sqrt((squares + np.square(across[:, None] - points[:, 1])).min(axis=2))
        # A short stroke, such as a 1, is drawn thicker, and a long one thinner.
        as_much_ink = 2 * np.quantile(distances, min(self.ink / np.prod(self.shape), 1))
        pen = np.clip(as_much_ink, THINNEST * self.pen, THICKEST * self.pen)
        inked = ((pen / 2 - distances) * fine + 0.5).clip(0, 1)
        return np.asarray(inked.reshape(self.shape[0], fine, -1, fine).mean(axis=(1, 3)))

    def _fitted(self, points: Floats) -> Floats:
        weights = np.ones((1, len(points)))
        (centre,), (slant,) = _moments(points, weights)
        points = points - centre
        height, width = np.ptp(points, axis=0)
        if height > width / 2:  # a dash has no slant
            points[:, 1] -= (slant.clip(-STEEPEST, STEEPEST) - self.slant) * points[:, 0]
        own = np.maximum(np.ptp(points, axis=0), 1e-9)
        room = np.maximum(self.size - self.pen, 1)
        factor = room.max() / max(own.max(), SMALLEST)
        # Each side is then brought nearer to the usual, but a line stays a line.
        stretch = room / (factor * own)
        widening = np.interp(own / own.max(), NARROW, (0, WIDENING))
        stretch = np.where(stretch < 1, stretch, np.minimum(stretch, 2) ** widening)
        if own[1] > own[0] > 0.5 * own[1] and room[0] >= room[1]:
            stretch[0] = room[0] / (factor * own[0])
        points = points * factor * (stretch if own.max() >= SMALLEST else 1)
        # The ink's centre goes where it usually is, as far as the edges allow.
        margin = min(self.pen / 2, (np.array(self.shape) - room).min() / 2)
        low, high = margin - points.min(axis=0), self.shape - points.max(axis=0) - margin
        return np.asarray(points + np.clip(self.centre, low, high))


def _moments(points: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """For each row of `weights`, the points' centre and their slant."""
    shares = weights / weights.sum(axis=1, keepdims=True)
    centres = shares @ points
    down, across = points.T
    leaning = shares @ (down * across) - centres.prod(axis=1)
    return centres, leaning / np.maximum(shares @ np.square(down) - np.square(centres[:, 0]), 1e-9)


def _evenly(strokes: Sequence[Floats]) -> Floats:
    """Points at equal steps along the strokes, however quickly the hand moved."""
    walked = [np.append(0, np.hypot(*np.diff(each, axis=0).T).cumsum()) for each in strokes]
    step = max(sum(each[-1] for each in walked) / MOST_POINTS, 1e-6)
    points = []
    for stroke, lengths in zip(strokes, walked, strict=True):
        at = np.linspace(0, lengths[-1], int(lengths[-1] / step) + 1)
        points.append(np.column_stack([np.interp(at, lengths, each) for each in stroke.T]))
    return np.concatenate(points)
