"""The kernels' own exp, log, tanh and sine are right to a few units in the last place."""

import numpy as np
import pytest

from neuropad.engine.base.arrays import aligned
from neuropad.engine.kernels import evaluate
from neuropad.engine.kernels.activations import activate, exponentials, log_one_plus
from neuropad.engine.kernels.compiler import loaded, machine_code
from neuropad.engine.kernels.plan import SIGMOID, SINE, TANH, lane_count
from neuropad.engine.kernels.simd import simd_at
from neuropad.engine.network.activation import Activation

COUNT = 2**15
UNITS = 4


def work_out(given, found, spans):
    for i in range(spans):
        x = simd_at(given, 0)[i]
        simd_at(found, 0)[i], simd_at(found, 1)[i] = exponentials(-abs(x))
        simd_at(found, 2)[i] = log_one_plus(abs(x))
        for row, code in ((3, TANH), (5, SIGMOID), (7, SINE)):
            simd_at(found, row)[i], simd_at(found, row + 1)[i] = activate(code, x)


@pytest.fixture(scope="module", params=["float32", "float64"])
def results(request):
    """Numbers of every size and sign, as long doubles, and each function of them."""
    dtype, random = request.param, np.random.default_rng(0)
    form = np.finfo(dtype)
    every_size = 2 ** random.uniform(form.minexp + 2, form.maxexp - 3, COUNT // 2)
    usual = 10 ** random.uniform(-3, 3, COUNT // 2)
    given, found = aligned((COUNT,), dtype), aligned((9, COUNT), dtype)
    given[:] = np.concatenate([every_size, usual]) * random.choice([-1, 1], COUNT)
    given[0] = 0
    arguments = given, found, COUNT // lane_count(dtype)
    loaded(work_out, machine_code(work_out, arguments))(*arguments)
    return given.astype(np.longdouble), found


def units_off(found, exact, at_least=0):
    """An answer too small to be a normal number may be given as 0."""
    form = np.finfo(found.dtype)
    unit = np.spacing(np.maximum(abs(exact), at_least).astype(found.dtype))
    return np.where(
        abs(exact) < 2 * form.tiny, found > 2 * form.tiny, abs(found - exact) / unit
    ).max()


def test_exp_and_log(results):
    x, found = results
    assert units_off(found[0], np.exp(-abs(x))) <= 2
    assert units_off(found[1], np.expm1(-abs(x))) <= 2
    assert units_off(found[2], np.log1p(abs(x))) <= UNITS


def test_tanh_and_sigmoid_with_their_slopes(results):
    x, found = results
    small = np.exp(-abs(x))
    assert units_off(found[3], np.tanh(x)) <= UNITS
    assert units_off(found[4], 1 - np.tanh(x) ** 2, at_least=1) <= UNITS
    assert units_off(found[5], np.where(x < 0, small, 1) / (1 + small)) <= UNITS
    assert units_off(found[6], small / (1 + small) ** 2) <= 6


def test_sine_and_its_slope(results):
    x, found = results
    near = abs(x) < 1e4
    assert units_off(found[7, near], np.sin(x[near]), np.minimum(abs(x[near]), 1)) <= UNITS
    assert units_off(found[8, near], np.cos(x[near]), at_least=1) <= UNITS
    assert (abs(found[7:]) <= 1 + 2 * np.finfo(found.dtype).eps).all()


@pytest.mark.parametrize(
    ("activation", "expected"),
    [
        (Activation.SIGMOID, [0, 0.5, 1, np.nan]),
        (Activation.TANH, [-1, 0, 1, np.nan]),
        (Activation.RELU, [0, 0, np.inf, np.nan]),
        (Activation.THRESHOLD, [0, 0, 1, 0]),
    ],
)
def test_the_ends_of_the_range(activation, expected):
    found = evaluate.activate(activation, np.array([-np.inf, 0, np.inf, np.nan]))
    np.testing.assert_array_equal(found, expected)
