"""The loss curve, the timeline under it, attempts, and how learning flows through the layers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from time import monotonic

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QSlider

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.errors import NeuropadError
from neuropad.engine.evaluation.present_loss import loss_name, loss_text
from neuropad.engine.project.project import Project
from neuropad.engine.settings.glossary import define
from neuropad.engine.surfaces.axes import Range
from neuropad.engine.training.history import History
from neuropad.gui.docking.panel import Panel
from neuropad.gui.docking.workspace import reveal
from neuropad.gui.jobs.refresher import Refresher
from neuropad.gui.kit import theme
from neuropad.gui.kit.choosers import menu_button, switch
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import Readout, button, column, row
from neuropad.gui.panels.loss import curves
from neuropad.gui.panels.loss.flow import FlowFigure, flow_figure
from neuropad.gui.plotting.layers import Layer, Marks, Strokes
from neuropad.gui.plotting.legend import Entry
from neuropad.gui.plotting.plot import Plot
from neuropad.gui.session.attempts import Overlay
from neuropad.gui.session.document import Document

INTERVAL = 1 / 20  # seconds between two drawings in training
FLOWS_PER_SECOND = 5
ROOMY = 260  # pixels of height, below which the timeline's label names the axis
ROOM_FOR_TITLE = 75  # pixels up the plot, below which the axis has a shorter name
WIDE = 600  # pixels, from which the legend has room to say what the loss is
PATIENCE_MS = 300  # before the plot says that the layers are being measured
HEIGHTS, PRESENTING_HEIGHTS = (0, 270), (135, 190)  # of its group: as a rule, and to compare


class LossPanel(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.plot = Plot("loss plot")
        self.area = self.plot.area
        self.plot.x_axis.whole = True
        self.plot.y_axis.apart = 20
        self.plot.legend.most_lines = 4  # for the names of attempts
        self.plot.describe = self._describe
        self.curves: list[curves.Curve] = []
        self.flow: FlowFigure | None = None  # while the layers are shown in place of the curves
        document.attempts.changed.connect(self.invalidate)
        self._refresher = Refresher(self, self._draw_flow, FLOWS_PER_SECOND, self._draw_flow)
        self._shown: object = None
        self._drawn_at = 0.0
        self._later = QTimer(self, singleShot=True, interval=round(1000 * INTERVAL))
        self._later.timeout.connect(self.invalidate)

        self.log = switch(self, "Log scale", "It shows small losses apart", self.invalidate)
        # Runs from the same start end close together.
        document.attempts.compared.connect(partial(self.log.setChecked, True))
        self.attempts = button(
            "Attempts", partial(reveal, "attempts", self), "flat", define("attempt")
        )
        self.attempts.setObjectName("show attempts")
        self.attempts.setStyleSheet("padding: 0 4px; border: 0; min-height: 0")
        self.accuracy = switch(self, "Accuracy", define("accuracy"), self.invalidate)
        self.gradients = switch(
            self, "Gradients by layer", define("vanishing gradients"), self.invalidate
        )
        self.spreads = switch(self, "Spread by layer", define("spread"), self.invalidate)
        self._loss = QAction("Loss", self, checkable=True, toolTip=rich(define("loss")))
        self._views = QActionGroup(self)
        for action in (self._loss, self.accuracy, self.gradients, self.spreads):
            self._views.addAction(action)
        more = menu_button("Show", "loss options", "Choose what is drawn", self._fill)
        self.tools.setLayout(row(more))

        self.epoch = Readout("small")
        self.timeline = QSlider(Qt.Orientation.Horizontal)
        self.timeline.setToolTip(rich(define("timeline")))
        self.timeline.setObjectName("timeline")
        self.timeline.setAccessibleName("Timeline")
        self.timeline.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.timeline.sliderPressed.connect(document.pause)
        self.timeline.valueChanged.connect(self.go_to)
        self.area.take_drags(lambda pixel, first: self._scrub(pixel), Qt.CursorShape.SizeHorCursor)
        self.area.sigResized.connect(self.invalidate)
        under = row(self.epoch, self.timeline, None, self.attempts)
        under.setStretch(1, 1000)
        under.setContentsMargins(8, 0, 12, 2)
        layout = column(self.plot, under, spacing=0)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def restyle(self, colours: theme.Theme) -> None:
        self.plot.restyle(colours)
        self.epoch.setFixedWidth(colours.px(92))

    def refresh(self, project: Project) -> None:
        if self.document.training and monotonic() < self._drawn_at + 0.9 * INTERVAL:
            if not self._later.isActive():
                self._later.start()
            return
        self._later.stop()
        # The run that is drawn is the one that was tested, whatever it went on to learn.
        work, overlays = self.document.work.tested, self.document.attempts.overlays
        history, epoch = work.run.history, project.tested.run.history.present_epoch
        self.attempts.setVisible(bool(self.document.attempts.kept))
        is_tall = bool(overlays) or self._shows_layers
        usual, tall = PRESENTING_HEIGHTS if theme.is_presenting() else HEIGHTS
        self.want_height(tall if is_tall else usual)
        accuracy = self.accuracy.isChecked() and bool(project.data.encoding.classes)
        log = self.log.isChecked() and not accuracy
        shown = (history, epoch, accuracy, log, self._shows_layers, overlays, self.area.size())
        if (shown, theme.current()) != self._shown:
            self._shown, self._drawn_at = (shown, theme.current()), monotonic()
            self._show_timeline(history, epoch)
            if not self._shows_layers:
                self._draw(work, overlays, accuracy, log)
            elif self.flow:
                self._draw_flow(self.flow)
        if self._shows_layers:
            if not self.flow and not self._refresher.busy:
                QTimer.singleShot(PATIENCE_MS, self, self._say_measuring)
            choices = (overlays, self.gradients.isChecked())
            job = partial(flow_figure, work, *choices)
            self._refresher.follow_long(work, choices, job, self.document.training)
        elif self.flow or self._refresher.busy:
            self.flow = None
            self._refresher.refresh(work, None, lambda: None)

    def go_to(self, checkpoint: int) -> None:
        """Show every view as it was then. Training or an edit goes on from there."""
        self.document.pause()
        present = self.document.settled.tested
        history = present.run.history
        if checkpoint == _place_of(history, history.present_epoch):
            self.document.preview(None)
        else:
            run, weights = present.run.at(checkpoint)
            self.document.preview(replace(present, run=run, weights=weights))

    @property
    def _shows_layers(self) -> bool:
        return self.gradients.isChecked() or self.spreads.isChecked()

    def _show_timeline(self, history: History, epoch: int) -> None:
        epochs = history.checkpoint_epochs
        self.timeline.setVisible(len(epochs) > 0)
        self.epoch.setText(f"Epoch {epoch:,}" if len(epochs) else "")
        with QSignalBlocker(self.timeline):
            self.timeline.setMaximum(max(len(epochs) - 1, 0))
            self.timeline.setValue(_place_of(history, epoch))

    def _draw(
        self, work: Project, overlays: tuple[Overlay, ...], accuracy: bool, log: bool
    ) -> None:
        colours, plot, history = theme.current(), self.plot, work.run.history
        self.curves = curves.curves_of(work, overlays, accuracy, colours)
        plot.show_message("" if self.curves else "Press Train, or Space, to watch the loss fall.")
        if not self.curves:
            return
        across, up = curves.limits_of(self.curves, accuracy, log)
        meaning = "" if accuracy else loss_name(work)
        title = "accuracy" if accuracy else "loss"
        if meaning.startswith("mean"):
            title = "loss (MSE)" if self.area.height() > colours.px(ROOM_FOR_TITLE) else "MSE"
        self._name_axes("epoch", title, log)
        self.area.show_limits((across, up))
        layers = curves.curve_layers(self.curves, log, across[1] / max(self.area.width(), 50))
        legend = curves.legend_of(self.curves, overlays, work.run, colours)
        if history.marks:
            apart = {at * 50 // across[1]: at for at, _ in history.marks}  # a stroke makes many
            feet = np.array([(at, up[1]) for at in apart.values()]) - (0, 0.04 * (up[1] - up[0]))
            layers.insert(
                0, Strokes(curves.uprights(apart.values(), up), colours.muted, opacity=0.4)
            )
            layers.append(Marks(feet, (("speck", colours.muted),), 5))
            legend.append(Entry("your change", colours.muted, "speck"))
        if meaning and self.width() > colours.px(WIDE):
            legend.append(Entry(meaning, shape="text"))
        self.area.show_layers([*layers, *self._cursor(up)])
        plot.show_legend(legend)
        plot.show_readout()

    def _draw_flow(self, flow: FlowFigure | str | NeuropadError | None) -> None:
        if flow is None or not self._shows_layers:
            return
        self.flow, self.curves = flow if isinstance(flow, FlowFigure) else None, []
        self.plot.show_message("" if self.flow else str(flow))
        if self.flow:
            limits, names = self.flow.limits, self.flow.names if self.flow.names[1:] else ()
            self._name_axes(*self.flow.titles, log=True, runs=names)
            self.area.show_limits(limits)
            cursor = [] if names else self._cursor(limits[1])
            self.area.show_layers([*self.flow.layers(theme.current()), *cursor])
            self.plot.show_legend(self.flow.legend)
            self.plot.show_readout()

    def _say_measuring(self) -> None:
        if self._shows_layers and not self.flow and self._refresher.busy:
            self.plot.show_message("Measuring the layers…")

    def _name_axes(self, across: str, up: str, log: bool, runs: Sequence[str] = ()) -> None:
        plot, is_roomy = self.plot, self.height() > theme.current().px(ROOMY)
        plot.name_axes(across if is_roomy or runs else "", up, runs)
        wording = "{:.0%}".format if up == "accuracy" else _power_text if log else loss_text
        plot.y_axis.wording = wording
        if plot.y_axis.logMode != log:
            plot.y_axis.setLogMode(log)

    def _cursor(self, up: Range) -> list[Layer]:
        """Where the timeline stands, while it shows another epoch than the present one."""
        document = self.document
        if document.project is document.work:
            return []
        return [
            Strokes(curves.uprights([document.project.run.epoch], up), theme.current().selection, 2)
        ]

    def _describe(self, x: float, y: float) -> str:
        if self.flow:
            return self.flow.describe(x)
        if not self.curves:
            return ""
        epochs = max((curve.epochs for curve in self.curves), key=lambda each: int(each[-1]))
        epoch = int(epochs[np.abs(epochs - x).argmin()])
        lines = curves.describe_epoch(self.curves, epoch, self.plot.y_axis.title == "accuracy")
        reach = 5 * self.area.limits[0][1] / max(self.area.width(), 1)
        marks = self.document.work.tested.run.history.marks
        lines += [f"Changed: {words}" for at, words in marks if abs(at - x) <= reach][-2:]
        return "\n".join(lines)

    def _scrub(self, pixel: Floats) -> None:
        if self.flow and self.flow.names[1:]:  # the axis is not one run's epochs
            return
        self.document.pause()
        epochs = self.document.settled.tested.run.history.checkpoint_epochs
        if len(epochs):
            self.go_to(int(np.abs(epochs - self.area.to_places(pixel)[0]).argmin()))

    def _fill(self, menu: QMenu) -> None:
        has_classes = bool(self.document.project.data.encoding.classes)
        if not (self._shows_layers or (has_classes and self.accuracy.isChecked())):
            self._loss.setChecked(True)
        menu.addAction(self._loss)
        if has_classes:
            menu.addAction(self.accuracy)
        else:
            menu.addAction("Accuracy (only for classes)").setEnabled(False)
        menu.addActions([self.gradients, self.spreads])
        menu.addSeparator()
        if self._loss.isChecked():
            menu.addAction(self.log)
        else:
            menu.addAction("Log scale (a choice only for the loss)").setEnabled(False)


def _place_of(history: History, epoch: int) -> int:
    """On the timeline."""
    return min(int(history.checkpoint_epochs.searchsorted(epoch)), len(history.checkpoints) - 1)


def _power_text(power: float) -> str:
    return loss_text(10**power, 2)
