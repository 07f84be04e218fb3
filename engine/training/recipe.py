"""Choosing, from the training rows, whatever the user left open."""

from collections.abc import Sequence

from neuropad.engine.data.dataset import Dataset
from neuropad.engine.network.graph import Network
from neuropad.engine.network.neuron import Activation
from neuropad.engine.progress import Report
from neuropad.engine.training.examples import Examples
from neuropad.engine.training.settings import Settings

MANY_ROWS = 5_000


def choose_layers(data: Dataset, hidden: Sequence[int] | None) -> tuple[Sequence[int], Activation]:
    """The hidden sizes, unless given, and an activation that suits them."""
    if len(data.training_rows) >= MANY_ROWS:
        return (32, 16) if hidden is None else hidden, Activation.RELU
    return (16,) if hidden is None else hidden, Activation.TANH


def usual_loss(network: Network) -> str:
    probabilities = all(
        neuron.feature
        and neuron.feature.is_flag
        and neuron.activation in (Activation.SIGMOID, Activation.SOFTMAX)
        for neuron in network.outputs
    )
    return "cross_entropy" if probabilities else "squared"


def choose_recipe(settings: Settings, network: Network, rows: Examples, report: Report) -> Settings:
    """`settings` with every choice made, except that `epochs` may stay open."""
    many = len(rows) >= MANY_ROWS
    chosen = {
        "optimizer": "adam" if many or settings.rate or settings.batch else "lbfgs",
        "rate": 0.003 if many else 0.03,
        "batch": 64 if many else 32,
        "decay": 0.0 if many or not network.hidden else 0.1 / len(rows),
        "loss": usual_loss(network),
        "validation": 0.1 if many and settings.epochs is None else 0.0,
        "patience": 20,
    }
    return settings.changed(**{k: v for k, v in chosen.items() if getattr(settings, k) is None})
