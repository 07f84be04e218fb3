"""To be written by views."""

from neuropad.engine.project import Project
from neuropad.gui.panel import Panel


class LossPanel(Panel):
    def refresh(self, project: Project) -> None:
        pass
