"""Building a whole, fully connected network for the table."""

import re
from itertools import pairwise
from math import prod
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
from neuropad.engine.network.filter_shapes import filter_shapes
from neuropad.engine.network.filters import filter_layers
from neuropad.engine.network.graph import check_size
from neuropad.engine.network.pixels import pixel_ids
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
        network, image = document.project.network, document.project.data.encoding.image
        if network.connections:  # to try another shape is to vary this one
            sizes = tuple(len(layer) for layer in network.layers[1:-1] if not layer[0].cell)
            used = [n.activation for n in network.hidden]
            usual = mode(used) if used else usual
        found = filter_layers(network, pixel_ids(network.inputs, image)) if image else []
        written = ", ".join(f"{len(each.ids)}:{each.size}:{each.stride}" for each in found)
        self.filters = QLineEdit(written, placeholderText="none")
        self.filters.setAccessibleName("Filter layers")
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

        form = QFormLayout(self)
        if image:
            form.addRow("Filter layers", self.filters)
            form.addRow("", label("Filters in each, such as 8, or count:size:stride", "small"))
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
        self.filters.textChanged.connect(self._summarise)
        self.sizes.textChanged.connect(self._summarise)
        self.activation.currentIndexChanged.connect(self._summarise)
        self.skip.toggled.connect(self._summarise)
        buttons.accepted.connect(self._build)
        buttons.rejected.connect(self.reject)
        self.finished.connect(self.deleteLater)
        self.sizes.selectAll()
        self.sizes.setFocus()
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

    def _feature_maps(self, inputs: int) -> tuple[list[tuple[int, int, int]], int, int]:
        """Of each filter layer; their connections; and how many neurons the next layer reads."""
        image, shapes = (
            self.document.project.data.encoding.image,
            filter_shapes(self.filters.text()),
        )
        if not (image and shapes):
            return [], 0, inputs
        maps, count = [(1, *image.shape)], 0
        for shape in shapes:
            channels, *picture = maps[-1]
            maps.append((shape.filters, *shape.maps(picture)))
            count += prod(maps[-1]) * channels * shape.on(picture)[0] ** 2
        return maps[1:], count, prod(maps[-1]) + inputs - len(image.columns)

    def _summarise(self) -> None:
        project, activation = self.document.project, self.activation.currentIndex()
        try:
            hidden, outputs = self._hidden(), project.data.encoding.usual_outputs
            inputs = choose_inputs(
                project.data, project.settings, hidden, HIDDEN_ACTIVATIONS[activation]
            )
            sizes = [len(inputs), *hidden, len(outputs)]
            maps, count, read = self._feature_maps(len(inputs))
            count += sum(a * b for a, b in pairwise([read, *sizes[1:]]))
            count += sizes[0] * sizes[-1] * (self.skip.isChecked() and bool(hidden or maps))
            check_size(sum(sizes) + sum(map(prod, maps)), count)
            layers = [sizes[0], *("{} maps of {} × {}".format(*each) for each in maps), *sizes[1:]]
            words, fine = (
                f"{' → '.join(map(str, layers))}, with {counted(count, 'connection')}",
                True,
            )
        except NeuropadError as error:
            words, fine = str(error), False
        self.summary.setText(words)
        set_look(self.summary, "heading" if fine else "danger")
        self.build.setEnabled(fine)

    def _build(self) -> None:
        hidden, activation = self._hidden(), HIDDEN_ACTIVATIONS[self.activation.currentIndex()]
        skip, filters = self.skip.isChecked(), filter_shapes(self.filters.text())
        slow = sum(hidden) + len(self.document.project.data.encoding.inputs) > QUICK_NEURONS
        self.accept()
        self.document.edit(
            "Build a network",
            lambda p: p.built(hidden, activation, skip, filters),
            slow=slow or bool(filters),
        )
