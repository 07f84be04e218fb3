"""“Find a good network”: a live leaderboard, and the winner on the canvas as one undo step."""

from collections.abc import Sequence
from functools import partial
from threading import Event

from PySide6.QtWidgets import QWidget

from neuropad.engine.base.errors import TrainingError
from neuropad.engine.base.formatting import decimal, percent
from neuropad.engine.base.progress import Report
from neuropad.engine.evaluation.verdict import judge
from neuropad.engine.project.problems import data_problem
from neuropad.engine.project.project import Project
from neuropad.engine.search.leaderboard import DROPPED, LeaderboardRow
from neuropad.engine.search.search import search, trained_candidates
from neuropad.engine.settings.declarations import DECLARATIONS
from neuropad.gui.dialogs.live_table import LiveTableDialog
from neuropad.gui.docking.workspace import reveal
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import button, set_look
from neuropad.gui.session.document import Document

TITLE = "Find a good network"
ERROR = "An error of 1 is no better than guessing, and 0 is perfect."


def find_network(document: Document, parent: QWidget) -> None:
    if found := data_problem(document.project):
        document.refused.emit(found.message)
        return
    document.pause()
    SearchDialog(document, parent.window()).open()


class SearchDialog(LiveTableDialog[LeaderboardRow]):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(document, parent, TITLE, "search", "leaderboard", (13, 15, 4, 5, 5))
        measure = "Accuracy" if self.project.data.encoding.classes else "R²"
        self.board.name_columns("Hidden neurons", "Training", "Error", measure, "In winner")
        if heading := self.board.horizontalHeaderItem(2):  # the verdict replaces the note
            heading.setToolTip(rich(ERROR))
        self.note.setText(_explanation(self.project))
        self._accepted = Event()
        self.take = button("Take the best so far", self._take)
        self.take.setEnabled(False)
        self.take.setToolTip("No candidate has finished yet")
        self.keep = button("Keep as an attempt", self._keep)
        self.results = button("See the results", self.accept, "primary")
        self.keep.hide()
        self.results.hide()
        self.board.itemSelectionChanged.connect(self._offer)
        self.accepted.connect(partial(reveal, "results", parent))
        buttons = [self.take, self.keep, self.leave, self.results]
        self.begin(buttons, (780, 460), self._search, self._finish)

    def cells(self, row: LeaderboardRow) -> tuple[str, ...]:
        written = percent if self.project.data.encoding.classes else decimal
        figures = decimal(row.error), written(row.score)
        if row.part == DROPPED:  # on an easy fold it would seem to have beaten the winner
            figures = "–", "–"
        return row.network, row.training, *figures, row.part

    def show_rows(self, rows: Sequence[LeaderboardRow]) -> None:
        super().show_rows(rows)
        self.take.setEnabled(bool(rows) and not self._accepted.is_set())
        self.take.setToolTip("Try no more candidates, and train the best on all the training rows")

    def end(self, words: object) -> None:
        super().end(words)
        self.take.hide()
        self._offer()

    def _search(self, report: Report) -> tuple[Project, str]:
        won = search(self.project, report, self.note_rows, accepted=self._accepted)
        if won.run.divergence:
            raise TrainingError(won.run.divergence)
        return won, judge(won, lambda _, words: report(1, words)).verdict

    def _take(self) -> None:
        self._accepted.set()
        self.take.setEnabled(False)

    def _finish(self, found: tuple[Project, str]) -> None:
        won, verdict = found
        if not self.isVisible() or self.document.project is not self.project:
            self.reject()
            return
        self.document.edit(TITLE, lambda _: won)
        self.document.said.emit("")  # any advice to press Train is past
        if won.run.is_final and won.run.stop:
            self.end(f"{won.run.stop.message} It is on the canvas.")
        else:
            self.end("The rows cannot tell networks apart, so the usual network is on the canvas.")
        self.note.setText(verdict)
        set_look(self.note, "")
        self.keep.setVisible(bool(self.rows))
        self.results.show()
        self.results.setDefault(True)

    def _offer(self) -> None:
        self.keep.setEnabled(self.selected is not None and self.progress.isHidden())
        self.keep.setToolTip(
            "Train it on all the training rows, and list it among the attempts"
            if self.selected
            else "First choose a row"
        )

    def _keep(self) -> None:
        if row := self.selected:
            job = partial(trained_candidates, self.project, row.candidates)
            self.work_on(job, partial(self._kept, row.network))
            self._offer()

    def _kept(self, name: str, project: Project) -> None:
        self.document.attempts.keep(project, name)
        self.end(f"“{name}” is now among the attempts. The winner stays on the canvas.")
        self.results.setDefault(True)


def _explanation(project: Project) -> str:
    tunable = ("optimizer", "rate", "batch", "decay", "epochs")
    given = [DECLARATIONS[n].label for n in tunable if getattr(project.settings, n) is not None]
    return (
        "Each candidate is cross-validated on the training rows; the test rows take no part. "
        f"{ERROR} Ramps cut a number into straight pieces, so that a network can bend sharply."
    ) + f" Kept as set under Training: {', '.join(given)}." * bool(given)
