"""The ways in, offered beside the first example."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QFrame

from neuropad.gui.kit import theme
from neuropad.gui.kit.widgets import Line, button, row


class Welcome(QFrame):
    def __init__(self, ways: Mapping[str, Callable[[], object]]) -> None:
        super().__init__()
        self.setObjectName("welcome")
        words = Line("This example is ready: press Space to watch it learn. Or start your own way.")
        close = button("×", self.hide, "flat")
        close.setAccessibleName("Dismiss")
        buttons = [button(text, way) for text, way in ways.items()]
        for each in buttons:
            each.clicked.connect(self.hide)
        layout = row(words, None, *buttons, close)
        layout.setContentsMargins(14, 4, 6, 4)
        self.setLayout(layout)
        self.hide()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and theme.is_presenting():
            self.hide()
