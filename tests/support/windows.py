"""Driving a window in tests."""

from PySide6.QtWidgets import QApplication

from neuropad.engine.editing.attempts import overlaid
from neuropad.gui.jobs.background import Latest
from neuropad.gui.panels.surfaces.glide import Glide


def train(qtbot, window, epochs=None):
    """Train for so many epochs, or until training stops by itself."""
    window.document.train(epochs)
    qtbot.waitUntil(lambda: not window.document.training, timeout=60_000)


def caught_up(qtbot, window):
    """Wait until every visible panel shows the document."""

    def idle():
        QApplication.processEvents()
        if any(glide.is_moving for glide in window.findChildren(Glide)):
            return False
        return not any(worker.busy for worker in window.findChildren(Latest))

    qtbot.waitUntil(lambda: idle() and idle(), timeout=60_000)


def opened(qtbot, window, project, name, **view):
    """The named panel, once it shows that project."""
    window.document.open(project)
    window.document.look(**view)
    panel = window.workspace.reveal(name)
    caught_up(qtbot, window)
    return panel


def overlay_latest(window):
    window.document.attempts.change(lambda kept: overlaid(kept, kept[-1].name))
