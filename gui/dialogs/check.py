"""Then against now: how the model does on rows that it had not met, and what has shifted."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QLabel, QWidget

from neuropad.engine.project.check import Check
from neuropad.gui.controls.figure_table import FigureTable
from neuropad.gui.kit import theme
from neuropad.gui.kit.widgets import button, column, label, row, scroller

Offers = dict[str, Callable[[], object]]

HEADINGS = {
    "worse": "The model has got worse",
    "same": "No clear change in the model’s score",
    "better": "The model does better than it did",
    "unknown": "These rows cannot show a change",
}
LINE, WIDTH = 24, 600  # pixels


class CheckDialog(QDialog):
    """`done` says what was done with the file. Each of `offers` is a button that also closes it."""

    def __init__(
        self,
        parent: QWidget,
        found: Check | None,
        done: Sequence[str] = (),
        offers: Offers | None = None,
    ) -> None:
        super().__init__(parent.window())
        self.setObjectName("check")
        self.setWindowTitle("New rows")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.found, px = found, theme.current().px
        parts = _account(found) if found else []
        small_print = [*done, *(found.notes if found else ())]
        self.notes = _words("\n".join(small_print), "muted" if found else "")
        body = column(*parts, self.notes, None, spacing=10)
        self.offered = {text: button(text, self.accept) for text in offers or {}}
        for text, take in (offers or {}).items():
            self.offered[text].clicked.connect(lambda _=False, take=take: take())
        close = button("Close", self.reject, "primary")
        close.setDefault(True)
        foot = row(None, *self.offered.values(), close)
        self.setLayout(column(scroller(body), foot, spacing=12, margin=16))
        self.ensurePolished()
        wanted = QSize(px(WIDTH), body.heightForWidth(px(WIDTH - 50)) + px(90))
        self.resize(wanted.boundedTo(self.screen().availableSize() * 0.88))


def _account(found: Check) -> list[QWidget]:
    parts: list[QWidget] = [
        label(HEADINGS[found.change], "title", wrap=True),
        _words(found.verdict),
    ]
    if found.table:
        parts.append(_table("then and now", ("", "Then", "Now"), (2, 1, 1), found.table))
    if found.drift:
        parts.append(_words(found.drift))
    if found.shifts:
        lines = [(s.column, s.what, f"{s.then:.0%}", f"{s.now:.0%}") for s in found.shifts]
        names = ("Column", "Share of rows that are", "Then", "Now")
        parts.append(_table("shifted columns", names, (3, 3, 1, 1), lines))
    return parts


def _words(text: str, look: str = "") -> QLabel:
    made = label(text, look, wrap=True)
    made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


def _table(
    name: str, headings: Sequence[str], shares: Sequence[int], lines: Sequence[Sequence[str]]
) -> FigureTable:
    table = FigureTable(name, shares, LINE)
    table.name_columns(*headings)
    table.fill(lines)
    table.setFixedHeight(
        theme.current().px(LINE) * (min(len(lines), 8) + 1) + theme.current().px(8)
    )
    return table
