"""To be written by reader."""

from neuropad.engine.project import Project
from neuropad.gui.panel import Panel


class TablePanel(Panel):
    def refresh(self, project: Project) -> None:
        pass
