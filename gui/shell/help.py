"""The list of shortcuts, read off the menus, and the About box."""

from collections.abc import Iterator
from importlib.metadata import version

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QMainWindow, QMenu, QTreeWidget, QTreeWidgetItem

from neuropad.gui.canvas.panel import GESTURES
from neuropad.gui.kit import theme
from neuropad.gui.kit.widgets import column, tell


def show_shortcuts(window: QMainWindow) -> None:
    dialog = QDialog(window)
    dialog.setWindowTitle("Keyboard and mouse")
    tree = QTreeWidget(columnCount=2)
    tree.setHeaderHidden(True)
    tree.setAccessibleName("Shortcuts")
    sections = {"Canvas": list(GESTURES.items())} | {
        _title(menu): list(_shortcuts(menu)) for menu in window.menuBar().actions()
    }
    bold = tree.font()
    bold.setWeight(bold.Weight.DemiBold)
    for title, lines in sections.items():
        if lines:
            heading = QTreeWidgetItem(tree, [title])
            heading.setFont(0, bold)
            heading.addChildren([QTreeWidgetItem(list(each)) for each in lines])
    tree.expandAll()
    tree.setColumnWidth(0, tree.sizeHintForColumn(0) + theme.current().px(24))
    dialog.setLayout(column(tree, margin=12))
    dialog.resize(theme.current().px(800), 600)
    dialog.finished.connect(dialog.deleteLater)
    dialog.show()


def _shortcuts(action: QAction) -> Iterator[tuple[str, str]]:
    if isinstance(menu := action.menu(), QMenu):
        for each in menu.actions():
            yield from _shortcuts(each)
    elif not action.shortcut().isEmpty():
        yield _title(action), action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)


def _title(action: QAction) -> str:
    return action.iconText().partition(":")[0]


def show_about(window: QMainWindow) -> None:
    tell(
        window,
        f"Neuropad {version('neuropad')}\n\n"
        "Draw a neural network, train it on your own table and watch it learn. MIT licence.\n\n"
        "Digits: E. Alpaydin and C. Kaynak (CC BY 4.0).\n"
        "Iris: Edgar Anderson and R. A. Fisher.\n"
        "Penguins: Kristen Gorman and Palmer Station LTER.",
    )
