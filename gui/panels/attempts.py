"""The networks that were tried, each with its score: to overlay, rename, or go back to."""

from collections.abc import Collection
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QMenu, QWidget

from neuropad.engine.base.formatting import counted
from neuropad.engine.editing import attempts
from neuropad.engine.editing.attempts import Attempts
from neuropad.engine.project.attempt import Attempt, Basis
from neuropad.engine.project.project import Project
from neuropad.gui.docking.panel import Panel
from neuropad.gui.docking.workspace import reveal
from neuropad.gui.jobs.background import Latest
from neuropad.gui.kit import theme
from neuropad.gui.kit.choosers import menu_button
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import Line, button, column, label, row, scroller, take_any_width
from neuropad.gui.session.attempts import COLOURS
from neuropad.gui.session.document import Document

EMPTY = "Each network that you train is kept here with its score, to compare and go back to."
HEIGHT = 230  # of its group, once there is something to compare


class AttemptsPanel(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.entries: list[Entry] = []  # the newest first
        self._removed: Attempts = ()
        self._removed_from: object = None  # the source of their table
        self._basis: Basis | None = None
        self._basis_for: object = None
        self._shown: object = None
        self._finder = Latest(self, self._take_basis, kernels=False)
        document.attempts.changed.connect(self.invalidate)
        document.opened.connect(self._forget_removed)

        self.empty = label(EMPTY, "muted", wrap=True)
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._list = column(self.empty, None, spacing=2, margin=4)
        self.setLayout(column(scroller(self._list)))
        tip = "Hide the curves, or clear the list"
        self.tools.setLayout(row(menu_button("List", "attempt options", tip, self._fill)))

    def refresh(self, project: Project) -> None:
        kept, work = self.document.attempts.kept, self.document.work
        if (facts := (work.tested.data, work.costs)) != self._basis_for:
            self._basis_for = facts  # telling the test rows of a long table takes a while
            self._finder.request(lambda _: attempts.basis_of(work))
        is_present = [not self.document.training and attempts.is_of(a, project) for a in kept]
        if (shown := (kept, is_present, self._basis, theme.current())) == self._shown:
            return
        self._shown = shown
        self.want_height(HEIGHT if kept[2:] else 0)
        self.empty.setVisible(not kept)
        while len(self.entries) < len(kept):
            self.entries.append(Entry(self))
            self._list.insertWidget(len(self.entries), self.entries[-1])
        for entry in self.entries[len(kept) :]:
            entry.hide()
        rivals = [each for each in kept if each.basis == self._basis]
        best = min(rivals, key=lambda each: each.score.badness) if rivals[1:] else None
        for entry, attempt, present in zip(
            self.entries, kept[::-1], is_present[::-1], strict=False
        ):
            entry.show_attempt(attempt, self._basis or attempt.basis, present, attempt is best)

    def overlay(self, name: str, shown: bool) -> None:
        self.document.attempts.change(lambda kept: attempts.overlaid(kept, name, shown))
        reveal("loss", self)

    def rename(self, name: str, new: str) -> None:
        if any(each.name == name for each in self.document.attempts.kept):
            self.document.attempts.change(lambda kept: attempts.renamed(kept, name, new))
        self._shown = None  # a name that was refused must not stay in its field
        self.invalidate()

    def go_back(self, name: str) -> None:
        document = self.document
        document.pause()
        attempt = attempts.named(document.attempts.kept, name)
        if document.edit(f"Go back to “{name}”", partial(attempts.restored, attempt=attempt)):
            document.said.emit(f"Back at “{name}”. Undo returns to where you were.")

    def remove(self, names: Collection[str]) -> None:
        kept = self.document.attempts.kept
        self._removed = tuple(each for each in kept if each.name in names)
        self._removed_from = self.document.project.data.source
        self.document.attempts.change(lambda kept: attempts.removed(kept, names))
        self.document.said.emit(f"Removed {counted(len(names), 'attempt')}. See List > Put back.")

    def put_back(self) -> None:
        for each in attempts.without_overlays(self._removed):
            self.document.attempts.change(partial(attempts.added, attempt=each))
        self._forget_removed()

    def _forget_removed(self) -> None:
        self._removed = ()

    def _take_basis(self, basis: Basis) -> None:
        self._basis = basis
        self.invalidate()

    def _fill(self, menu: QMenu) -> None:
        listed, source = self.document.attempts, self.document.project.data.source
        hide = partial(listed.change, attempts.without_overlays)
        menu.addAction("Hide all curves", hide).setEnabled(bool(listed.overlays))
        clear = partial(self.remove, [each.name for each in listed.kept])
        menu.addAction("Remove all", clear).setEnabled(bool(listed.kept))
        is_possible = bool(self._removed) and self._removed_from is source
        menu.addAction("Put back", self.put_back).setEnabled(is_possible)


class Entry(QWidget):
    def __init__(self, panel: AttemptsPanel) -> None:
        super().__init__()
        self._name = ""
        self.tick = QCheckBox()
        self.tick.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tick.clicked.connect(lambda shown: panel.overlay(self._name, shown))
        self.title = QLineEdit(maxLength=80)
        self.title.setToolTip(rich("Type another name"))
        self.title.setAccessibleName("Name of the attempt")
        self.title.setStyleSheet(
            "QLineEdit { padding: 0 2px; font-weight: 600 } "
            "QLineEdit:!focus:!hover { border-color: transparent; background: transparent }"
        )
        self.title.editingFinished.connect(lambda: panel.rename(self._name, self.title.text()))
        self.title.returnPressed.connect(self.title.clearFocus)
        self.score = Line(look="small")
        self.score.setContentsMargins(4, 0, 0, 0)
        self.back = button("Go back", lambda: panel.go_back(self._name), "flat")
        self.remove = button("×", lambda: panel.remove([self._name]), "flat", "Remove it")
        for part in (self.title, self.score):
            take_any_width(part)
        self.remove.setStyleSheet("padding: 1px 6px")
        grid = QGridLayout(self)
        grid.setContentsMargins(4, 1, 0, 2)
        grid.setSpacing(0)
        grid.setColumnStretch(1, 1)
        for place, each in enumerate((self.tick, self.title, self.back, self.remove)):
            grid.addWidget(each, 0, place)
        grid.addWidget(self.score, 1, 1, 1, 3)

    def show_attempt(
        self, attempt: Attempt[Project], present: Basis, is_present: bool, is_best: bool
    ) -> None:
        if attempt.name != self._name or not self.title.hasFocus():
            self.title.setText(attempt.name)
            self.title.setCursorPosition(0)
        self._name, score = attempt.name, attempt.score
        rows, is_alike = attempts.basis_words(attempt, present), attempt.basis == present
        words = f"{score.words} on {rows}"
        if attempt.project.run.divergence:
            self.score.setText("It diverged.")
        elif is_alike and score.are_unseen:
            self.score.setText(f"{score.words}{' · best' * is_best}")
        else:  # what keeps it from being compared must not be cut off
            self.score.setText(f"{rows}: {score.words}")
        self.score.setToolTip(rich(f"{words}, after {counted(attempt.project.run.epoch, 'epoch')}"))

        can_overlay = attempt.basis.targets == present.targets
        tip = "Draw its curves on Loss" if can_overlay else "Its loss is for another target"
        self.tick.setEnabled(can_overlay)
        self.tick.setToolTip(rich(tip))
        self.tick.setChecked(attempt.ink is not None)
        ink = COLOURS[(attempt.ink or 0) % len(COLOURS)]
        style = f"QCheckBox::indicator:checked {{ background: {ink}; border-color: {ink} }}"
        if style != self.tick.styleSheet():
            self.tick.setStyleSheet(style)
        self.back.setText("Current" if is_present else "Go back")
        self.back.setStyleSheet(f"padding: 1px 6px; color: {theme.current().muted}")
        self.back.setEnabled(not is_present)
        tip = "It is on the canvas" if is_present else "Put this network on the canvas"
        self.back.setToolTip(rich(tip))
        verbs = {self.tick: "Overlay", self.back: "Go back to", self.remove: "Remove"}
        for part, verb in verbs.items():
            part.setAccessibleName(f"{verb} {attempt.name}")
        self.show()
