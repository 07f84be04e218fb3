"""Using a plot with the mouse. Places are found through pyqtgraph's own axes."""

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QPushButton

from neuropad.gui.kit import theme
from neuropad.gui.plotting.shading import rgb

LEFT = Qt.MouseButton.LeftButton


def pixel_of(chart, place):
    """On a chart with no axes, a place is a pixel."""
    point = QPointF(*map(float, place))
    if hasattr(chart, "area"):
        point = chart.area.mapViewToScene(point)
    return QPoint(int(point.x()), int(point.y()))


def colour_at(image, pixel):
    return np.array(image.pixelColor(pixel).getRgbF()[:3])


def likest(colour, inks):
    """Which ink a colour leans towards, from neutral."""
    neutral = rgb(theme.current().neutral)
    leanings = np.array([rgb(ink) for ink in inks]) - neutral
    return np.argmax(leanings @ (colour - neutral) / np.linalg.norm(leanings, axis=1))


def hover(qtbot, chart, place):
    qtbot.wait(12)  # pyqtgraph drops moves that come more than 100 times a second
    window = chart.window()
    pixel = chart.graphics.viewport().mapTo(window, pixel_of(chart, place))
    qtbot.mouseMove(window.windowHandle(), pixel)


def click(qtbot, chart, place):
    qtbot.mouseClick(chart.graphics.viewport(), LEFT, pos=pixel_of(chart, place))


def drag(qtbot, chart, start, end):
    viewport = chart.graphics.viewport()
    pixels = [pixel_of(chart, place) for place in np.linspace(start, end, 9)]
    qtbot.mousePress(viewport, LEFT, pos=pixels[0])
    for pixel in pixels[1:]:
        qtbot.wait(12)
        qtbot.mouseMove(viewport, pixel)
    qtbot.mouseRelease(viewport, LEFT, pos=pixels[-1])


def scroll(chart, notches):
    viewport = chart.graphics.viewport()
    centre = QPointF(viewport.rect().center())
    keys = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase)
    turn = QPoint(0, 120 * notches)
    event = QWheelEvent(centre, viewport.mapToGlobal(centre), QPoint(), turn, *keys, False)
    QApplication.sendEvent(viewport, event)


def choose(window, button, *path):
    """Pick an entry from a button's menu, by the words at each level."""
    menu = window.findChild(QPushButton, button).menu()
    for words in path:
        menu.aboutToShow.emit()
        action = next(each for each in menu.actions() if each.text().split("\t")[0] == words)
        menu = action.menu()
    action.trigger()
