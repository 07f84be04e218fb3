"""Bringing a table in: a preview of how it was read, with ways to correct it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import sleep

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import (
    QDialog,
    QListWidget,
    QListWidgetItem,
    QProgressBar,
    QSplitter,
    QWidget,
)

from neuropad.engine.base.errors import NeuropadError
from neuropad.engine.base.formatting import counted
from neuropad.engine.base.progress import Report
from neuropad.engine.cells.columns import ColumnKind, Role
from neuropad.engine.data.import_draft import Choices, Draft
from neuropad.engine.data.origin import Origin
from neuropad.engine.data.split import SplitKind
from neuropad.engine.project.builtin import with_own_table
from neuropad.engine.reading import Reading, ReadOptions, read, read_text
from neuropad.engine.settings.glossary import define
from neuropad.gui.controls.split_chooser import SplitChooser
from neuropad.gui.dialogs.import_columns import ColumnChoices
from neuropad.gui.dialogs.import_options import OptionsForm, compact_box
from neuropad.gui.dialogs.new_rows import Arrival
from neuropad.gui.dialogs.search import find_network
from neuropad.gui.jobs.background import Latest, run_with_progress
from neuropad.gui.kit import theme
from neuropad.gui.kit.table_view import PlainTable, TableModel
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import Line, button, column, label, row, set_look
from neuropad.gui.session.document import Document

Source = Callable[[ReadOptions, Report], Reading]
MOST_NOTES = 200
HEAD_START = 0.05  # seconds for the dialog to be drawn, before reading competes for the GIL
TASKS = {
    ColumnKind.NUMBER: "The network will estimate a number.",
    ColumnKind.CATEGORY: "The network will choose a class.",
}


def import_file(document: Document, parent: QWidget, path: Path) -> None:
    ImportDialog(document, parent, path.name, partial(read, path), path).open()


def import_text(document: Document, parent: QWidget, text: str) -> None:
    ImportDialog(document, parent, "Pasted cells", partial(read_text, text)).open()


class ImportDialog(QDialog):
    def __init__(
        self,
        document: Document,
        parent: QWidget,
        name: str,
        source: Source,
        path: Path | None = None,
    ) -> None:
        super().__init__(parent)
        self._path = path
        self._document, self._name, self._source = document, name, source
        targets = [each for each in document.project.data.columns if each.role is Role.TARGET]
        is_own = document.project.provenance.is_drawn or document.project.has_learned
        self._choices = Choices(target=targets[0].name if targets and is_own else "")
        self.draft: Draft | None = None
        self._worker = Latest(self, self._show_draft, self._show_failure, kernels=False)
        self._watch = QTimer(self, interval=50)
        self._watch.timeout.connect(self._show_progress)

        self.size_line = label(look="muted")
        self.target = compact_box("Column to predict")
        self.target.textActivated.connect(lambda chosen: self._choose_role(chosen, Role.TARGET))
        self.target.setToolTip(rich(f"The target. {define('target')}"))
        self.task = label(look="muted", wrap=True)
        self.split = SplitChooser()
        self.split.chosen.connect(self._choose_split)
        self.options = OptionsForm()
        self.options.changed.connect(self._correct)
        self.options.image_typed.connect(self._choose_image)
        self.columns = ColumnChoices()
        self.columns.kind_chosen.connect(self._choose_kind)
        self.columns.role_chosen.connect(self._choose_role)
        self._cells = TableModel()
        self.preview = PlainTable(self._cells, "Preview")
        self.columns.selectionModel().currentRowChanged.connect(
            lambda index: self.preview.scrollTo(
                self._cells.index(max(self.preview.rowAt(0), 0), index.row())
            )
        )
        self.notes = QListWidget()
        self.notes.setWordWrap(True)
        self.notes.setAccessibleName("Notes on the table")
        self.notes.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.notes.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.notes.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.message = label(wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.progress = QProgressBar(maximum=1000)
        self.progress_words = label(look="muted")
        self.cancel_button = button("Cancel", self.reject)
        self.use_button = button("Use this table", self.accept, "primary")
        self.use_button.setDefault(True)
        tip = "Use this table, try many networks on it and get a verdict on the best"
        self.find_button = button("Use it and find a good network", self._find_network, tip=tip)
        self._split_section = _section("What will you predict it for?", self.split)
        self._notes_section = _section("Notes", self.notes)
        self._lay_out()
        self._request(self._choices, after=HEAD_START)

    def _lay_out(self) -> None:
        px = theme.current().px
        self.setWindowTitle("Open a table")
        side = QWidget()
        side.setFixedWidth(px(280))
        stack = column(
            _section("Column to predict", self.target, self.task),
            self._split_section,
            _section("How it is read", self.options),
            self._notes_section,
            spacing=14,
        )
        stack.setStretch(3, 1)
        stack.addStretch(0)
        side.setLayout(stack)
        self._notes_section.hide()
        self._split_section.hide()
        self._views = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=10)
        self._views.addWidget(_section("Columns", self.columns))
        self._views.addWidget(_section("Preview", self.preview))
        self._views.setSizes([px(330), px(230)])
        self._views.hide()
        self.progress.setFixedWidth(px(280))
        middle = row(side, self.message, self._views, spacing=20)
        middle.setStretch(1, 1)
        middle.setStretch(2, 1)
        top = row(Line(self._name, "title"), self.size_line, None, spacing=12)
        foot = row(
            self.progress,
            self.progress_words,
            None,
            self.cancel_button,
            self.find_button,
            self.use_button,
            spacing=10,
        )
        layout = column(top, middle, foot, spacing=12, margin=16)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.resize(QSize(px(1080), px(760)).boundedTo(self.screen().availableSize() * 0.92))
        self.target.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Enter in a field applies the field, and must not also take the table unseen.
        options = self.options
        in_field = self.focusWidget() in (options.missing, options.header, options.image)
        if not (in_field and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)):
            super().keyPressEvent(event)

    def accept(self) -> None:
        self.options.commit()
        draft = self.draft
        if draft is None or self._worker.busy:
            return
        self._document.pause()
        old = self._document.project

        def bring_in(report: Report) -> Arrival:
            columns = draft.with_formulas_of(old.data.columns)
            new = with_own_table(old, draft.reading.table, columns, self._name, draft.rule)
            origin = Origin.of(self._path, draft.choices.options) if self._path else None
            return Arrival.opened(old, new, draft.reading, origin, report)

        if arrival := run_with_progress(self, f"Preparing {self._name}", bring_in):
            new = arrival.project
            self._document.edit("Open table", lambda _: new)
            advice = "Press Train, and then see Results for the verdict."
            if new.provenance.is_drawn:
                advice = "The network that you drew was kept. Build… makes one to suit this table."
            elif new.data.encoding.image:
                advice = "Press Train, and then draw on the pad in What if."
            self._document.said.emit(advice if new.network.neurons else "")
            super().accept()
            arrival.announce(self._document, self.parentWidget() or self)

    def _find_network(self) -> None:
        document, parent = self._document, self.parentWidget()
        self.accept()
        if parent and self.result() == QDialog.DialogCode.Accepted:
            document.said.emit("")
            find_network(document, parent)

    def done(self, result: int) -> None:
        """Close at once, and go for good when a cancelled reading has let go."""
        super().done(result)
        self._worker.cancel()
        self._watch.timeout.connect(self._leave_if_idle)
        self._watch.start()
        self._leave_if_idle()

    def _leave_if_idle(self) -> None:
        if not self._worker.busy:
            self.deleteLater()

    def _correct(self, option: str, value: object) -> None:
        self._request(self._choices.with_options(**{option: value}))

    def _choose_image(self, size: str) -> None:
        self._request(replace(self._choices, image=size))

    def _choose_kind(self, name: str, kind: ColumnKind) -> None:
        self._request(self._choices.with_kind(name, kind))

    def _choose_role(self, name: str, role: Role) -> None:
        self._request(self._choices.with_role(name, role))

    def _choose_split(self, kind: SplitKind, name: str | None) -> None:
        self._request(self._choices.with_split(kind, name))

    def _request(self, choices: Choices, after: float = 0) -> None:
        self._choices, source = choices, self._source
        is_read = self.draft and self.draft.choices.options == choices.options
        known = self.draft.reading if self.draft and is_read else None

        def prepare(report: Report) -> Draft:
            sleep(after)
            reading = known or source(choices.options, report)
            report(1.0, "Looking at the columns")
            return Draft.of(reading, choices)

        self._worker.request(prepare, interrupt=True)
        self._allow_use(False)
        self._show_message("" if self.draft else "Reading…", "muted")
        self._watch.start()

    def _show_progress(self) -> None:
        share, words = self._worker.progress
        self.progress.setVisible(self._worker.busy)
        self.progress.setValue(round(1000 * share))
        self.progress_words.setText(words[:60])
        if not self._worker.busy:
            self._watch.stop()

    def _show_message(self, text: str, look: str = "") -> None:
        self.message.setText(text)
        set_look(self.message, look)
        self.message.setVisible(bool(text))
        self._views.setVisible(not text)

    def _show_failure(self, error: NeuropadError) -> None:
        if not self._worker.busy:
            self.draft = None
            for part in (self.size_line, self.target, self.task):
                part.clear()
            self._notes_section.hide()
            self._split_section.hide()
            self._show_message(str(error), "danger")

    def _show_draft(self, draft: Draft) -> None:
        if self._worker.busy:  # the user has chosen again since
            return
        self.draft, self._choices, table = draft, draft.choices, draft.reading.table
        names = [each.name for each in draft.columns]
        target = draft.columns[names.index(draft.choices.target)]
        self.size_line.setText(f"{counted(len(table), 'row')} · {counted(len(names), 'column')}")
        self.target.clear()
        self.target.addItems(names)
        self.target.setCurrentIndex(names.index(target.name))
        self.task.setText(TASKS.get(target.kind, "A date cannot be predicted. Choose another."))
        is_class = target.kind is ColumnKind.CATEGORY
        self.task.setToolTip(rich(define("class" if is_class else "regression")))
        self.split.show_rule(draft.rule, draft.columns)
        self._split_section.show()
        self.options.show_found(draft.reading, draft.choices.options)
        self.options.show_image(draft.columns)
        self.columns.show_columns(draft.columns)
        self._cells.show(table, names, {c.name for c in draft.columns if c.role is Role.IGNORED})
        self.preview.fit_columns(self._cells)
        self._show_notes(draft)
        self._show_message("")
        self._show_progress()
        self._allow_use(target.kind in TASKS)

    def _allow_use(self, allowed: bool) -> None:
        self.use_button.setEnabled(allowed)
        self.find_button.setEnabled(allowed)

    def _show_notes(self, draft: Draft) -> None:
        colours = theme.current()
        self.notes.clear()
        for note in draft.notes[:MOST_NOTES]:
            item = QListWidgetItem(f"⚠ {note}" if note.doubt else str(note), self.notes)
            item.setForeground(QColor(colours.text if note.doubt else colours.muted))
        if len(draft.notes) > MOST_NOTES:
            self.notes.addItem(f"And {counted(len(draft.notes) - MOST_NOTES, 'more note')}.")
        self._notes_section.setVisible(bool(draft.notes))


def _section(title: str, *parts: QWidget) -> QWidget:
    section = QWidget()
    section.setLayout(column(label(title, "heading"), *parts, spacing=5))
    return section
