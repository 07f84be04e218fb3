"""To be written by exports."""

from PySide6.QtWidgets import QWidget

from neuropad.gui.document import Document
from neuropad.gui.workspace import Workspace


def export_model(document: Document, workspace: Workspace) -> None:
    pass


def copy_picture(document: Document, workspace: Workspace) -> None:
    pass


def load_weights(document: Document, parent: QWidget) -> None:
    pass
