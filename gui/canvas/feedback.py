"""What a gesture shows of its result before it is finished. Places are the canvas's own."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF

from neuropad.engine.base.arrays import Ints
from neuropad.engine.network.neuron import Kind


@dataclass(frozen=True)
class Feedback:
    band: QRectF | None = None  # the rubber band, or a layer that is aimed at
    guides: Sequence[QLineF] = ()
    wires: Sequence[QLineF] = ()  # connections to be
    lit: Collection[int] | None = None  # the neurons that can be wired to; the rest are dimmed
    sources: Collection[int] = ()
    aimed: Collection[int] = ()
    doomed: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # places of connections
    stroke: Sequence[QPointF] = ()
    ghosts: Sequence[tuple[Kind, QRectF]] = ()  # neurons to be
    note: str = ""
    note_at: QPointF | None = None
    refused: bool = False  # the note says why not
