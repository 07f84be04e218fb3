"""“Simplify”: distillation, in which a small network learns to imitate a large one.

The teacher can answer any row, so the pupil learns from many more rows than the table has: training
rows that have swapped some of their columns. It sees neither the test rows nor any true answer.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from numbers import Integral

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.errors import SettingError, TableError
from neuropad.engine.base.formatting import counted
from neuropad.engine.base.parallel import on_all_cores, part_of
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.base.sampling import sampled
from neuropad.engine.evaluation.influence import column_influences
from neuropad.engine.kernels.encoded_rows import EncodedRows
from neuropad.engine.kernels.objective import usual_loss
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import Network
from neuropad.engine.network.layered import layered
from neuropad.engine.network.layout import by_column
from neuropad.engine.network.scaling import Scaling
from neuropad.engine.project.problems import network_problem, require_none
from neuropad.engine.project.project import Project
from neuropad.engine.project.refit import with_refit
from neuropad.engine.project.state import state_of
from neuropad.engine.project.train import examples
from neuropad.engine.search.adoption import adopted
from neuropad.engine.search.ensemble import Member
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.initial_weights import starting_weights
from neuropad.engine.training.trials import advance

USUAL_NEURONS = 16
LESSON_ROWS, LESSON_CELLS = 40_000, 10_000_000
SWAPPED = (0.0, 0.1, 0.2, 0.35)  # the shares of the columns that made-up rows take from others
NEGLIGIBLE = 0.002  # of the summed squares of the influences: the columns that share it are dropped
RATE, BATCH, EPOCHS, L1 = 0.02, 128, 24, 2e-5


def simplified(project: Project, neurons: int = USUAL_NEURONS, report: Report = silent) -> Project:
    """With a network of at most so many hidden neurons that imitates its own."""
    share = 0.5 if project.is_refitted else 1
    pupil = Teacher(project.tested).pupil(neurons, part_of(report, 0, share))
    return in_place_of(project, pupil, neurons, part_of(report, share, 1))


def in_place_of(project: Project, pupil: Project, neurons: int, report: Report = silent) -> Project:
    """The pupil of `project.tested` gives the score. A refit's own pupil gives the answers."""
    if pupil is project.tested:
        return project
    if not project.is_refitted:
        return pupil
    return with_refit(pupil, Teacher(project).pupil(neurons, report))


