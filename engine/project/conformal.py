"""Conformal ranges: how many spreads away the truth lay, on rows that did not train the weights."""

from dataclasses import replace
from threading import Lock
from weakref import WeakKeyDictionary, ref

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.errors import NetworkError
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.features import FeatureKind
from neuropad.engine.network.neuron import Neuron
from neuropad.engine.project import wander
from neuropad.engine.project.held_out import HeldOut, can_be_repeated, held_out
from neuropad.engine.project.predictor import Predictor
from neuropad.engine.project.problems import network_problem, problem, require_none
from neuropad.engine.project.project import Project
from neuropad.engine.project.ranges import HIGHEST_LEVEL, USUAL_LEVEL, Ramp, Ranges, TargetRange
from neuropad.engine.project.split import clusters_of
from neuropad.engine.project.spread import fit_spread
from neuropad.engine.training.run import Run

LEVELS = (0.0, 0.2, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99, 0.995, HIGHEST_LEVEL)
# Of the rows that a range misses, the share that lie above it. They are mostly among the dearest,
# so with an even share a weak model's range would fail a fifth of the dearest quarter, or more.
ABOVE = 0.35

# Held weakly throughout, so that no network or table outlives its project.
_known: WeakKeyDictionary[Run, tuple[list[ref[object]], Ranges | None]] = WeakKeyDictionary()
_turn = Lock()  # several panels ask at once, and one answer serves them all


def ranged(project: Project, report: Report = silent) -> Predictor:
    """The project's predictor, with `ranges` if it can have them. Not for the UI thread.

    They are worked out from the weights as they stand, so they cannot go stale.
    """
    predictor = project.predictor
    if predictor.classes or project.is_fresh or network_problem(project):
        return predictor
    while not _turn.acquire(timeout=0.05):
        report(0, "")
    try:
        if not _is_known(project):
            found = _exported(project) or _learned(project, report)
            _known[project.run] = [ref(each) for each in _parts(project)], found
        ranges = ready_ranges(project)
    finally:
        _turn.release()
    return replace(predictor, ranges=ranges) if ranges else predictor


def ready_ranges(project: Project) -> Ranges | None:
    """Those of `ranged`, if it has worked them out already."""
    ranges = _known[project.run][1] if _is_known(project) else None
    return ranges and replace(ranges, level=min(project.level, ranges.levels[-1]))


def ranged_for_test(project: Project, report: Report) -> Predictor:
    """For answers of the network that was tested, whose training rows ended a stretch sooner."""
    predictor = ranged(project, report)
    if not (project.is_refitted and (ranges := predictor.ranges) and (clock := ranges.clock)):
        return predictor
    sooner = replace(clock, last=clock.last - clock.stretch)
    return replace(predictor, ranges=replace(ranges, clock=sooner))


def known_ranges(project: Project) -> Ranges | None:
    """Those that take no work. A saved project keeps them, so that it need not learn them again."""
    return _known[project.run][1] if _is_known(project) else project.exported_ranges


def _parts(project: Project) -> tuple[object, ...]:
    return project.network, project.weights, project.data


def _is_known(project: Project) -> bool:
    known = _known.get(project.run)
    return bool(known and all(a is b() for a, b in zip(_parts(project), known[0], strict=True)))


def require_ranges(project: Project) -> Predictor:
    """As `ranged`, but says why if there are none at the project's level."""
    require_none(network_problem(project))
    predictor = ranged(project)
    if not predictor.ranges:
        raise NetworkError(why_no_ranges(project))
    if predictor.ranges.level < project.level:
        raise NetworkError(
            f"A level of {project.level:g} takes the errors on at least "
            f"{_rows_for(project.level):,} unseen rows, and there are {predictor.ranges.rows:,}. "
            f"Ask for {predictor.ranges.level:g} or less, or train on more rows."
        )
    return predictor


def why_no_ranges(project: Project) -> str:
    fewest = _rows_for(USUAL_LEVEL)
    if project.predictor.classes:
        return "This model predicts classes, so it has probabilities and no ranges."
    if project.data.encoding.is_autoencoder:
        return "An autoencoder has no ranges, since what it predicts is already known."
    if project.is_fresh:
        return "There are no ranges until the network is trained."
    if project.data.table.empty:
        return "There are no ranges: this model has no rows, and brought none that fit its weights."
    if len(project.data.training_rows) >= fewest and not can_be_repeated(project.tested):
        return (
            f"There are no ranges: they take {fewest} test rows, or a network that was trained "
            "here from start to end."
        )
    return f"There are no ranges: they take the errors on at least {fewest} unseen rows."


def _rows_for(level: float) -> int:
    """So many errors have that share of new ones between their lowest and their highest."""
    return int(np.ceil(round(2 / (1 - level), 6))) - 1


