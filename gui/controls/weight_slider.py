"""A slider with a number beside it, for one weight or bias."""

from collections.abc import Iterable

from PySide6.QtCore import QPointF, QSignalBlocker, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from neuropad.engine.base.errors import NeuropadError
from neuropad.engine.base.formatting import number, typed_number
from neuropad.engine.network.graph import BIAS, Key
from neuropad.engine.network.keys import Keys
from neuropad.engine.pictures.ticks import round_up
from neuropad.engine.project.project import Project
from neuropad.engine.settings.glossary import define
from neuropad.gui.kit import theme
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import Slider, make_slim, row
from neuropad.gui.session.document import Document

STEPS = 500  # on each side of zero
MOST_READ = 200  # of the parameters that one slider sets
SCALED_REACH = 3.0
ROUND_STEPS = (50, 25, 10, 5, 1)  # a drag settles on a multiple of the first that is near


def shown_weight(document: Document, key: Key) -> float:
    """In the units that the user has asked for."""
    project = document.project
    weights = project.original_weights if document.view.original_units else project.weights
    return float(weights[project.network.index[key]])


def units_switch(document: Document) -> QCheckBox:
    box = QCheckBox("Original units")
    box.setObjectName("original units")
    box.setToolTip(rich(define("original units")))
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    box.clicked.connect(lambda on: document.look(original_units=on))
    return box


def useful_reach(project: Project, key: Key, original: bool) -> float:
    """How far from zero this parameter is worth sliding, going by the table's own numbers."""
    network, summaries = project.network, project.data.encoding.summaries

    def size(neuron_id: int) -> float:
        neuron = network.by_id.get(neuron_id)
        if not neuron or not neuron.feature or neuron.feature.is_flag:
            return 1.0
        if neuron_id in project.scaling.by_neuron and not original:
            return 1.0
        summary = summaries[neuron.feature]
        return summary.spread or abs(summary.mean) or 1.0

    reach = SCALED_REACH * size(key[1]) / size(key[0])
    if key[0] == BIAS:  # it must be able to cancel what uncentred inputs add to the sum
        weights = project.original_weights if original else project.weights
        sources = network.sources[key[1]]
        sizes = abs(weights[network.parameters.places(Keys.paired(sources, key[1]))]).tolist()
        for source, weight in zip(sources, sizes, strict=True):
            feature = network[source].feature
            if feature and not feature.is_flag and (original or not project.settings.scaling):
                largest = max(-summaries[feature].low, summaries[feature].high)
                reach += weight * largest
    return _round_reach(min(reach, 1e300))


def _round_reach(size: float) -> float:
    """A round number. One that is round but for a rounding error stays as it is."""
    return round_up(size * (1 - 1e-9))


class SignedSlider(Slider):
    """Filled from zero in the colour of its sign. A press anywhere takes hold of the handle."""

    def __init__(self) -> None:
        super().__init__()
        self.setRange(-STEPS, STEPS)
        self.setSingleStep(5)
        self.setPageStep(50)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # Tab goes from number to number

    def minimumSizeHint(self) -> QSize:
        return QSize(48, theme.current().px(20))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, y = theme.current(), self.height() / 2
        radius = colours.px(7)
        half = self.width() / 2 - radius - 1
        zero = QPointF(self.width() / 2, y)
        handle = zero + QPointF(half * self.value() / STEPS, 0)
        tint = colours.positive if self.value() >= 0 else colours.negative
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1 if self.isEnabled() else 0.4)
            painter.setPen(QPen(QColor(colours.line), 4, c=Qt.PenCapStyle.RoundCap))
            painter.drawLine(zero - QPointF(half, 0), zero + QPointF(half, 0))
            painter.setPen(QPen(QColor(tint), 4, c=Qt.PenCapStyle.FlatCap))
            painter.drawLine(zero, handle)
            painter.setPen(QPen(QColor(colours.accent if self.hasFocus() else colours.text), 1.5))
            painter.setBrush(QColor(colours.hover if self.hasFocus() else colours.panel))
            painter.drawEllipse(handle, radius, radius)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            pixel = STEPS / (self.width() / 2 - theme.current().px(7) - 1)
            exact = pixel * (event.position().x() - self.width() / 2)
            for unit in ROUND_STEPS:
                nearest = unit * round(exact / unit)
                if abs(nearest - exact) <= max(0.6 * pixel, min(unit / 10, 2 * pixel)):
                    break
            self.setSliderPosition(nearest)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)


