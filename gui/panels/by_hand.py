"""To be written by lessons."""

from neuropad.engine.project import Project
from neuropad.gui.panel import Panel


class ByHandPanel(Panel):
    def refresh(self, project: Project) -> None:
        pass
