"""Predicting from an exported JSON file with nothing of Neuropad's."""

import numpy as np

FUNCTIONS = {
    "linear": lambda z: z,
    "softmax": lambda z: z,  # finished below, over all the outputs
    "sigmoid": lambda z: np.exp(-np.logaddexp(0, -z)),
    "tanh": np.tanh,
    "relu": lambda z: np.maximum(z, 0),
    "leaky_relu": lambda z: np.maximum(z, 0.01 * z),
    "exponential": lambda z: np.exp(np.clip(z, -40, 40)),
    "sine": np.sin,
    "threshold": lambda z: 1.0 * (z > 0),
}


def predict(model, rows):
    """One column for each of the model's outputs, from a list of dicts of numbers and text."""
    values = {}
    for each in model["inputs"]:
        cells = [row[each["column"]] for row in rows]
        if "categories" in each:
            cells = [(c if isinstance(c, str) else "") in each["categories"] for c in cells]
        numbers = np.nan_to_num(np.array(cells, dtype=float), nan=each["fill"])
        values[each["name"]] = (numbers - each["centre"]) / each["scale"]
    for each in model["neurons"]:
        start = np.full(len(rows), each["bias"] or 0.0)
        total = sum((weight * values[name] for name, weight in each["weights"].items()), start)
        values[each["name"]] = FUNCTIONS[each["activation"]](total)
    out = np.array([values[o["neuron"]] * o["scale"] + o["centre"] for o in model["outputs"]])
    if model["neurons"][-1]["activation"] == "softmax":
        out = np.exp(out - np.logaddexp.reduce(out))
    return out.T
