"""A project's weights and curves as DataFrames."""

import pandas as pd

from neuropad.engine.network.graph import BIAS
from neuropad.engine.project.project import Project
from neuropad.engine.training.history import CURVES


def weights_frame(project: Project) -> pd.DataFrame:
    network = project.network
    return pd.DataFrame(
        {
            "from": ["bias" if s == BIAS else network[s].label for s, _ in network.parameters],
            "to": [network[target].label for _, target in network.parameters],
            "weight": project.weights,
            "original units": project.original_weights,
        }
    )


def history_frame(project: Project) -> pd.DataFrame:
    history = project.tested.run.history
    curves = {name.replace("_", " "): getattr(history, name) for name in CURVES}
    return pd.DataFrame(
        {name: curve for name, curve in curves.items() if len(curve)},
        index=pd.Index(history.epochs, name="epoch"),
    )