@dataclass(frozen=True, eq=False)
class Teacher:
    project: Project

    def __post_init__(self) -> None:
        require_none(network_problem(self.project))
        if not len(self.project.data.training_rows):
            raise TableError(
                "Simplifying needs the rows that the model learned from, and this one came without "
                "them. Open its project file, or its table."
            )
        if state_of(self.project) == "untrained":
            raise SettingError("This network has learned nothing to imitate yet. Train it first.")

    def checked(self, neurons: int) -> int:
        """The size that a pupil may have: no more than the teacher's."""
        if isinstance(neurons, bool) or not isinstance(neurons, Integral) or neurons < 0:
            raise SettingError(f"“neurons” is a whole number, 0 or more, not {neurons!r}.")
        return min(int(neurons), len(self.project.network.hidden))

    def pupil(self, neurons: int, report: Report = silent) -> Project:
        """The project itself, if it is small enough."""
        project = self.project
        if self.checked(neurons) == len(project.network.hidden):
            return project
        report(0, "Asking the model about made-up rows")
        jobs = [
            partial(self._taught, self._network(*shape), self._lesson) for shape in _shapes(neurons)
        ]
        pupils = on_all_cores(
            jobs,
            part_of(report, 0, 0.9),
            f"Teaching a network of {counted(neurons, 'hidden neuron')}",
        )
        best = min(pupils, key=lambda each: each.history.training_loss[-1]).pruned(
            self._lesson.inputs
        )
        if not best.network.connections:  # the teacher gives one answer to every row
            best = pupils[0]

        def weights_at(epoch: int) -> Floats:
            weights = best.weights_at(epoch)
            if project.settings.scaling:
                return weights
            return Scaling.of(best.network, project.data.encoding).to_original(
                best.network, weights
            )

        sizes = (
            counted(len(each.hidden), "hidden neuron") for each in (project.network, best.network)
        )
        outcome = "Simplified from {} to {}.".format(*sizes)
        settings = _settings(best.network, project.settings)
        return adopted(project, best.network, weights_at, best.epoch, settings, outcome, report)

    def _network(self, sizes: Sequence[int], activation: Activation) -> Network:
        """Its inputs have the same ids whatever its shape."""
        teacher = self.project.network
        features = [teacher.input_features[place] for place in self._kept]
        network = layered(features, sizes, teacher.output_features, activation)
        for ours, theirs in zip(network.outputs, teacher.outputs, strict=True):
            if theirs.activation.facts.has_slope:
                network = network.change([ours.id], activation=theirs.activation)
        return network

    @cached_property
    def _kept(self) -> list[int]:
        """The places of the teacher's inputs, without the columns that it hardly heeds."""
        inputs = self.project.network.inputs
        columns = by_column(inputs)
        squares = np.square(column_influences(self.project, columns))
        order = squares.argsort()
        idle = order[squares[order].cumsum() < NEGLIGIBLE * squares.sum()]
        dropped = {neuron.id for place in idle for neuron in columns[place]}
        return [place for place, neuron in enumerate(inputs) if neuron.id not in dropped]

    @cached_property
    def _lesson(self) -> EncodedRows:
        from neuropad.engine.kernels.evaluate import outputs  # loads Numba

        project, teacher, ours = (
            self.project,
            self.project.network,
            self._network((), Activation.RELU),
        )
        scaling = Scaling.of(ours, project.data.encoding)  # the usual one, whatever the teacher's
        count = int(np.clip(LESSON_CELLS / len(teacher.inputs), 2_000, LESSON_ROWS))
        rows = sampled(project.data.training_rows, count)
        real, random = examples(project, rows), np.random.default_rng(project.settings.seed)
        own = np.resize(np.arange(len(rows)), count)
        shares = random.choice(SWAPPED, count)
        others, inputs = (
            random.integers(len(rows), size=count),
            np.empty((count, len(teacher.inputs)), order="F"),
        )
        places = {neuron.id: place for place, neuron in enumerate(teacher.inputs)}
        for column in by_column(teacher.inputs):
            taken = np.where(random.random(count) < shares, others, own)
            for place in (places[neuron.id] for neuron in column):
                inputs[:, place] = real.inputs[:, place][taken]
        answers = project.scaling.unscaled(
            teacher.outputs, outputs(teacher, project.weights, inputs)
        )
        values = project.scaling.unscaled(teacher.inputs, inputs)[:, self._kept]
        return EncodedRows(
            np.ascontiguousarray(scaling.scaled(ours.inputs, values)),
            scaling.scaled(ours.outputs, answers),
            project.data.row_weights[rows][own],
        )

    def _taught(self, network: Network, lesson: EncodedRows, report: Report) -> Member:
        from neuropad.engine.training.trainer import Trainer  # loads Numba

        settings = _settings(network, self.project.settings)
        trainer = Trainer(network, starting_weights(network, settings), settings, lesson)
        advance(trainer, report, EPOCHS)
        return Member(network, trainer.weights, trainer.run.history, trainer.epoch)


def _shapes(neurons: int) -> list[tuple[Sequence[int], Activation]]:
    if not neurons:
        return [((), Activation.RELU)]
    deep = (neurons - neurons // 3, neurons // 3) if neurons >= 6 else (neurons,)
    return [((neurons,), Activation.TANH), (deep, Activation.RELU)]


def _settings(network: Network, asked: Settings) -> Settings:
    return Settings(
        optimizer="adam",
        rate=RATE,
        anneal=EPOCHS,
        column_decay=0.0,
        batch=BATCH,
        decay=0.0,
        l1=L1,
        loss=usual_loss(network),
        validation=0.0,
        seed=asked.seed,
    )
