"""Answering message boxes in tests."""

from contextlib import contextmanager

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox


@contextmanager
def answering(text):
    """Press this button in every message box that opens, and collect what they say."""
    said = []

    def press():
        if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            said.append(box.text())
            next(b for b in box.buttons() if text in b.text().replace("&", "")).click()

    timer = QTimer(interval=5)
    timer.timeout.connect(press)
    timer.start()
    yield said
    timer.stop()
