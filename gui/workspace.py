"""The cards that hold the panels, and how they are arranged and remembered."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QByteArray, QEvent, QSettings, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QIcon, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QSplitter, QTabBar, QWidget

from neuropad.gui import theme
from neuropad.gui.panel import Panel
from neuropad.gui.widgets import button, column, row
from neuropad.resources import FOLDER

GAP = 7
SIDEBAR = "sidebar"
SIDEBAR_WIDTH = 204
LESSON_WIDTH = 276
HEADER_MARGINS = 20
ROOMY = "step through"  # while it is in front, its card borrows from those above and beside it
ROOMY_HEIGHT, SHARED_FROM_WIDTH = 215, 950


@dataclass(frozen=True)
class Place:
    name: str
    title: str
    card: str
    make: Callable[[], Panel]  # called when the panel is first needed
    usual: bool = True  # offered in the usual layout


@dataclass(frozen=True)
class Arrangement:
    offered: frozenset[str]
    fronts: list[int]  # each card's current tab
    splits: list[QByteArray]


class Card(QFrame):
    """Panels behind tabs."""

    enlarged = Signal()

    def __init__(self, places: Sequence[Place], panel: Callable[[str], Panel]) -> None:
        super().__init__()
        self.setProperty("look", "card")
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
        self.enlarge = button("", self.enlarged.emit, "flat", "Enlarge this panel, or put it back")
        self.enlarge.setIcon(QIcon(str(FOLDER / "icons" / "enlarge.svg")))
        self.enlarge.setAccessibleName("Enlarge panel")
        self._beside_tabs, self._under_tabs, self._body = row(), row(None), column()
        header = row(self.tabs, None, self._beside_tabs, self.enlarge, spacing=0)
        header.setContentsMargins(10, 2, 2, 0)
        layout = column(column(header, self._under_tabs, spacing=0), spacing=2, margin=3)
        layout.addLayout(self._body, 1)
        self.setLayout(layout)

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
        """Beside the tabs, or under them where a narrow card would otherwise widen the window."""
        if self._shown:
            fits = sum(self._header_widths()) + HEADER_MARGINS <= self.width()
            home = self._beside_tabs if fits else self._under_tabs
            if home.indexOf(self._shown.tools) < 0:
                (self._under_tabs if fits else self._beside_tabs).removeWidget(self._shown.tools)
                home.addWidget(self._shown.tools)

    def show_current(self) -> None:
        if self.waiting or not self.isVisible() or self.tabs.currentIndex() < 0:
            return
        panel = self._panel(self.names[self.tabs.currentIndex()])
        if self._shown and self._shown is not panel:
            self._shown.hide()
            self._shown.tools.hide()
        if self._body.indexOf(panel) < 0:
            # The splitters size the cards, so that changing tabs never moves them.
            panel.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            self._body.addWidget(panel)
        self._shown = panel
        self._place_tools()
        panel.show()
        panel.tools.show()


class Workspace(QWidget):
    rearranged = Signal()
    filled = Signal()

    def __init__(self, places: Sequence[Place]) -> None:
        super().__init__()
        self.setObjectName("workspace")
        self.places = {place.name: place for place in places}
        self.offered: frozenset[str] = frozenset()
        self._panels: dict[str, Panel] = {}
        self._enlarged: Card | None = None
        self._lent: QByteArray | None = None  # how the middle was divided before a loan
        self._keep_beside = False  # one of that card's panels was asked for
        self._cards = {
            name: Card([place for place in places if place.card == name], self.panel)
            for name in ("lesson", "centre", "below", "beside", "upper", "lower")
        }
        for card in self._cards.values():
            card.enlarged.connect(partial(self._enlarge, card))
            card.setMinimumHeight(120)
        self._sidebar = self._make_sidebar()
        cards = self._cards
        bottom = _split(Qt.Orientation.Horizontal, cards["below"], cards["beside"])
        middle = _split(Qt.Orientation.Vertical, cards["centre"], bottom)
        right = _split(Qt.Orientation.Vertical, cards["upper"], cards["lower"])
        whole = _split(Qt.Orientation.Horizontal, middle, right)
        self._splitters = {bottom: (58, 42), middle: (70, 30), right: (56, 44), whole: (61, 39)}
        self.setLayout(row(cards["lesson"], self._sidebar, whole, spacing=GAP, margin=GAP))
        cards["lesson"].enlarge.hide()
        self._middle = middle
        cards["below"].tabs.currentChanged.connect(self._lend_room)
        self.reset()

    def panel(self, name: str) -> Panel:
        if name not in self._panels:
            self._panels[name] = panel = self.places[name].make()
            panel.setObjectName(name)
            panel.setAccessibleName(self.places[name].title)
            panel.setParent(self)
        return self._panels[name]

    def fill_after_first_paint(self) -> None:
        """Put the network on the screen first: the plots take as long again to load."""
        for name, card in self._cards.items():
            card.waiting = name != "centre"

    def paintEvent(self, event: QPaintEvent) -> None:
        if any(card.waiting for card in self._cards.values()):
            QTimer.singleShot(0, self, self._fill)

    def _fill(self) -> None:
        waiting = [card for card in self._cards.values() if card.waiting]
        for card in waiting:
            card.waiting = False
            card.show_current()
        if waiting:
            self.filled.emit()

    def offer(self, names: Collection[str]) -> None:
        """Make just these panels available. A card with none is hidden."""
        self.offered, self._enlarged = frozenset(names), None
        self._arrange()

    def reveal(self, name: str) -> Panel:
        """Bring a panel to the front, offering it if need be."""
        card = self._cards.get(self.places[name].card)
        if name not in self.offered or self._enlarged not in (None, card):
            self.offer(self.offered | {name})
        if card:
            card.tabs.setCurrentIndex(card.names.index(name))
        if card is self._cards["beside"]:
            self._keep_beside = True
            self._lend_room()
        return self.panel(name)

    def reset(self) -> None:
        self.offer([name for name, place in self.places.items() if place.usual])
        for card in self._cards.values():
            card.tabs.setCurrentIndex(0)
        for splitter, shares in self._splitters.items():
            splitter.setSizes([100 * share for share in shares])

    def arrangement(self) -> Arrangement:
        fronts = [card.tabs.currentIndex() for card in self._cards.values()]
        return Arrangement(self.offered, fronts, [each.saveState() for each in self._splitters])

    def restore(self, arrangement: Arrangement) -> None:
        self.offer(arrangement.offered)
        for card, front in zip(self._cards.values(), arrangement.fronts, strict=True):
            card.tabs.setCurrentIndex(front)
        for splitter, state in zip(self._splitters, arrangement.splits, strict=True):
            splitter.restoreState(state)

    def make_room(self, name: str, height: int) -> None:
        """Grow a panel's card to so many pixels, if it can, at the cost of the card above it."""
        card = self._cards[self.places[name].card]
        for splitter in self._splitters:
            lower = splitter.widget(1)
            if (
                splitter.orientation() == Qt.Orientation.Vertical
                and lower
                and lower.isAncestorOf(card)
            ):
                above, below = splitter.sizes()
                gain = max(min(height, (above + below) * 3 // 5) - below, 0)
                splitter.setSizes([above - gain, below + gain])

    def remember(self, settings: QSettings) -> None:
        if "lesson" not in self.offered and not self._enlarged:  # those layouts are passing
            self._cards["below"].tabs.setCurrentIndex(0)  # so is a loan
            settings.setValue("layout/hidden", ",".join(self.places.keys() - self.offered))
            for number, splitter in enumerate(self._splitters):
                settings.setValue(f"layout/splitter{number}", splitter.saveState())

    def recall(self, settings: QSettings) -> None:
        if settings.contains("layout/hidden"):
            self.offer(self.places.keys() - str(settings.value("layout/hidden")).split(","))
        for number, splitter in enumerate(self._splitters):
            if isinstance(state := settings.value(f"layout/splitter{number}"), QByteArray):
                splitter.restoreState(state)

    def fit_theme(self) -> None:
        self._sidebar.setFixedWidth(theme.current().px(SIDEBAR_WIDTH))
        self._cards["lesson"].setFixedWidth(theme.current().px(LESSON_WIDTH))

    def _make_sidebar(self) -> QFrame:
        sections = [
            self.panel(name) for name, place in self.places.items() if place.card == SIDEBAR
        ]
        content = QWidget()
        content.setLayout(column(*sections, None, spacing=14, margin=10))
        content.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroller.setWidget(content)
        sidebar = QFrame()
        sidebar.setProperty("look", "card")
        sidebar.setLayout(column(scroller))
        return sidebar

    def _lend_room(self) -> None:
        below, beside, px = self._cards["below"], self._cards["beside"], theme.current().px
        borrowing = below.names[below.tabs.currentIndex()] == ROOMY and ROOMY in self.offered
        if self._enlarged:
            return
        if borrowing:
            self._lent = self._lent or self._middle.saveState()
            self.make_room(ROOMY, px(ROOMY_HEIGHT))
        elif self._lent:
            self._middle.restoreState(self._lent)
            self._lent, self._keep_beside = None, False
        crowded = borrowing and self._middle.width() < px(SHARED_FROM_WIDTH)
        wanted = not self.offered.isdisjoint(beside.names)
        beside.setVisible(wanted and (self._keep_beside or not crowded))

    def _enlarge(self, card: Card) -> None:
        if card is not self._cards["lesson"]:
            self._enlarged = None if self._enlarged else card
            self._arrange()

    def _arrange(self) -> None:
        sections = [name for name, place in self.places.items() if place.card == SIDEBAR]
        for name in sections:
            self.panel(name).setVisible(name in self.offered)
        self._sidebar.setVisible(not self._enlarged and not self.offered.isdisjoint(sections))
        for card in self._cards.values():
            offered = [place for place, name in enumerate(card.names) if name in self.offered]
            for place in range(len(card.names)):
                # Qt forgets to lay the tabs out again if the last call changed nothing.
                if card.tabs.isTabVisible(place) != (place in offered):
                    card.tabs.setTabVisible(place, place in offered)
            card.tabs.updateGeometry()
            if offered and card.tabs.currentIndex() not in offered:
                card.tabs.setCurrentIndex(offered[0])
            stays = card is self._cards["lesson"]  # so that its words can still be followed
            card.setVisible(bool(offered) and (stays or self._enlarged in (None, card)))
        for splitter in self._splitters:  # the inner ones come first
            parts = (splitter.widget(place) for place in range(splitter.count()))
            splitter.setHidden(all(part is None or part.isHidden() for part in parts))
        self._lend_room()
        self.rearranged.emit()


def _split(orientation: Qt.Orientation, *parts: QWidget) -> QSplitter:
    splitter = QSplitter(orientation, handleWidth=GAP, childrenCollapsible=False)
    for part in parts:
        splitter.addWidget(part)
    return splitter
