"""Everything that a lesson can measure, for its figures and its checks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Ints
from neuropad.engine.base.errors import NetworkError, TableError
from neuropad.engine.base.sampling import sampled
from neuropad.engine.cells.convert import tidy
from neuropad.engine.data.split import SplitRule
from neuropad.engine.evaluation.health import hyperparameters_of, sample_of, training_sample
from neuropad.engine.evaluation.labelled_rows import LabelledRows
from neuropad.engine.evaluation.metrics import NumberScores, Scores
from neuropad.engine.evaluation.present_loss import MOST_ROWS, measured, needs_measuring
from neuropad.engine.evaluation.verdict import Judgement, judge
from neuropad.engine.explain.importance import permutation_importance
from neuropad.engine.explain.walkthrough import Walkthrough
from neuropad.engine.kernels.evaluate import loss
from neuropad.engine.lessons.format import Measurement, Script
from neuropad.engine.lessons.names import key_named, neuron_named
from neuropad.engine.network.neuron import Kind
from neuropad.engine.network.ties import free_count
from neuropad.engine.project.problems import problem, require_none
from neuropad.engine.project.project import Project
from neuropad.engine.settings.declarations import DECLARATIONS
from neuropad.engine.training.history import History
from neuropad.engine.training.run import Reason, Run

Value = float | str | None  # None where there is nothing to measure


@dataclass(frozen=True, eq=False)
class Scene:
    """The project, and what the learner has done with the window."""

    project: Project
    selected: frozenset[int] = frozenset()
    row: int | None = None
    what_if: Mapping[str, object] = field(default_factory=dict)
    controls: Mapping[str, Value] = field(default_factory=dict)
    original_units: bool | None = None
    map_layer: int | None = None

    def __post_init__(self) -> None:
        # Once it has learned from its test rows too, every score on screen is from before that.
        object.__setattr__(self, "project", self.project.tested)

    @cached_property
    def training(self) -> Scores:
        return self._scores(self.project.split.training)

    @cached_property
    def test(self) -> Scores:
        return self._scores(self.project.data.test_rows)

    @cached_property
    def curves(self) -> History:
        """What the header's losses are read from."""
        return measured(self.project) if needs_measuring(self.project) else self.project.run.history

    @cached_property
    def judgement(self) -> Judgement:
        return judge(self.project)

    @cached_property
    def importances(self) -> dict[str, float]:
        return {each.column: each.fall for each in permutation_importance(self.project)}

    def walk(self, figure: Measurement) -> Walkthrough:
        require_none(problem(self.project))
        table = self.project.data.table
        if isinstance(figure.row, int):
            if figure.row > len(table):
                raise TableError(f"The table has no row {figure.row}.")
            return Walkthrough(self.project, figure.row - 1)
        typed = {name: [figure.row.get(name, np.nan)] for name in table.columns}
        return Walkthrough(self.project, tidy(pd.DataFrame(typed)))

    def _scores(self, rows: Ints) -> Scores:
        require_none(problem(self.project))
        if not len(rows):
            raise TableError("There are no rows to score.")
        return LabelledRows(self.project.data, sampled(rows, MOST_ROWS)).scores(
            self.project.predictor
        )


def _error(scores: Scores) -> Value:
    return scores.mse if isinstance(scores, NumberScores) else None


def _accuracy(scores: Scores) -> Value:
    """A number is right if it rounds to its target, such as 0 or 1."""
    if isinstance(scores, NumberScores):
        return float(np.average((abs(scores.residuals) < 0.5).all(axis=1), weights=scores.weights))
    return scores.accuracy


def _scaled_loss(scene: Scene, rows: Ints) -> Value:
    """The loss on the scaled numbers, which is what training makes small."""
    project = scene.project
    require_none(problem(project))
    if not len(rows) or not len(project.run.history.epochs):
        return None
    seen = sample_of(project, rows, MOST_ROWS)
    return loss(project.network, project.weights, seen, hyperparameters_of(project))


def _live(scene: Scene, kind: Kind) -> int:
    network = scene.project.network
    return sum(network[each].kind is kind for each in network.live)


def _selected(scene: Scene) -> str:
    return ", ".join(scene.project.network[each].label for each in sorted(scene.selected))


def _stopped(scene: Scene, diverged: bool) -> bool:
    stop = scene.project.run.stop
    return stop is not None and (stop.reason is Reason.DIVERGED) == diverged


def _split_by(rule: SplitRule) -> str:
    return rule.time if rule.kind == "time" else rule.group


def _setting(name: str) -> Callable[[Scene], Value]:
    return lambda scene: getattr(scene.project.settings, name)


