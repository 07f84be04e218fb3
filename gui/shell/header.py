"""The strip across the top: the training controls and the headline figures."""

from collections.abc import Callable
from math import log2

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QSlider, QWidget

from neuropad.engine.base.formatting import number
from neuropad.engine.project.project import Project
from neuropad.engine.settings.glossary import define
from neuropad.gui.docking.panel import Panel
from neuropad.gui.jobs.training_thread import USUAL_PACE
from neuropad.gui.kit import theme
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import Line, Readout, button, column, label, row
from neuropad.gui.session.document import Document
from neuropad.resources import FOLDER

FULL_PACE = 10  # the slider's last notch; each one before it doubles the pace
ROOMY_WIDTH = 1020


def rewind(document: Document) -> None:
    document.edit("Rewind", Project.rewound, play=True)


def randomise(document: Document) -> None:
    document.edit("Randomise", Project.randomised, play=True)


class Metric(QWidget):
    clicked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.name, self.value = Line(look="small"), Readout("figure")
        self.setLayout(column(self.name, self.value, spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()


class Header(Panel):
    scores_wanted = Signal()

    def __init__(self, document: Document, export: Callable[[], object]) -> None:
        super().__init__(document)
        self.setObjectName("header")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._icons = {n: QIcon(str(FOLDER / "icons" / f"{n}.svg")) for n in ("play", "pause")}
        self._training: bool | None = None
        self.train = button("", document.toggle, "primary", "Start or pause training (Space)")
        self.pace = QSlider(Qt.Orientation.Horizontal)
        self.pace.setRange(0, FULL_PACE)
        self.pace.setPageStep(2)
        self.pace.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.pace.setAccessibleName("Pace")
        self.pace.valueChanged.connect(self._set_pace)
        self.pace.setValue(round(log2(USUAL_PACE)))
        self.figures = [Metric() for _ in range(4)]
        for figure in self.figures[2:]:
            figure.setCursor(Qt.CursorShape.PointingHandCursor)
            figure.clicked.connect(self.scores_wanted)
        self.controls = {
            "train": self.train,
            "step": button("Step", lambda: document.train(1), tip=define("step")),
            "rewind": button("Rewind", lambda: rewind(document), tip=define("rewind")),
            "randomise": button("Randomise", lambda: randomise(document), tip=define("randomise")),
            "pace": self.pace,
            "export": button("Export…", export, tip="Write the model for use in other programs"),
        }
        for name, control in self.controls.items():
            control.setObjectName(name)

        layout = row(*list(self.controls.values())[:4])
        layout.addSpacing(12)
        self._pace_name = label("Pace", "muted")
        self._pace_name.setToolTip(rich(define("pace")))
        layout.addLayout(row(self._pace_name, self.pace))
        layout.addSpacing(22)
        for figure in self.figures:
            layout.addWidget(figure, 100)
        layout.addStretch(1)
        layout.addWidget(self.controls["export"])
        layout.setContentsMargins(10, 2, 10, 8)
        self.setLayout(layout)

    def restyle(self, colours: theme.Theme) -> None:
        for figure in self.figures:
            figure.setMaximumWidth(colours.px(118))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """A figure that is cut short misleads, so in a narrow window the controls shrink first."""
        px = theme.current().px
        roomy = self.width() >= px(ROOMY_WIDTH)
        self._pace_name.setVisible(roomy)
        self.pace.setFixedWidth(px(110 if roomy else 60))
        self.train.setFixedWidth(px(96 if roomy else 88))

    def refresh(self, project: Project) -> None:
        if self._training != self.document.training:
            self._training = self.document.training
            self.train.setText(" Pause" if self._training else " Train")
            self.train.setIcon(self._icons["pause" if self._training else "play"])
        for figure, (name, value) in zip(self.figures, _figures(project), strict=True):
            if figure.name.text() != name:
                figure.name.setText(name)
                figure.setVisible(bool(name))
                figure.setToolTip(rich(define(name)) if name else "")
            figure.value.setText(value)

    def _set_pace(self, notch: int) -> None:
        self.document.runner.pace = None if notch == FULL_PACE else 2.0**notch
        words = f"Starts at {2**notch} epochs a second, and quickens as the run goes on"
        self.pace.setToolTip(rich("As fast as possible" if notch == FULL_PACE else words))


def _figures(project: Project) -> list[tuple[str, str]]:
    history, tested = project.run.history, len(project.data.test_rows) > 0

    def latest(curve: str, show: Callable[[float], str] = number) -> str:
        values = getattr(history, curve)
        return show(values[-1]) if len(values) else "–"

    figures = [("Epoch", f"{project.run.epoch:,}"), ("Training loss", latest("training_loss"))]
    if tested:
        figures.append(("Test loss", latest("test_loss")))
    if project.data.encoding.classes:
        rows = "test" if tested else "training"
        if project.cutoff == 0.5:  # the history's cut-off; Results has the score at any other
            figures.append(
                (f"{rows.title()} accuracy", latest(f"{rows}_accuracy", "{:.1%}".format))
            )
    return figures + [("", "")] * (4 - len(figures))
