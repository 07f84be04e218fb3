"""The peers, each set up to do its best on a workload.

A peer is a function from a workload to a `Contestant`, or to None if it cannot do that job or is
not installed. None of them pays for reading the table, and only scikit-learn shuffles.
"""

import ctypes
import ctypes.util
import shutil
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from training_workloads import DENSITY, Workload

Contestant = Callable[[int], float]
"""Trains for so many epochs, and gives the seconds that it took."""
Clock = Callable[..., float]


def seconds(job: Callable[..., object], *arguments: object) -> float:
    """Processor time, which other programs on the machine disturb less than the clock's."""
    began = time.process_time()
    job(*arguments)
    return time.process_time() - began


def scikit_learn_model(work: Workload, epochs: int, **changes: object) -> Any:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    warnings.simplefilter("ignore", ConvergenceWarning)
    return (MLPClassifier if work.has_classes else MLPRegressor)(
        hidden_layer_sizes=work.sizes[1:-1],
        activation=work.activation.replace("sigmoid", "logistic"),
        solver=work.optimizer.replace("momentum", "sgd"),
        momentum=0.9 if work.optimizer == "momentum" else 0,
        nesterovs_momentum=False,
        alpha=0,
        batch_size=work.batch,
        learning_rate_init=work.rate,
        max_iter=epochs,
        max_fun=100 * epochs,
        n_iter_no_change=epochs,
        tol=0,
        random_state=0,
    ).set_params(**changes)


def scikit_learn(work: Workload) -> Contestant | None:
    if work.wiring != "layers":
        return None
    inputs = work.inputs.astype(np.float32)
    target = work.target if work.has_classes else work.target.astype(np.float32)
    return lambda epochs: seconds(scikit_learn_model(work, epochs).fit, inputs, target)


def jax(work: Workload, clock: Clock = seconds) -> Contestant | None:
    """In float32, with every epoch inside one compiled loop. Compiling is not timed."""
    if not find_spec("jax"):
        return None
    import jax
    import jax.numpy as jnp

    activation = getattr(jax.nn, work.activation)

    def loss(layers: Any, values: Any, target: Any) -> Any:
        for mask, (matrix, bias) in zip(work.masks, layers, strict=True):
            sums = values @ (matrix if mask.all() else matrix * mask) + bias
            cascade = work.wiring == "cascade"
            values = jnp.hstack([values, activation(sums)]) if cascade else activation(sums)
        if work.has_classes:
            return -jnp.mean(jnp.take_along_axis(jax.nn.log_softmax(sums), target[:, None], 1))
        return jnp.mean((sums[:, 0] - target) ** 2)

    random = np.random.default_rng(0)
    layers = [
        (jnp.asarray(random.normal(size=m.shape) / len(m) ** 0.5), jnp.zeros(m.shape[1]))
        for m in work.masks
    ]
    return _jax_loop(work, loss, layers, (work.inputs, work.target), clock)


def jax_convolution(pixels: Any, labels: Any, clock: Clock) -> Contestant:
    """Eight filters of 5 x 5 at a stride of 2 on pictures of 28 x 28, then 32 neurons."""
    import jax
    import jax.numpy as jnp

    def loss(layers: Any, pictures: Any, target: Any) -> Any:
        (filters, first), (hidden, second), (outputs, third) = layers
        order = ("NHWC", "HWIO", "NHWC")
        maps = jax.lax.conv_general_dilated(pictures, filters, (2, 2), "VALID", None, None, order)
        values = jax.nn.relu(maps + first).reshape(len(pictures), -1)
        sums = jax.nn.relu(values @ hidden + second) @ outputs + third
        return -jnp.mean(jnp.take_along_axis(jax.nn.log_softmax(sums), target[:, None], 1))

    random = np.random.default_rng(0)
    layers = [
        (jnp.asarray(random.normal(size=shape) / np.prod(shape[:-1]) ** 0.5), jnp.zeros(shape[-1]))
        for shape in [(5, 5, 1, 8), (12 * 12 * 8, 32), (32, 10)]
    ]
    work = Workload("filters", (784, 10), "relu", len(labels), 128, "adam", rate=0.001)
    return _jax_loop(work, loss, layers, (pixels.reshape(-1, 28, 28, 1), labels), clock)


