"""Under the map: which layer it shows, with a slider that steps from the inputs to the outputs."""

from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from neuropad.engine.base.formatting import listed
from neuropad.engine.surfaces.row_map import RowMap
from neuropad.gui.kit import theme
from neuropad.gui.kit.widgets import Line, Slider, button, row, take_any_width
from neuropad.gui.session.document import Document

AS_AXES = "Make the two or three selected neurons the axes"


def layer_names(count: int) -> list[str]:
    hidden = [f"Hidden layer {k}" for k in range(1, count - 1)] if count != 3 else ["Hidden layer"]
    return ["Inputs", *hidden, "Outputs"]


def selected_axes(document: Document) -> tuple[int, ...]:
    """The selected neurons, if they are as many as axes can be."""
    chosen = document.view.neurons
    return tuple(sorted(chosen)) if len(chosen) in (2, 3) else ()


def use_as_axes(document: Document) -> None:
    document.look(mapped=True, neuron_axes=selected_axes(document))


class LayerBar(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.words = Line(look="small")
        take_any_width(self.words)
        self.slider = Slider()
        self.slider.setObjectName("map layer")
        self.slider.setAccessibleName("The layer that the map shows")
        self.slider.setToolTip("Step through the layers, from the inputs to the outputs")
        self.slider.setPageStep(1)
        self.slider.valueChanged.connect(self.step_to)
        self.as_axes = button("As axes", partial(use_as_axes, document), "flat", AS_AXES)
        self.as_axes.setObjectName("neurons as axes")
        tip = "Show the answers over chosen columns, with any others held still"
        self.to_slice = button("Slice", partial(document.look, mapped=False), "flat", tip)
        self.to_slice.setObjectName("show slice")
        line = row(self.slider, self.words, self.as_axes, self.to_slice)
        line.setStretch(1, 1)
        line.setContentsMargins(10, 0, 2, 0)
        self.setLayout(line)
        self.hide()

    def step_to(self, layer: int) -> None:
        # The usual layer is kept as None, so that it stays the last when layers are added.
        usual = layer == self.slider.maximum() - 1
        self._document.look(mapped=True, layer=None if usual else layer, neuron_axes=())

    def show_map(self, drawn: RowMap | None) -> None:
        self.setVisible(drawn is not None)
        if not drawn:
            return
        view, count = self._document.view, len(drawn.layers)
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(count - 1)
            if drawn.viewpoint.layer == view.layer and not self.slider.isSliderDown():
                self.slider.setValue(drawn.layer)
        self.slider.setFixedWidth(theme.current().px(min(34 * count, 136)))
        words = layer_names(count)[drawn.layer]
        if drawn.viewpoint.neurons:
            words = listed(drawn.predictor.network[each].label for each in drawn.neurons)
        self.words.setText(words)
        self.as_axes.setVisible(selected_axes(self._document) not in ((), view.neuron_axes))
