"""Every term and setting in plain words, with a search field."""

from html import escape

from PySide6.QtWidgets import QDialog, QFrame, QLineEdit, QTextBrowser, QWidget

from neuropad.engine.settings.glossary import topics
from neuropad.gui.kit import theme
from neuropad.gui.kit.widgets import column


class Glossary(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Glossary")
        self.search = QLineEdit(placeholderText="Search, say, for “bias”", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the glossary")
        self.search.textChanged.connect(self._list)
        self.page = QTextBrowser()
        self.page.setFrameShape(QFrame.Shape.NoFrame)
        self.page.setAccessibleName("Terms")
        self.setLayout(column(self.search, self.page, spacing=10, margin=14))
        self.resize(theme.current().px(560), 600)
        self.finished.connect(self.deleteLater)
        self._list("")

    def _list(self, typed: str) -> None:
        sought = typed.strip().casefold()
        sections = topics()
        if sought:
            entries = [entry for terms in sections.values() for entry in terms.items()]
            found = [entry for entry in entries if sought in " ".join(entry).casefold()]
            found.sort(key=lambda e: (e[0].casefold() != sought, sought not in e[0].casefold()))
            sections = {"" if found else "No term has those words": dict(found)}
        muted = theme.current().muted
        self.page.document().setDefaultStyleSheet("b, h3 { font-weight: 600 }")
        self.page.setHtml(
            "".join(
                f"<h3 style='color: {muted}'>{topic}</h3>" * bool(topic)
                + "".join(f"<p><b>{escape(t)}</b><br>{escape(m)}</p>" for t, m in terms.items())
                for topic, terms in sections.items()
            )
        )


def show_glossary(parent: QWidget) -> None:
    Glossary(parent).show()
