"""One stage of the step-through on screen: its sentence and formula, its table and its curve."""

from html import escape

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QTextBrowser, QWidget

from neuropad.engine.analysis.narration import Line, Page
from neuropad.engine.analysis.worksheet import table_html
from neuropad.gui import theme
from neuropad.gui.controls.activation_curve import ActivationCurve
from neuropad.gui.widgets import column, row

SIDE_BY_SIDE = 580  # from this width the table stands beside its sentence
SPACIOUS = 800  # and from this one the table and the curve are larger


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
        self.curve.setFixedSize(*map(colours.px, (150, 116) if spacious else (96, 80)))
        self.curve.setVisible(bool(page and page.point))
        if page and page.point:
            self.curve.show_curve(page.point[0], page.point[1:])
        self.text.document().setDefaultStyleSheet(
            f"p {{ margin: 0 0 2px; font-size: {colours.px(13)}px }}"
            "td, th { padding: 1px 12px 1px 0 }"
            f"td, th {{ font-size: {colours.px(13 if spacious else 11)}px }}"
            f"th, i {{ color: {colours.muted}; font-weight: 400 }}"
            f"a {{ color: {colours.link}; text-decoration: none }}"
        )
        if page and not self._words:
            html = f"<p>{escape(page.sentence)}</p><p><i>{escape(page.formula)}</i></p>"
        else:
            html = f"<p style='color: {colours.good if page else colours.muted}'>"
            html += f"{escape(self._words)}</p>"
        if page and self.offers_unscaling:
            html += "<p><a href='unscale:'>Switch scaling off, to use the table’s numbers</a></p>"
        table = table_html(page, _nudge_link) if page and page.lines else ""
        if table and self.width() >= colours.px(SIDE_BY_SIDE):
            share = 30 if page and any(line.key for line in page.lines) else 40
            html = f"<table><tr><td width={self.width() * share // 100}>{html}</td><td>"
            table += "</td></tr></table>"
        self.text.setHtml(html + table)

    def _follow_link(self, link: QUrl) -> None:
        if link.scheme() == "nudge":
            self.nudge_asked.emit(tuple(map(int, link.path().split())))
        else:
            self.unscaling_asked.emit()


def _nudge_link(line: Line) -> str:
    if not line.key:
        return ""
    return f" <a href='nudge:{line.key[0]} {line.key[1]}' title='Nudge it'>↕</a>"
