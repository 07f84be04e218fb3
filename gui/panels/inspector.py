"""To be written by canvas."""

from neuropad.engine.project import Project
from neuropad.gui.panel import Panel


class InspectorPanel(Panel):
    def refresh(self, project: Project) -> None:
        pass
