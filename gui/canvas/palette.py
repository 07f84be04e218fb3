"""To be written by canvas."""

from neuropad.engine.project import Project
from neuropad.gui.canvas.panel import CanvasPanel
from neuropad.gui.document import Document
from neuropad.gui.panel import Panel


class Palette(Panel):
    def __init__(self, document: Document, canvas: CanvasPanel) -> None:
        super().__init__(document)

    def refresh(self, project: Project) -> None:
        pass
