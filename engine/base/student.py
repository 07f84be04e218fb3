"""Student's t distribution. It is all that would be needed of SciPy, which is a large install."""

import numpy as np
from numpy.typing import ArrayLike

from neuropad.engine.base.arrays import Floats

STEPS = 4_000
FARTHEST = 10  # standard deviations, where there are many degrees of freedom


def t_quantile(freedom: float, shares: ArrayLike) -> Floats:
    """For ν of 1 or more. With t = √ν tan θ, the density of θ is cos θ to the power of ν − 1."""
    edges = np.linspace(-1, 1, STEPS + 1) * min(np.pi / 2, FARTHEST / np.sqrt(freedom))
    below = np.append(0, np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1)))
    angles = np.interp(np.asarray(shares, np.float64), below / below[-1], edges)
    return np.asarray(np.sqrt(freedom) * np.tan(angles))
