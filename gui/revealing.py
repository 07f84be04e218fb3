"""Taking the user from one panel or dialog to the panel that has the next answer."""

from PySide6.QtWidgets import QWidget

from neuropad.gui.workspace import Workspace


def reveal(name: str, near: QWidget) -> None:
    """Bring that panel to the front of the window that holds `near`."""
    if workspace := near.window().findChild(Workspace):
        workspace.reveal(name)
