"""To be written by lessons."""

from collections.abc import Callable

from neuropad.engine.project import Project
from neuropad.gui.document import Document
from neuropad.gui.panel import Panel
from neuropad.gui.workspace import Workspace


class LessonPanel(Panel):
    def __init__(
        self, document: Document, workspace: Workspace, spare: Callable[[], Workspace]
    ) -> None:
        """`spare` gives this workspace if it holds no unsaved work, or else a new window's."""
        super().__init__(document)

    def refresh(self, project: Project) -> None:
        pass
