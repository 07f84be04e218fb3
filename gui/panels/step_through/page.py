"""One stage of the step-through on screen: its sentence and formula, its table and its curve."""

from html import escape

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QResizeEvent, QTextDocument
from PySide6.QtWidgets import QFrame, QTextBrowser, QWidget

from neuropad.engine.explain.narration import Line, Page
from neuropad.engine.export.worksheet import table_html
from neuropad.gui.controls.activation_curve import ActivationCurve
from neuropad.gui.kit import theme
from neuropad.gui.kit.widgets import column, row

SIZES = (13, 11)  # of the table's type
NARROWEST_WORDS, WIDEST_WORDS = 170, 360
SCROLL_BAR = 22  # with the gaps around it
TALL = 300  # from this height the table goes under its sentence
SPACIOUS = 800  # from this width the curve is larger


class StagePage(QWidget):
    nudge_asked = Signal(object)  # the parameter's key
    unscaling_asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._page: Page | None = None
        self._words = ""
        self.offers_unscaling = False
        self.text = QTextBrowser(openLinks=False)
        self.text.setFrameShape(QFrame.Shape.NoFrame)
        self.text.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.text.setAccessibleName("Arithmetic")
        self.text.document().setDocumentMargin(1)
        self.text.anchorClicked.connect(self._follow_link)
        self.curve = ActivationCurve()
        self.setLayout(row(self.text, column(self.curve, None, spacing=0)))

    def show_page(self, page: Page | None, words: str = "", keep_place: bool = False) -> None:
        """`words` stand in for the page's sentence and formula, or for the whole page."""
        scrolled = self.text.verticalScrollBar().value() if keep_place else 0
        self._page, self._words = page, words
        self.write()
        self.text.verticalScrollBar().setValue(scrolled)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.write()

    def write(self) -> None:
        page, colours = self._page, theme.current()
        spacious = self.width() >= colours.px(SPACIOUS)
        self.curve.setFixedSize(*map(colours.px, (150, 116) if spacious else (104, 96)))
        table = table_html(page, _nudge_link) if page and page.lines else ""
        spare = self.width() - SCROLL_BAR - self._width_of(table, SIZES[-1])
        self.curve.setVisible(bool(page and page.point) and spare >= self.curve.width())
        if page and page.point:
            self.curve.show_curve(page.point[0], page.point[1:])
        if page and not self._words:
            html = f"<p>{escape(page.sentence)}</p><p><i>{escape(page.formula)}</i></p>"
        else:
            html = f"<p style='color: {colours.good if page else colours.muted}'>"
            html += f"{escape(self._words)}</p>"
        if page and self.offers_unscaling:
            html += "<p><a href='unscale:'>Switch scaling off, to use the table’s numbers</a></p>"
        size = SIZES[0]
        if table:
            html, size = self._with_table(html, table)
        self.text.document().setDefaultStyleSheet(_style(size))
        self.text.setHtml(html)

    def _with_table(self, words: str, table: str) -> tuple[str, int]:
        """In a low group the table stands beside the words, in the largest type that lets it."""
        px = theme.current().px
        room = (
            self.width() - (self.curve.width() if self.curve.isVisibleTo(self) else 0) - SCROLL_BAR
        )
        left = {size: room - self._width_of(table, size) for size in SIZES}
        beside = [size for size in SIZES if left[size] >= px(NARROWEST_WORDS)]
        if beside and self.height() < px(TALL):
            width = min(left[beside[0]], px(WIDEST_WORDS)) - 12  # less its padding
            cell = f"<td class=words width={width}>{words}</td>"
            return (
                f"<table cellspacing=0><tr>{cell}<td class=table>{table}</td></tr></table>",
                beside[0],
            )
        if left[SIZES[-1]] < 0:  # its lines break, rather than run out of sight
            table = table.replace("<td", "<td class=words")
        return words + table, SIZES[left[SIZES[0]] < 0]

    def _width_of(self, table: str, size: int) -> int:
        document = QTextDocument(defaultFont=self.text.font(), documentMargin=0)
        document.setDefaultStyleSheet(_style(size))
        document.setHtml(table)
        return round(document.idealWidth())

    def _follow_link(self, link: QUrl) -> None:
        if link.scheme() == "nudge":
            self.nudge_asked.emit(tuple(map(int, link.path().split())))
        else:
            self.unscaling_asked.emit()


def _style(size: int) -> str:
    colours = theme.current()
    return (
        f"p {{ margin: 0 0 4px; font-size: {colours.px(13)}px }}"
        f"td, th {{ padding: 1px {12 if size == SIZES[0] else 7}px 1px 0; white-space: pre }}"
        f"td, th {{ font-size: {colours.px(size)}px }}"
        "td.words { padding-right: 12px }"
        "td.words, p { white-space: normal }"
        "b { font-weight: 600 }"
        "td.table { padding: 0 }"
        f"th, i {{ color: {colours.muted}; font-weight: 400 }}"
        f"a {{ color: {colours.link}; text-decoration: none }}"
    )


def _nudge_link(line: Line) -> str:
    if not line.key:
        return ""
    return f" <a href='nudge:{line.key[0]} {line.key[1]}' title='Nudge it'>↕</a>"
