"""What a gesture shows of its result before it is finished. Places are the canvas's own."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QLineF, QPointF, QRectF

from neuropad.engine.network.neuron import Kind


@dataclass(frozen=True)
class Feedback:
    band: QRectF | None = None  # the rubber band, or a layer that is aimed at
    guides: Sequence[QLineF] = ()
    wires: Sequence[QLineF] = ()  # connections to be
    lit: Collection[int] | None = None  # the neurons that can be wired to; the rest are dimmed
    sources: Collection[int] = ()
    aimed: Collection[int] = ()
    doomed: Collection[int] = ()  # places of the connections that would go
    stroke: Sequence[QPointF] = ()
    ghosts: Sequence[tuple[Kind, QRectF]] = ()  # neurons to be
    note: str = ""
    note_at: QPointF | None = None
    refused: bool = False  # the note says why not
