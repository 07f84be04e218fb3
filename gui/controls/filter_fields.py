"""The number, size and stride of a layer's filters, for the inspector."""

import numpy as np
from PySide6.QtWidgets import QSpinBox, QWidget

from neuropad.engine.base.formatting import counted
from neuropad.engine.editing import filtering
from neuropad.engine.network.filters import FilterLayer
from neuropad.engine.project.project import Project
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import column, label, row
from neuropad.gui.session.document import Document

MOST_FILTERS = 256
AFRESH = "Changing it starts training again."
TIPS = {
    "count": "How many filters the layer has. Each looks for one thing all over the picture.",
    "size": f"The side of the patch that each neuron sees. {AFRESH}",
    "stride": f"How far apart the patches are. {AFRESH}",
}


class FilterFields(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._layer: FilterLayer | None = None
        self.fields: dict[str, QSpinBox] = {}
        self.summary = label(look="small", wrap=True)
        parts = []
        for name, tip in TIPS.items():
            self.fields[name] = field = QSpinBox()
            field.setKeyboardTracking(False)
            field.setObjectName(f"filter {name}")
            field.setAccessibleName(f"Filter {name}")
            field.setToolTip(rich(tip))
            field.valueChanged.connect(self._change)
            parts.append(column(label(name.capitalize(), "muted"), field, spacing=0))
        self.setLayout(column(row(*parts, spacing=6), self.summary, spacing=2))

    def show_layer(self, layer: FilterLayer | None) -> None:
        self._layer = layer
        self.setVisible(layer is not None)
        if layer is None:
            return
        side = min(layer.reads.shape[1:])
        shown = ((len(layer.ids), MOST_FILTERS), (layer.size, side), (layer.stride, side))
        for field, (value, most) in zip(self.fields.values(), shown, strict=True):
            field.blockSignals(True)
            field.setRange(1, max(most, value))
            field.setValue(value)
            field.blockSignals(False)
        network = self._document.project.network
        places = layer.places(network)
        places = places[places >= 0]
        weights = counted(len(np.unique(network.leaders[places])), "number")
        self.summary.setText(f"Its {len(places):,} weights and biases hold {weights} to learn.")

    def _change(self) -> None:
        layer, document = self._layer, self._document
        assert layer
        count, size, stride = (field.value() for field in self.fields.values())
        depth = document.project.network.depths[layer.ids.item(0)]

        def change(project: Project) -> Project:
            if count != len(layer.ids):
                return filtering.resized(project, layer.neurons, count - len(layer.ids))
            return filtering.reshaped(project, layer, size, stride)

        if not document.edit("Change filters", change, slow=True):
            self.show_layer(layer)
            return
        neurons = document.project.network.layers[depth]
        document.look(neurons=frozenset(n.id for n in neurons if n.cell), connections=frozenset())
