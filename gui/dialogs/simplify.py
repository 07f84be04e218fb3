"""“Simplify”: small networks that imitate the present one, with what each costs in score."""

from functools import partial

from PySide6.QtWidgets import QWidget

from neuropad.engine.base.errors import NeuropadError
from neuropad.engine.base.formatting import counted
from neuropad.engine.base.progress import Report
from neuropad.engine.project.project import Project
from neuropad.engine.search.simplify import USUAL_NEURONS, Teacher, in_place_of
from neuropad.engine.search.size_costs import SizeCost, headings, size_costs
from neuropad.gui.dialogs.live_table import LiveTableDialog
from neuropad.gui.kit.widgets import button
from neuropad.gui.session.document import Document

TITLE = "Simplify"


def simplify(document: Document, parent: QWidget) -> None:
    document.pause()
    try:
        Teacher(document.project)
    except NeuropadError as error:
        document.refused.emit(str(error))
        return
    if document.project.network.hidden:
        SimplifyDialog(document, parent.window()).open()
    else:
        document.refused.emit("This network has no hidden neurons, so it cannot be any simpler.")


class SimplifyDialog(LiveTableDialog[SizeCost]):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(document, parent, TITLE, "simplify", "sizes", (3, 2, 2, 2))
        alike = "gives the same class" if self.project.predictor.classes else "follows the numbers"
        self.board.name_columns(*headings(self.project))
        self.note.setText(
            "Each small network learns to imitate the present one, without the test rows. "
            f"Agreement is how far it {alike}."
        )
        self.use = button("Put it on the canvas", self._use, "primary")
        self.use.setEnabled(False)
        self.board.itemSelectionChanged.connect(self._offer)
        self.board.itemDoubleClicked.connect(self._use)
        self.begin([self.leave, self.use], (540, 380), self._work, self._finish)

    def cells(self, row: SizeCost) -> tuple[str, ...]:
        size, *figures = row.cells
        return size + ", as it is now" * (row.project is self.project.tested), *figures

    def _work(self, report: Report) -> None:
        self.note_rows(size_costs(self.project, report=report, on_each=self.note_rows))

    def _finish(self, _: object) -> None:
        self.end("Choose a size.")
        if not self._choice:
            small = (k for k, row in enumerate(self.rows) if k and row.size <= USUAL_NEURONS)
            self.board.selectRow(next(small))
        self.use.setDefault(True)

    @property
    def _choice(self) -> SizeCost | None:
        row = self.selected
        return row if row and row.project is not self.project.tested else None

    def _offer(self) -> None:
        self.use.setEnabled(self._choice is not None)
        self.use.setToolTip("" if self._choice else "First choose one of the smaller networks")

    def _use(self) -> None:
        if (choice := self._choice) and self.document.project is self.project:
            self.use.setEnabled(False)
            job = partial(in_place_of, self.project, choice.project, choice.size)
            self.work_on(job, self._adopt)

    def _adopt(self, small: Project) -> None:
        if self.isVisible() and self.document.project is self.project:
            self.document.edit(TITLE, lambda _: small)
            size = counted(len(small.network.hidden), "hidden neuron")
            self.document.said.emit(f"Simplified to {size}. Undo brings the whole network back.")
        self.accept()
