"""One step of gradient descent, momentum or Adam, and what they share with L-BFGS."""

from math import sqrt as root

from neuropad.engine.kernels.objective import SOFTENING
from neuropad.engine.kernels.plan import Reals, lane_count
from neuropad.engine.kernels.simd import (
    Simd,
    full_like,
    inline,
    numbers_at,
    simd_at,
    sqrt,
    total,
    where,
)
from neuropad.engine.training.loop_state import ADAM, MOMENTUM, State, Vectors

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8  # Kingma and Ba's
FADED = 1e-30  # averages below this become 0: left to fade, they reach numbers that are slow
VECTOR_BYTES = 8 * lane_count("float64")


@inline
def size_step(state: State, scale: float, share: float) -> None:
    """The next step is to follow `scale` times the summed gradient, plus `share` of the decay."""
    rate, epsilon = cooled(state, state.rate), EPSILON
    if state.method == ADAM:  # the averages start at 0, so the first steps are scaled up
        state.first_share = BETA1 * state.first_share + (1 - BETA1)
        state.second_share = BETA2 * state.second_share + (1 - BETA2)
        rate *= root(state.second_share) / state.first_share
        epsilon *= root(state.second_share)
    state.step_scale, state.step_share, state.step_rate, state.epsilon = scale, share, rate, epsilon


@inline
def descend(state: State, vectors: Vectors, start: int, stop: int) -> None:
    """Takes the step for these vectors of weights, and clears their summed gradient."""
    weights, summed = simd_at(vectors.weights, 0), simd_at(vectors.gradient, 0)
    free, l2, l1 = simd_at(vectors.free, 0), simd_at(vectors.l2, 0), simd_at(vectors.l1, 0)
    first, second = simd_at(vectors.first, 0), simd_at(vectors.second, 0)
    method, momentum, epsilon = state.method, state.momentum, state.epsilon
    scale, share, rate = state.step_scale, state.step_share, state.step_rate
    # A large network waits for memory, so no array is read that could make no difference.
    has_decay, has_l1, has_fixed = state.has_decay, state.has_l1, state.has_fixed

    for i in range(start, stop):
        weight = weights[i]
        step = scale * summed[i]
        if has_l1:
            step += share * l1[i] * sign(weight)
        if has_decay:
            step += 2.0 * share * l2[i] * weight
            weight = unless_faded(weight)
        if has_fixed:
            weight, step = where(free[i] > 0.0, weight, weights[i]), where(free[i] > 0.0, step, 0.0)
        if method == MOMENTUM:
            step = first[i] = unless_faded(momentum * first[i] + step)
        elif method == ADAM:
            mean = first[i] = unless_faded(BETA1 * first[i] + (1 - BETA1) * step)
            square = second[i] = unless_faded(BETA2 * second[i] + (1 - BETA2) * step * step)
            step = mean / (sqrt(square) + epsilon)
        weights[i] = weight - rate * step
        summed[i] = full_like(weight, 0.0)


@inline
def sum_tied_gradients(vectors: Vectors) -> None:
    """Only the first parameter of a tie is free, and it learns from them all."""
    gradient, ties = numbers_at(vectors.gradient, 0), numbers_at(vectors.ties, 0)
    for k in range(len(vectors.ties)):
        gradient[ties[2 * k + 1]] += gradient[ties[2 * k]]


@inline
def copy_tied_weights(vectors: Vectors) -> None:
    weights, ties = numbers_at(vectors.weights, 0), numbers_at(vectors.ties, 0)
    for k in range(len(vectors.ties)):
        weights[ties[2 * k]] = weights[ties[2 * k + 1]]


@inline
def cooled(state: State, rate: float) -> float:
    if state.anneal:
        rate *= 1 - (state.epoch % state.anneal + state.batch_start / state.count) / state.anneal
    return rate * state.cooling if state.cooled_epoch else rate


@inline
def weigh_columns(state: State, vectors: Vectors) -> None:
    """Column decay pulls like an L2 decay that is strongest on the columns that are used least."""
    weights, groups = numbers_at(vectors.weights, 0), numbers_at(vectors.groups, 0)
    sizes, l2 = numbers_at(vectors.sizes, 0), numbers_at(vectors.l2, 0)
    for group in range(len(vectors.sizes)):
        sizes[group] = 0.0
    for i in range(len(vectors.groups)):
        sizes[groups[i]] += weights[i] * weights[i]
    sizes[0] = state.column_rest = 0.0
    for group in range(1, len(vectors.sizes)):
        size = root(sizes[group] + SOFTENING)
        pull = state.column_decay / (2 * size)
        state.column_rest += state.column_decay * (size - root(SOFTENING)) - pull * sizes[group]
        sizes[group] = pull
    for i in range(len(vectors.groups)):
        l2[i] = numbers_at(vectors.weight_decay, 0)[i] + sizes[groups[i]]


@inline
def penalty(vectors: Vectors) -> tuple[float, float]:
    """What decay adds to the loss, and the summed size of the weights that may change."""
    weights, free = simd_at(vectors.weights, 0), simd_at(vectors.free, 0)
    l2, l1 = simd_at(vectors.l2, 0), simd_at(vectors.l1, 0)
    added = sizes = full_like(weights[0], 0.0)
    for i in range(vector_count(vectors.weights)):
        size = where(free[i] > 0.0, abs(weights[i]), 0.0)
        added += size * (l2[i] * size + l1[i])
        sizes += size
    return total(added), total(sizes)


@inline
def copy(into: Reals, place: int, source: Reals) -> None:
    for i in range(vector_count(source)):
        simd_at(into, place)[i] = simd_at(source, 0)[i]


@inline
def vector_count(vector: Reals) -> int:
    """How many SIMD vectors an array of parameters fills."""
    return len(vector) * vector.itemsize // VECTOR_BYTES


@inline
def sign(x: Simd) -> Simd:
    return where(x > 0.0, 1.0, where(x < 0.0, -1.0, full_like(x, 0.0)))


@inline
def unless_faded(x: Simd) -> Simd:
    return where(abs(x) < FADED, 0.0, x)
