"""The activations, each beside its slope, and the elementary functions that they need.

A maths library works on one number at a time, which would take most of a small network's time.
These work on lanes: each brings its argument close to zero, then sums a Taylor series there.
"""

from math import factorial, nan, pi, sqrt

from neuropad.engine.kernels.plan import (
    EXPONENTIAL,
    LEAKY_RELU,
    LINEAR,
    MUTED,
    RELU,
    SIGMOID,
    SINE,
    SOFTMAX,
    TANH,
    THRESHOLD,
)
from neuropad.engine.kernels.simd import (
    Simd,
    by_precision,
    exponent,
    full_like,
    inline,
    nearest_whole,
    polynomial,
    two_to_the,
    where,
)
from neuropad.engine.network.activation import LARGEST_POWER, LEAK

# Each constant is split in two so that a whole multiple of its first part is exact.
LN2_HIGH, LN2_LOW = 0.693145751953125, 1.4286068203094173e-06
PI_HIGH, PI_MIDDLE, PI_LOW = 3.140625, 0.0009675025939941406, 1.5099579909783765e-07

EXP_SERIES = tuple(1 / factorial(n) for n in range(2, 14))
LOG_SERIES = tuple(2 / n for n in range(3, 23, 2))
SINE_SERIES = tuple((-1) ** n / factorial(2 * n + 1) for n in range(1, 11))
COSINE_SERIES = tuple((-1) ** n / factorial(2 * n) for n in range(11))
SHORT_EXP_SERIES, SHORT_LOG_SERIES = EXP_SERIES[:6], LOG_SERIES[:4]  # enough for float32
SHORT_SINE_SERIES, SHORT_COSINE_SERIES = SINE_SERIES[:6], COSINE_SERIES[:7]
ROOT_TWO = sqrt(2)


@inline
def activate(activation: int, total: Simd) -> tuple[Simd, Simd]:
    """A neuron's value for the sum of its inputs, and the slope there."""
    one = full_like(total, 1.0)
    if activation == RELU:
        return where(total < 0.0, 0.0, total), where(total > 0.0, one, 0.0)
    if activation == TANH:
        _, less_one = exponentials(-2.0 * abs(total))
        size = -less_one / (2.0 + less_one)
        return where(total < 0.0, -size, size), 1.0 - size * size
    if activation == SIGMOID or activation == THRESHOLD:  # noqa: SIM109 (plain tests compile best)
        small, _ = exponentials(-abs(total))
        large = 1.0 / (1.0 + small)
        slope = small * large * large
        if activation == THRESHOLD:  # a step has no slope to follow, so it borrows the sigmoid's
            return where(total > 0.0, one, 0.0), slope
        return where(total < 0.0, small * large, large), slope
    if activation == LEAKY_RELU:
        slope = where(total > 0.0, one, LEAK)
        return slope * total, slope
    if activation == SINE:
        return sine_and_cosine(total)
    if activation == EXPONENTIAL:
        small, _ = exponentials(-where(abs(total) > LARGEST_POWER, LARGEST_POWER, abs(total)))
        value = where(total < 0.0, small, 1.0 / small)
        return value, value
    if activation == MUTED:
        return 0.0 * one, 0.0 * one
    if activation == LINEAR or activation == SOFTMAX:  # noqa: SIM109
        return total, one  # softmax waits until all of its sums are known
    return nan * one, nan * one  # a kernel cannot raise, but this stops any run


@inline
def exponentials(x: Simd) -> tuple[Simd, Simd]:
    """exp(x) and exp(x) - 1, for x up to 0. Below the normal numbers, exp(x) is 0."""
    floor = by_precision(x, -87.3, -708.3)
    halvings = nearest_whole(x * (1 / (LN2_HIGH + LN2_LOW)))
    rest = x - halvings * LN2_HIGH - halvings * LN2_LOW
    tail = by_precision(x, polynomial(rest, SHORT_EXP_SERIES), polynomial(rest, EXP_SERIES))
    rest = rest + rest * rest * tail
    scale = two_to_the(halvings)
    gone = x < floor
    return where(gone, 0.0, scale * rest + scale), where(gone, -1.0, scale * rest + (scale - 1.0))


@inline
def log_one_plus(x: Simd) -> Simd:
    """log(1 + x), for x above -1. At -1 it is finite."""
    doublings = exponent((1.0 + x) * ROOT_TWO)
    scale = two_to_the(-doublings)
    rest = x * scale + (scale - 1.0)
    ratio = rest / (2.0 + rest)
    square = ratio * ratio
    tail = by_precision(x, polynomial(square, SHORT_LOG_SERIES), polynomial(square, LOG_SERIES))
    return doublings * (LN2_HIGH + LN2_LOW) + ratio * (2.0 + square * tail)


@inline
def sine_and_cosine(x: Simd) -> tuple[Simd, Simd]:
    turns = nearest_whole(x * (1 / pi))
    rest = x - turns * PI_HIGH - turns * PI_MIDDLE - turns * PI_LOW
    rest = where(abs(rest) > 2.0, 0.0, rest)  # x is so large that it has no digits left for this
    sign = 1.0 - 2.0 * abs(turns - 2.0 * nearest_whole(0.5 * turns))
    square = rest * rest
    tail = by_precision(x, polynomial(square, SHORT_SINE_SERIES), polynomial(square, SINE_SERIES))
    cosine = by_precision(
        x, polynomial(square, SHORT_COSINE_SERIES), polynomial(square, COSINE_SERIES)
    )
    return sign * (rest + rest * square * tail), sign * cosine
