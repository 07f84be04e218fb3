"""The network's answers over a plane, as heights."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.surfaces.boundary import crossings
from neuropad.engine.surfaces.regions import Wheel
from neuropad.engine.surfaces.surface import Answers, Surface, answers_from

RINGS, SPOKES = 28, 16  # of one sector of a wheel


@dataclass(frozen=True, eq=False)
class Relief:
    vertices: Floats  # (vertices, 3)
    faces: Ints  # (faces, 4), to be folded from the first corner to the third
    answers: Answers  # at each vertex
    slopes: Floats | None = None  # (vertices, 2), where the faces are too coarse to tell them


def heights_of(estimates: Floats) -> Floats:
    """The number, the second of two classes' probabilities, or the highest of more."""
    return estimates.max(axis=-1) if estimates.shape[-1] > 2 else estimates[..., -1]


def relief(surface: Surface) -> Relief:
    """The grid's nodes beside a boundary are moved onto it, or its valley would be saw-toothed."""
    grid, found = surface.grid, surface.painted
    assert found and found.estimates is not None
    steps, estimates, slopes = grid.steps.reshape(*grid.shape, 2).copy(), found.estimates, None
    if found.scores is not None:
        logs, estimates = np.log(np.maximum(estimates, 1e-16)), estimates.copy()
        for axis, (step, nodes, shares, _) in zip(
            surface.axes, crossings(found.scores), strict=True
        ):
            if axis.names:  # between two categories is a true step, with nothing halfway
                continue
            here, there = tuple(nodes.T), tuple((nodes + step).T)
            moved = tuple((nodes + np.outer(shares > 0.5, step)).T)
            steps[moved] = nodes + np.outer(shares, step)
            raised = np.exp(logs[here] + shares[:, None] * (logs[there] - logs[here]))
            estimates[moved] = raised / raised.sum(axis=1, keepdims=True)
        slopes = _slopes(logs, estimates) * (grid.side - 1) / np.ptp(grid.limits, axis=1)
        slopes = slopes.reshape(-1, 2)
    estimates = estimates.reshape(grid.side**2, -1)
    heights, faces = heights_of(estimates), _squares(grid.side, grid.side)
    answers = answers_from(surface.predictor, estimates)
    if answers.certainty is not None:
        sure = answers.certainty[faces]
        along_boundary = sure[:, 0] + sure[:, 2] <= sure[:, 1] + sure[:, 3]
        faces = np.where(along_boundary[:, None], faces, np.roll(faces, 1, axis=1))
    vertices = np.column_stack([grid.at(steps.reshape(-1, 2)), heights])
    return Relief(vertices, faces, answers, slopes)


def on_petals(places: Floats) -> Floats:
    """Places on a wheel, with a height that rises ever faster towards its rim."""
    return np.concatenate([places, (places**2).sum(axis=-1, keepdims=True)], axis=-1)


def petals(wheel: Wheel, radius: float) -> Relief:
    """Each sector of a wheel, rising from the centre as its class's lead grows."""
    spokes = max(min(SPOKES, 400 // wheel.count), 4)
    across = np.linspace(-0.44, 0.44, spokes)
    turns, radii = np.meshgrid(across, np.linspace(0, radius, RINGS), indexing="ij")
    radii = radii * (1 - 0.1 * (turns / 0.44) ** 4)  # with rounded tips
    sectors = np.arange(wheel.count)[:, None, None]
    places = wheel.at(sectors + turns, radii).reshape(-1, 2)
    lead = wheel.certainty(np.hypot(*places.T))
    faces = (_squares(spokes, RINGS) + sectors * turns.size).reshape(-1, 4)
    answers = Answers(np.repeat(sectors.ravel(), turns.size).astype(np.float64), certainty=lead)
    return Relief(on_petals(places), faces, answers)


def _slopes(logs: Floats, estimates: Floats) -> Floats:
    """For each step of the grid. A cliff may be narrower than a step, but its logs are smooth."""
    rises = np.stack([np.gradient(logs, axis=axis) for axis in (0, 1)], axis=-1)
    heights = heights_of(estimates)[..., None]
    # Towards a valley's floor, the slope blends into that of the other side.
    shown = (estimates / heights) ** 4 if logs.shape[-1] > 2 else np.array([False, True])
    shares = shown / shown.sum(axis=-1, keepdims=True) - estimates
    return np.asarray(heights * np.einsum("xyc,xyca->xya", shares, rises))


@cache
def _squares(rows: int, columns: int) -> Ints:
    corners = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    return np.asarray(corners + np.array([0, columns, columns + 1, 1]))
