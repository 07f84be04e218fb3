"""Asking before Train changes a network that the search or Simplify has finished."""

from PySide6.QtWidgets import QMessageBox, QWidget

from neuropad.engine.search.adoption import SPOILS
from neuropad.gui.kit.widgets import message_box
from neuropad.gui.session.document import Document


def ask_before_training(document: Document, parent: QWidget, epochs: int | None) -> None:
    box = message_box(parent, "This network has finished learning. Train it further?")
    box.setObjectName("train further")
    box.setInformativeText(f"{SPOILS} If you go on, Undo brings it back.")
    go_on = box.addButton("Train anyway", QMessageBox.ButtonRole.DestructiveRole)
    keep = box.addButton("Keep it as it is", QMessageBox.ButtonRole.RejectRole)
    box.setDefaultButton(keep)
    go_on.clicked.connect(lambda: document.train(epochs, anyway=True))
    box.open()
