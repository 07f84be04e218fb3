import pytest
from PySide6.QtCore import QRectF

from neuropad.gui.canvas.paint_context import PaintContext


@pytest.fixture
def written(monkeypatch):
    """Repaints a canvas, and gives each text on it with its box."""
    found, write = [], PaintContext.write

    def noting(frame, rect, text, *rest, **more):
        found.append((text, QRectF(rect)))
        write(frame, rect, text, *rest, **more)

    def read(hand):
        hand.look()
        found.clear()
        hand.canvas.repaint()
        return list(found)

    monkeypatch.setattr(PaintContext, "write", noting)
    return read
