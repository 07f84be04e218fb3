"""The table itself, with the network's answer for each row: look, filter, sort and edit."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from neuropad.engine.base.arrays import Ints
from neuropad.engine.base.errors import NeuropadError
from neuropad.engine.base.formatting import counted
from neuropad.engine.base.progress import Report
from neuropad.engine.cells.text import cell_text
from neuropad.engine.data.encoding import TableValues
from neuropad.engine.data.row_filter import EMPTY
from neuropad.engine.explain.answered_table import AnsweredTable, Query
from neuropad.engine.explain.row_answers import RowAnswers, naming_column, row_answers
from neuropad.engine.explain.row_list import MOST_EXPLAINED, save_rows
from neuropad.engine.project.contributions import class_of_interest
from neuropad.engine.project.problems import network_problem
from neuropad.engine.project.project import Project
from neuropad.gui.docking.panel import Panel
from neuropad.gui.jobs.background import Latest, run_with_progress
from neuropad.gui.jobs.refresher import Refresher
from neuropad.gui.kit import theme
from neuropad.gui.kit.file_dialogs import ask_to_save
from neuropad.gui.kit.widgets import Line, button, column, label, row, set_look
from neuropad.gui.panels.table.cells import CellsView
from neuropad.gui.panels.table.model import DatasetModel
from neuropad.gui.panels.table.query_bar import QueryBar
from neuropad.gui.session.document import Document

PER_SECOND = 2
SAVE_TIP = f"Save these rows as a CSV file. Up to {MOST_EXPLAINED:,} also get their top reasons."


class TablePanel(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.model = DatasetModel()
        self.view = CellsView(document, self.model)
        self.bar = QueryBar(self.model.table)
        self._answerer = Refresher(self, self._take_answers, PER_SECOND, self._take_failure)
        self._arranger = Latest(self, self._show_order, self._show_fault, kernels=False)
        self._values = TableValues(self.model.table.data.encoding, self.model.table.data.table)
        self._answers: RowAnswers | None = None
        self._answered: Project | None = None
        self._is_order_outdated = False
        self._edited: Project | None = None  # as it stood after the last edit of cells
        self._answer_fault = self._filter_fault = ""
        self._row: int | None = None

        self._counts = Line(look="muted")
        self.note = label(look="small", wrap=True)
        self.save = button("Save…", self._save, "flat", SAVE_TIP)
        self.save.setObjectName("save rows")
        self._noted = QWidget()
        self._noted.setLayout(noted := row(self.note, self.save))
        noted.setContentsMargins(8, 0, 6, 0)
        noted.setStretch(0, 1)
        self._empty = label(
            "No table yet. Open or type one from the File menu, drop a file here or paste cells.",
            "muted",
            wrap=True,
        )
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.tools.setLayout(row(self._counts))
        self.setLayout(column(self.bar, self._noted, self.view, self._empty, spacing=2))
        self.setFocusProxy(self.view)

        self.bar.asked.connect(self._ask)
        self.bar.chose.connect(self.invalidate)
        self.view.horizontalHeader().sectionClicked.connect(self.sort)
        self.view.selectionModel().selectionChanged.connect(self._look_at_selection)
        self.view.itemDelegate().closeEditor.connect(self.invalidate)
        self.view.add_command("Sort by this column", lambda _, at: self.sort(at.start), "Alt+S")
        self.view.add_command("Show only rows with this value", self._keep_alike, "")
        self.view.add_command("Save all the rows shown…", lambda *_: self._save(), "")

    def restyle(self, colours: theme.Theme) -> None:
        self.view.fit_rows()
        self.view.fit_columns(self.model)
        self.view.redraw()

    def refresh(self, project: Project) -> None:
        if self.view.is_editing and project.data.table is self.model.table.data.table:
            return  # nothing moves under what is being typed
        self._show_table(self._table())
        self._work_out_answers(shown := self._shown)
        if self._is_order_outdated and not self._is_order_held:
            self._arrange()
        data = project.data
        skipped = f" · {data.skipped:,} skipped" * bool(data.skipped)
        uses = "All rows were learned in the end" if shown.is_refitted else shown.split.words
        self._counts.setText("" if data.table.empty else uses + skipped)
        for each in (self.bar, self.view):
            each.setVisible(not data.table.empty)
        self._empty.setVisible(data.table.empty)
        self._write_note()
        chosen = self.document.view.row
        if chosen is not None and chosen != self._row:
            self.view.select_row(chosen)
        self._row = chosen

    def sort(self, column: int) -> None:
        self.bar.sort(self.model.names[column])

    @property
    def _shown(self) -> Project:
        project = self.document.project
        return project.tested if self.bar.query.only_test else project

    def _table(self) -> AnsweredTable:
        project, is_refitted = self._shown, self.document.project.is_refitted
        data, old = project.data, self.model.table
        if project.is_fresh or network_problem(project) or data.encoding.is_autoencoder:
            self.bar.answers.offer(())
        else:
            predictor = project.predictor
            self.bar.answers.offer(
                predictor.classes or predictor.targets, class_of_interest(project)
            )
        identifier = old.identifier
        if data.source is not old.data.source or (data.columns, data.rule) != (
            old.data.columns,
            old.data.rule,
        ):
            identifier = naming_column(data)
            self._answers = None
        table = AnsweredTable.of(project, self.bar.answers.chosen, identifier, is_refitted)
        return table.with_answers(self._answers)

    def _show_table(self, table: AnsweredTable) -> None:
        model, old = self.model, self.model.table
        parts = ("data", "split", "answers")
        if all(getattr(table, p) is getattr(old, p) for p in parts) and table.names == old.names:
            return
        self.bar.follow(table)
        has_new_rows = table.rows != old.rows or table.data.source is not old.data.source
        if has_new_rows or self.bar.query != model.query:
            self._arranger.cancel()
            self.view.selectionModel().clear()
        is_new = has_new_rows or table.names != old.names or self.bar.query != model.query
        # After a cell is edited its row stays where it is, under the user's eyes.
        if table.data.table is not old.data.table:
            self._edited = None if is_new else self.document.project
        is_edit = self._edited is self.document.project
        if is_new or (not is_edit and table.follows_training(self.bar.query)):
            self._is_order_outdated = True
        scrolled = self.view.verticalScrollBar().value()
        model.show_table(table, None if has_new_rows else model.order)
        if table.names != old.names:
            self.view.fit_columns(model)
        self.view.redraw()
        if table.data.source is old.data.source:
            self.view.verticalScrollBar().setValue(scrolled)

    def _work_out_answers(self, project: Project) -> None:
        """Ranges can take a second, so the predictions come first."""
        data, shown, done = project.data, self.bar.answers.chosen, self._answered
        if not self.model.table.quantities:
            self._answerer.refresh(project, None, lambda: None)
            return
        if self._values.encoding is not data.encoding or self._values.table is not data.table:
            self._values = TableValues(data.encoding, data.table)
        is_answered = done is not None and done.weights is project.weights and done.data is data
        with_ranges = is_answered and not (self.document.training or project.predictor.classes)
        values = self._values

        def job(report: Report) -> tuple[Project, RowAnswers]:
            return project, row_answers(project, values, shown, with_ranges, report)

        self._answerer.follow_long(project, (shown, with_ranges, self.document.training), job)

    def _take_answers(self, found: tuple[Project, RowAnswers] | None) -> None:
        if found and found[0].data is self._shown.data:
            (self._answered, self._answers), self._answer_fault = found, ""
            self.invalidate()

    def _take_failure(self, error: NeuropadError) -> None:
        self._answers = None
        self._answer_fault = str(error)
        self.invalidate()

    @property
    def _is_order_held(self) -> bool:
        """Rows must not be swapped under an edit, or a selection that may be about to get one."""
        view, selected = self.view, self.view.selected()
        is_in_use = selected and (len(selected[0]) > 1 or self.document.training)
        return bool(is_in_use) or view.is_editing or view.menu.isVisible()

    def _ask(self) -> None:
        self.view.setCurrentIndex(self.model.index(-1, -1))  # an open editor hands in its text
        self.view.selectionModel().clear()
        self.view.scrollToTop()
        self._arranger.cancel()
        if self.model.table.is_refitted:
            self._show_table(self._table())
            self.invalidate()
        self._arrange()

    def _arrange(self) -> None:
        table, query = self.model.table, self.bar.query
        self._is_order_outdated = False
        if query == Query():
            self._show_order((table, query, None))
        else:
            self._arranger.request(partial(_arranged, table, query))

    def _show_order(self, found: tuple[AnsweredTable, Query, Ints | None]) -> None:
        (table, query, order), model = found, self.model
        if query != self.bar.query or table.rows != model.table.rows:
            return
        self._filter_fault = ""
        is_same = np.array_equal(np.asarray(order), np.asarray(model.order))
        if query != model.query or not (is_same or self._is_order_held):
            self._reorder(query, order)
        elif not is_same:
            self._is_order_outdated = True
        self._write_note()

    def _reorder(self, query: Query, order: Ints | None) -> None:
        """The selected cell goes with its row."""
        model, view, selected = self.model, self.view, self.view.selected()
        followed = selected and model.table_row(selected[0].start)
        at, scrolled = view.currentIndex().column(), view.verticalScrollBar().value()
        view.setCurrentIndex(model.index(-1, -1))
        view.selectionModel().clear()
        model.query = query
        model.show_table(model.table, order)
        view.redraw()
        view.verticalScrollBar().setValue(scrolled)
        if followed is not None and (place := model.place_of(followed)) is not None:
            view.setCurrentIndex(model.index(place, at))

    def _show_fault(self, error: NeuropadError) -> None:
        self._filter_fault = str(error)
        self._write_note()

    def _write_note(self) -> None:
        model = self.model
        fault = self._filter_fault or (self._answer_fault if model.table.quantities else "")
        words = fault or model.table.described(model.query, model.order)
        if words and not fault and self._is_order_outdated:
            words += " The order is held while cells are selected."
        self.note.setText(words)
        set_look(self.note, "danger" if fault else "small")
        self.save.setVisible(not fault and model.rowCount() > 0)
        self._noted.setVisible(bool(words))

    def _save(self) -> None:
        self.document.pause()
        if not (path := ask_to_save(self, "Save the rows", "CSV (*.csv)", "rows.csv")):
            return
        project, table, query = self._shown, self._table(), self.bar.query
        values, shown = TableValues(table.data.encoding, table.data.table), self.bar.answers.chosen

        def save(report: Report) -> int:
            """The answers on screen may be a moment old, or still lack their ranges."""
            found = row_answers(project, values, shown, True, report) if table.quantities else None
            answered = table.with_answers(found)
            save_rows(project, answered, rows := answered.arranged(query, report), path, report)
            return len(rows)

        if (count := run_with_progress(self, "Saving the rows", save, kernels=True)) is not None:
            self.document.said.emit(f"Saved {counted(count, 'row')} as “{path.name}”")

    def _look_at_selection(self) -> None:
        selected = self.view.selected()
        if selected and len(selected[0]) == 1:
            self._row = self.model.table_row(selected[0].start)
            self.document.look(row=self._row)
        self.invalidate()

    def _keep_alike(self, places: range, columns: range) -> None:
        value = cell_text(self.model.cell(places.start, columns.start)) or EMPTY
        self.bar.add_condition(f"{self.model.names[columns.start]} = {value}")


def _arranged(
    table: AnsweredTable, query: Query, report: Report
) -> tuple[AnsweredTable, Query, Ints]:
    return table, query, table.arranged(query, report)
