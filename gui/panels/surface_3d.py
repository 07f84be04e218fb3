"""To be written by views."""

from neuropad.engine.project import Project
from neuropad.gui.panel import Panel


class Surface3DPanel(Panel):
    def refresh(self, project: Project) -> None:
        pass
