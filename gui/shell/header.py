"""The strip across the top: the training controls and the headline figures."""

from collections.abc import Callable
from math import log2, sqrt

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QSlider, QWidget

from neuropad.engine.base.formatting import counted
from neuropad.engine.evaluation.present_loss import loss_name, loss_text, measured, needs_measuring
from neuropad.engine.project.project import Project
from neuropad.engine.settings.glossary import define
from neuropad.engine.training.history import History
from neuropad.gui.docking.panel import Panel
from neuropad.gui.jobs.refresher import Refresher
from neuropad.gui.jobs.training_thread import USUAL_PACE
from neuropad.gui.kit import theme
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import Line, Readout, button, column, label, row
from neuropad.gui.session.document import Document
from neuropad.resources import FOLDER

FULL_PACE = 10  # the slider's last notch; each one before it doubles the pace
ROOMY_WIDTH = 1020
FIGURES = 5
LONGEST = 11  # characters in a figure
ROOM_FOR_ALL = 1200  # pixels; in a narrower window, the fifth figure gives way
MEASURES_PER_SECOND = 15


def rewind(document: Document) -> None:
    document.edit("Rewind", Project.rewound, play=True)


def randomise(document: Document) -> None:
    document.edit("Randomise", Project.randomised, play=True)


class Metric(QWidget):
    clicked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.name, self.value = Line(look="small"), Readout("figure")
        self._labels: tuple[str, str] | None = None
        self.setLayout(column(self.name, self.value, spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_figure(self, name: str, value: str, tip: str) -> None:
        if self._labels != (name, tip):
            self._labels = name, tip
            self.name.setText(name)
            self.setVisible(bool(name))
            self.setToolTip(rich(tip))
        self.value.setText(value)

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
        document.opened.connect(self._show_figures)
        self.figures = [Metric() for _ in range(FIGURES)]
        self._measured = (Project(), History())  # for weights that the curves do not describe
        self._refresher = Refresher(self, self._take_measure, MEASURES_PER_SECOND)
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
        self.invalidate()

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
        if self._needs_measuring:
            self._refresher.refresh(project, project.run, lambda: (project, measured(project)))
        if not (self._needs_measuring and self._refresher.busy):  # until then the old figures stand
            self._show_figures()

    def _take_measure(self, found: tuple[Project, History]) -> None:
        self._measured = found
        self._show_figures()

    @property
    def _needs_measuring(self) -> bool:
        return not self.document.training and needs_measuring(self.document.project.tested)

    def _show_figures(self) -> None:
        project, (last, history) = self.document.project.tested, self._measured
        if not self._needs_measuring:
            history = project.run.history
        elif last.data.source is not project.data.source:
            history = History()
        figures = _figures(project, history)
        if len(figures) == FIGURES and self.width() < theme.current().px(ROOM_FOR_ALL):
            del figures[2]
        figures += [("", "", "")] * (FIGURES - len(figures))
        for figure, shown in zip(self.figures, figures, strict=True):
            figure.show_figure(*shown)

    def _set_pace(self, notch: int) -> None:
        self.document.runner.pace = None if notch == FULL_PACE else 2.0**notch
        words = f"Starts at {2**notch} epochs a second, and quickens as the run goes on"
        self.pace.setToolTip(rich("As fast as possible" if notch == FULL_PACE else words))


def _figures(project: Project, history: History) -> list[tuple[str, str, str]]:
    """Each with its name and its tooltip. All describe the weights that the network has now."""
    split, run, unit = project.split, project.run, loss_name(project)
    counts = {
        "training": len(split.training),
        "validation": len(split.validation),
        "test": len(split.test),
    }

    def figure(rows: str, measure: str, written: Callable[[float], str]) -> tuple[str, str, str]:
        name, value = f"{rows.title()} {measure}", history.present(f"{rows}_{measure}")
        what = f"It is the {unit}, in the table’s own units," if unit else "It is measured"
        where = f"{what} on {counted(counts[rows], f'{rows} row')}."
        return name, "–" if value is None else written(value), f"{define(name)}\n{where}"

    figures = [("Epoch", f"{run.epoch:,}", define("epoch"))]
    if (kept := run.history.kept_epoch) is not None:
        both = f"{kept:,} of {run.epoch:,}"
        tip = f"Training ran for {counted(run.epoch, 'epoch')}, and kept the weights of the best."
        figures = [
            (
                "Epoch kept",
                both if len(both) <= LONGEST else f"{kept:,}",
                f"{tip}\n{define('early stopping')}",
            )
        ]
    figures += [
        figure(rows, "loss", loss_text) for rows in counts if counts[rows] or rows == "training"
    ]
    # The history's cut-off is 0.5, and Results has the score at any other.
    if project.data.encoding.classes and project.cutoff == 0.5:
        figures.append(
            figure("test" if counts["test"] else "training", "accuracy", "{:.1%}".format)
        )
    elif unit.startswith("mean") and counts["test"] and len(project.network.outputs) == 1:
        # A squared price tells an analyst nothing.
        miss = figure("test", "loss", lambda loss: loss_text(sqrt(loss)))[1]
        figures.append(("Test RMSE", miss, define("RMSE")))
    return figures
