"""Whether a project's weights are trained, given or only drawn at random."""

from typing import Literal

from neuropad.engine.base.formatting import counted
from neuropad.engine.project.project import Project

State = Literal["trained", "given", "untrained"]


def state_of(project: Project) -> State:
    return (
        "trained" if project.run.epoch else "given" if project.provenance.is_given else "untrained"
    )


def training_words(project: Project) -> str:
    return {
        "trained": f"Trained for {counted(project.run.epoch, 'epoch')}.",
        "given": "The weights were set by hand or imported.",
        "untrained": "Untrained: its weights are only the starting ones.",
    }[state_of(project)]