def _jax_loop(work: Workload, loss: Any, layers: Any, rows: Any, clock: Clock) -> Contestant:
    import jax
    import jax.numpy as jnp

    def step(state: Any, batch: Any) -> Any:
        (layers, first, second, steps), each = state, jax.tree.map
        move, rate = jax.grad(loss)(layers, *batch), work.rate
        if work.optimizer == "momentum":
            move = first = each(lambda m, g: 0.9 * m + g, first, move)
        elif work.optimizer == "adam":
            steps += 1
            first = each(lambda m, g: 0.9 * m + 0.1 * g, first, move)
            second = each(lambda v, g: 0.999 * v + 0.001 * g * g, second, move)
            move = each(lambda m, v: m / (jnp.sqrt(v) + 1e-8), first, second)
            rate *= jnp.sqrt(1 - 0.999**steps) / (1 - 0.9**steps)
        return (each(lambda w, d: w - rate * d, layers, move), first, second, steps), None

    def train(layers: Any, batches: Any, epochs: Any) -> Any:
        zeros = jax.tree.map(jnp.zeros_like, layers)
        start = (layers, zeros, zeros, jnp.float32(0))
        return jax.lax.fori_loop(0, epochs, lambda _, s: jax.lax.scan(step, s, batches)[0], start)

    batches = [jnp.asarray(cells.reshape(-1, work.batch, *cells.shape[1:])) for cells in rows]
    loop = jax.jit(train).lower(layers, batches, 1).compile()
    return lambda epochs: clock(lambda: jax.block_until_ready(loop(layers, batches, epochs)))


def fann(work: Workload) -> Contestant | None:
    """The quicker of its one-row and whole-table modes. Tanh stands in for ReLU, which it lacks."""
    name = ctypes.util.find_library("floatfann")
    if not name or work.has_classes:
        return None
    library, pointer = ctypes.CDLL(name), ctypes.c_void_p

    def call(function: str, *arguments: object) -> ctypes.c_void_p:
        entry = getattr(library, f"fann_{function}")
        entry.restype = pointer
        return pointer(entry(*arguments))

    rows = min(work.rows, 4_096)  # its speed does not depend on them, and it is slow on wide jobs
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows"
        cells = np.column_stack([work.inputs, work.target])[:rows]
        np.savetxt(path, cells, "%.7g", header=f"{rows} {work.sizes[0]} 1", comments="")
        data = call("read_train_from_file", bytes(path))

    def contestant(mode: int) -> Contestant:
        shape = (len(work.sizes), (ctypes.c_uint * len(work.sizes))(*work.sizes))
        if work.wiring == "sparse":
            network = call("create_sparse_array", ctypes.c_float(DENSITY), *shape)
        else:
            kind = "shortcut" if work.wiring == "cascade" else "standard"
            network = call(f"create_{kind}_array", *shape)
        linear, sigmoid, tanh = 0, 3, 5
        hidden = sigmoid if work.activation == "sigmoid" else tanh
        call("set_activation_function_hidden", network, hidden)
        call("set_activation_function_output", network, linear)
        call("set_train_error_function", network, linear)
        call("set_training_algorithm", network, mode)
        call("set_learning_rate", network, ctypes.c_float(work.rate))
        never = ctypes.c_float(-1)
        return lambda epochs: (
            seconds(call, "train_on_data", network, data, epochs, 0, never) * work.rows / rows
        )

    modes = (0,) if work.batch == 1 else (0, 1)  # incremental, batch
    trial = max(1, 4_000 // rows)
    return min(map(contestant, modes), key=lambda run: min(run(trial), run(trial)))


NNET = """
library(nnet)
given <- commandArgs(TRUE)
rows <- read.csv(given[1])
x <- scale(as.matrix(rows[names(rows) != "y"]))
classes <- given[2] == "True"
y <- if (classes) class.ind(factor(rows$y)) else rows$y
set.seed(0)
fit <- function() nnet(x, y, size = as.integer(given[3]), linout = !classes, softmax = classes,
  maxit = as.integer(given[4]), decay = as.numeric(given[5]), abstol = 0, reltol = 0,
  MaxNWts = 1e5, trace = FALSE)
took <- system.time(for (i in 1:3) model <- fit())
cat(sum(took[1:2]) / 3, model$value)
"""


def nnet(work: Workload, iterations: int, decay: float) -> tuple[float, float] | None:
    """The seconds that R's nnet takes, and the objective that it reaches."""
    if not shutil.which("Rscript"):
        return None
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows.csv"
        work.table.to_csv(path, index=False)
        given = map(str, (path, work.has_classes, work.sizes[1], iterations, decay))
        printed = subprocess.check_output(["Rscript", "-e", NNET.strip(), *given], text=True)
    took, objective = map(float, printed.split())
    return took, objective
