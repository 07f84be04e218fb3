"""Ways to place a row by its outputs, such that the place alone tells the network's answer.

Each goes both ways: `places` from the outputs' scores to coordinates, and `answers` back.
"""

from dataclasses import dataclass

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.network.activation import Activation
from neuropad.engine.project.predictor import Predictor
from neuropad.engine.surfaces.axes import Direction
from neuropad.engine.surfaces.surface import Answers, answers_from

PETAL = 0.8  # the share of a class's sector that its rows can reach
DOUBT = 14  # how much a wheel enlarges its middle, where the doubtful rows crowd
CHANCES = (0.5, 0.01, 0.99, 0.1, 0.9, 0.0001, 0.9999)  # marked on an axis, as far as there is room
# Log odds along axes of one scale, on which three classes lie as the corners of a triangle.
BASES = {2: np.array([[-1.0], [1.0]]), 3: np.array([[-1, -1], [1, -1], [0, 2]]) / [1, 3**0.5]}


@dataclass(frozen=True)
class NumberLine:
    """A number's prediction is itself the place."""

    target: int
    name: str

    @property
    def axes(self) -> tuple[Direction, ...]:
        return (Direction(f"predicted {self.name}"),)

    def places(self, scores: Floats) -> Floats:
        return scores[:, [self.target]]

    def answers(self, places: Floats) -> Answers:
        return Answers(places[..., 0], places[..., :1])


@dataclass(frozen=True)
class Simplex:
    """Only the differences between scores count, so a line holds two classes and a plane three."""

    predictor: Predictor
    squashed: bool = False  # the scores are probabilities, not the outputs' sums

    @property
    def axes(self) -> tuple[Direction, ...]:
        first, second, *third = self.predictor.classes
        if third:
            titles = (f"{second} rather than {first}", f"{third[0]} rather than either")
            return tuple(Direction(title, ticks=()) for title in titles)
        if self.squashed:
            ticks = [(2 * p - 1, f"{p:.0%}") for p in (0.5, 0, 1, 0.25, 0.75)]
        else:
            ticks = [(float(np.log(p / (1 - p))), f"{100 * p:g}%") for p in CHANCES]
        target = self.predictor.targets[0]
        return (Direction(f"probability that {target} is {second}", ticks=tuple(ticks)),)

    def places(self, scores: Floats) -> Floats:
        return np.asarray(np.einsum("rc,ca->ra", scores, BASES[scores.shape[1]]))

    def answers(self, places: Floats) -> Answers:
        count = len(self.predictor.classes)
        scores = np.einsum("...a,ca->...c", places[..., : count - 1], BASES[count]) / 2
        found = scores + 1 / count if self.squashed else probabilities(self.predictor, scores)
        return answers_from(self.predictor, found.clip(0, 1))


@dataclass(frozen=True)
class Wheel:
    """A sector for each class, clockwise from the top. A row is as far out as its answer leads.

    On a plane, five regions cannot all border on each other, but any number can meet in a point.
    So a row whose answer changes goes through the centre: it never jumps, and never crosses the
    sector of a third class. Within its sector, it leans to the neighbour that scores higher.
    """

    count: int
    squashed: bool = False

    @property
    def axes(self) -> tuple[Direction, ...]:
        titles = ("further out: surer", "around: the answer")
        return tuple(Direction(title, ticks=()) for title in titles)

    def at(self, turns: Floats, radii: Floats) -> Floats:
        """The places that are so many sectors around and so far out."""
        angles = 2 * np.pi * turns / self.count
        return np.stack([radii * np.sin(angles), radii * np.cos(angles)], axis=-1)

    def places(self, scores: Floats) -> Floats:
        winners, rows = scores.argmax(axis=1), np.arange(len(scores))
        behind = scores[rows, winners][:, None] - scores
        before, after = behind[rows, winners - 1], behind[rows, (winners + 1) % self.count]
        lean = (before - after) / np.maximum(before + after, 1e-300)
        behind[rows, winners] = np.inf
        lead = behind.min(axis=1)
        turns = winners + PETAL / 2 * np.tanh(2 * lean)
        return self.at(turns, lead if self.squashed else np.log1p(DOUBT * lead))

    def answers(self, places: Floats) -> Answers:
        x, y = places[..., 0], places[..., 1]
        turns, radii = np.arctan2(x, y) * self.count / (2 * np.pi), np.hypot(x, y)
        sectors = np.rint(turns)
        # The colour fades out in the gap between two sectors, where no row can lie.
        inside = ((0.5 - np.abs(turns - sectors)) / (0.5 - PETAL / 2)).clip(0, 1)
        tint = np.maximum(self.certainty(radii), 0.08)  # even the hub shows whose sector it is
        return Answers(sectors % self.count, certainty=tint * inside**2)

    def certainty(self, radii: Floats) -> Floats:
        return (
            radii.clip(0, 1) if self.squashed else np.tanh(np.expm1(radii.clip(0, 12)) / DOUBT / 2)
        )


Regions = NumberLine | Simplex | Wheel


def regions_of(predictor: Predictor, target: int = 0, squashed: bool = False) -> Regions:
    count = len(predictor.classes)
    if not count:
        return NumberLine(target, predictor.encoding.targets[target].name)
    return Simplex(predictor, squashed) if count <= 3 else Wheel(count, squashed)


def probabilities(predictor: Predictor, scores: Floats) -> Floats:
    """What the outputs make of their sums, which have one entry for each class."""
    if predictor.network.outputs[0].activation is Activation.THRESHOLD:
        fired = scores[..., predictor.positive] > scores[..., 1 - predictor.positive]
        return np.eye(2)[np.where(fired, predictor.positive, 1 - predictor.positive)]
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=-1, keepdims=True))
