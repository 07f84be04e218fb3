"""A lesson's words on screen."""

import re
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel

from neuropad.gui.kit.widgets import Part, column

STRONG = r"<span style='font-weight: 600'>\1</span>"  # the typeface has no bolder weight


class Prose(QLabel):
    """Paragraphs in which **this** is bold, and nothing else is markup."""

    def __init__(self) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.RichText)

    def write(self, text: str) -> None:
        marked = re.sub(r"\*\*(.+?)\*\*", STRONG, escape(text.strip()))
        paragraphs = (each.replace("\n", "<br>") for each in marked.split("\n\n"))
        self.setText("".join(f"<p style='line-height: 112%'>{each}</p>" for each in paragraphs))
        self.setVisible(bool(text))


def boxed(*parts: Part) -> QFrame:
    made = QFrame()
    made.setProperty("look", "notice")
    made.setLayout(column(*parts, margin=10))
    return made
