"""A panel as a picture."""

from collections.abc import Callable
from contextlib import ExitStack
from math import inf
from time import monotonic, sleep
from typing import TypeVar

from PySide6.QtCore import QBuffer, QMargins, QMarginsF, QPoint, QSize, QSizeF
from PySide6.QtGui import QColor, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter, QRegion
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QAbstractButton, QSlider, QWidget

from neuropad.engine.base.progress import Report
from neuropad.engine.export.formats import Options
from neuropad.engine.project.project import Project
from neuropad.gui.docking.panel import Panel
from neuropad.gui.docking.workspace import Workspace
from neuropad.gui.jobs.background import Latest, run_with_progress
from neuropad.gui.kit import theme

SHARPNESS = 2  # pixels of a PNG for each pixel on an ordinary screen
SCREEN_DPI = 96
PLOTS = ("loss", "surface", "surface 3d", "landscape")
PLOT_SIZE = QSize(600, 450)  # at least
PLOT_MARGINS = QMargins(8, 12, 8, 8)
T = TypeVar("T")


def taken(workspace: Workspace, name: str, take: Callable[[QWidget], T]) -> T | None:
    """What `take` makes of the panel, once it has something to show. None if the user cancels.

    A plot is drawn at a size fit for a slide, however small its group, and without its controls.
    """
    was_visible = workspace.panel(name).isVisible()
    panel = workspace.reveal(name)
    if not was_visible:
        panel.document.pause()
    with ExitStack() as afterwards:
        if name in PLOTS:
            afterwards.callback(panel.setMinimumSize, panel.minimumSize())
            afterwards.callback(panel.setContentsMargins, panel.contentsMargins())
            panel.setContentsMargins(PLOT_MARGINS)
            panel.setMinimumSize(PLOT_SIZE * theme.current().scale)
        panel.catch_up()  # or the wait could end before its work has begun
        if not run_with_progress(workspace, "Drawing the panel", _waiter(panel)):
            return None
        for control in panel.findChildren(QWidget) if name in PLOTS else ():
            if isinstance(control, QAbstractButton | QSlider) and control.isVisible():
                control.hide()
                afterwards.callback(control.show)
        return take(panel)


def _waiter(panel: Panel) -> Callable[[Report], bool]:
    workers = panel.findChildren(Latest)
    # During training a panel is always working on a newer frame, so a recent one will do.
    deadline = monotonic() + (0.4 if panel.document.training else inf)

    def wait(report: Report) -> bool:
        idle = 0
        while idle < 3 and monotonic() < deadline:  # one job's result may start the next
            report(0, "")
            sleep(0.02)
            idle = 0 if any(worker.busy for worker in workers) else idle + 1
        return True

    return wait


def image(panel: QWidget) -> QImage:
    picture = QImage(panel.size() * SHARPNESS, QImage.Format.Format_RGB32)
    picture.setDevicePixelRatio(SHARPNESS)
    _paint(panel, picture)
    return picture


def diagram(project: Project, parent: QWidget) -> QImage | None:
    """The picture that a .png export of the project holds."""

    def draw(_: Report) -> bytes:
        from neuropad.engine.export.images import png

        return png(project, Options())

    content = run_with_progress(parent, "Drawing the network", draw)
    return QImage.fromData(content) if content else None


def encoded(panel: QWidget, suffix: str) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if suffix == ".png":
        image(panel).save(buffer, "PNG")  # type: ignore[call-overload]
    elif suffix == ".svg":
        drawing = QSvgGenerator()
        drawing.setOutputDevice(buffer)
        drawing.setResolution(SCREEN_DPI)
        drawing.setSize(panel.size())
        drawing.setViewBox(panel.rect())
        drawing.setTitle(panel.accessibleName())
        drawing.setDescription("Made with Neuropad")
        _paint(panel, drawing)
    else:
        page = QPdfWriter(buffer)
        page.setResolution(SCREEN_DPI)
        size, exact = QSizeF(panel.size()) / SCREEN_DPI, QPageSize.SizeMatchPolicy.ExactMatch
        page.setPageSize(QPageSize(size, QPageSize.Unit.Inch, "", exact))
        page.setPageMargins(QMarginsF())
        _paint(panel, page)
    return bytes(buffer.data().data())


def _paint(panel: QWidget, device: QPaintDevice) -> None:
    # The canvas paints everything itself. Its children are only the buttons that lie over it.
    flags = QWidget.RenderFlag
    parts = flags(0) if panel.objectName() == "network" else flags.DrawChildren
    with QPainter(device) as painter:
        painter.fillRect(panel.rect(), QColor(theme.current().panel))
        panel.render(painter, QPoint(), QRegion(), parts)
