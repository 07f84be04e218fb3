"""How a ReLU network learns a table of several columns, when the user leaves that open.

Adam runs on all the training rows for a set number of epochs while its rate falls to 0. Column
decay shuts out the columns that do not help, and trials on folds choose how strong it is.
"""

from collections.abc import Iterable
from functools import partial
from math import ceil

from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.kernels.encoded_rows import EncodedRows
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import Network
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.trials import FOLDS, Trials, decay_of, lowest_point

FEWEST_ROWS, FEWEST_COLUMNS = 400, 3
RATE, SMALLEST_BATCH = 0.01, 32
FEWEST_STEPS, FEWEST_EPOCHS = 3_000, 30
MOST_WORK = 1.2e10  # rows times parameters times epochs; a longer run is too slow to try first
CHECKED_ROWS = 1_500  # folds are added until a strength is judged on so many
USUAL_STRENGTH, STRIDE = 3.5, 2.5
UNTRIED_STRENGTH = 1.0  # for a run that early stopping guards instead of trials
# A table that wants strong decay is noisy, and a long run would only learn the noise.
SHORTENING, SHORTEST = 1.8, 0.35  # of a run, for each stride; and at most
LONGEST = 1.3, 3.0  # times the usual run: always allowed, and if it costs no more than SPARE_WORK
SPARE_WORK = 4e9
MOST_USUAL_EPOCHS = 40  # a small table gets all its steps only if it wants weak decay
WEAKEST, STRONGEST = -7, 8  # in strides from the usual strength
COLUMN_SHARE, WEIGHT_SHARE = 4.0, 0.5  # of the strength, for column decay and weight decay
LEAN = 1.002  # a weaker decay must win by this factor on the loss


def is_rich(inputs: Iterable[Feature], rows: int) -> bool:
    """Whether there are columns to choose among, and rows enough to choose by."""
    columns = {each.column for each in inputs if each.kind is not FeatureKind.FORMULA}
    return rows >= FEWEST_ROWS and len(columns) >= FEWEST_COLUMNS


def is_open(settings: Settings) -> bool:
    """Whether the user has asked for nothing that rules annealing out."""
    asked = (settings.rate, settings.epochs, settings.patience, settings.cooling)
    is_free = all(each is None for each in asked) and settings.optimizer in (None, "adam")
    return is_free and not settings.validation and settings.anneal != 0 and settings.scaling


def decays_columns(settings: Settings) -> bool:
    """Whether a network that annealing suits will be trained with column decay."""
    if settings.column_decay is not None:
        return settings.column_decay > 0
    return settings.decay != 0 and is_open(settings.changed(epochs=None))


def suits(network: Network, rows: int) -> bool:
    activations = {neuron.activation for neuron in network.hidden if neuron.id in network.live}
    is_plain = Activation.RELU in activations and not network.ties
    return is_plain and is_rich(network.input_features, rows)


def annealed(settings: Settings, network: Network, rows: int, batch: int) -> Settings | None:
    """With the method chosen, if it suits the network and the user has asked for no other.

    Given `epochs`, the rate falls over those. So a few more, after a whole run, are gentle ones.
    """
    if not is_open(settings.changed(epochs=None)) or not suits(network, rows):
        return None
    batch = batch if settings.batch is None else settings.batch
    epochs = _usual_epochs(rows, batch)
    if settings.anneal is None and rows * len(network.parameters) * epochs > MOST_WORK:
        return None
    anneal = settings.anneal or settings.epochs or epochs
    return settings.changed(optimizer="adam", rate=RATE, batch=batch, anneal=anneal, validation=0.0)


def _usual_epochs(rows: int, batch: int | None) -> int:
    return max(ceil(FEWEST_STEPS / ceil(rows / (batch or rows))), FEWEST_EPOCHS)


def for_loss(strength: float, settings: Settings, rows: EncodedRows) -> float:
    """A loss on numbers grows with their variance, so the decay must too."""
    if settings.loss == "cross_entropy":
        return strength
    return strength * (float(rows.targets.var(axis=0).mean()) or 1.0)


def with_strength(
    strength: float, asked: Settings, chosen: Settings, rows: EncodedRows
) -> Settings:
    """`chosen`, with each decay that `asked` leaves open at this strength."""
    strength = for_loss(strength, chosen, rows)
    shares = {"decay": WEIGHT_SHARE, "column_decay": COLUMN_SHARE}
    return chosen.changed(
        **{
            name: decay_of(share * strength, chosen, rows)
            for name, share in shares.items()
            if getattr(asked, name) is None
        }
    )


def tuned(asked: Settings, chosen: Settings, trials: Trials) -> Settings:
    """From the usual strength, stride by stride, for as long as the loss on the folds falls."""
    count, wanted = ceil(CHECKED_ROWS * FOLDS / len(trials.rows)), [-1, 0, 1]
    epochs = _usual_epochs(len(trials.rows), chosen.batch)
    spare_runs = SPARE_WORK / (len(trials.rows) * len(trials.weights) * epochs)
    longest = ceil(epochs * min(max(spare_runs, LONGEST[0]), LONGEST[1]))
    if trials.given_folds:
        # Rows of one subject or period err together, and next to nothing may carry over to others.
        count, wanted = max(count, ceil(2 * spare_runs)), [*wanted, 3, 5]
    folds = trials.folds(chosen.seed)[:count]

    def at(stride: float, rows: EncodedRows) -> Settings:
        length = min(epochs, MOST_USUAL_EPOCHS) * max(SHORTENING**-stride, SHORTEST)
        timed = chosen.changed(anneal=min(ceil(length), longest))
        return with_strength(USUAL_STRENGTH * STRIDE**stride, asked, timed, rows)

    losses: dict[int, float] = {}
    while wanted:
        tried = [partial(at, k) for k in wanted]
        found = trials.cross_validated(tried, folds, longest)
        losses |= {k: loss / LEAN**k for k, loss in zip(wanted, found, strict=True)}
        best = min(losses, key=losses.__getitem__)
        wanted = [k for k in (best - 1, best + 1) if k not in losses and WEAKEST <= k <= STRONGEST]
    strides = sorted(losses)
    winner = at(lowest_point(strides, [losses[k] for k in strides]), trials.rows)
    return winner.changed(anneal=asked.anneal or asked.epochs or winner.anneal)
