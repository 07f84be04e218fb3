"""Building a whole, fully connected network for the table."""

import re
from itertools import pairwise
from statistics import mode

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QWidget,
)

from neuropad.engine.base.errors import NetworkError, NeuropadError
from neuropad.engine.base.formatting import counted
from neuropad.engine.network.activation import HIDDEN_ACTIVATIONS
from neuropad.engine.network.graph import check_size
from neuropad.engine.project.problems import data_problem
from neuropad.engine.training.default_network import choose_inputs, choose_layers
from neuropad.gui.kit import theme
from neuropad.gui.kit.widgets import label, set_look
from neuropad.gui.session.document import QUICK_NEURONS, Document


def build_network(document: Document, parent: QWidget) -> None:
    if found := data_problem(document.project):
        document.refused.emit(found.message)
    else:
        BuildDialog(document, parent).open()


class BuildDialog(QDialog):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self.document = document
        self.setWindowTitle("Build a network for this table")
        self.setMinimumWidth(theme.current().px(400))
        sizes, usual = choose_layers(document.project.data, None)
        network = document.project.network
        if network.connections:  # to try another shape is to vary this one
            sizes = tuple(len(layer) for layer in network.layers[1:-1])
            used = [n.activation for n in network.hidden]
            usual = mode(used) if used else usual
        self.sizes = QLineEdit(", ".join(map(str, sizes)), placeholderText="none")
        self.sizes.setAccessibleName("Hidden layers")
        self.activation = QComboBox()
        self.activation.setAccessibleName("Activation")
        self.activation.addItems([each.label for each in HIDDEN_ACTIVATIONS])
        self.activation.setCurrentText(usual.label)
        self.skip = QCheckBox("Also connect the inputs straight to the outputs")
        self.summary = label(wrap=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.build = buttons.addButton("Build", QDialogButtonBox.ButtonRole.AcceptRole)
        self.build.setDefault(True)

        form = QFormLayout(self)
        form.addRow("Hidden layers", self.sizes)
        form.addRow("", label("Neurons in each layer, such as 8, 4", "small"))
        form.addRow("Activation", self.activation)
        form.addRow("", self.skip)
        form.addRow(self.summary)
        if document.project.network.neurons:
            form.addRow(
                label("It replaces the network on the canvas. Undo brings that back.", "muted")
            )
        form.addRow(buttons)
        self.sizes.textChanged.connect(self._summarise)
        self.activation.currentIndexChanged.connect(self._summarise)
        self.skip.toggled.connect(self._summarise)
        buttons.accepted.connect(self._build)
        buttons.rejected.connect(self.reject)
        self.finished.connect(self.deleteLater)
        self.sizes.selectAll()
        self._summarise()

    def _hidden(self) -> list[int]:
        parts = re.findall(
            r"[^\s,;]+", re.sub(r"(?<=\d)\s*[-–x×]\s*(?=\d)", ",", self.sizes.text())
        )
        if parts in (["0"], ["none"]):
            return []
        for part in parts:
            if not re.fullmatch(r"[1-9][0-9]{0,8}", part):
                raise NetworkError(
                    f"“{part}” is not a layer’s size. Type whole numbers, such as 8, 4."
                )
        return [int(part) for part in parts]

    def _summarise(self) -> None:
        project, activation = self.document.project, self.activation.currentIndex()
        try:
            hidden, outputs = self._hidden(), project.data.encoding.usual_outputs
            inputs = choose_inputs(
                project.data, project.settings, hidden, HIDDEN_ACTIVATIONS[activation]
            )
            sizes = [len(inputs), *hidden, len(outputs)]
            count = sum(a * b for a, b in pairwise(sizes))
            count += sizes[0] * sizes[-1] * (self.skip.isChecked() and len(sizes) > 2)
            check_size(sum(sizes), count)
            words, fine = (
                f"{' → '.join(map(str, sizes))}, with {counted(count, 'connection')}",
                True,
            )
        except NeuropadError as error:
            words, fine = str(error), False
        self.summary.setText(words)
        set_look(self.summary, "heading" if fine else "danger")
        self.build.setEnabled(fine)

    def _build(self) -> None:
        hidden, activation = self._hidden(), HIDDEN_ACTIVATIONS[self.activation.currentIndex()]
        skip = self.skip.isChecked()
        slow = sum(hidden) + len(self.document.project.data.encoding.inputs) > QUICK_NEURONS
        self.accept()
        self.document.edit(
            "Build a network", lambda p: p.built(hidden, activation, skip), slow=slow
        )
