"""Which table is open, and what each of its columns is used for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QPoint, QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QHeaderView,
    QLayout,
    QLineEdit,
    QMenu,
    QSizePolicy,
    QTreeWidget,
    QTreeWidgetItem,
    QWidgetAction,
)

from neuropad.engine.base.abbreviation import Abbreviator
from neuropad.engine.base.formatting import counted
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.data.accounts import Done, treatments
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.features import Feature
from neuropad.engine.data.synthetic import SHAPES
from neuropad.engine.editing.column_roles import with_kind, with_role, without_formula
from neuropad.engine.network.binding import exponential_outputs
from neuropad.engine.project.builtin import EXAMPLES, example_name, with_example
from neuropad.engine.project.project import Project
from neuropad.engine.settings.glossary import define
from neuropad.gui.canvas.drops import COLUMN
from neuropad.gui.dialogs import commands
from neuropad.gui.docking.panel import Panel
from neuropad.gui.kit import theme
from neuropad.gui.kit.text import caption, rich
from neuropad.gui.kit.widgets import RIGHT, button, column, label, make_clearable, make_slim
from neuropad.gui.session.document import Document

ROWS_SHOWN = 11  # a longer list scrolls, takes any spare height and has a filter
LEAST_ROWS = 6  # of such a list, so that a small screen still has room for Training
TEXT_MARGINS = 8
NOTE_WIDTH = 250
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
    done: Mapping[str, Sequence[Done]] = {}  # to each column, on its way to the network
    _abbreviator = Abbreviator(())

    def show_columns(self, columns: Sequence[Column]) -> None:
        """The items are kept, since making thousands anew would hold up the window."""
        if len(columns) < len(self.listed):
            self.model().removeRows(len(columns), len(self.listed) - len(columns))
        places, self.listed = range(len(self.listed), len(columns)), columns
        self.addTopLevelItems([_Item(self, place) for place in places])
        self._abbreviator = Abbreviator(column.name for column in columns)
        self.viewport().update()

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def short_name(self, column: Column) -> str:
        measure, room = self.fontMetrics().horizontalAdvance, self.columnWidth(0) - TEXT_MARGINS
        return self._abbreviator.fitted(column.name, lambda text: measure(text) <= room)

    def use_word(self, column: Column) -> str:
        """Its role or, of an input, the main thing that was done to it."""
        if column.role is not Role.INPUT:
            return "left out" if column.role is Role.IGNORED else column.role.value
        if column.rebuilt or column.pixel:
            return "both" if column.rebuilt else "pixel"
        words = (each.word for each in self.done.get(column.name, ()) if each.word)
        return "plain" if column.plain else next(words, column.role.value)

    def sentences(self, column: Column) -> list[str]:
        return [each.sentence for each in self.done.get(column.name, ())]

    def name_of(self, item: QTreeWidgetItem) -> str:
        return self.listed[self.indexOfTopLevelItem(item)].name

    def mimeData(self, items: Sequence[QTreeWidgetItem]) -> QMimeData:
        data = QMimeData()
        data.setData(COLUMN, self.name_of(items[0]).encode())
        return data


class _Item(QTreeWidgetItem):
    """Its looks are worked out only when it is on screen, as there can be thousands."""

    def __init__(self, owner: ColumnList, line: int) -> None:
        super().__init__()
        self._owner, self._line = owner, line

    def data(self, place: int, role: int) -> object:
        shown, colours = self._owner.listed[self._line], theme.current()
        if role == Qt.ItemDataRole.DisplayRole:
            return self._owner.use_word(shown) if place else self._owner.short_name(shown)
        if role == Qt.ItemDataRole.AccessibleTextRole and place == 0:
            return shown.name
        if role == Qt.ItemDataRole.ToolTipRole:
            lines = (f"{shown.name} ({shown.kind})", shown.reason, *self._owner.sentences(shown))
            tip = "\n".join(filter(None, lines))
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
        self._ends: tuple[Sequence[Feature], ...] = ()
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
        self.filter = QLineEdit()
        make_clearable(self.filter)
        self.filter.setObjectName("filter columns")
        self.filter.setAccessibleName("Filter the columns")
        make_slim(self.filter)
        self.filter.textChanged.connect(self._filter)
        self._no_match = label("No column matches.", "small")
        self._menu = QMenu(self, toolTipsVisible=True)
        self._derive = button(
            "+ Derived input…",
            partial(commands.add_derived_input, document, self),
            "link",
        )
        self._derive.setToolTip(rich(define("derived input")))
        self._derive.setObjectName("derived input")
        heading, listing = label("Data", "heading"), (self.filter, self._no_match, self.columns)
        for words in (heading, self._no_match):
            words.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        layout = column(heading, self.chooser, *listing, self._derive, spacing=4)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetMaximumSize)  # only the list grows
        self.setLayout(layout)
        self.setTabOrder(self.chooser, self.filter)
        self.setTabOrder(self.filter, self.columns)

    def use_example(self, name: str) -> None:
        own = not self.document.project.data.table.empty and not example_name(self.document.project)
        self.document.edit("Change data", lambda project: with_example(project, name), play=not own)

    def restyle(self, colours: theme.Theme) -> None:
        self._shown = None
        widest = self.columns.fontMetrics().horizontalAdvance("left out")
        self.columns.setColumnWidth(1, widest + colours.px(8))

    def refresh(self, project: Project) -> None:
        data, before = project.data, self._shown
        ends = (project.network.input_features, exponential_outputs(project.network))
        if data is not before or ends != self._ends:
            self._ends, self.columns.done = ends, treatments(data.encoding, *ends)
            self.columns.viewport().update()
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

        count = len(data.columns)
        is_another = not (before and before.source is data.source)
        if is_another or count <= ROWS_SHOWN:
            self.filter.clear()
        self.filter.setVisible(count > ROWS_SHOWN)
        self.filter.setPlaceholderText(f"Filter {count:,} columns")
        self._list_columns()
        self.columns.setVisible(bool(count))
        line = max(self.columns.sizeHintForRow(0), 0)
        if line:  # a filter may have left no row to measure
            self.columns.setMinimumHeight(line * (count if count <= ROWS_SHOWN else LEAST_ROWS) + 2)
            self.columns.setMaximumHeight(line * count + 2)
        if is_another:
            self.columns.scrollToTop()

    def _filter(self) -> None:
        self._list_columns()
        self.columns.scrollToTop()

    def _list_columns(self) -> None:
        """Those whose names hold every word of the filter."""
        columns, words = self.document.project.data.columns, self.filter.text().casefold().split()
        listed = [each for each in columns if all(word in each.name.casefold() for word in words)]
        if len(columns) > ROWS_SHOWN:  # the target would be out of sight at the end
            listed.sort(key=lambda each: each.role is not Role.TARGET)
        self.columns.show_columns(listed)
        self._no_match.setVisible(bool(words) and not listed)

    def _offer_choices(self) -> None:
        item, project = self.columns.currentItem(), self.document.project
        if item is None or project.data.table.empty:
            return
        chosen = project.data.encoding[self.columns.name_of(item)].column
        self._menu.clear()
        if sentences := self.columns.sentences(chosen):
            self._add_note(" ".join(sentences))

        def offer(
            text: str, change: Callable[[Project], Sequence[Column]], on: bool = False
        ) -> None:
            action = self._menu.addAction(
                text,
                lambda: self.document.edit(text, lambda p: p.with_columns(change(p))),
            )
            action.setCheckable(on)
            action.setChecked(on)

        if sentences or (chosen.plain and chosen.role in (Role.INPUT, Role.TARGET)):
            offer("Keep it plain", partial(_with_plain_turned, name=chosen.name), chosen.plain)
            self._menu.addSeparator()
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

    def _add_note(self, text: str) -> None:
        px, note = theme.current().px, label(text, "small", wrap=True)
        note.setObjectName("treatment")
        note.setContentsMargins(px(12), px(6), px(12), px(6))
        note.setFixedSize(px(NOTE_WIDTH), note.heightForWidth(px(NOTE_WIDTH)))
        action = QWidgetAction(self._menu)
        action.setDefaultWidget(note)
        action.setEnabled(False)  # so that the arrow keys pass it by
        self._menu.addAction(action)
        note.setEnabled(True)


def _with_plain_turned(project: Project, name: str) -> list[Column]:
    return [replace(c, plain=not c.plain) if c.name == name else c for c in project.data.columns]
