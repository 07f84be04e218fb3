"""To be written by canvas."""

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QAction

from neuropad.engine.project import Project
from neuropad.gui.document import Document
from neuropad.gui.panel import Panel

GESTURES: dict[str, str] = {}  # what to do: how, for Help


class CanvasPanel(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.edit_actions: list[QAction] = []
        self.network_actions: list[QAction] = []
        self.view_actions: list[QAction] = []

    def paste(self, data: QMimeData) -> bool:
        """Whether `data` held neurons."""
        return False

    def refresh(self, project: Project) -> None:
        pass
