"""L-BFGS, cut into pieces so that it can pause between any two passes over the rows.

An epoch is `choose_direction`, by Nocedal's two-loop recursion, then a line search: one pass and
one `review_step` for each length tried. With L1 no step crosses zero (OWL-QN), so weights reach it.
"""

from math import inf, sqrt

from neuropad.engine.kernels.simd import Pointer, Simd, full_like, inline, simd_at, total, where
from neuropad.engine.training.descent import (
    copy,
    copy_tied_weights,
    penalty,
    sign,
    sum_tied_gradients,
    vector_count,
)
from neuropad.engine.training.loop_state import CONVERGED, LbfgsVectors, State, Vectors

ENOUGH_GAIN, FLAT_ENOUGH = 1e-4, 0.9  # Wolfe's two conditions
ROUNDING = 1e-11  # objectives this close are told apart by their slopes (Hager and Zhang)
MAX_TRIALS = 40


@inline
def choose_direction(state: State, vectors: Vectors, lbfgs: LbfgsVectors) -> None:
    """Chooses the direction and a first step along it."""
    count, ring = vector_count(vectors.weights), len(lbfgs.curvatures)
    settled, l1 = simd_at(vectors.settled, 0), simd_at(vectors.l1, 0)
    steepest, direction = simd_at(lbfgs.steepest, 0), simd_at(lbfgs.direction, 0)
    for i in range(count):
        slope = simd_at(lbfgs.gradient, 0)[i]
        at_zero = where(abs(slope) > l1[i], slope - l1[i] * sign(slope), 0.0)
        steepest[i] = where(abs(settled[i]) > 0.0, slope + l1[i] * sign(settled[i]), at_zero)
        direction[i] = -steepest[i]

    for age in range(state.pairs):
        pair = (state.newest - age) % ring
        share = dot(simd_at(lbfgs.moves, pair), direction, count) / lbfgs.curvatures[pair]
        add(direction, -share, simd_at(lbfgs.turns, pair), count)
        lbfgs.shares[pair] = share
    if state.pairs:
        turn = simd_at(lbfgs.turns, state.newest)
        scale = lbfgs.curvatures[state.newest] / dot(turn, turn, count)
    else:
        scale = 1 / max(sqrt(dot(steepest, steepest, count)), 1e-100)
    for i in range(count):
        direction[i] *= scale
    for age in range(state.pairs - 1, -1, -1):
        pair = (state.newest - age) % ring
        back = dot(simd_at(lbfgs.turns, pair), direction, count) / lbfgs.curvatures[pair]
        add(direction, lbfgs.shares[pair] - back, simd_at(lbfgs.moves, pair), count)

    if state.has_l1:  # a weight leaves zero only downhill
        for i in range(count):
            leaving = where(sign(direction[i]) * steepest[i] < 0.0, direction[i], 0.0)
            direction[i] = where(held(settled[i], l1[i]), leaving, direction[i])
    state.slope = dot(steepest, direction, count)
    state.step, state.too_short, state.too_long = 1.0, 0.0, inf


@inline
def try_step(state: State, vectors: Vectors, lbfgs: LbfgsVectors) -> None:
    weights, settled = simd_at(vectors.weights, 0), simd_at(vectors.settled, 0)
    for i in range(vector_count(vectors.weights)):
        moved = settled[i] + state.step * simd_at(lbfgs.direction, 0)[i]
        crossed = simd_at(vectors.l1, 0)[i] * sign(moved) * settled[i] < 0.0
        weights[i] = where(crossed, 0.0, moved)
    copy_tied_weights(vectors)


@inline
def review_step(state: State, vectors: Vectors, lbfgs: LbfgsVectors, loss: float) -> bool:
    """Whether the step just tried ends the epoch. If not, chooses another length."""
    count = vector_count(vectors.weights)
    weights, gradient = simd_at(vectors.weights, 0), simd_at(vectors.gradient, 0)
    l2, l1 = simd_at(vectors.l2, 0), simd_at(vectors.l1, 0)
    slopes = full_like(weights[0], 0.0)
    sum_tied_gradients(vectors)
    for i in range(count):
        smooth = state.scales[0] * gradient[i] + 2.0 * l2[i] * weights[i]
        gradient[i] = where(simd_at(vectors.free, 0)[i] > 0.0, smooth, 0.0)
        slopes += (gradient[i] + l1[i] * sign(weights[i])) * simd_at(lbfgs.direction, 0)[i]
    objective, slope = loss + penalty(vectors)[0] + state.column_rest, total(slopes)

    if state.started:
        state.trials += 1
        rise, foreseen = objective - state.objective, state.step * state.slope
        level = rise <= ROUNDING * state.objective and abs(slope) < -FLAT_ENOUGH * state.slope
        gained = state.slope < 0 and (rise < ENOUGH_GAIN * foreseen or level) and abs(slope) < inf
        steep = slope < FLAT_ENOUGH * state.slope and not state.has_l1
        if (steep or not gained) and state.slope < 0 and state.trials < MAX_TRIALS:
            choose_step(state, gained, rise, foreseen)
            return False
        state.trials = 0
        if not gained:  # try once more, straight downhill, before giving up
            copy(vectors.weights, 0, vectors.settled)
            state.stop = state.stop if state.pairs else CONVERGED
            state.pairs = 0
            return True
        remember(state, vectors, lbfgs)
    copy(lbfgs.gradient, 0, vectors.gradient)
    state.objective, state.losses[0], state.metrics[0] = objective, loss, state.metric
    return True


@inline
def choose_step(state: State, too_short: bool, rise: float, foreseen: float) -> None:
    if too_short:
        state.too_short = state.step
    else:
        state.too_long = state.step
    if state.too_long == inf:
        state.step *= 4
    elif state.too_short:
        state.step = (state.too_short + state.too_long) / 2
    else:  # to the bottom of the parabola through what is known
        share = foreseen / (2 * (foreseen - rise))
        state.step *= min(share, 0.5) if share > 0.1 else 0.1


@inline
def remember(state: State, vectors: Vectors, lbfgs: LbfgsVectors) -> None:
    """Keeps the step and how it changed the gradient, if the objective curved upwards along it."""
    count, ring = vector_count(vectors.weights), len(lbfgs.curvatures)
    spare = (state.newest + 1) % ring
    move, turn = simd_at(lbfgs.moves, spare), simd_at(lbfgs.turns, spare)
    for i in range(count):
        move[i] = simd_at(vectors.weights, 0)[i] - simd_at(vectors.settled, 0)[i]
        change = simd_at(vectors.gradient, 0)[i] - simd_at(lbfgs.gradient, 0)[i]
        travel = abs(move[i]) + abs(simd_at(vectors.weights, 0)[i])
        turn[i] = where(held(travel, simd_at(vectors.l1, 0)[i]), 0.0, change)
    lbfgs.curvatures[spare] = dot(move, turn, count)
    if 1e-140 < lbfgs.curvatures[spare] < inf:
        state.newest, state.pairs = spare, min(state.pairs + 1, ring - 1)


@inline
def held(weight: Simd, l1: Simd) -> Simd:
    """Whether L1 decay holds a weight at zero."""
    return where(abs(weight) > 0.0, 0.0, l1) > 0.0


@inline
def dot(a: Pointer, b: Pointer, count: int) -> float:
    products = full_like(a[0], 0.0)
    for i in range(count):
        products += a[i] * b[i]
    return float(total(products))


@inline
def add(into: Pointer, factor: float, vector: Pointer, count: int) -> None:
    for i in range(count):
        into[i] += factor * vector[i]
