"""Curves and distances in the plane, for the canvas, the plots and the exported diagram."""

from typing import TypeVar

import numpy as np

from neuropad.engine.base.arrays import Floats

Number = TypeVar("Number", float, Floats)


def along(controls: Floats, shares: Floats) -> Floats:
    """From Bézier points, shape (..., 4, 2), to those at these shares of the way along."""
    rest = 1 - shares
    blend = np.stack([rest**3, 3 * rest**2 * shares, 3 * rest * shares**2, shares**3], axis=1)
    return blend @ controls


def distances(point: Floats, starts: Floats, ends: Floats) -> Floats:
    """From a point to each straight segment. The last axis of all three is (x, y)."""
    runs, offsets = ends - starts, point - starts
    shares = (offsets * runs).sum(axis=-1) / np.maximum((runs**2).sum(axis=-1), 1e-9)
    return np.asarray(np.linalg.norm(offsets - shares.clip(0, 1)[..., None] * runs, axis=-1))


def port_offset(place: Number, count: Number, height: Number) -> Number:
    """How far below a fold's middle a neuron's connections meet it. They share its edge evenly."""
    return ((place + 0.5) / count - 0.5) * height * 0.8
