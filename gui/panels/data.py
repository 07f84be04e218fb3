"""Which table is open, and what each of its columns is used for."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QMenu, QTreeWidget, QTreeWidgetItem

from neuropad.engine.base.formatting import counted
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.synthetic import SHAPES
from neuropad.engine.editing.column_roles import with_kind, with_role, without_formula
from neuropad.engine.project.builtin import EXAMPLES, example_name, with_example
from neuropad.engine.project.project import Project
from neuropad.engine.settings.glossary import define
from neuropad.gui.canvas.drops import COLUMN
from neuropad.gui.dialogs import commands
from neuropad.gui.docking.panel import Panel
from neuropad.gui.kit import theme
from neuropad.gui.kit.text import caption, rich
from neuropad.gui.kit.widgets import RIGHT, button, column, label
from neuropad.gui.session.document import Document

ROWS_SHOWN = 7
ROLES = {
    Role.INPUT: "Use as an input",
    Role.TARGET: "Use as the target",
    Role.WEIGHT: "Use as row weights",
    Role.IGNORED: "Leave out",
}
UNFIT = {
    ColumnKind.NUMBER: (),
    ColumnKind.CATEGORY: (Role.WEIGHT,),
    ColumnKind.DATE: (Role.TARGET, Role.WEIGHT),
    ColumnKind.FORMULA: (Role.TARGET, Role.WEIGHT),
}


class ColumnList(QTreeWidget):
    listed: Sequence[Column] = ()

    def show_columns(self, columns: Sequence[Column]) -> None:
        """The items are kept, since making thousands anew would hold up the window."""
        if len(columns) < len(self.listed):
            self.model().removeRows(len(columns), len(self.listed) - len(columns))
        places, self.listed = range(len(self.listed), len(columns)), columns
        self.addTopLevelItems([_Item(self, place) for place in places])
        self.viewport().update()

    def mimeData(self, items: Sequence[QTreeWidgetItem]) -> QMimeData:
        data = QMimeData()
        data.setData(COLUMN, items[0].text(0).encode())
        return data


class _Item(QTreeWidgetItem):
    """Its looks are worked out only when it is on screen, as there can be thousands."""

    def __init__(self, owner: ColumnList, line: int) -> None:
        super().__init__()
        self._owner, self._line = owner, line

    def data(self, place: int, role: int) -> object:
        shown, colours = self._owner.listed[self._line], theme.current()
        if role == Qt.ItemDataRole.DisplayRole:
            return _role_word(shown) if place else shown.name
        if role == Qt.ItemDataRole.ToolTipRole:
            tip = f"{shown.name} ({shown.kind})\n{shown.reason}".strip()
            return rich(f"{tip}\nClick to change its use, or drag it to the canvas.")
        if role == Qt.ItemDataRole.ForegroundRole:
            if place == 0:
                return QColor(colours.muted if shown.role is Role.IGNORED else colours.text)
            return QColor(colours.link if shown.role is Role.TARGET else colours.muted)
        if role == Qt.ItemDataRole.TextAlignmentRole and place == 1:
            return RIGHT
        return super().data(place, role)


class DataPanel(Panel):
    def __init__(self, document: Document, open_table: Callable[[], object]) -> None:
        super().__init__(document)
        self._shown: Dataset | None = None
        self.chooser = button("", look="chooser", tip="Open your own table, or pick built-in data")
        self.chooser.setObjectName("choose data")
        self.chooser.setAccessibleName("Choose data")
        menu = QMenu(self.chooser)
        menu.addAction("Open my table…", open_table)
        menu.addAction("Type a table…", partial(commands.type_table, document, self))
        menu.addSeparator()
        for name, example in EXAMPLES.items():
            menu.addAction(caption(example.title), partial(self.use_example, name))
        menu.addSeparator()
        self._resample = menu.addAction(
            "Rows, noise and seed…", partial(commands.resample, document, self)
        )
        self.chooser.setMenu(menu)

        self.columns = ColumnList(columnCount=2)
        self.columns.setHeaderHidden(True)
        self.columns.setRootIsDecorated(False)
        self.columns.setObjectName("columns")
        self.columns.setAccessibleName("Columns")
        self.columns.setDragEnabled(True)
        self.columns.setUniformRowHeights(True)
        self.columns.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.columns.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.columns.header().setStretchLastSection(False)
        self.columns.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.columns.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Fixed)
        self.columns.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.columns.customContextMenuRequested.connect(self._offer_choices)
        self.columns.itemClicked.connect(self._offer_choices)
        self.columns.itemActivated.connect(self._offer_choices)
        self._menu = QMenu(self, toolTipsVisible=True)
        self._derive = button(
            "+ Derived input…",
            partial(commands.add_derived_input, document, self),
            "link",
        )
        self._derive.setToolTip(rich(define("derived input")))
        self._derive.setObjectName("derived input")
        self.setLayout(
            column(label("Data", "heading"), self.chooser, self.columns, self._derive, spacing=4)
        )

    def use_example(self, name: str) -> None:
        own = not self.document.project.data.table.empty and not example_name(self.document.project)
        self.document.edit("Change data", lambda project: with_example(project, name), play=not own)

    def restyle(self, colours: theme.Theme) -> None:
        self._shown = None
        widest = self.columns.fontMetrics().horizontalAdvance("left out")
        self.columns.setColumnWidth(1, widest + colours.px(8))

    def refresh(self, project: Project) -> None:
        data, before = project.data, self._shown
        if data is before:
            return
        self._shown, colours = data, theme.current()
        self._resample.setVisible(example_name(project) in SHAPES)
        self._derive.setVisible(not data.table.empty)
        rows = f" · {counted(len(data.table), 'row')}"
        metrics = self.chooser.fontMetrics()
        room = colours.px(140) - metrics.horizontalAdvance(rows)
        name = metrics.elidedText(Path(data.name).stem, Qt.TextElideMode.ElideRight, room)
        text = "Choose a table" if data.table.empty else caption(name + rows)
        self.chooser.setText(f"  {text}")  # Qt drops the left padding of a button with a menu
        if before and before.columns == data.columns:
            return

        # In a list that scrolls, the target would be out of sight at the end.
        scrolls = len(data.columns) > ROWS_SHOWN
        listed = sorted(data.columns, key=lambda each: scrolls and each.role is not Role.TARGET)
        self.columns.show_columns(listed)
        self.columns.setVisible(bool(data.columns))
        self.columns.setFixedHeight(
            max(self.columns.sizeHintForRow(0), 0) * min(len(data.columns), ROWS_SHOWN) + 2
        )
        if not (before and before.source is data.source):
            self.columns.scrollToTop()

    def _offer_choices(self) -> None:
        item, project = self.columns.currentItem(), self.document.project
        if item is None or project.data.table.empty:
            return
        chosen = project.data.encoding[item.text(0)].column
        self._menu.clear()

        def offer(
            text: str, change: Callable[[Project], Sequence[Column]], on: bool = False
        ) -> None:
            action = self._menu.addAction(
                text,
                lambda: self.document.edit(text, lambda p: p.with_columns(change(p))),
            )
            action.setCheckable(on)
            action.setChecked(on)

        derived = chosen.kind is ColumnKind.FORMULA
        for role in (role for role in ROLES if role not in UNFIT[chosen.kind]):
            offer(ROLES[role], partial(with_role, name=chosen.name, role=role), role is chosen.role)
        targets = project.data.encoding.targets
        if chosen not in targets and {c.kind for c in (chosen, *targets)} == {ColumnKind.NUMBER}:
            offer(
                "Add as another target",
                partial(with_role, name=chosen.name, role=Role.TARGET, also=True),
            )
        self._menu.addSeparator()
        if derived:
            offer("Remove", partial(without_formula, name=chosen.name))
        elif project.data.table[chosen.name].dtype.kind in "if":
            for kind, text in ((ColumnKind.NUMBER, "numbers"), (ColumnKind.CATEGORY, "categories")):
                offer(
                    f"Read as {text}",
                    partial(with_kind, name=chosen.name, kind=kind),
                    kind is chosen.kind,
                )
        corner = self.columns.visualItemRect(item).bottomLeft() + QPoint(24, 0)
        self._menu.popup(self.columns.viewport().mapToGlobal(corner))
        self.columns.clearSelection()


def _role_word(column: Column) -> str:
    return "left out" if column.role is Role.IGNORED else column.role.value
