"""Choosing the cut-off between two classes, on rows that are not the test rows."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QDoubleSpinBox, QWidget

from neuropad.engine.base.arrays import Floats
from neuropad.engine.evaluation.metrics import ClassScores, Roc
from neuropad.engine.settings.glossary import define
from neuropad.gui.kit import theme
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import Line, column, make_slim, row, take_any_width
from neuropad.gui.plotting.figure import SHARES, Figure, FigurePlot, whole_percent
from neuropad.gui.plotting.layers import Layer, Marks, Strokes, joined
from neuropad.gui.plotting.legend import Entry
from neuropad.gui.session.document import Document

REST_MS = 200


@dataclass(frozen=True, eq=False)
class TradeOff:
    roc: Roc
    positive: str
    negative: str
    rows: str  # which rows it was measured on

    @classmethod
    def of(cls, scores: ClassScores, classes: tuple[str, ...], rows: str) -> "TradeOff | None":
        roc = scores.rocs.get(scores.positive)
        names = classes[scores.positive], classes[1 - scores.positive]
        return cls(roc, *names, rows) if roc else None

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
        self._curves: list[Layer] = []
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
        top = row(self.words, self.field)
        top.setStretch(0, 1)
        top.setContentsMargins(8, 0, 8, 0)
        layout = column(top, self.plot, spacing=2)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    @property
    def is_moving(self) -> bool:
        return self._rest.isActive()

    def show_trade_off(self, trade_off: TradeOff | None) -> None:
        self._trade_off = trade_off
        if trade_off:
            cutoffs = np.linspace(0, 1, 101)
            heights = np.array([trade_off.at(each) for each in cutoffs]).T
            self._curves = [
                Strokes(joined(np.column_stack([cutoffs, each])), ink, 1.6)
                for each, ink in zip(heights, _inks(), strict=True)
            ]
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
        shares, ink = trade_off.at(cutoff), theme.current().selection
        names = (f"of {trade_off.positive}", f"of {trade_off.negative}", "of all")
        handle: list[Layer] = [
            Strokes(np.array([[[cutoff, end] for end in SHARES]]), ink, 2),
            Marks(np.array([[cutoff, 0.08]]), (("ring", ink),), 7),
        ]
        self.plot.show_figure(
            Figure(
                (f"Drag the cut-off ({trade_off.rows}s)", "Rows called right"),
                layers=[*self._curves, *handle],
                legend=[
                    Entry(f"{share:.0%} {name}", colour, "box")
                    for share, name, colour in zip(shares, names, _inks(), strict=True)
                ],
                wordings=(None, whole_percent),
            )
        )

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


def _inks() -> tuple[str, str, str]:
    colours = theme.current()
    return colours.positive, colours.negative, colours.muted
