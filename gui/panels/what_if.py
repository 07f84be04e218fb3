"""One row, typed in, drawn or taken from the table: its answer, and what pushed it there."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QAbstractItemModel, QEvent, QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QHideEvent, QPainter, QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QLineEdit,
    QSpinBox,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from neuropad.engine.base.errors import NeuropadError
from neuropad.engine.data.typed_cells import typed_cell
from neuropad.engine.explain.pad import PadAnswer, has_pad, pad_answer
from neuropad.engine.explain.what_if import Answer, answer
from neuropad.engine.project.problems import network_problem
from neuropad.engine.project.project import Project
from neuropad.engine.surfaces.axes import Dimension
from neuropad.gui.controls.figure_table import FigureTable, bars
from neuropad.gui.controls.pad import PadPage
from neuropad.gui.docking.panel import Panel
from neuropad.gui.jobs.refresher import Refresher, Same
from neuropad.gui.kit import theme
from neuropad.gui.kit.choosers import AnswerChooser
from neuropad.gui.kit.table_view import Index
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import Line, button, column, label, make_slim, row, take_any_width
from neuropad.gui.session.document import Document
from neuropad.gui.session.view_state import Spotlight

PER_SECOND = 5
MOST_CHOICES = 500
VALUE = 1  # the column of the form that is typed in


class WhatIfPanel(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.answer: Answer | None = None
        self.pad_answer: PadAnswer | None = None
        self._spotlight: Spotlight | None = None
        self._asked = (document.view.row, document.view.held)
        self._refresher = Refresher(self, self._show, PER_SECOND, self._fail)

        self.row = QSpinBox(prefix="Row ")
        self.row.setSpecialValueText("No row")
        self.row.setKeyboardTracking(False)
        self.row.setObjectName("what-if row")
        self.row.setAccessibleName("Row of the table")
        self.row.setToolTip(rich("Fill the form from a row of the table"))
        make_slim(self.row)
        self.row.valueChanged.connect(lambda k: document.look(row=k - 1 if k else None, held={}))
        self.reset = button("Reset", lambda: document.look(held={}), "flat", "Undo what was typed")
        self.reset.setObjectName("reset what-if")
        self.targets = AnswerChooser(self.invalidate)
        self.clear = button(
            "Clear", self._clear, "flat", "Wipe the pad, as a right click on it does"
        )
        self.clear.setObjectName("clear pad")
        self.tools.setLayout(row(self.targets.button, self.reset, self.clear, self.row, spacing=2))
        self.page = PadPage()
        self.page.pad.drawn.connect(self._follow_pad)

        self.title = Line(look="muted")
        self.title.setObjectName("what-if title")
        take_any_width(self.title)
        self.range = Line()
        self.range.setObjectName("what-if range")
        take_any_width(self.range)
        self.headline = Line(look="title")
        self.headline.setObjectName("prediction")
        take_any_width(self.headline)
        self.reason = label(look="small", wrap=True)
        self.warning = label(look="danger", wrap=True)
        self.warning.setObjectName("what-if warning")
        self.form = FigureTable("what-if form", (10, 9, 10), 26)
        self.form.setItemDelegateForColumn(VALUE, _Fields(self))
        self.form.setEditTriggers(FigureTable.EditTrigger.AllEditTriggers)
        self.form.setTabKeyNavigation(True)
        self.form.inert = (0, 2)
        self.form.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        lines = (self.title, self.headline, self.range, self.reason, self.warning)
        self._typing = QWidget()
        self._typing.setLayout(typing := column(*lines, self.form, spacing=2))
        typing.setStretch(len(lines), 1)
        layout = column(self._typing, self.page)
        layout.setContentsMargins(8, 0, 6, 4)
        self.setLayout(layout)
        self._say("")

    def refresh(self, project: Project) -> None:
        view = self.document.view
        row_was, held_was = self._asked
        if view.row not in (None, row_was) and view.held and view.held is held_was:
            self.document.look(held={})  # a newly picked row is shown as it is
            view = self.document.view
        self._asked = (view.row, view.held)
        self.reset.setVisible(bool(view.held))
        with QSignalBlocker(self.row):
            self.row.setMaximum(len(project.data.table))
            if self.row.value() != (place := 0 if view.row is None else view.row + 1):
                self.row.setValue(place)
        found = network_problem(project)
        is_pad, pad = not found and has_pad(project), self.page.pad
        self._typing.setVisible(not is_pad)
        self.page.setVisible(is_pad)
        self.clear.setVisible(is_pad)
        self._refresher.takes_turns = not is_pad
        is_whole = project.data.encoding.is_autoencoder
        self.targets.offer(() if found or is_whole else project.predictor.targets)
        if is_pad:
            self._ask_pad(project)
            return
        if self.pad_answer or pad.strokes:
            pad.clear()
            self._show_pad(None)
        if found:
            self._refresher.refresh(project, None, lambda: None)
            self._say(found.message)
            return
        # The first range for new weights can take a second, so the rest comes before it.
        is_answered = self.answer is not None and self.answer.weights is project.weights
        with_range = is_answered and not (self.document.training or project.predictor.classes)
        asked = (dict(view.held), view.row, self.targets.chosen, with_range)
        choices = (*asked, self.document.training)
        self._refresher.follow_long(project, choices, partial(answer, project, *asked))

    def _ask_pad(self, project: Project) -> None:
        pad, chosen, target = self.page.pad, self.document.view.row, self.targets.chosen
        self.answer = None
        self.reset.hide()
        if chosen is not None and pad.strokes:  # a row was picked since the drawing
            pad.clear()
        if self.pad_answer and len(self.pad_answer.neuron_values) != len(project.network.neurons):
            self._show_pad(None)  # it was another network's
        if pad.is_drawing and self._refresher.is_working:
            return  # or each move of the mouse would cancel the answer to the last
        if not pad.strokes and chosen is None:
            self._refresher.refresh(project, None, lambda: None)
            self._show_pad(None)
            return
        choices = (Same(pad.strokes), chosen, target, self.document.training, theme.current())
        job = partial(pad_answer, project, pad.strokes, chosen, target)
        self._refresher.refresh(project, choices, job)

    def _follow_pad(self) -> None:
        if self.document.view.row is not None:
            self.document.look(row=None)
        self.invalidate()

    def _clear(self) -> None:
        self.page.pad.clear()
        self._follow_pad()

    def _show_pad(self, found: PadAnswer | None) -> None:
        self.pad_answer = found
        self.page.show_answer(found, self.document.view.row is not None)
        if found:
            self._light()
            self.invalidate()  # for what was drawn meanwhile
        else:
            self._dim()

    def type_value(self, dimension: Dimension, text: str) -> None:
        like, known = dimension.cells(np.zeros(1)), dimension.coding.categories
        try:
            cell = typed_cell(like, dimension.column, known, text)
        except NeuropadError as error:
            self._warn(str(error))
        else:
            self.document.look(held={**self.document.view.held, dimension.name: cell})

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._light()

    def hideEvent(self, event: QHideEvent) -> None:
        self._dim()

    def _show(self, found: Answer | PadAnswer | None) -> None:
        if isinstance(found, PadAnswer):
            self._show_pad(found)
            return
        self.answer = found = found and self._in_steady_order(found)
        if not found or network_problem(self.document.project):
            return
        self.title.setText(found.title)
        self.title.setToolTip(rich(found.title))
        self.range.setText(found.range)
        self.range.setVisible(bool(found.range))
        self.headline.setText(found.headline)
        self.headline.setToolTip(rich(found.headline))
        self.reason.setText(found.reason)
        self._warn(found.warning)
        self.form.name_columns("Column", "Value", found.push_name)
        pushes = bars(
            [each.push for each in found.fields], [each.push_text for each in found.fields]
        )
        self.form.fill(
            [
                (each.dimension.name, each.text, bar)
                for each, bar in zip(found.fields, pushes, strict=True)
            ]
        )
        self.form.show()
        self._light()
        self.invalidate()  # for the range

    def _in_steady_order(self, found: Answer) -> Answer:
        """Lines stay where they are while values are typed or the network trains."""
        is_editing = self.form.state() == FigureTable.State.EditingState
        if not (self.answer and (self.document.view.held or self.document.training or is_editing)):
            return found
        if found.row != self.answer.row and not is_editing:
            return found
        lines = {each.dimension.name: line for line, each in enumerate(self.answer.fields)}
        fields = sorted(found.fields, key=lambda each: lines.get(each.dimension.name, len(lines)))
        return replace(found, fields=fields)

    def _fail(self, error: NeuropadError) -> None:
        self.page.show_answer(None)
        self.page.words.setText(str(error))
        self.headline.setText("No answer")
        self.range.hide()
        self.reason.setText("")
        self._warn(str(error))
        self._dim()

    def _say(self, text: str) -> None:
        self.answer = None
        for line in (self.title, self.headline, self.range):
            line.setText("")
        self.reason.setText(text)
        self._warn("")
        self.form.hide()
        self._dim()

    def _warn(self, text: str) -> None:
        self.warning.setText(text)
        self.warning.setVisible(bool(text))

    def _light(self) -> None:
        """While it trains the numbers are always a moment old, so only a drawing is shown."""
        found, document = self.answer or self.pad_answer, self.document
        project, is_drawn = document.project, bool(self.page.pad.strokes)
        if not (found and self.isVisible()):
            return
        if document.training:
            is_shown = is_drawn and found.neuron_values.keys() == project.network.by_id.keys()
        else:
            is_shown = found.weights is project.weights
        if is_shown:
            document.look(spotlight=Spotlight(found.neuron_values, is_renewed=is_drawn))
            self._spotlight = document.view.spotlight
        elif document.training:
            self._dim()

    def _dim(self) -> None:
        if self._spotlight and self.document.view.spotlight is self._spotlight:
            self.document.look(spotlight=None)


class _Fields(QStyledItemDelegate):
    """Cells that look like fields. Only the one being typed in is a real widget."""

    def __init__(self, panel: WhatIfPanel) -> None:
        super().__init__(panel)
        self._panel = panel

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, dimension = theme.current(), self._dimension(index)
        typed = dimension and dimension.name in self._panel.document.view.held
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(colours.accent if typed else colours.line))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(QRectF(option.rect).adjusted(0.5, 1.5, -0.5, -1.5), 5, 5)
        area = option.rect.adjusted(7, 0, -4, 0)
        text = option.fontMetrics.elidedText(
            index.data() or "(empty)", Qt.TextElideMode.ElideRight, area.width()
        )
        painter.setPen(QColor(colours.text if index.data() else colours.muted))
        painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)
        painter.restore()

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        dimension = self._dimension(index)
        if not (dimension and dimension.names) or dimension.coding.words:
            return QLineEdit(parent)
        choices = QComboBox(parent)
        choices.addItems(dimension.coding.categories[:MOST_CHOICES])
        choices.activated.connect(lambda: self.commitData.emit(choices))
        choices.view().setMinimumWidth(min(choices.view().sizeHintForColumn(0) + 24, 400))
        return choices

    def editorEvent(
        self, event: QEvent, model: QAbstractItemModel, option: QStyleOptionViewItem, index: Index
    ) -> bool:
        """A list drops down once the button is up, since letting go of it would close the list."""
        if event.type() != QEvent.Type.MouseButtonRelease:
            return False
        form = self._panel.form
        if not form.indexWidget(index):  # the cell was already the current one
            form.editItem(form.cell(index.row(), VALUE))
        if isinstance(choices := form.indexWidget(index), QComboBox):
            choices.showPopup()
        return True

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if isinstance(editor, QComboBox):
            if editor.findText(index.data()) < 0:
                editor.addItem(index.data())
            editor.setCurrentText(index.data())
        elif isinstance(editor, QLineEdit) and not editor.isModified():
            editor.setText(index.data())

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        text = editor.property("currentText" if isinstance(editor, QComboBox) else "text")
        if text != index.data() and (dimension := self._dimension(index)):
            self._panel.type_value(dimension, text)

    def _dimension(self, index: Index) -> Dimension | None:
        fields = self._panel.answer.fields if self._panel.answer else ()
        return fields[index.row()].dimension if index.row() < len(fields) else None
