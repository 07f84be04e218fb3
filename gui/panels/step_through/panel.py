"""One row, forward and back, a stage at a time."""

from dataclasses import dataclass, replace
from functools import partial

import pandas as pd
from PySide6.QtCore import QSignalBlocker, QStringListModel, Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeyEvent
from PySide6.QtWidgets import QComboBox, QMenu, QSpinBox, QWidget

from neuropad.engine.base.atomic import atomic
from neuropad.engine.base.errors import NeuropadError
from neuropad.engine.base.progress import Report
from neuropad.engine.explain.narration import Line, Narrator, Page
from neuropad.engine.explain.walkthrough import Phase, Stage, Walkthrough
from neuropad.engine.export.worksheet import Version, worksheet
from neuropad.engine.network.graph import Key
from neuropad.engine.project.problems import network_problem
from neuropad.engine.project.project import Project
from neuropad.engine.settings.glossary import define
from neuropad.gui.docking.panel import Panel
from neuropad.gui.jobs.background import Latest, is_compiling, run_with_progress
from neuropad.gui.kit import theme
from neuropad.gui.kit.choosers import menu_button
from neuropad.gui.kit.file_dialogs import ask_to_save
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import button, column, make_slim, row, take_any_width
from neuropad.gui.panels.step_through.page import StagePage
from neuropad.gui.panels.step_through.typed_row import TypedRow
from neuropad.gui.session.document import Document
from neuropad.gui.session.view_state import Spotlight

PLAY_MS = 2_200
MOST_LINES = 60  # the worksheet has them all
GROUP_HEIGHT = 215
START = "Start"
MOVES: dict[int, int] = {  # a presenter's clicker sends Page Up and Page Down
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_PageUp: -1,
    Qt.Key.Key_PageDown: 1,
}
TERMS = {  # what each stage's tooltip explains
    Phase.INPUTS: ("Input", "Scale numbers"),
    Phase.SUM: ("Sum", "Activation"),
    Phase.SOFTMAX: ("Softmax",),
    Phase.PREDICTION: ("Prediction",),
    Phase.LOSS: ("Loss",),
    Phase.DELTA: ("Delta", "Slope"),
    Phase.WEIGHTS: ("Gradient", "Chain rule", "Rate"),
    Phase.STEP: ("Gradient descent",),
}


@dataclass(frozen=True)
class Shown:
    walk: Walkthrough
    stage: Stage
    page: Page
    spotlight: Spotlight
    nudged: str


