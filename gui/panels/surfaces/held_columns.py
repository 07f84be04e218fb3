"""Under a surface: where the columns that are not on its axes are held, with a slider for each."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from neuropad.engine.surfaces.axes import Dimension, place_of
from neuropad.engine.surfaces.slices import Slice
from neuropad.gui.kit import theme
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import Line, Slider, button, column, row, scroller, take_any_width
from neuropad.gui.session.document import Document

STEPS = 200
MAX_SLIDERS = 40  # the most informative columns come first


class Held(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._held: tuple[tuple[Dimension, object], ...] = ()
        self._row: int | None = None
        self.sliders: dict[Dimension, tuple[Slider, Line]] = {}
        self.words = Line(look="small")
        self.words.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.usual = button("Reset", self._reset, "flat", "Hold every column at its usual value")
        self.usual.setObjectName("usual values")
        self.adjust = button("Sliders", self._show, "flat", "Choose where the columns are held")
        self.adjust.setObjectName("held values")
        self.adjust.setCheckable(True)
        self._scroller = scroller()
        tip = "Show the rows as the network sees them, each on its own answer"
        self.to_map = button("Map", partial(document.look, mapped=True), "flat", tip)
        self.to_map.setObjectName("show map")
        top = row(self.words, self.usual, self.adjust, self.to_map, spacing=0)
        top.setStretch(0, 1)
        top.setContentsMargins(8, 0, 2, 0)
        self.setLayout(column(top, self._scroller, spacing=0))
        self._show()
        self.hide()

    def show_slice(self, cut: Slice | None, has_map: bool) -> None:
        held, view = cut.held if cut else (), self._document.view
        self.setVisible(bool(held) or has_map)
        self.to_map.setVisible(has_map)
        self.adjust.setVisible(bool(held))
        if (held, view.row) != (self._held, self._row):
            self._held, self._row = held, view.row
            self._show()

    def _show(self) -> None:
        view = self._document.view
        places = {each: place_of(each, cell) for each, cell in self._held[:MAX_SLIDERS]}
        words = ", ".join(f"{each.name} {each.words(place)}" for each, place in places.items())
        if len(self._held) > len(places):
            words += f" and {len(self._held) - len(places):,} more"
        moved = any(each.name in view.held for each, _ in self._held)
        where = "" if view.row is None or moved else f" row {view.row + 1:,}:"
        self.words.setText(f"Held at{where} {words}" if words else "")
        self.words.setToolTip(rich(f"{self.words.text()}\nClick a point to hold them at its row."))
        self.usual.setVisible(bool(places) and (moved or view.row is not None))
        self._scroller.setVisible(bool(places) and self.adjust.isChecked())
        if not self.adjust.isChecked():
            return
        if list(places) != list(self.sliders):
            self._build(list(places))
        for dimension, (slider, value) in self.sliders.items():
            value.setText(dimension.words(places[dimension]))
            share = (places[dimension] - dimension.low) / (dimension.high - dimension.low or 1)
            if not slider.isSliderDown():
                with QSignalBlocker(slider):
                    slider.setValue(round(np.nan_to_num(share).clip(0, 1) * slider.maximum()))

    def _build(self, dimensions: list[Dimension]) -> None:
        content = QWidget()
        grid = QGridLayout(content)
        grid.setContentsMargins(8, 0, 8, 2)
        grid.setVerticalSpacing(2)
        self.sliders = {}
        for line, dimension in enumerate(dimensions):
            slider = Slider()
            slider.setMaximum(len(dimension.names) - 1 if dimension.names else STEPS)
            slider.setPageStep(1 if dimension.names else STEPS // 10)
            slider.setAccessibleName(f"Hold {dimension.name} at")
            slider.valueChanged.connect(partial(self._slide, dimension, slider.maximum()))
            name, value = Line(dimension.name, "small"), Line(look="small")
            self.sliders[dimension] = slider, value
            for place, (part, share) in enumerate([(name, 3), (slider, 5), (value, 2)]):
                take_any_width(part)
                grid.addWidget(part, line, place)
                grid.setColumnStretch(place, share)
        self._scroller.setWidget(content)
        self._scroller.setFixedHeight(theme.current().px(20 * min(len(dimensions), 3.5) + 4))

    def _slide(self, dimension: Dimension, steps: int, step: int) -> None:
        place = dimension.low + (dimension.high - dimension.low) * step / max(steps, 1)
        self._document.look(
            held={**self._document.view.held, dimension.name: dimension.cell(place)}
        )

    def _reset(self) -> None:
        self._document.look(held={}, row=None)
