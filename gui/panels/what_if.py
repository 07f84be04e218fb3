"""To be written by results."""

from neuropad.engine.project import Project
from neuropad.gui.panel import Panel


class WhatIfPanel(Panel):
    def refresh(self, project: Project) -> None:
        pass