class StepThroughPanel(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.walk: Walkthrough | None = None
        self.stage: Stage | None = None  # None before the first
        self.shown: Shown | None = None
        self._typed: pd.DataFrame | None = None
        self._view = document.view
        self._asked: tuple[object, ...] = ()
        self._message = ""
        self._nudged: Key | None = None
        self._worker = Latest(self, self._receive, self._fail)
        self._player = QTimer(self, interval=PLAY_MS)
        self._player.timeout.connect(partial(self.move_by, 1))

        self.row = QSpinBox(prefix="Row ")
        self.row.setKeyboardTracking(False)
        make_slim(self.row)
        self.row.setToolTip(rich("The row to follow. You can also click one in the table."))
        self.row.valueChanged.connect(self._choose_row)
        self.type_row = button("Type…", self._ask_for_row, "flat", "Follow a row of your own")
        self.save = menu_button(
            "Worksheet", "worksheet", "Save the whole calculation, to print", self._fill
        )
        self.tools.setLayout(row(self.row, self.type_row, self.save, spacing=0))

        self.back = button("Back", partial(self._press, -1), tip="The stage before (←)")
        self.next = button("Next", partial(self._press, 1), "primary", "The next stage (→)")
        self.play = button("Play", self._toggle, tip="Go through the stages by itself")
        self.jump = QComboBox()
        self._titles = QStringListModel(self)
        self.jump.setModel(self._titles)
        self.jump.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        take_any_width(self.jump)
        self.jump.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.jump.setToolTip(rich("Jump to a stage. You can also click a neuron."))
        self.jump.activated.connect(self.go_to)
        self.nudge = button("Nudge", self._nudge_next, tip=define("nudge"))
        self.apply = button("Apply the step", self._apply)
        self._bar = QWidget()
        self._bar.setStyleSheet("QPushButton, QComboBox { padding: 2px 9px }")
        bar = row(self.back, self.next, self.play, spacing=4)
        bar.addWidget(self.jump, 1)
        bar.addLayout(row(self.nudge, self.apply))
        self._bar.setLayout(bar)

        self.page = StagePage()
        self.page.nudge_asked.connect(self._nudge)
        self.page.unscaling_asked.connect(self._unscale)
        layout = column(self._bar, self.page, spacing=4)
        layout.setStretch(1, 1)
        layout.setContentsMargins(8, 2, 6, 2)
        self.setLayout(layout)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.want_height(GROUP_HEIGHT)
        named = {
            "row to follow": self.row,
            "type a row": self.type_row,
            "worksheet": self.save,
            "previous stage": self.back,
            "next stage": self.next,
            "play stages": self.play,
            "stage": self.jump,
            "nudge": self.nudge,
            "apply step": self.apply,
        }
        for name, control in named.items():
            control.setObjectName(name)
            control.setAccessibleName(name.capitalize())

    def restyle(self, colours: theme.Theme) -> None:
        self.row.setMaximumWidth(colours.px(104))
        self.page.write()

    def refresh(self, project: Project) -> None:
        view, seen, self._view = self.document.view, self._view, self.document.view
        if view.row != seen.row:
            self._typed = None
        self._follow(project)
        walk = self.walk
        if walk and view.neurons != seen.neurons and len(view.neurons) == 1 and self.stage:
            chosen = Stage(Phase.DELTA if self.stage.backward else Phase.SUM, *view.neurons)
            self.stage = chosen if chosen in walk.stages else self.stage
        if self.document.training:
            self._set_playing(False)
        self._enable()
        asked = (
            walk,
            self.stage,
            self._message,
            self._nudged,
            self.document.training,
            view.original_units,
        )
        if asked == self._asked:
            return
        self._asked = asked
        if walk and self.stage:
            if is_compiling():
                self.page.show_page(None, "The numbers will appear when the engine is ready.")
            self._worker.request(partial(_work_out, walk, self.stage, self._nudged))
        else:
            self._show(None)

    def go_to(self, place: int) -> None:
        """To a line of the list of stages, whose first is the start."""
        self.document.pause()
        self._follow(self.document.project)  # first, since a change of wiring would undo the move
        if self.walk:
            stages = (None, *self.walk.stages)
            self.stage, self._nudged = stages[max(min(place, len(stages) - 1), 0)], None
            if self.stage is stages[-1]:
                self._set_playing(False)
            self.refresh(self.document.project)

    def move_by(self, stages: int) -> None:
        self.go_to(self.jump.currentIndex() + stages)

    def follow_typed(self, typed: pd.DataFrame) -> None:
        self._typed, self.stage = typed, self.stage or Stage(Phase.INPUTS)
        self.invalidate()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in MOVES:
            self.move_by(MOVES[event.key()])
        else:
            super().keyPressEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self._set_playing(False)
        self._dim()
        self._asked = ()
        self.invalidate()

    def _choose_row(self, place: int) -> None:
        self._typed = None
        self.document.look(row=max(place - 1, 0))
        self.invalidate()

    def _follow(self, project: Project) -> None:
        """Keep `walk` on the project and row. Rewiring goes back to the start."""
        old, data = self.walk, project.data
        if old and old.project.network is not project.network:
            self.stage = self._nudged = self._typed = None
            self._set_playing(False)
        if old and old.project.data.columns != data.columns:
            self._typed = None
        place = self.document.view.row
        if place is None and not data.table.empty:
            place = int(data.training_rows[0]) if len(data.training_rows) else 0
        chosen = place if self._typed is None else self._typed
        found = network_problem(project)
        if found or chosen is None:
            self.walk = self.stage = None
            self._message = found.message if found else "There is no table. Press Type… for a row."
            self._titles.setStringList([START])
            return
        if old and _computes_alike(old, project, chosen):
            return
        self._dim()
        self.walk = walk = Walkthrough(project, chosen)
        if self.stage not in walk.stages:
            self.stage = None
        if not old or old.project.network is not project.network or old.stages != walk.stages:
            self._titles.setStringList([START, *map(walk.title, walk.stages)])
        self._message = (
            "Follow one row through the network and back, with every number worked out. "
            "Press Next, and watch the canvas."
        )

    def _enable(self) -> None:
        walk, stage, project = self.walk, self.stage, self.document.project
        place = walk.stages.index(stage) + 1 if walk and stage else 0
        self.jump.setCurrentIndex(place)
        self.back.setEnabled(place > 0)
        self.next.setEnabled(place < self.jump.count() - 1)
        for control in (self.play, self.jump, self.save):
            control.setEnabled(walk is not None)
        self.type_row.setEnabled(walk is not None or not network_problem(project))
        self.nudge.setVisible(bool(stage and stage.phase is Phase.WEIGHTS))
        self.apply.setVisible(bool(stage and stage.phase is Phase.STEP))
        if walk:
            self.apply.setEnabled(not walk.refusal)
            self.apply.setToolTip(rich(walk.refusal or "Give the network its new weights"))
        with QSignalBlocker(self.row):
            place = walk.row + 1 if walk and isinstance(walk.row, int) else 0
            self.row.setSpecialValueText("" if place else "Typed" if walk else "No row")
            self.row.setRange(min(place, 1), len(project.data.table))
            if place != self.row.value():
                self.row.setValue(place)

    def _receive(self, shown: Shown) -> None:
        # While it trains the numbers are always a moment old, and the canvas is left alone.
        if self.document.training and self.stage:
            self._show(shown)
        elif shown.walk is self.walk and shown.stage == self.stage and self.isVisible():
            self._show(shown)
            if _computes_alike(shown.walk, self.document.project, shown.walk.row):
                self.document.look(spotlight=shown.spotlight)

    def _fail(self, error: NeuropadError) -> None:
        self._dim()
        self.page.show_page(None, str(error))

    def _show(self, shown: Shown | None) -> None:
        if shown:
            # Where the numbers differ from the table's, or from those that the user asked to see.
            self.page.offers_unscaling = bool(shown.walk.project.scaling.by_neuron) and (
                shown.stage.phase is Phase.INPUTS or self.document.view.original_units
            )
            old = self.shown
            same = old and old.stage == shown.stage and old.nudged == shown.nudged
            self.page.show_page(shown.page, shown.nudged, keep_place=bool(same))
        else:
            self._dim()
            self.page.show_page(None, self._message)
        self.shown = shown
        terms = "\n".join(f"{t}: {define(t)}" for t in TERMS[shown.stage.phase]) if shown else ""
        self.page.setToolTip(terms and rich(terms))

    def _dim(self) -> None:
        if self.shown and self.document.view.spotlight is self.shown.spotlight:
            self.document.look(spotlight=None)

    def _press(self, stages: int) -> None:
        """After a click on Back or Next, the arrow keys go on from there."""
        if not (self.back.hasFocus() or self.next.hasFocus()):
            self.setFocus()
        self.move_by(stages)

    def _unscale(self) -> None:
        self.document.edit("Scale numbers", lambda p: p.with_settings(scaling=False))

    def _toggle(self) -> None:
        self._set_playing(not self._player.isActive())
        if self._player.isActive():
            self.go_to(self.jump.currentIndex() + 1 if self.next.isEnabled() else 1)

    def _set_playing(self, playing: bool) -> None:
        self.play.setText("Stop" if playing else "Play")
        if playing:
            self._player.start()
        else:
            self._player.stop()

    def _nudge(self, key: Key) -> None:
        self._nudged = key
        self._set_playing(False)
        self.invalidate()

    def _nudge_next(self) -> None:
        """The neuron's first weight, and at each press the next."""
        neuron = self.stage.neuron if self.stage else None
        if self.walk and neuron and (keys := self.walk.keys(neuron)):
            place = keys.index(self._nudged) + 1 if self._nudged in keys else 0
            self._nudge(keys[place % len(keys)])

    def _apply(self) -> None:
        self.document.pause()
        self.refresh(self.document.project)
        if not (walk := self.walk):
            return
        if new := run_with_progress(
            self, "Taking the step", lambda _: walk.applied(), kernels=True
        ):
            self.document.edit("Apply the step", lambda p: replace(new, positions=p.positions))
            self.document.said.emit("The step was applied. These numbers are for the next one.")

    def _ask_for_row(self) -> None:
        like = self.walk.cells if self.walk else pd.DataFrame()
        dialog = TypedRow(self, self.document.project, like)
        dialog.accepted.connect(lambda: self.follow_typed(dialog.row))
        dialog.open()

    def _fill(self, menu: QMenu) -> None:
        for version in Version:
            menu.addAction(f"{version.capitalize()}…", partial(self.save_worksheet, version))

    def save_worksheet(self, version: Version) -> None:
        walk, suggestion = self.walk, f"{self.document.title} {version}.html"
        path = ask_to_save(self, "Save the worksheet", "Web pages (*.html)", suggestion)
        if not (walk and path):
            return

        def write(report: Report) -> bool:
            text = worksheet(walk, report, version)
            with atomic(path) as file:
                file.write(text.encode())
            return True

        if run_with_progress(self, "Writing the worksheet", write, kernels=True):
            self.document.said.emit(f"Saved {path.name}. Open it in a browser to print it.")


def _computes_alike(walk: Walkthrough, project: Project, chosen: int | pd.DataFrame) -> bool:
    parts = ("network", "weights", "data", "settings", "run", "cutoff")
    same_row = chosen is walk.row or (
        isinstance(chosen, int) and isinstance(walk.row, int) and chosen == walk.row
    )
    return same_row and all(getattr(walk.project, p) is getattr(project, p) for p in parts)


def _work_out(walk: Walkthrough, stage: Stage, nudged: Key | None, report: Report) -> Shown:
    narrator = Narrator(walk)
    page = narrator.page(stage)
    if (left_out := len(page.lines) - MOST_LINES) > 0:
        gap = Line([f"and {left_out:,} more"])
        page = replace(page, lines=[*page.lines[: MOST_LINES - 4], gap, *page.lines[-4:]])
    spotlight = Spotlight(narrator.known(stage), stage.neuron, page.flows, stage.backward)
    on_this_page = nudged and nudged[1] == stage.neuron and stage.phase is Phase.WEIGHTS
    return Shown(
        walk, stage, page, spotlight, narrator.nudged(nudged) if nudged and on_this_page else ""
    )
