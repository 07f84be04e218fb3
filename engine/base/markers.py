"""A shape for each class, for those who cannot tell the classes' colours apart."""

import numpy as np

from neuropad.engine.base.arrays import Floats


def _star(points: int, turn: float, *radii: float) -> Floats:
    """Clockwise from `turn` of a full circle past the top, at each of the radii in turn."""
    angles = 2 * np.pi * (turn + np.arange(points * len(radii)) / (points * len(radii)))
    reach = np.tile(radii, points)
    return np.column_stack([reach * np.sin(angles), -reach * np.cos(angles)])


_ARM = np.array([(-0.45, -0.45), (-0.45, -1.25), (0.45, -1.25)])
_QUARTER_TURN = np.array([(0, 1), (-1, 0)])

# Each covers about as much as a circle of radius 1; y runs downwards. Colours that look alike
# with deuteranopia get shapes that do not.
OUTLINES: tuple[Floats, ...] = (
    _star(24, 0, 1.0),
    _star(4, 1 / 8, 1.25),
    _star(3, 0, 1.45),
    _star(4, 0, 1.3),
    np.vstack([_ARM @ np.linalg.matrix_power(_QUARTER_TURN, k) for k in range(4)]),
    _star(3, 1 / 2, 1.45),
    _star(5, 0, 1.55, 0.72),
    _star(3, 1 / 4, 1.45),
    np.array([(-0.6, -1.35), (0.6, -1.35), (0.6, 1.35), (-0.6, 1.35)]),
    np.array([(-1.1, -1.1), (1.1, -1.1), (0.3, 0), (1.1, 1.1), (-1.1, 1.1), (-0.3, 0)]),
    _star(3, 3 / 4, 1.45),
)


def class_marker(place: int, count: int) -> int:
    """Its place in `OUTLINES`. Two classes are both round: anyone can tell orange from blue."""
    return place % len(OUTLINES) if count > 2 else 0
