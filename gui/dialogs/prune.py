"""Removing weak connections. Those that would go are shown on the canvas as the selection."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QSlider, QWidget

from neuropad.engine.base.formatting import counted, number
from neuropad.engine.editing import operations
from neuropad.gui.kit import theme
from neuropad.gui.kit.widgets import column, label
from neuropad.gui.session.document import Document

USUAL_PERCENT = 20


def prune(document: Document, parent: QWidget) -> None:
    if operations.weakest(document.project, 1.0):
        PruneDialog(document, parent).open()
    else:
        document.refused.emit("There is nothing to prune: no neuron has a connection to spare.")


class PruneDialog(QDialog):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self.document = document
        self.setWindowTitle("Prune weak connections")
        self.setMinimumWidth(theme.current().px(380))
        self.share = QSlider(Qt.Orientation.Horizontal)
        self.share.setMaximum(100)
        self.share.setValue(USUAL_PERCENT)
        self.share.setAccessibleName("Per cent of the connections to remove")
        self.summary = label(look="heading")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton("Prune", QDialogButtonBox.ButtonRole.AcceptRole)
        note = label(
            "Frozen connections, and the strongest into each neuron, are kept.", "muted", True
        )
        self.setLayout(column(self.summary, self.share, note, buttons, spacing=10, margin=14))
        self.share.valueChanged.connect(self._preview)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.finished.connect(self._finish)
        self._preview()
        self.move(parent.mapToGlobal(parent.rect().bottomLeft()))  # clear of what it shows

    def _preview(self) -> None:
        project = self.document.project
        self._keys = keys = operations.weakest(project, self.share.value() / 100)
        self.document.look(neurons=frozenset(), connections=keys)
        words = f"Remove {len(keys):,} of {counted(len(project.network.connections), 'connection')}"
        if keys:
            largest = abs(project.weights[project.network.parameters.places(keys)]).max()
            words += f", of size up to {number(largest, 2)}"
        self.summary.setText(words)

    def _finish(self, accepted: int) -> None:
        self.document.look(connections=frozenset())
        if accepted:
            self.document.edit("Prune", partial(operations.removed, cut=self._keys))
        self.deleteLater()
