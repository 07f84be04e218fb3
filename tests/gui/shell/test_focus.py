"""Seeing where the keyboard is, and leaving an enlarged panel with it."""

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from support.windows import caught_up


def press(key):
    QTest.keyClick(QApplication.focusWidget(), key)
    QApplication.processEvents()


def is_ringed(window):
    focus, ring = QApplication.focusWidget(), window.focus_ring
    area = QRect(focus.mapTo(window, QPoint()), focus.size())
    return ring.isVisible() and area.adjusted(-3, -3, 3, 3).contains(ring.geometry())


def test_the_ring_follows_tab_round_the_window_and_a_change_of_size(qtbot, window):
    window.activateWindow()
    caught_up(qtbot, window)
    assert not window.focus_ring.isVisible()  # until the keyboard is used
    press(Qt.Key.Key_Tab)
    seen = set()
    while (focus := QApplication.focusWidget()) not in seen:
        seen.add(focus)
        qtbot.waitUntil(lambda: is_ringed(window))
        press(Qt.Key.Key_Tab)
    assert len(seen) > 25
    window.resize(1280, 720)
    qtbot.waitUntil(lambda: is_ringed(window))


def test_escape_restores_any_enlarged_panel_but_clears_a_selection_first(qtbot, window):
    window.activateWindow()
    workspace = window.workspace
    palette = workspace.panel("palette")
    for name, place in workspace.places.items():
        if place.group not in ("sidebar", "lesson"):
            group = workspace.reveal(name).parentWidget()
            group.enlarge.click()
            group.take_focus()
            assert not palette.isVisible()
            press(Qt.Key.Key_Escape)
            assert palette.isVisible(), name
    workspace.reveal("network").parentWidget().enlarge.click()
    window.canvas.setFocus()
    window.document.look(neurons=frozenset([3]))
    press(Qt.Key.Key_Escape)
    assert not window.document.view.neurons and not palette.isVisible()
