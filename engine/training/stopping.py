"""When training stops by itself, and what it then says."""

from dataclasses import dataclass

from neuropad.engine.network.graph import Network
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.loop_state import GROWN, LBFGS, REASONS, TRAINING, State
from neuropad.engine.training.run import Reason, Stop

PATIENCE = 20  # epochs, if the settings leave it open


@dataclass(frozen=True)
class Rule:
    """Training has converged if the objective has not fallen by enough for `window` epochs."""

    window: int
    tolerance: float  # enough is this share of the objective,
    floor: float  # plus this share of the error of always answering the mean
    cap: int  # the epoch limit, if none is given


def annealed_epochs(settings: Settings) -> int:
    """Over how many epochs the rate falls to 0, or 0 if it does not. L-BFGS has no rate."""
    return 0 if settings.optimizer == "lbfgs" else settings.anneal or 0


def convergence_rule(network: Network, settings: Settings, steps_per_epoch: float) -> Rule:
    if epochs := annealed_epochs(settings):  # most of the gain comes as the rate nears 0
        return Rule(epochs + 1, 0, 0, epochs)
    if settings.optimizer != "lbfgs":
        # Counted in steps, so that a plateau such as XOR's is not taken for the end.
        return Rule(max(10, int(1000 / steps_per_epoch)), 1e-4, 1e-5, 10_000)
    if any(neuron.id in network.live for neuron in network.hidden):
        return Rule(10, 1e-5, 1e-9, 2_000)
    # With no hidden neuron there is one best answer, and people read its digits.
    return Rule(20, 1e-13, 1e-24, 2_000)


def epoch_limit(epoch: int, stopped: bool, settings: Settings, rule: Rule) -> int:
    """A run that has reached its limit may go on to the next multiple of it."""
    if settings.epochs == 0:
        return epoch + stopped
    span = settings.epochs or rule.cap
    return (epoch // span + 1) * span


def stop_of(state: State, settings: Settings) -> Stop | None:
    epoch = int(state.epoch)
    reason = REASONS.get(int(state.stop), Reason.EPOCH_LIMIT if epoch >= state.limit else None)
    if reason is None:
        return None
    if reason is Reason.EPOCH_LIMIT and settings.epochs is None and state.anneal:
        reason = Reason.CONVERGED
    if state.restore_best:
        best = int(state.best_epoch)
        why = "the best on validation rows" if state.early_stopping else "before the loss jumped"
        kept = f"Kept epoch {best:,}, {why}."
        return Stop(reason, f"{_explained(reason, epoch, settings)} {kept}", best)
    # A loss that is growing can end a run before it has had the time to run far away.
    worst = (10 if reason is Reason.EPOCH_LIMIT else GROWN) * max(
        state.starting_loss, state.baseline
    )
    if state.method != LBFGS and not state.losses[TRAINING] <= worst:
        reason = Reason.DIVERGED
    return Stop(reason, _explained(reason, epoch, settings))


def _explained(reason: Reason, epoch: int, settings: Settings) -> str:
    epochs = "1 epoch" if epoch == 1 else f"{epoch:,} epochs"
    match reason:
        case Reason.EPOCH_LIMIT:
            message = f"Stopped at the limit of {epochs}."
        case Reason.CONVERGED if annealed_epochs(settings):
            message = f"Finished after {epochs}: the learning rate has fallen to 0."
        case Reason.CONVERGED:
            message = f"Converged after {epochs}: the loss has stopped falling."
        case Reason.EARLY_STOPPING:
            message = f"Early stopping after {epochs}."
        case Reason.DIVERGED:
            message = (
                "Training diverged: the loss grew instead of falling. The last finite weights, "
                f"those of epoch {epoch:,}, were kept. {_remedy(settings)}"
            )
    return message


def cannot_start() -> Stop:
    return Stop(
        Reason.DIVERGED,
        "Training cannot start: the loss is too large to work out. "
        "Start from smaller weights, or turn on “Scale numbers”.",
    )


def _remedy(settings: Settings) -> str:
    rate = float(f"{(settings.rate or 0) / 100:.1g}")
    smaller = f"Try a smaller rate, such as {rate:g}"
    return f"{smaller}." if settings.scaling else f"{smaller}, or turn on “Scale numbers”."
