"""What the user asks of the table: a filter, an order, and the two rankings that take one click."""

from dataclasses import replace

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from neuropad.engine.base.formatting import shortened
from neuropad.engine.explain.answered_table import AnsweredTable, Query
from neuropad.engine.explain.row_answers import Quantity
from neuropad.gui.kit.choosers import AnswerChooser
from neuropad.gui.kit.text import caption, rich
from neuropad.gui.kit.widgets import button, make_clearable, make_slim, row

RANKED_ROWS = 100
TYPING_MS = 350
FILTER_TIP = (
    "Type words to look for, or conditions joined by “and”:\n"
    "age < 30 and region = North\nprobability > 80%\nused for != training\nincome = (empty)"
)


class QueryBar(QWidget):
    asked = Signal()  # `query` is new
    chose = Signal()  # another class or target

    def __init__(self, table: AnsweredTable) -> None:
        super().__init__()
        self.query, self._table = Query(), table
        self.field = QLineEdit(placeholderText="Filter, such as age < 30")
        make_clearable(self.field)
        self.field.setObjectName("filter rows")
        self.field.setAccessibleName("Filter rows")
        self.field.setToolTip(rich(FILTER_TIP))
        make_slim(self.field)
        self._typing = QTimer(self, singleShot=True, interval=TYPING_MS)
        self._typing.timeout.connect(self._take_filter)
        self.field.textEdited.connect(lambda: self._typing.start())
        self.field.returnPressed.connect(self._take_filter)

        self.test = self._switch("test rows")
        self.worst = self._switch("worst rows")
        self.top = self._switch("top rows")
        self.test.setText("Test rows")
        self.worst.setText(f"Worst {RANKED_ROWS}")
        self.worst.setToolTip(rich("The rows with the largest errors"))
        self.test.clicked.connect(lambda on: self._ask(replace(self.query, only_test=on)))
        self.worst.clicked.connect(lambda on: self._rank(self._worst if on else Query()))
        self.top.clicked.connect(lambda on: self._rank(self._top if on else Query()))
        self.answers = AnswerChooser(self.chose.emit)
        layout = row(self.field, self.test, self.worst, self.top, self.answers.button, spacing=2)
        layout.setContentsMargins(6, 0, 6, 0)
        self.setLayout(layout)

    def follow(self, table: AnsweredTable) -> None:
        """Keep as much of the query as still makes sense. The caller then arranges the rows."""
        old, self._table, query = self._table, table, self.query
        if table.data.source is not old.data.source:
            self.field.clear()
            query = Query()
        elif quantity := old.quantities.get(query.sort):
            query = replace(query, sort=table.name_of(quantity))
        if query.sort not in table.names:
            query = Query(query.filter, query.only_test)
        has_test = bool(len(table.split.test)) or table.is_refitted
        self.query = replace(query, only_test=query.only_test and has_test)

        target, shown = table.subject
        self.test.setEnabled(has_test)
        tip = (
            "Only the rows that the network is kept from" if has_test else "There are no test rows"
        )
        self.test.setToolTip(rich(tip))
        words = f"Likeliest {RANKED_ROWS}" if shown else f"Highest {RANKED_ROWS}"
        self.top.setText(caption(words))
        tip = (
            f"most likely to be “{shortened(shown, 60)}”"
            if shown
            else f"of highest predicted {target}"
        )
        self.top.setToolTip(rich(f"The rows {tip}"))
        self.worst.setVisible(bool(table.quantities))
        self.top.setVisible(bool(table.name_of(Quantity.PREDICTED)))
        self._tick()

    def sort(self, name: str) -> None:
        """Each call moves on: ascending, descending, then the table's own order."""
        if self.query.sort != name or self.query.most:
            self._rank(Query(sort=name))
        else:
            self._rank(Query() if self.query.descending else Query(sort=name, descending=True))

    def add_condition(self, condition: str) -> None:
        self.field.setText(" and ".join(filter(None, [self.field.text().strip(), condition])))
        self._take_filter()

    @property
    def _worst(self) -> Query:
        error = self._table.name_of(Quantity.ERROR)
        return Query(sort=error, descending=True, by_size=True, most=RANKED_ROWS)

    @property
    def _top(self) -> Query:
        name = self._table.name_of(Quantity.PROBABILITY) or self._table.name_of(Quantity.PREDICTED)
        return Query(sort=name, descending=True, most=RANKED_ROWS)

    def _switch(self, name: str) -> QPushButton:
        made = button("", look="flat")
        made.setObjectName(name)
        made.setCheckable(True)
        return made

    def _take_filter(self) -> None:
        self._typing.stop()
        self._ask(replace(self.query, filter=self.field.text()))

    def _rank(self, order: Query) -> None:
        self._ask(replace(order, filter=self.query.filter, only_test=self.query.only_test))

    def _ask(self, query: Query) -> None:
        self.query = query
        self._tick()
        self.asked.emit()

    def _tick(self) -> None:
        order = replace(self.query, filter="", only_test=False)
        self.test.setChecked(self.query.only_test)
        self.worst.setChecked(order == self._worst)
        self.top.setChecked(order == self._top)