PLAIN: Mapping[str, Callable[[Scene], Value]] = {
    **{name: _setting(name) for name in DECLARATIONS},
    "epoch": lambda s: s.project.run.epoch,
    "finished": lambda s: _stopped(s, diverged=False),
    "diverged": lambda s: _stopped(s, diverged=True),
    "interruptions": lambda s: sum(epoch > 0 for epoch, _ in s.project.run.history.marks),
    "ready": lambda s: problem(s.project) is None,
    "training_loss": lambda s: s.curves.present("training_loss"),
    "test_loss": lambda s: s.curves.present("test_loss"),
    "scaled_training_loss": lambda s: _scaled_loss(s, s.project.split.training),
    "scaled_test_loss": lambda s: _scaled_loss(s, s.project.split.test),
    "error": lambda s: _error(s.training),
    "test_error": lambda s: _error(s.test),
    "accuracy": lambda s: _accuracy(s.training),
    "test_accuracy": lambda s: _accuracy(s.test),
    "score": lambda s: s.training.score,
    "test_score": lambda s: s.test.score,
    "split": lambda s: s.project.data.rule.kind,
    "split_by": lambda s: _split_by(s.project.data.rule),
    "baseline": lambda s: s.judgement.guess.score if s.judgement.guess else None,
    "verdict": lambda s: s.judgement.verdict,
    "rows": lambda s: len(s.project.data.table),
    "test_rows": lambda s: len(s.project.data.test_rows),
    "target": lambda s: ", ".join(column.name for column in s.project.data.encoding.targets),
    "inputs": lambda s: len(s.project.network.inputs),
    "hidden": lambda s: _live(s, Kind.HIDDEN),
    "layers": lambda s: max(len(s.project.network.layers) - 2, 0),
    "outputs": lambda s: len(s.project.network.outputs),
    "connections": lambda s: len(s.project.network.connections),
    "parameters": lambda s: free_count(s.project.network),
    "selected": _selected,
    "map_layer": lambda s: s.map_layer,
    "row": lambda s: None if s.row is None else s.row + 1,
}
"""Measures that need no declaring: their names are figures in every lesson."""

Measure = Callable[[Scene, Measurement], Value]


def _of_neuron(read: Callable[[Walkthrough, int], float]) -> Measure:
    return lambda s, f: read(s.walk(f), neuron_named(s.project.network, f.of))


def _place(scene: Scene, figure: Measurement) -> int:
    network = scene.project.network
    return network.index[key_named(network, figure.of)]


def _prediction(scene: Scene, figure: Measurement) -> Value:
    """The number or the class; with `of`, that target's number or that class's probability."""
    predictor = scene.project.predictor
    estimates = predictor.estimates(scene.walk(figure).cells)
    names = predictor.classes or predictor.targets
    if figure.of:
        return float(estimates[0, names.index(figure.of)]) if figure.of in names else None
    return names[predictor.decide(estimates)[0]] if predictor.classes else float(estimates[0, 0])


def _activation(scene: Scene, figure: Measurement) -> Value:
    network = scene.project.network
    return network[neuron_named(network, figure.of)].activation.value


def _layer(scene: Scene, figure: Measurement) -> int:
    """0 is the inputs."""
    require_none(problem(scene.project))
    if not (figure.of.isdecimal() and int(figure.of) < len(scene.project.network.layers)):
        raise NetworkError(f"The network has no layer “{figure.of}”.")
    return int(figure.of)


def _layer_gradient(scene: Scene, figure: Measurement) -> Value:
    from neuropad.engine.evaluation.layer_flow import layer_flow  # loads Numba

    layer = _layer(scene, figure)
    sizes = layer_flow(replace(scene.project, run=Run())).gradients[-1]
    return float(sizes[layer - 1]) if 0 < layer <= len(sizes) else None


def _straight_cut(scene: Scene, figure: Measurement) -> Value:
    """The share of the training rows that a least-squares cut through a layer gets right."""
    from neuropad.engine.kernels.evaluate import values  # loads Numba

    layer, project = _layer(scene, figure), scene.project
    network, rows = project.network, training_sample(project)
    if not project.predictor.classes:
        return None
    places = [network.neurons.index(each) for each in network.layers[layer]]
    seen = np.c_[values(network, project.weights, rows.inputs)[:, places], np.ones(len(rows))]
    if not np.isfinite(seen).all():
        return None
    truth = rows.targets if rows.targets.shape[1] > 1 else np.c_[1 - rows.targets, rows.targets]
    said = seen @ np.linalg.lstsq(seen, truth)[0]
    return float(np.mean(said.argmax(axis=1) == truth.argmax(axis=1)))


def _what_if(scene: Scene, figure: Measurement) -> Value:
    held = scene.what_if.get(figure.of)
    return held if isinstance(held, int | float | str) else None


MEASURES: Mapping[str, Measure] = {
    "weight": lambda s, f: float(s.project.original_weights[_place(s, f)]),
    "gradient": lambda s, f: float(s.walk(f).trace.gradient[_place(s, f)]),
    "new_weight": lambda s, f: float(s.walk(f).new_weights[_place(s, f)]),
    "sum": _of_neuron(Walkthrough.sum),
    "value": _of_neuron(Walkthrough.value),
    "slope": _of_neuron(Walkthrough.slope),
    "delta": _of_neuron(Walkthrough.delta),
    "activation": _activation,
    "layer_gradient": _layer_gradient,
    "straight_cut": _straight_cut,
    "loss": lambda s, f: s.walk(f).trace.loss,
    "prediction": _prediction,
    "warning": lambda s, f: s.project.predictor.warning(s.walk(f).cells),
    "uses": lambda s, f: f.of in s.project.predictor.columns,
    "importance": lambda s, f: s.importances.get(f.of),
    "what_if": _what_if,
    "control": lambda s, f: s.controls.get(f.of),
}


def window_figures(script: Script) -> set[str]:
    """Those that tell what is on screen. A saved project does not hold them."""
    declared = (name for name, f in script.figures.items() if f.measure in ("control", "what_if"))
    return {"selected", "row", "map_layer"}.difference(script.figures).union(declared)
