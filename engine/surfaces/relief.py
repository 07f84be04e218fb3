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
    grid, found = surface.grid, surface.painted
    assert found and found.estimates is not None
    faces = _squares(grid.side, grid.side)
    if found.scores is None:
        numbers = found.estimates.reshape(-1, 1)
        return Relief(np.column_stack([grid.places, numbers]), faces, Answers(numbers[:, 0]))
    logs = np.log(np.maximum(found.estimates, 1e-16))
    steps, estimates = _snapped(surface, found.estimates, found.scores, logs)
    answers = answers_from(surface.predictor, estimates)
    assert answers.certainty is not None
    sure = answers.certainty[faces]
    along_boundary = sure[:, 0] + sure[:, 2] <= sure[:, 1] + sure[:, 3]
    faces = np.where(along_boundary[:, None], faces, np.roll(faces, 1, axis=1))
    nodes, shown = np.arange(len(steps)), np.ones(len(steps), np.int64)
    if len(surface.classes) > 2:
        faces, nodes, shown = _parted(faces, answers.values.astype(np.int64), answers.certainty)
        estimates, answers = estimates[nodes], answers_from(surface.predictor, estimates[nodes])

    # A cliff may be narrower than a step, but its logs are smooth, and so give its true slope.
    rises = np.stack([np.gradient(logs, axis=axis) for axis in (0, 1)], axis=-1)
    rises = rises.reshape(len(steps), -1, 2) * (grid.side - 1) / np.ptp(grid.limits, axis=1)
    heights, usual = heights_of(estimates), np.einsum("vc,vca->va", estimates, rises[nodes])
    slopes = heights[:, None] * (rises[nodes, shown] - usual)
    return Relief(np.column_stack([grid.at(steps[nodes]), heights]), faces, answers, slopes)


def _snapped(
    surface: Surface, estimates: Floats, scores: Floats, logs: Floats
) -> tuple[Floats, Floats]:
    """Each node's steps and probabilities, with those beside a boundary moved onto it. Otherwise
    the valley between two classes would be saw-toothed."""
    steps, estimates = surface.grid.steps.reshape(*surface.grid.shape, 2).copy(), estimates.copy()
    for axis, (step, nodes, shares, _) in zip(surface.axes, crossings(scores), strict=True):
        if axis.names:  # between two categories is a true step, with nothing halfway
            continue
        here, there = tuple(nodes.T), tuple((nodes + step).T)
        moved = tuple((nodes + np.outer(shares > 0.5, step)).T)
        steps[moved] = nodes + np.outer(shares, step)
        raised = np.exp(logs[here] + shares[:, None] * (logs[there] - logs[here]))
        estimates[moved] = raised / raised.sum(axis=1, keepdims=True)
    return steps.reshape(-1, 2), estimates.reshape(-1, estimates.shape[-1])


def _parted(faces: Ints, classes: Ints, certainty: Floats) -> tuple[Ints, Ints, Ints]:
    """The faces, and each vertex's node and class. The triangles that reach a valley's floor get
    corners of their own, so that each side is lit by its own slope."""
    in_valley = certainty[faces].min(axis=1) < 1e-6
    corners = faces[in_valley][:, [0, 1, 2, 2, 0, 2, 3, 3]].reshape(-1, 4)
    own = classes[corners[np.arange(len(corners)), certainty[corners].argmax(axis=1)]]
    new = len(classes) + np.arange(corners.size).reshape(-1, 4)
    nodes = np.append(np.arange(len(classes)), corners)
    return np.vstack([faces[~in_valley], new]), nodes, np.append(classes, np.repeat(own, 4))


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


@cache
def _squares(rows: int, columns: int) -> Ints:
    corners = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    return np.asarray(corners + np.array([0, columns, columns + 1, 1]))
