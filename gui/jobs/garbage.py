"""Collecting garbage on the UI thread, since freeing a Qt object on any other crashes."""

import gc

from PySide6.QtCore import QObject, QTimer

TICK_MS = 200
FEW = 700  # new objects; Python's own limit
QUIET_TICKS = 10
SOONEST, LATEST = 100, 1500  # collections of new objects between those of all


class Collector(QObject):
    """New objects are searched often, so that they are few. A search of all of them can take a
    tenth of a second, so it waits for a quiet moment if it can."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._quiet = 0
        gc.disable()
        gc.freeze()  # what start-up made lives on, and need not be searched
        timer = QTimer(self, interval=TICK_MS)
        timer.timeout.connect(self.tick)
        timer.start()

    def tick(self) -> None:
        new, _, collections = gc.get_count()
        self._quiet = 0 if new > FEW else self._quiet + 1
        if collections >= (SOONEST if self._quiet >= QUIET_TICKS else LATEST):
            gc.collect()
        elif new > FEW:
            gc.collect(1)
