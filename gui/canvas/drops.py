"""Dropping a tile of the palette, or a column of the data list, on the canvas."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QMimeData, QPointF, QRectF

from neuropad.engine.base.errors import NeuropadError
from neuropad.engine.editing import operations
from neuropad.engine.network.graph import Network
from neuropad.engine.network.layout import Point
from neuropad.engine.network.neuron import Kind
from neuropad.engine.project.project import Project
from neuropad.gui.canvas.diagram import Diagram
from neuropad.gui.canvas.feedback import Feedback
from neuropad.gui.canvas.gestures import Gesture, say_spliced, snap, splice_feedback
from neuropad.gui.canvas.state import CanvasState

PIECE = "application/x-neuropad-piece"  # a key of PIECES
COLUMN = "application/x-neuropad-column"  # a column's name, in UTF-8


@dataclass(frozen=True)
class Piece:
    kind: Kind
    many: bool
    key: str  # adds one from the keyboard
    filters: bool = False

    def suits(self, project: Project) -> bool:
        return not self.filters or project.data.encoding.image is not None

    def add(self, project: Project, at: Point | None = None) -> Project:
        if self.filters:
            from neuropad.engine.editing import filtering  # start-up can skip it

            return filtering.added(project)
        return operations.added(project, self.kind, at, self.many)


PIECES = {
    "input": Piece(Kind.INPUT, False, "I"),
    "all inputs": Piece(Kind.INPUT, True, "Shift+I"),
    "hidden neuron": Piece(Kind.HIDDEN, False, "H"),
    "hidden layer": Piece(Kind.HIDDEN, True, "L"),
    "filter layer": Piece(Kind.HIDDEN, True, "Shift+L", filters=True),
    "output": Piece(Kind.OUTPUT, False, "O"),
    "all outputs": Piece(Kind.OUTPUT, True, "Shift+O"),
}


def add_piece(state: CanvasState, name: str, at: Point | None = None) -> None:
    piece, had_learned = PIECES[name], not state.project.is_fresh
    if state.edit(f"Add {name}", lambda project: piece.add(project, at), slow=piece.filters):
        if piece.filters:
            state.select(state.layer_of(state.project.network.hidden[-1].id))
            state.fit()
            if had_learned:
                state.document.said.emit("Training starts again. Undo brings back what it knew.")
        last = state.project.network.neurons[-1]
        has_columns = bool(state.project.data.columns)
        if last.kind is not Kind.HIDDEN and not last.feature and has_columns:
            state.document.said.emit(f"No column is left for this {last.kind}, so it stands idle.")


class Drop(Gesture):
    def __init__(self, state: CanvasState, data: QMimeData) -> None:
        super().__init__(state, QPointF())
        self._piece, self._column = (
            bytes(data.data(kind).data()).decode(errors="replace") for kind in (PIECE, COLUMN)
        )
        self._at, self._splice = (0.0, 0.0), -1
        self._ghosts: list[tuple[Kind, QRectF]] = []
        self._note, self._refused = "", False
        self._rehearse()

    @staticmethod
    def takes(data: QMimeData) -> bool:
        return data.hasFormat(COLUMN) or bytes(data.data(PIECE).data()) in map(str.encode, PIECES)

    def move(self, point: QPointF) -> None:
        centre, guides = snap(self.state, point)
        self._at = (centre.x(), centre.y())
        feedback = Feedback(note=self._note, note_at=centre, refused=self._refused)
        place = self.state.connection_at(point) if self._piece == "hidden neuron" else None
        self._splice = -1 if place is None else place
        if place is not None:
            feedback = splice_feedback(self.state, place, centre)
        ghosts = [(kind, rect.translated(centre)) for kind, rect in self._ghosts]
        self.state.show(replace(feedback, ghosts=ghosts, guides=guides if ghosts else ()))

    def finish(self) -> None:
        state, network = self.state, self.state.project.network
        if self._splice >= 0:
            key, new = network.connections[self._splice], network.next_id
            if state.edit("Insert neuron", lambda p: operations.spliced(self._add(p), key, new)):
                say_spliced(state)
        elif self._piece:
            add_piece(state, self._piece, self._at)
        else:
            state.edit("Add column", self._add)

    def _add(self, project: Project) -> Project:
        if self._piece:
            return PIECES[self._piece].add(project, self._at)
        return operations.with_column(project, self._column, self._at)

    def _rehearse(self) -> None:
        """Try the edit, to show what it would add or why it would be refused."""
        project = self.state.project
        if self._piece and PIECES[self._piece].filters:  # it has its own place, wherever it lands
            self._note = "Goes after the pixels, and after any other filters"
            return
        # Without the connections, which make no difference and may be very many.
        network = Network(project.network.neurons, next_id=project.network.next_id)
        try:
            result = self._add(Project(network, project.positions, project.data, project.settings))
        except NeuropadError as error:
            self._note, self._refused = str(error), True
            return
        sizes = self.state.diagram.sizes
        new = Diagram(result.network.remove(network.by_id), result.positions, sizes).nodes
        self._ghosts = [(node.kind, node.rect) for node in new]
        if len(new) == 1 and new[0].pile[0].feature:
            self._note = new[0].label
