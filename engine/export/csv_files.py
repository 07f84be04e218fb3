"""The .csv exports: the weights, and the loss history."""

import pandas as pd

from neuropad.engine.base.errors import NetworkError
from neuropad.engine.export.description import neuron_names
from neuropad.engine.export.formats import Options
from neuropad.engine.network.graph import BIAS
from neuropad.engine.project.frames import history_frame
from neuropad.engine.project.problems import network_problem, require_none
from neuropad.engine.project.project import Project
from neuropad.engine.project.state import state_of
from neuropad.engine.scoring.spreadsheets import as_text

AS_TRAINED, ORIGINAL = "weight", "original units"


def weights(project: Project, options: Options) -> bytes:
    require_none(network_problem(project))
    names = {each: as_text(name) for each, name in neuron_names(project.network).items()}
    keys = project.network.parameters
    table = pd.DataFrame(
        {
            "kind": ["bias" if source == BIAS else "connection" for source, _ in keys],
            "from": [names.get(source, "") for source, _ in keys],
            "to": [names[target] for _, target in keys],
            AS_TRAINED: project.weights,
            ORIGINAL: project.original_weights,
        }
    )
    return _encoded(table.assign(note="untrained") if state_of(project) == "untrained" else table)


def history(project: Project, options: Options) -> bytes:
    require_run(project)
    table = history_frame(project).reset_index()
    if marks := dict(project.tested.run.history.marks):
        table["changed"] = table["epoch"].map(marks)
    return _encoded(table)


def require_run(project: Project) -> None:
    if not project.run.epoch:
        raise NetworkError("There is no run yet. Train the network first.")


def _encoded(table: pd.DataFrame) -> bytes:
    text = table.to_csv(index=False, lineterminator="\r\n")
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # or Excel garbles accents
