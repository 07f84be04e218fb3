"""How the cards that hold the panels are arranged, and how that is remembered."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QByteArray, QSettings, Qt, QTimer, Signal
from PySide6.QtGui import QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QSplitter, QWidget

from neuropad.gui import theme
from neuropad.gui.card import Card, Place
from neuropad.gui.panel import Panel
from neuropad.gui.widgets import column, row, scroller

GAP = 7
SIDEBAR = "sidebar"
SIDEBAR_WIDTH = 204
LESSON_WIDTH = 276
ROOMY = "step through"  # while it is in front, its card borrows room from the others
ROOMY_HEIGHT = 215
SHARED_FROM_WIDTH = 950  # in a narrower middle, it takes the place of the card beside it
STACKED_FROM_HEIGHT = 480  # in a lower workspace, it stands beside the canvas, not under it


@dataclass(frozen=True)
class Arrangement:
    offered: frozenset[str]
    fronts: list[int]  # each card's current tab
    splits: list[QByteArray]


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
        self._kept: set[str] = set()  # cards that were asked for during the loan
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
        cards["below"].tabs.currentChanged.connect(self._show_cards)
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
        home = self.places[name].card
        card = self._cards.get(home)
        if name not in self.offered or self._enlarged not in (None, card):
            self.offer(self.offered | {name})
        if card:
            card.bring_forward(name)
        if self._lent:
            self._kept.add(home)
            self._show_cards()
        return self.panel(name)

    def show_only(self, names: Sequence[str]) -> None:
        """Just these panels, with the first of each card in front."""
        self.offer(names)
        for name in reversed(names):
            self.reveal(name)
        self._kept = {self.places[name].card for name in names}
        self._show_cards()

    def reset(self) -> None:
        self.offer([name for name, place in self.places.items() if place.usual])
        for card in self._cards.values():
            card.tabs.setCurrentIndex(0)
        for splitter, shares in self._splitters.items():
            splitter.setSizes([100 * share for share in shares])

    def arrangement(self) -> Arrangement:
        fronts = [card.tabs.currentIndex() for card in self._cards.values()]
        splits = [
            self._lent if each is self._middle and self._lent else each.saveState()
            for each in self._splitters
        ]
        return Arrangement(self.offered, fronts, splits)

    def restore(self, arrangement: Arrangement) -> None:
        self.offer(arrangement.offered)
        for card, front in zip(self._cards.values(), arrangement.fronts, strict=True):
            card.tabs.setCurrentIndex(front)
        for splitter, state in zip(self._splitters, arrangement.splits, strict=True):
            splitter.restoreState(state)
        self._lent = None
        self._show_cards()

    def make_room(self, height: int) -> None:
        """Grow the cards under the canvas to so many pixels, if they can."""
        if self._middle.orientation() == Qt.Orientation.Vertical:
            above, below = self._middle.sizes()
            gain = max(min(height, (above + below) * 3 // 5) - below, 0)
            self._middle.setSizes([above - gain, below + gain])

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
        self._show_cards()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._lent:
            self._show_cards()

    def _make_sidebar(self) -> QFrame:
        sections = [
            self.panel(name) for name, place in self.places.items() if place.card == SIDEBAR
        ]
        sidebar = QFrame()
        sidebar.setProperty("look", "card")
        sidebar.setLayout(column(scroller(column(*sections, None, spacing=14, margin=10))))
        return sidebar

    def _lend_room(self) -> set[str]:
        """Returns the cards that must give way."""
        middle, px = self._middle, theme.current().px
        if self._cards["below"].front != ROOMY or ROOMY not in self.offered:
            if self._lent:
                middle.restoreState(self._lent)
            self._lent, self._kept = None, set()
            return set()
        self._lent = self._lent or middle.saveState()
        if self.height() < px(STACKED_FROM_HEIGHT):
            if middle.orientation() == Qt.Orientation.Vertical:
                middle.setOrientation(Qt.Orientation.Horizontal)
                middle.setSizes([self.width()] * 2)
            return {"beside", SIDEBAR, "upper", "lower"} - self._kept
        if middle.orientation() == Qt.Orientation.Horizontal:
            middle.restoreState(self._lent)
        self.make_room(px(ROOMY_HEIGHT))
        return {"beside"} - self._kept if middle.width() < px(SHARED_FROM_WIDTH) else set()

    def _enlarge(self, card: Card) -> None:
        if card is not self._cards["lesson"]:
            self._enlarged = None if self._enlarged else card
            self._arrange()

    def _arrange(self) -> None:
        focus = self.window().focusWidget()
        for name, place in self.places.items():
            if place.card == SIDEBAR:
                self.panel(name).setVisible(name in self.offered)
        for card in self._cards.values():
            card.offer(self.offered)
        self._show_cards()
        if focus and self.isAncestorOf(focus) and not focus.isVisibleTo(self):
            (self._enlarged or self._cards["centre"]).take_focus()
        self.rearranged.emit()

    def _show_cards(self) -> None:
        wanted = {self.places[name].card for name in self.offered}
        if self._enlarged:  # a lesson stays, so that its words can still be followed
            wanted &= {"lesson", self.places[self._enlarged.front].card}
        else:
            wanted -= self._lend_room()
        self._sidebar.setVisible(SIDEBAR in wanted)
        for name, card in self._cards.items():
            card.setVisible(name in wanted)
        for splitter in self._splitters:  # the inner ones come first
            parts = (splitter.widget(place) for place in range(splitter.count()))
            splitter.setHidden(all(part is None or part.isHidden() for part in parts))


def _split(orientation: Qt.Orientation, *parts: QWidget) -> QSplitter:
    splitter = QSplitter(orientation, handleWidth=GAP, childrenCollapsible=False)
    for part in parts:
        splitter.addWidget(part)
    return splitter


def reveal(name: str, near: QWidget) -> None:
    """Bring that panel to the front of the window that holds `near`."""
    if workspace := near.window().findChild(Workspace):
        workspace.reveal(name)
