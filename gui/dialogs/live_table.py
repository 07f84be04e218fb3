"""A dialog whose table fills while a long job runs, and from which a row can then be chosen."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from neuropad.gui.controls.figure_table import FigureTable
from neuropad.gui.jobs.background import Job, Latest
from neuropad.gui.kit import theme
from neuropad.gui.kit.widgets import button, column, label, row
from neuropad.gui.session.document import Document

Row = TypeVar("Row")


class LiveTableDialog(QDialog, Generic[Row]):
    def __init__(
        self,
        document: Document,
        parent: QWidget,
        title: str,
        name: str,
        table_name: str,
        shares: Sequence[int],
    ) -> None:
        super().__init__(parent)
        self.setObjectName(name)
        self.setWindowTitle(title)
        self.document, self.project = document, document.project
        self.rows: Sequence[Row] = ()  # those on show
        self._newest: Sequence[Row] = self.rows
        self.words = label("Starting", "heading", wrap=True)
        self.progress = QProgressBar(maximum=1000)
        self.board = FigureTable(table_name, shares)
        self.board.setSelectionMode(FigureTable.SelectionMode.SingleSelection)
        self.board.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.note = label("", "muted", wrap=True)
        self.leave = button("Cancel", self.reject)
        self.leave.setObjectName(f"leave {name}")

    def cells(self, row: Row) -> tuple[str, ...]:
        raise NotImplementedError

    def begin(
        self,
        buttons: Sequence[QWidget],
        size: tuple[int, int],
        job: Job[object],
        finish: Callable[[Any], object],
    ) -> None:
        parts = (self.words, self.progress, self.board, self.note, row(None, *buttons))
        self.setLayout(column(*parts, spacing=10, margin=16))
        self.resize(theme.current().px(size[0]), theme.current().px(size[1]))
        self._worker = Latest(self, lambda finish: finish(), self.end)
        self.work_on(job, finish)
        self.finished.connect(self._worker.cancel)
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._watch)
        self._timer.start()

    def work_on(self, job: Job[object], finish: Callable[[Any], object]) -> None:
        """In place of any job that is under way."""
        self._worker.request(lambda report: partial(finish, job(report)), interrupt=True)
        self.progress.reset()
        self.progress.show()

    def note_rows(self, rows: Sequence[Row]) -> None:
        """For the job to call, on its own thread."""
        self._newest = rows

    def show_rows(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self.board.fill([self.cells(each) for each in rows])

    @property
    def selected(self) -> Row | None:
        chosen = self.board.selectionModel().selectedRows()
        return self.rows[chosen[0].row()] if chosen else None

    def end(self, words: object) -> None:
        self._watch()
        self.words.setText(str(words))
        self.progress.hide()
        self.leave.setText("Close")
        self.leave.setDefault(True)

    def _watch(self) -> None:
        if self._worker.busy:
            share, words = self._worker.progress
            self.progress.setValue(max(round(1000 * share), self.progress.value()))
            self.words.setText(words or self.words.text())
        elif not self.isVisible():  # only now can it go without waiting for its thread
            self.deleteLater()
        if self._newest is not self.rows:
            self.show_rows(self._newest)
