"""A small ensemble on ramps, made without a search."""

from dataclasses import replace

import numpy as np
import pandas as pd

from neuropad.engine.base.progress import silent
from neuropad.engine.network import layout
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.layered import layered
from neuropad.engine.project.train import trained
from neuropad.engine.search.adoption import adopted
from neuropad.engine.search.ensemble import Ensemble, Member
from support.projects import project_on


def ensemble_on_ramps(shapes=((4,), (10, 3), (12,))):
    """The answer rises with “main”, has a valley along “valley”, and owes nothing to “idle”."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.uniform(-1, 1, (400, 3)), columns=["idle", "main", "valley"])
    table["y"] = 3 * table.main + 2 * table.valley.abs() + random.normal(0, 0.05, 400)
    project = project_on(table, "y", decay=0.001, epochs=150)
    encoding, members = project.data.encoding, []
    inputs = [each for coding in encoding.codings for each in (*coding.inputs, *coding.ramps)]
    for sizes in shapes:
        network = layered(inputs, sizes, encoding.usual_outputs, Activation.TANH)
        done = trained(replace(project, network=network, positions=layout.tidy(network)).reset())
        members.append(Member(network, done.weights, done.run.history, done.run.epoch))
    whole, settings = Ensemble(members, inputs), done.run.hyperparameters
    return adopted(project, whole.network, whole.weights_at, whole.epoch, settings, "Won.", silent)
