"""The loss curve, the timeline under it, and runs pinned for comparison."""

from dataclasses import replace
from time import monotonic

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QMenu, QSlider

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.formatting import layer_sizes, number
from neuropad.engine.project.project import Project
from neuropad.engine.settings.declarations import DECLARATIONS
from neuropad.engine.settings.glossary import define
from neuropad.engine.training.history import History
from neuropad.gui.docking.panel import Panel
from neuropad.gui.kit import theme
from neuropad.gui.kit.choosers import menu_button, switch
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import Readout, button, column, row
from neuropad.gui.panels.loss import curves
from neuropad.gui.plotting.layers import Strokes
from neuropad.gui.plotting.legend import Entry
from neuropad.gui.plotting.plot import Plot
from neuropad.gui.session.document import Document

MAX_PINNED = 6
INTERVAL = 1 / 20  # seconds between two drawings in training
ROOMY = 190  # pixels of height, below which the timeline's label names the axis
LOWEST, COMPARING_HEIGHT = 135, 240  # of its group


class LossPanel(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.plot = Plot("loss plot")
        self.area = self.plot.area
        self.plot.x_axis.whole = True
        self.plot.y_axis.apart = 20
        self.plot.legend.most_lines = 4  # the pinned runs' names are the point of pinning
        self.plot.describe = self._describe
        self.curves: list[curves.Curve] = []
        self.pinned: list[curves.Pinned] = []
        self._last_pinned: History | None = None
        self._task: object = None
        self._shown: object = None
        self._drawn_at = 0.0
        self._later = QTimer(self, singleShot=True, interval=round(1000 * INTERVAL))
        self._later.timeout.connect(self.invalidate)

        self.log = switch(self, "Log scale", "It shows small losses apart", self.invalidate)
        self.pin = button("Pin", self.pin_run, "flat", define("pinned run"))
        self.pin.setObjectName("pin run")
        self.pin.setAccessibleName("Pin run")
        self.accuracy = switch(self, "Accuracy", define("accuracy"), self.invalidate)
        more = menu_button("Show", "loss options", "Choose what is drawn", self._fill)
        self.tools.setLayout(row(self.pin, more, spacing=0))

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
        under = row(self.epoch, self.timeline)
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
        encoding, history = project.data.encoding, self.document.work.run.history
        task = (project.data.name, [target.name for target in encoding.targets])
        if task != self._task:  # losses on another table cannot be compared
            self._task, self.pinned = task, []
        self.want_height(LOWEST if theme.is_presenting() else COMPARING_HEIGHT * bool(self.pinned))
        accuracy = self.accuracy.isChecked() and bool(encoding.classes)
        log = self.log.isChecked() and not accuracy
        shown = (history, project.run.epoch, accuracy, log, [*self.pinned], self.area.size())
        if (shown, theme.current()) != self._shown:
            self._shown, self._drawn_at = (shown, theme.current()), monotonic()
            self._show_timeline(history, project.run.epoch)
            self._draw(history, project.run.epoch, accuracy, log)

    def go_to(self, checkpoint: int) -> None:
        """Show every view as it was then. Training or an edit goes on from there."""
        self.document.pause()
        present = self.document.settled
        if checkpoint >= len(present.run.history.checkpoints) - 1:
            self.document.preview(None)
        else:
            run, weights = present.run.at(checkpoint)
            self.document.preview(replace(present, run=run, weights=weights))

    def pin_run(self) -> None:
        project = self.document.work
        history = project.run.history
        if len(history.epochs):
            curves_only = replace(history, checkpoints=np.zeros((0, 0)))
            self._last_pinned = history
            run = curves.Pinned(_shape(project), _method(project), curves_only)
            self.pinned = [*self.pinned, run][-MAX_PINNED:]
            self.document.said.emit("Pinned. Change the network or a setting, and train again.")
            self.invalidate()

    def unpin(self) -> None:
        self.pinned, self._last_pinned = [], None
        self.invalidate()

    def _show_timeline(self, history: History, epoch: int) -> None:
        epochs = history.checkpoint_epochs
        self.pin.setVisible(len(epochs) > 0 and history is not self._last_pinned)
        self.timeline.setVisible(len(epochs) > 0)
        self.epoch.setText(f"Epoch {epoch:,}" if len(epochs) else "")
        with QSignalBlocker(self.timeline):
            self.timeline.setMaximum(max(len(epochs) - 1, 0))
            self.timeline.setValue(int(np.searchsorted(epochs, epoch)))

    def _draw(self, history: History, epoch: int, accuracy: bool, log: bool) -> None:
        colours, plot = theme.current(), self.plot
        self.curves = curves.curves_of(history, self.pinned, accuracy, colours)
        plot.show_message("" if self.curves else "Press Train, or Space, to watch the loss fall.")
        if not self.curves:
            return
        across, up = curves.limits_of(self.curves, accuracy, log)
        title = "epoch" if self.height() > colours.px(ROOMY) else ""
        plot.name_axes(title, "accuracy" if accuracy else "loss")
        plot.y_axis.wording = "{:.0%}".format if accuracy else None
        if plot.y_axis.logMode != log:
            plot.y_axis.setLogMode(log)
        self.area.show_limits((across, up))
        layers = curves.curve_layers(self.curves, log, across[1] / max(self.area.width(), 50))
        legend = curves.legend_of(self.curves)
        if history.marks:
            apart = {at * 50 // across[1]: at for at, _ in history.marks}  # a stroke makes many
            marks = curves.uprights(list(apart.values()), up)
            layers.insert(0, Strokes(marks, colours.muted, opacity=0.7, dashed=True))
            legend.append(Entry("your change", colours.muted, "dash"))
        if len(history.epochs) and epoch < history.epochs[-1]:
            layers.append(Strokes(curves.uprights([epoch], up), colours.selection, 2))
        self.area.show_layers(layers)
        plot.show_legend(legend)
        plot.show_readout()

    def _describe(self, x: float, y: float) -> str:
        if not self.curves:
            return ""
        epochs = max((curve.epochs for curve in self.curves), key=lambda each: int(each[-1]))
        epoch = int(epochs[np.abs(epochs - x).argmin()])
        lines = curves.describe_epoch(self.curves, epoch, self.plot.y_axis.title == "accuracy")
        reach = 5 * self.area.limits[0][1] / max(self.area.width(), 1)
        marks = self.document.work.run.history.marks
        lines += [f"Changed: {words}" for at, words in marks if abs(at - x) <= reach][-2:]
        return "\n".join(lines)

    def _scrub(self, pixel: Floats) -> None:
        self.document.pause()
        epochs = self.document.settled.run.history.checkpoint_epochs
        if len(epochs):
            self.go_to(int(np.abs(epochs - self.area.to_places(pixel)[0]).argmin()))

    def _fill(self, menu: QMenu) -> None:
        menu.addAction(self.log)
        if self.document.project.data.encoding.classes:
            menu.addAction(self.accuracy)
        else:
            menu.addAction("Accuracy (only for classes)").setEnabled(False)
        clear = menu.addAction(
            "Remove pinned runs" if self.pinned else "No run is pinned", self.unpin
        )
        clear.setEnabled(bool(self.pinned))


def _shape(project: Project) -> str:
    network = project.network
    sources, targets = network.ends[: len(network.connections)].T
    skips = bool((network.depths[targets] - network.depths[sources] > 1).any())
    return layer_sizes(network.layers) + " + skips" * skips


def _method(project: Project) -> str:
    settings = project.run.hyperparameters or project.settings
    method = DECLARATIONS["optimizer"].choices.get(settings.optimizer or "", "")
    rate = number(settings.rate) if settings.rate and settings.optimizer != "lbfgs" else ""
    return f"{method} {rate}".strip()
