"""Every setting, declared once for the form, the command line, the loader and the docs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any

from neuropad.engine.base.errors import SettingError


@dataclass(frozen=True)
class Declaration:
    label: str
    type: type
    help: str
    low: float = 0
    high: float = 0
    choices: Mapping[str, str] = field(default_factory=dict)  # value: label

    def checked(self, name: str, value: object) -> object:
        """`value` as this setting's own type, if it is allowed."""
        if self.choices:
            allowed = isinstance(value, str) and value in self.choices
            wanted = "one of " + ", ".join(self.choices)
        elif self.type is bool:
            allowed, wanted = isinstance(value, bool), "true or false"
        else:
            whole = self.type is int
            allowed = (
                isinstance(value, Real)
                and (isinstance(value, Integral) or not whole)
                and self.low <= float(value) <= self.high
            )
            noun = "a whole number" if whole else "a number"
            wanted = f"{noun} from {self.low:,.10g} to {self.high:,.10g}"
        if not allowed:
            raise SettingError(f"The setting “{name}” must be {wanted}, not {value!r}.")
        return self.type(value)


def _declare(default: object, *facts: Any, **more: Any) -> Any:
    return field(default=default, metadata={"declaration": Declaration(*facts, **more)})


@dataclass(frozen=True)
class Settings:
    """What the user asked for. None leaves the choice to Neuropad."""

    optimizer: str | None = _declare(
        None,
        "Method",
        str,
        "How the weights are moved to make the loss smaller.",
        choices={
            "sgd": "Gradient descent",
            "momentum": "Momentum",
            "adam": "Adam",
            "lbfgs": "L-BFGS",
        },
    )
    rate: float | None = _declare(
        None,
        "Learning rate",
        float,
        "How big each step is. Too big overshoots; too small crawls.",
        0,
        1e6,
    )
    batch: int | None = _declare(
        None,
        "Batch size",
        int,
        "How many rows each step looks at. 0 means all of them.",
        0,
        5_000_000,
    )
    decay: float | None = _declare(
        None,
        "Weight decay",
        float,
        "A pull towards small weights (L2), for a smoother fit.",
        0,
        1e6,
    )
    epochs: int | None = _declare(
        None,
        "Epochs",
        int,
        "How many passes to make over the training rows. Left out, training stops by itself.",
        0,
        1_000_000_000,
    )
    l1: float = _declare(
        0.0, "L1 penalty", float, "A pull that takes unneeded weights towards zero.", 0, 1e6
    )
    column_decay: float | None = _declare(
        None,
        "Column decay",
        float,
        "A pull on all of a column's weights together, which shuts out useless columns.",
        0,
        1e6,
    )
    dropout: float = _declare(
        0.0,
        "Dropout",
        float,
        "The share of the hidden neurons that sit out each step, so that none is relied on.",
        0,
        0.9,
    )
    decay_biases: bool = _declare(False, "Decay biases", bool, "Let decay pull on biases too.")
    momentum: float = _declare(
        0.9, "Momentum", float, "How much of its last step the momentum method keeps.", 0, 0.9999
    )
    loss: str | None = _declare(
        None,
        "Loss",
        str,
        "How a wrong answer is measured. Left out, it follows the target.",
        choices={
            "squared": "Squared error",
            "cross_entropy": "Cross-entropy",
            "poisson": "Poisson deviance",
        },
    )
    reduction: str = _declare(
        "mean",
        "Loss reduction",
        str,
        "How the errors of the rows are added up.",
        choices={"mean": "Mean", "sum": "Sum", "half_sum": "Half the sum"},
    )
    balance: bool = _declare(
        False, "Balance classes", bool, "Make each class count equally, however few its rows."
    )
    start: str = _declare(
        "suited",
        "Starting weights",
        str,
        "Where the weights begin.",
        choices={"suited": "Suited (He, LeCun)", "zeros": "Zeros", "range": "In a range"},
    )
    start_range: float = _declare(
        0.7, "Range", float, "Weights that start in a range lie between ± this number.", 0, 1e6
    )
    scaling: bool = _declare(
        True, "Scale numbers", bool, "Bring columns to a like size, so that none swamps the rest."
    )
    shuffle: bool = _declare(
        True, "Shuffle rows", bool, "Visit the rows in a new order each epoch."
    )
    validation: float | None = _declare(
        None,
        "Validation share",
        float,
        "The share of the training rows set aside to tell when to stop.",
        0,
        0.5,
    )
    patience: int | None = _declare(
        None,
        "Patience",
        int,
        "How many epochs to wait for a gain on the validation rows before stopping.",
        1,
        1_000_000,
    )
    cooling: float | None = _declare(
        None,
        "Rate decay",
        float,
        "When the validation rows first show no gain, training goes on at this share of the rate. "
        "1 stops there.",
        0.001,
        1,
    )
    anneal: int | None = _declare(
        None,
        "Annealing",
        int,
        "Over how many epochs the rate falls to 0, where training ends. 0 keeps it steady.",
        0,
        1_000_000_000,
    )
    holdout: float | None = _declare(
        None, "Test share", float, "The share of rows kept out of training, for the score.", 0, 0.9
    )
    refit: bool = _declare(
        True,
        "Learn from test rows last",
        bool,
        "If the test rows are the latest ones or whole subjects, train once more on all the rows "
        "after the score is taken.",
    )
    seed: int = _declare(
        0, "Seed", int, "The same seed gives the same split, start and shuffles.", 0, 2**31 - 1
    )

    def __post_init__(self) -> None:
        for each in fields(self):
            value = getattr(self, each.name)
            if value is not None or each.default is not None:
                checked = DECLARATIONS[each.name].checked(each.name, value)
                object.__setattr__(self, each.name, checked)

    @property
    def has_decay(self) -> bool:
        return bool(self.decay or self.l1 or self.column_decay)

    def changed(self, **changes: object) -> "Settings":
        for name in changes.keys() - DECLARATIONS.keys():
            raise SettingError(f"There is no setting “{name}”. Use: {', '.join(DECLARATIONS)}.")
        return replace(self, **changes)  # type: ignore[arg-type]


DECLARATIONS: Mapping[str, Declaration] = {
    each.name: each.metadata["declaration"] for each in fields(Settings)
}