class NumberField(QLineEdit):
    stepped = Signal(int)  # up is 1, and down is -1

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() == Qt.FocusReason.MouseFocusReason:  # so that typing replaces the number
            QTimer.singleShot(0, self, self.selectAll)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setModified(False)
            self.clearFocus()
        elif event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.stepped.emit(1 if event.key() == Qt.Key.Key_Up else -1)
        else:
            super().keyPressEvent(event)


class WeightSlider(QWidget):
    """Sets the parameters `keys` of the document, all to one value. Call `refresh` to follow it."""

    def __init__(self, document: Document, keys: Iterable[Key], name: str) -> None:
        super().__init__()
        self.document, self.keys = document, Keys.of(keys)
        self.reach = 0.0
        self._drag: object = None
        self.slider = SignedSlider()
        self.slider.setAccessibleName(name)
        self.slider.sliderPressed.connect(self._take_hold)
        self.slider.sliderReleased.connect(self._let_go)
        self.slider.valueChanged.connect(self._slide)
        self.field = NumberField(alignment=Qt.AlignmentFlag.AlignRight, placeholderText="mixed")
        self.field.setAccessibleName(f"{name}, as a number")
        make_slim(self.field)
        self.field.editingFinished.connect(self._type)
        self.field.stepped.connect(self._step)
        self.setLayout(row(self.slider, self.field))
        self.refresh()

    def refresh(self) -> None:
        if not self._exists():
            return
        values = {shown_weight(self.document, key) for key in self.keys[:MOST_READ]}
        value = sum(values) / len(values)
        if not self.slider.isSliderDown():
            project, original = self.document.project, self.document.view.original_units
            usual = useful_reach(project, self.keys[0], original)
            needed = _round_reach(max(usual, min(1.2 * abs(value), 1e300)))
            # The range changes only when it must, so that the handle does not leap about.
            if abs(value) >= self.reach or not usual <= self.reach <= 5 * needed:
                self.reach = needed
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(STEPS * max(-1, min(value / self.reach, 1))))
        if not self.field.isModified():
            text = (
                number(value, 2 + (abs(value) >= 0.1) + (abs(value) >= 1))
                if len(values) == 1
                else ""
            )
            if text != self.field.text():
                self.field.setText(text)
            px = theme.current().px
            needed = self.field.fontMetrics().horizontalAdvance(text) + px(20)
            # It never narrows under a drag, which would move the slider beneath the mouse.
            if not self.slider.isSliderDown():
                self.field.setFixedWidth(px(88 if self.reach > 1e4 or needed > px(64) else 64))

    def set_value(self, value: float, gesture: object = None) -> None:
        if self._exists():
            keys, original = self.keys, self.document.view.original_units
            self.document.edit(
                "Set weight", lambda p: p.with_weights_at(keys, value, original), gesture
            )
            self.refresh()

    def _exists(self) -> bool:
        parameters = self.document.project.network.parameters
        return bool((parameters.places(self.keys[:MOST_READ]) >= 0).all())

    def _take_hold(self) -> None:
        self._drag = object()

    def _let_go(self) -> None:
        self._drag = None
        self.refresh()

    def _slide(self, step: int) -> None:
        self.set_value(self.reach * step / STEPS, self._drag)

    def _step(self, way: int) -> None:
        self._type()
        self.slider.setValue(self.slider.value() + way * self.slider.singleStep())

    def _type(self) -> None:
        if self.field.isModified():
            self.field.setModified(False)
            try:
                self.set_value(typed_number(self.field.text()))
            except NeuropadError as error:
                self.document.refused.emit(str(error))
        self.refresh()
