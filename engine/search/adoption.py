"""Putting a network that was trained on the side into a project."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.progress import Report
from neuropad.engine.base.sampling import sampled
from neuropad.engine.evaluation.influence import column_influences
from neuropad.engine.network import layout
from neuropad.engine.network.graph import Network
from neuropad.engine.network.pixels import with_cells
from neuropad.engine.project.project import Project
from neuropad.engine.project.train import examples
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.run import Reason, Run, Stop

SPOILS = (
    "The search and Simplify train a network in their own way, and ordinary training afterwards "
    "usually makes it worse on new rows."
)
CURVE_ROWS = 10_000
MOST_NAMED = 12  # columns that stand alone on the canvas, if others must make way


def adopted(
    project: Project,
    network: Network,
    weights_at: Callable[[int], Floats],
    last: int,
    settings: Settings,
    outcome: str,
    report: Report,
) -> Project:
    """With that network as it was at its `last` epoch, and a run that shows how it learned."""
    from neuropad.engine.training.trainer import Trainer  # loads Numba

    network, data = project.named(network), project.data
    network = with_cells(network, data.encoding.image)
    result = replace(project, network=network, provenance=project.provenance.built(), refit=None)
    training = examples(result, sampled(data.training_rows, CURVE_ROWS))
    test = examples(result, data.test_rows) if len(data.test_rows) else None
    marks = {whole << shift for whole in range(4) for shift in range(last.bit_length())}
    run = Run()
    for epoch in sorted({each for each in marks if each < last} | {last}):
        report(1, "Drawing its learning curve")
        weights = weights_at(epoch)
        trainer = Trainer(network, weights, settings, training, None, test, Run(epoch, run.history))
        trainer.advance(epochs=0)
        run = Run(epoch, trainer.run.history, settings)
    run = replace(run, stop=Stop(Reason.CONVERGED, outcome), is_final=True)
    result = replace(result, weights=weights, start=weights_at(0), run=run)
    return replace(result, positions=layout.tidy(network, inputs=_inputs(result)))


def _inputs(project: Project) -> list[layout.Pile] | None:
    """Of many columns, the main drivers stand first, and the rest share one block."""
    columns = layout.by_column(project.network.inputs)
    if len(columns) <= MOST_NAMED + 2 or project.network.has_pixels:
        return None
    order = np.argsort(-np.array(column_influences(project, columns)), kind="stable").tolist()
    rest = (neuron for place in sorted(order[MOST_NAMED:]) for neuron in columns[place])
    return [*(columns[place] for place in order[:MOST_NAMED]), tuple(rest)]