def _exported(project: Project) -> Ranges | None:
    """Those that came with the model, for as long as it is the same model."""
    ranges, predictor = project.exported_ranges, project.predictor.trimmed
    if not ranges or tuple(each.target for each in ranges.targets) != predictor.targets:
        return None
    known = {None, *(neuron.id for neuron in predictor.network.inputs)}
    fits = all(ramp.neuron in known for each in ranges.targets for ramp in each.ramps)
    fits &= not ranges.clock or wander.is_read(ranges.clock, predictor)
    probes = _probes(predictor)
    is_same = len(probes) == len(ranges.probes) and np.allclose(probes, ranges.probes, 1e-9, 0)
    return ranges if fits and is_same else None


def _probes(predictor: Predictor) -> tuple[float, ...]:
    inputs = predictor.network.inputs
    made_up = np.sin(np.arange(1.0, 3 * len(inputs) + 1)).reshape(3, -1)
    return tuple(predictor.run(predictor.scaling.unscaled(inputs, made_up)).ravel().tolist())


def _learned(project: Project, report: Report) -> Ranges | None:
    tested = project.tested  # a refit has seen every row, and is at least as good as it was
    if tested.data.encoding.is_autoencoder:
        return None
    if problem(tested) or tested.data.usable.sum() < _rows_for(USUAL_LEVEL):
        return None
    found, predictor = held_out(tested, report), project.predictor.trimmed
    levels = np.array([each for each in LEVELS if _rows_for(each) <= len(found.rows)])
    if USUAL_LEVEL not in levels:
        return None
    neurons = [each for each in predictor.network.inputs if _is_fair(each, tested.data)]
    seen = predictor.input_values(predictor.read(tested.data.table.iloc[found.rows]), neurons)
    inputs = dict(zip((neuron.id for neuron in neurons), seen.T, strict=True))
    clusters = clusters_of(tested.data, found.rows)
    periods = wander.periods_of(found) if tested.data.rule.kind == "time" else None
    targets = tuple(
        _target_range(predictor, place, found, inputs, clusters, levels, periods)
        for place in range(len(predictor.targets))
    )
    clock = wander.clock_of(project.data, predictor, found)
    return Ranges(targets, tuple(levels.tolist()), len(found.rows), _probes(predictor), clock=clock)


def _is_fair(neuron: Neuron, data: Dataset) -> bool:
    """Whether an input says of these rows only what it will say of new ones.

    A category's effect was fitted to their targets, and new rows have other subjects or times.
    """
    feature, rule = neuron.feature, data.rule
    assert feature
    is_subject = rule.kind == "group" and feature.column == rule.group
    is_time = rule.kind == "time" and feature.column == rule.time
    is_trend = is_time and feature.kind is not FeatureKind.CYCLE
    return feature.kind is not FeatureKind.EFFECT and not (is_subject or is_trend)


def _target_range(
    predictor: Predictor,
    place: int,
    found: HeldOut,
    inputs: dict[int, Floats],
    clusters: Ints | None,
    levels: Floats,
    periods: Ints | None,
) -> TargetRange:
    feature, errors = predictor.answering.features[place], found.errors[:, place]
    estimates = found.estimates[:, place]

    def spread_of(own: Floats) -> tuple[float, tuple[Ramp, ...], Floats]:
        return fit_spread(np.abs(own), estimates, inputs, _independent(np.abs(own), clusters))

    beyond = (1 - ABOVE) * (1 - levels), ABOVE * (1 - levels)
    if periods is None:
        base, ramps, spreads = spread_of(errors)
        scores, wanders = errors / spreads, [tuple[float, ...]()] * 2
    else:
        # The spread must not learn where the level happened to be. That level is itself
        # in spreads, since large shops gain more than small ones, so it takes two rounds.
        spreads = spread_of(errors - wander.levels_of(errors, periods))[2]
        shared = wander.levels_of(errors / spreads, periods) * spreads
        base, ramps, spreads = spread_of(errors - shared)
        scores, pace = wander.parted(errors / spreads, periods, found)
        wanders = [wander.reach(pace, share, found) for share in beyond]
    independent = _independent(scores, clusters)
    below = _multiples(-scores, beyond[0], independent)
    above = _multiples(scores, beyond[1], independent)
    least = min(predictor.encoding.summaries[feature].low, (estimates + errors).min())
    floor = least / 2 if least >= 0 else None
    return TargetRange(feature.column, base, ramps, below, above, floor, *wanders)


def _multiples(scores: Floats, beyond: Floats, independent: float) -> tuple[float, ...]:
    """The scores that new rows pass only that often. With fewer rows they lie further out."""
    allowance = np.minimum(1 / independent - 1 / len(scores), beyond / 2)
    ends = np.quantile(scores, 1 - beyond + allowance, method="weibull")
    return tuple(ends.clip(0).tolist())


def _independent(values: Floats, clusters: Ints | None) -> float:
    """How many independent rows these are worth: their count over the design effect."""
    if clusters is None:
        return len(values)
    centred = values - values.mean()
    together = float(np.square(np.bincount(clusters, centred)).sum())
    alone = float(centred @ centred)
    return len(values) * alone / together if together > alone else len(values)
