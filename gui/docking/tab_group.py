"""A tab group: panels behind tabs, each with its own tools."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QTabBar

from neuropad.gui.docking.panel import Panel
from neuropad.gui.kit.widgets import button, column, row
from neuropad.resources import FOLDER

HEADER_MARGINS = 20


@dataclass(frozen=True)
class Place:
    name: str
    title: str
    group: str
    make: Callable[[], Panel]  # called when the panel is first needed
    usual: bool = True  # offered in the usual layout


class TabGroup(QFrame):
    enlarged = Signal()

    def __init__(self, places: Sequence[Place], panel: Callable[[str], Panel]) -> None:
        super().__init__()
        self.setProperty("look", "panel")
        self.names = [place.name for place in places]
        self.waiting = False  # to be filled, until the window is on the screen
        self._panel = panel
        self._shown: Panel | None = None
        self.tabs = QTabBar(expanding=False, usesScrollButtons=False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tabs.setAccessibleName(", ".join(place.title for place in places))
        for place in places:
            self.tabs.addTab(place.title)
        self.tabs.currentChanged.connect(self.show_current)
        self.tabs.tabBarDoubleClicked.connect(self.enlarged)
        self.enlarge = button("", self.enlarged.emit, "flat")
        self._is_enlarged: bool | None = None
        self.show_enlarged(False)
        self.enlarge.setAccessibleName("Enlarge panel")
        self._beside_tabs, self._under_tabs, self._body = row(), row(None), column()
        header = row(self.tabs, None, self._beside_tabs, self.enlarge, spacing=0)
        header.setContentsMargins(10, 2, 2, 0)
        layout = column(column(header, self._under_tabs, spacing=0), spacing=2, margin=3)
        layout.addLayout(self._body, 1)
        self.setLayout(layout)

    @property
    def front(self) -> str:
        return self.names[self.tabs.currentIndex()]

    def bring_forward(self, name: str) -> None:
        self.tabs.setCurrentIndex(self.names.index(name))

    def offer(self, names: Collection[str]) -> None:
        """Show the tabs of just these panels."""
        offered = [name for name in self.names if name in names]
        for place, name in enumerate(self.names):
            # Qt forgets to lay the tabs out again if the last call changed nothing.
            if self.tabs.isTabVisible(place) != (name in names):
                self.tabs.setTabVisible(place, name in names)
        self.tabs.updateGeometry()
        if offered and (self.tabs.currentIndex() < 0 or self.front not in offered):
            self.bring_forward(offered[0])

    def show_enlarged(self, is_enlarged: bool) -> None:
        if is_enlarged != self._is_enlarged:
            self._is_enlarged, icon = is_enlarged, "shrink" if is_enlarged else "enlarge"
            self.enlarge.setToolTip(
                "Restore this panel (Esc)" if is_enlarged else "Enlarge this panel"
            )
            self.enlarge.setIcon(QIcon(str(FOLDER / "icons" / f"{icon}.svg")))

    def take_focus(self) -> None:
        if self._shown:
            proxy = self._shown.focusProxy()
            # A hidden control would pass the focus to a button in some other group.
            (self if proxy and proxy.isHidden() else self._shown).setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        self.show_current()

    def minimumSizeHint(self) -> QSize:
        return QSize(max(self._header_widths()) + HEADER_MARGINS, 0)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._place_tools()
        return super().event(event)

    def _header_widths(self) -> tuple[int, int]:
        tools = self._shown.tools.sizeHint().width() if self._shown else 0
        return self.tabs.sizeHint().width() + self.enlarge.sizeHint().width(), tools

    def _place_tools(self) -> None:
        """Beside the tabs, or under them where a narrow group would otherwise widen the window."""
        if self._shown:
            fits = sum(self._header_widths()) + HEADER_MARGINS <= self.width()
            home = self._beside_tabs if fits else self._under_tabs
            if home.indexOf(self._shown.tools) < 0:
                (self._under_tabs if fits else self._beside_tabs).removeWidget(self._shown.tools)
                home.addWidget(self._shown.tools)

    def show_current(self) -> None:
        if self.waiting or not self.isVisible() or self.tabs.currentIndex() < 0:
            return
        panel = self._panel(self.front)
        focus, had_focus = self.window().focusWidget(), False
        if self._shown and self._shown is not panel:
            had_focus = bool(focus and focus is not self.tabs and self.isAncestorOf(focus))
            self._shown.hide()
            self._shown.tools.hide()
        if self._body.indexOf(panel) < 0:
            # The splitters size the groups, so that changing tabs never moves them.
            panel.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            self._body.addWidget(panel)
        self._shown = panel
        self._place_tools()
        panel.show()
        panel.tools.show()
        if had_focus:  # or it would go to whichever control comes next
            self.take_focus()
