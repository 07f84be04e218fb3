"""What each kind of answer is. The engine evaluates these definitions, and exports print them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from neuropad.engine.data.features import Feature
from neuropad.engine.expressions.tree import (
    Expression,
    F,
    Number,
    Variable,
    call,
    choose,
    first_present,
    labelled,
    look_up,
)
from neuropad.engine.network.neuron import Neuron
from neuropad.engine.network.scaling import UNSCALED, Scaling, unscaled
from neuropad.engine.project.ranges import HEAD_START, USUAL_AHEAD, Clock, Ranges, TargetRange


@dataclass(frozen=True)
class Answer:
    name: str  # of its column in a scored file, and in every export
    definition: Expression
    feature: Feature | None = None  # the target or the class that it is a number about


@dataclass(frozen=True, eq=False)
class Answering:
    """From the output neurons to estimates, and from those to the answers."""

    outputs: Sequence[Neuron]
    classes: tuple[Feature, ...]  # empty when the targets are numbers
    scaling: Scaling
    cutoff: float
    ranges: Ranges | None = None

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        """What is estimated: each class, or each target."""
        return self.classes or tuple(self._by_feature)

    @property
    def positive(self) -> int:
        """Of two classes, the one that `cutoff` applies to: a lone output's, else the second."""
        lone = list(self._by_feature)
        return self.classes.index(lone[0]) if len(lone) == 1 else 1

    @cached_property
    def estimates(self) -> list[Expression]:
        """A probability for each class, or a number for each target in its own units."""
        given = {feature: self._given(feature, n) for feature, n in self._by_feature.items()}
        if self.classes and len(given) == 1:
            given[self.classes[1 - self.positive]] = 1 - given[self.classes[self.positive]]
        return [given[feature] for feature in self.features]

    def choice(self, probabilities: Sequence[Expression]) -> Expression:
        """The place of the predicted class."""
        if len(self.classes) != 2:
            return call(F.ARG_MAX, *probabilities)
        cutoff = Number(float(self.cutoff), (self.classes[self.positive].label, "cut-off"))
        return choose(probabilities[self.positive] >= cutoff, self.positive, 1 - self.positive)

    def answers(self, estimates: Sequence[Expression]) -> list[Answer]:
        pairs = list(zip(self.features, estimates, strict=True))
        if not self.classes:
            predicted = [Answer(f"predicted {f.column}", estimate, f) for f, estimate in pairs]
            return predicted + self.bounds(estimates)
        names = {float(place): feature.detail for place, feature in enumerate(self.classes)}
        return [
            Answer(
                f"predicted {self.classes[0].column}", look_up(self.choice(estimates), names, "")
            ),
            *(Answer(f"probability {f.detail}", estimate, f) for f, estimate in pairs),
        ]

    def bounds(self, estimates: Sequence[Expression]) -> list[Answer]:
        """The low and the high end of each target's range. They also read inputs and the time."""
        if not self.ranges:
            return []
        ends, walked = [], _walked(self.ranges.clock)
        for feature, estimate in zip(self.features, estimates, strict=True):
            name, own = feature.column, self.ranges[feature.column]
            spread = _spread(own, estimate)
            below = _multiple(self.ranges, own.below, own.wander_below, walked, name, "below")
            above = _multiple(self.ranges, own.above, own.wander_above, walked, name, "above")
            low, high = estimate - below * spread, estimate + above * spread
            if own.floor is not None:
                floor = Number(own.floor, (name, "floor of the range"))
                low = call(F.MAX, low, choose(estimate < floor, estimate, floor))
            ends += [Answer(f"low {name}", low, feature), Answer(f"high {name}", high, feature)]
        return ends

    @cached_property
    def _by_feature(self) -> dict[Feature, Neuron]:
        return {neuron.feature: neuron for neuron in self.outputs if neuron.feature}

    def _given(self, feature: Feature, neuron: Neuron) -> Expression:
        value: Expression = value_of(neuron.id)
        if feature.is_flag:
            return value
        centre, scale = self.scaling.by_neuron.get(neuron.id, UNSCALED)
        whose = feature.label
        return unscaled(value, Number(centre, (whose, "centre")), Number(scale, (whose, "scale")))


def _walked(clock: Clock | None) -> Expression:
    """For how many stretches the level has wandered by a row's time."""
    if not clock:
        return Number(HEAD_START + USUAL_AHEAD)
    last = Number(clock.last, (clock.column, "last in training"))
    ahead = (clock.variable - last) / Number(clock.stretch, (clock.column, "stretch tested"))
    known = first_present(ahead, USUAL_AHEAD)
    return labelled("stretches ahead", call(F.MAX, known, 0)) + HEAD_START


def _multiple(
    ranges: Ranges,
    noise: tuple[float, ...],
    wander: tuple[float, ...],
    walked: Expression,
    target: str,
    side: str,
) -> Expression:
    """How many spreads away one end lies. A random walk's variance grows in step with time."""
    own = Number(ranges.at_level(noise), (target, f"spreads {side}"))
    if not wander:
        return own
    shared = Number(ranges.at_level(wander), (target, f"spreads of wandering {side}"))
    return call(F.SQRT, own * own + shared * shared * walked)


def _spread(own: TargetRange, estimate: Expression) -> Expression:
    """How large an error is usual for a row like this."""
    total: Expression = Number(own.base)
    for ramp in own.ramps:
        value = estimate if ramp.neuron is None else value_of(ramp.neuron)
        total += ramp.slope * choose(value < ramp.high, call(F.MAX, value, ramp.low), ramp.high)
    return labelled(f"spread of {own.target}", call(F.EXP, total))


def value_of(neuron: int) -> Variable:
    """The variable for the input or output neuron that has this id."""
    return Variable(str(neuron), "neuron")
