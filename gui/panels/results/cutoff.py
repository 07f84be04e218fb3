"""Choosing the cut-off between two classes, on rows that are not the test rows."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QDoubleSpinBox, QWidget

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.formatting import number
from neuropad.engine.evaluation.cost_scores import CostScores
from neuropad.engine.evaluation.metrics import ClassScores, Roc
from neuropad.engine.settings.glossary import define
from neuropad.gui.dialogs.costs import CostsDialog
from neuropad.gui.kit import theme
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import Line, button, column, make_slim, row, take_any_width
from neuropad.gui.plotting.figure import SHARES, Figure, FigurePlot, span, whole_percent
from neuropad.gui.plotting.layers import Layer, Marks, Strokes, joined
from neuropad.gui.plotting.legend import Entry
from neuropad.gui.session.document import Document

REST_MS = 200
CUTOFFS = np.linspace(0, 1, 201)


@dataclass(frozen=True, eq=False)
class TradeOff:
    roc: Roc
    positive: str
    negative: str
    rows: str  # which rows it was measured on
    stakes: Floats | None  # what it costs to be wrong about a positive and a negative row

    @classmethod
    def of(cls, scores: ClassScores, classes: tuple[str, ...], rows: str) -> "TradeOff | None":
        roc = scores.rocs.get(scores.positive)
        names = classes[scores.positive], classes[1 - scores.positive]
        stakes = scores.costs.by_class(names) if isinstance(scores, CostScores) else None
        return cls(roc, *names, rows, stakes) if roc else None

    def cost(self, cutoff: float) -> float:
        """Of the mistakes, for the average row."""
        assert self.stakes is not None
        counts = np.array([self.roc.true_positives[-1], self.roc.false_positives[-1]])
        return float(self.stakes @ (counts * (1 - np.array(self.at(cutoff)[:2]))) / counts.sum())

    def at(self, cutoff: float) -> tuple[float, float, float]:
        """The recall of the positive and of the negative class, and the accuracy."""
        roc, place = self.roc, self.roc.place(cutoff)
        true_positives, cleared = (
            roc.true_positives[place],
            roc.false_positives[-1] - roc.false_positives[place],
        )
        positives, negatives = roc.true_positives[-1], roc.false_positives[-1]
        return (
            true_positives / positives,
            cleared / negatives,
            (true_positives + cleared) / (positives + negatives),
        )


class Cutoff(QWidget):
    rested = Signal()  # the cut-off has stopped moving

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._trade_off: TradeOff | None = None
        self._curves = Figure()
        self._gesture = object()
        self._rest = QTimer(self, singleShot=True, interval=REST_MS)
        self._rest.timeout.connect(self._let_go)
        self.plot = FigurePlot("cut-off plot")
        self.plot.area.take_drags(self._drag, Qt.CursorShape.SizeHorCursor)
        self.plot.area.clicked.connect(lambda pixel: self._drag(pixel, True))
        self.words = Line()
        take_any_width(self.words)
        self.field = QDoubleSpinBox(decimals=3, maximum=1, singleStep=0.01)
        self.field.setObjectName("cut-off")
        self.field.setAccessibleName("Cut-off")
        self.field.setToolTip(rich(define("cut-off")))
        self.field.setKeyboardTracking(False)
        make_slim(self.field)
        self.field.valueChanged.connect(self._move)
        tip = "Say what a miss and a false alarm cost. That sets the cut-off, and judges by cost."
        self.costs = button("Costs…", lambda: CostsDialog(document, self).open(), "flat", tip)
        self.costs.setObjectName("costs")
        self.field.setFixedWidth(theme.current().px(76))
        top = row(self.words, self.field, self.costs, spacing=4)
        top.setStretch(0, 1)
        top.setContentsMargins(8, 0, 0, 0)
        layout = column(top, self.plot, spacing=2)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    @property
    def is_moving(self) -> bool:
        return self._rest.isActive()

    def show_trade_off(self, trade_off: TradeOff | None) -> None:
        self._trade_off = trade_off
        if trade_off:
            self._curves = _recalls(trade_off) if trade_off.stakes is None else _costs(trade_off)
        self.show_cutoff()

    def show_cutoff(self) -> None:
        cutoff, trade_off = self._document.project.cutoff, self._trade_off
        if self.field.value() != round(cutoff, 3):
            with QSignalBlocker(self.field):
                self.field.setValue(cutoff)
        if not trade_off:
            self.words.setText("Cut-off")
            self.plot.show_figure(Figure(message="The training rows are all of one class."))
            return
        self.words.setText(f"Cut-off for “{trade_off.positive}”")
        figure, ink = self._curves, theme.current().selection
        low, high = figure.limits[1]
        handle: list[Layer] = [
            Strokes(np.array([[[cutoff, low], [cutoff, high]]]), ink, 2),
            Marks(np.array([[cutoff, low + 0.1 * (high - low)]]), (("ring", ink),), 7),
        ]
        layers = [*figure.layers, *handle]
        self.plot.show_figure(replace(figure, layers=layers, legend=_key(trade_off, cutoff)))

    def _drag(self, pixel: Floats, first: bool) -> None:
        if first:
            self._gesture = object()
        self._move(round(float(self.plot.area.to_places(pixel)[0].clip(0, 1)), 2))

    def _move(self, cutoff: float) -> None:
        self._rest.start()
        if cutoff != self._document.project.cutoff:
            self._document.edit("Cut-off", lambda p: replace(p, cutoff=cutoff), self._gesture)

    def _let_go(self) -> None:
        if QApplication.mouseButtons() != Qt.MouseButton.NoButton:
            self._rest.start()
        else:
            self._gesture = object()
            self.rested.emit()


def _recalls(trade_off: TradeOff) -> Figure:
    heights = np.array([trade_off.at(each) for each in CUTOFFS]).T
    return Figure(
        (_across(trade_off), "Rows called right"),
        layers=[_curve(each, ink) for each, ink in zip(heights, _inks(), strict=True)],
        wordings=(None, whole_percent),
    )


def _costs(trade_off: TradeOff) -> Figure:
    costs = np.array([trade_off.cost(each) for each in CUTOFFS])
    limits = SHARES, span(np.append(costs, 0))
    return Figure((_across(trade_off), "Cost a row"), limits, [_curve(costs, _inks()[2])])


def _across(trade_off: TradeOff) -> str:
    return f"Drag the cut-off ({trade_off.rows}s)"


def _curve(heights: Floats, ink: str) -> Layer:
    return Strokes(joined(np.column_stack([CUTOFFS, heights])), ink, 1.6)


def _key(trade_off: TradeOff, cutoff: float) -> list[Entry]:
    """The legend is also the read-out at the cut-off."""
    if trade_off.stakes is not None:
        usual = Entry(f"{number(trade_off.cost(0.5))} at 0.5", shape="text")
        return [Entry(f"a row costs {number(trade_off.cost(cutoff))} here", _inks()[2]), usual]
    names = (trade_off.positive, trade_off.negative, "all")
    return [
        Entry(f"{share:.0%} of {name}", ink, "box")
        for share, name, ink in zip(trade_off.at(cutoff), names, _inks(), strict=True)
    ]


def _inks() -> tuple[str, str, str]:
    colours = theme.current()
    return colours.positive, colours.negative, colours.muted
