"""Whether a small network is stuck, and what would free it. Advice is tried before it is given."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.formatting import percent
from neuropad.engine.data.split import FEWEST_TO_SPLIT
from neuropad.engine.evaluation.health import ailments, hyperparameters_of, sample_of
from neuropad.engine.kernels.encoded_rows import EncodedRows
from neuropad.engine.kernels.objective import usual_loss
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import Network
from neuropad.engine.network.layered import layered
from neuropad.engine.project.problems import problem
from neuropad.engine.project.project import Project
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.initial_weights import starting_weights
from neuropad.engine.training.run import Reason

MOST_PARAMETERS, MOST_ROWS = 120, 600
FEWEST_EPOCHS = 100  # before a run that is still going can be called level
LEVEL = 0.02  # the most by which a level loss falls over the later half of a run
POOR = 0.1  # of the rows wrong, or of the variance left; and what a cure must gain
STARTS, WIDER, TRIAL_EPOCHS = 8, (16, 8), 200


def is_level(project: Project) -> bool:
    """Whether a small network's run has stopped by itself, or has long stopped gaining."""
    run, history = project.run, project.run.history
    if len(project.weights) > MOST_PARAMETERS or run.divergence or not run.epoch:
        return False
    since = history.marks[-1][0] if history.marks else 0
    if not run.stop and run.epoch - since < FEWEST_EPOCHS:
        return False
    losses = history.training_loss[history.epochs >= (since + run.epoch) // 2]
    has_converged = bool(run.stop and run.stop.reason is not Reason.EPOCH_LIMIT)
    return has_converged or bool(losses[-(len(losses) + 1) // 2 :].mean() > (1 - LEVEL) * losses[0])


@lru_cache(maxsize=1)
def stuck_advice(project: Project) -> str:
    """Nothing, unless a trial on the training rows shows that far better is to be had."""
    if not is_level(project) or problem(project) or project.network.frozen:
        return ""
    trials = _Trials(project)
    if trials.present < POOR or not (cure := _cure(project, trials)):
        return ""
    share = percent(1 - trials.miss(project.network, project.weights, trials.rows))
    at = f"{share} right" if project.predictor.classes else "a poor fit"
    return f"The network is stuck at {at} on its training rows. {cure}"


def _cure(project: Project, trials: "_Trials") -> str:
    network, settings = project.network, hyperparameters_of(project)
    hidden = [neuron for neuron in network.hidden if neuron.id in network.live]
    starts = (starting_weights(network, Settings(), project.draw + 1 + k) for k in range(STARTS))
    if any(not neuron.activation.facts.has_slope for neuron in hidden):
        return ""  # trials need a true slope
    if trials.cures(network, project.weights):
        if settings.has_decay and not trials.cures(network, project.weights, True):
            return "Decay is holding its weights back: lower Weight decay or the L1 penalty."
        return "It can still learn: train on at another learning rate, or with the method L-BFGS."
    if any(trials.cures(network, start) for start in starts):
        if settings.start == "zeros":
            return "Neurons that start from zeros stay alike: choose other Starting weights."
        found = sorted(set(ailments(project).values()))
        cause = (
            f"Some of its neurons are {' or '.join(found)}" if found else "Its start was unlucky"
        )
        return f"{cause}: press Randomise and train again, or add a hidden neuron or two."
    wider = layered(network.input_features, WIDER, network.output_features, Activation.TANH)
    if not trials.cures(wider, starting_weights(wider, Settings())):
        return ""
    if not hidden:
        return "One neuron draws only a straight line: add a hidden layer."
    if all(neuron.activation is Activation.LINEAR for neuron in hidden):
        return "Linear neurons draw only a straight line: give the hidden ones tanh or ReLU."
    return "A larger network does far better: add hidden neurons, or another layer."


class _Trials:
    """Short runs of L-BFGS. They are judged on rows set aside, so that noise is not a cure."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.rows = rows = sample_of(project, project.split.training, MOST_ROWS)
        order = np.random.default_rng(0).permutation(len(rows))
        aside = len(rows) // 3 if len(rows) >= FEWEST_TO_SPLIT else 0
        self._learned = rows.take(order[aside:])
        self._judged = rows.take(order[:aside]) if aside else rows
        # So few rows can be learned by heart, which proves something only of a truth table.
        is_logic = all(len(np.unique(each)) <= 2 for each in np.c_[rows.inputs, rows.targets].T)
        self.present = self.miss(project.network, project.weights, self._judged)
        self.present *= bool(aside or is_logic)

    def cures(self, network: Network, weights: Floats, with_decay: bool = False) -> bool:
        from neuropad.engine.training.trainer import Trainer  # loads Numba

        own = hyperparameters_of(self._project)
        settings = own.changed(optimizer="lbfgs", epochs=TRIAL_EPOCHS, batch=0, dropout=0.0)
        if not with_decay:
            settings = settings.changed(decay=1e-5, l1=0.0, column_decay=0.0, reduction="mean")
        if network is not self._project.network:
            settings = replace(settings, loss=usual_loss(network))
        trainer = Trainer(network, weights, settings, self._learned)
        trainer.advance(TRIAL_EPOCHS)
        miss = self.miss(network, trainer.weights, self._judged)
        return miss < min(self.present / 2, self.present - POOR)

    def miss(self, network: Network, weights: Floats, rows: EncodedRows) -> float:
        """The share of rows that are wrong, or of the variance that is left."""
        from neuropad.engine.kernels.evaluate import values  # loads Numba

        places = [network.neurons.index(each) for each in network.outputs]
        said, real = values(network, weights, rows.inputs)[:, places], rows.targets
        if not self._project.predictor.classes:
            return float(np.mean((said - real) ** 2) / (real.var(axis=0).mean() or np.inf))
        if len(places) == 1:
            return float(np.mean((said > 0.5) != (real > 0.5)))
        return float(np.mean(said.argmax(axis=1) != real.argmax(axis=1)))
