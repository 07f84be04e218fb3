"""How the groups that hold the panels are arranged, and how that is remembered."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QSplitter, QWidget

from neuropad.gui.docking.panel import Panel
from neuropad.gui.docking.tab_group import Place, TabGroup
from neuropad.gui.kit import theme
from neuropad.gui.kit.widgets import column, row, scroller

GAP = 7
SIDEBAR = "sidebar"
SIDEBAR_WIDTH = 204
LESSON_WIDTH = 276
WIDEST_MINIMUM = 1000
ROOMY = "step through"  # while it is in front, other groups may have to give way
SHARED_FROM_WIDTH = 1780  # in a narrower workspace, it takes the place of the group beside it
BOTH_SIDEBARS_FROM_WIDTH = 1600  # in a narrower one, the lessons take the sidebar's place
STACKED_FROM_HEIGHT = 480  # in a lower workspace, it stands beside the canvas, not under it
SECONDARY = {SIDEBAR, "beside", "lower"}  # and when presenting in one, these give way
UNDER_CANVAS = {"below", "beside"}  # when presenting, these give way to a tall network
CANVAS_SHARE = 0.62


@dataclass(frozen=True)
class Arrangement:
    offered: frozenset[str]
    fronts: list[int]  # each group's current tab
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
        self._enlarged: TabGroup | None = None
        self._is_unpainted = False
        self._lent: QByteArray | None = None  # how the middle was divided before a loan
        self._loan = 0  # the height that was asked for
        self._crowding: set[str] = set()  # groups that should give way,
        self._kept: set[str] = set()  # unless they have been asked for since
        self._groups = {
            name: TabGroup([place for place in places if place.group == name], self.panel)
            for name in ("lesson", "centre", "below", "beside", "upper", "lower")
        }
        for group in self._groups.values():
            group.enlarged.connect(partial(self._enlarge, group))
            group.setMinimumHeight(120)
        self._sidebar = self._make_sidebar()
        groups = self._groups
        bottom = _split(Qt.Orientation.Horizontal, groups["below"], groups["beside"])
        middle = _split(Qt.Orientation.Vertical, groups["centre"], bottom)
        right = _split(Qt.Orientation.Vertical, groups["upper"], groups["lower"])
        whole = _split(Qt.Orientation.Horizontal, middle, right)
        self._splitters = {bottom: (52, 48), middle: (70, 30), right: (59, 41), whole: (61, 39)}
        self.setLayout(row(groups["lesson"], self._sidebar, whole, spacing=GAP, margin=GAP))
        groups["lesson"].enlarge.hide()
        self._middle = middle
        middle.splitterMoved.connect(self._keep_split)
        for name in ("centre", "below", "beside"):
            groups[name].tabs.currentChanged.connect(self._show_groups)
        self.reset()

    def panel(self, name: str) -> Panel:
        if name not in self._panels:
            self._panels[name] = panel = self.places[name].make()
            panel.setObjectName(name)
            panel.setAccessibleName(self.places[name].title)
            panel.setParent(self)
            panel.room_wanted.connect(self._show_groups, Qt.ConnectionType.QueuedConnection)
        return self._panels[name]

    def fill_after_first_paint(self) -> None:
        """Put the network on the screen first: the plots take as long again to load."""
        for name, group in self._groups.items():
            group.waiting = name != "centre"
        self._is_unpainted = True

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._is_unpainted:
            self._is_unpainted = False
            QTimer.singleShot(0, self, self._fill)

    def _fill(self) -> None:
        """One group at each turn of the event loop, so that the window answers in between."""
        waiting = [group for group in self._groups.values() if group.waiting]
        if waiting:
            waiting[0].waiting = False
            waiting[0].show_current()
            if waiting[1:]:
                QTimer.singleShot(1, self, self._fill)
            else:
                self.filled.emit()

    @property
    def middle_span(self) -> range:
        """The pixels across that the canvas's group takes, or all if it is hidden."""
        centre = self._groups["centre"]
        if not centre.isVisible():
            return range(self.width())
        left = centre.mapTo(self, centre.rect().topLeft()).x()
        return range(left, left + centre.width())

    def has_tab(self, name: str) -> bool:
        """Whether the panel is offered, and its group is not giving way to another."""
        return name in self.offered and self.places[name].group not in self._crowding - self._kept

    def offer(self, names: Collection[str]) -> None:
        """Make just these panels available. A group with none is hidden."""
        self.offered, self._enlarged = frozenset(names), None
        self._arrange()

    def reveal(self, name: str) -> Panel:
        """Bring a panel to the front, offering it if need be."""
        home = self.places[name].group
        group = self._groups.get(home)
        if name not in self.offered or self._enlarged not in (None, group):
            self.offer(self.offered | {name})
        if group:
            group.bring_forward(name)
        if home in self._crowding:
            self._kept.add(home)
            self._show_groups()
        return self.panel(name)

    def show_only(self, names: Sequence[str]) -> None:
        """Just these panels, with the first of each group in front."""
        self.offer(names)
        for name in reversed(names):
            self.reveal(name)
        self._kept = {self.places[name].group for name in names}
        self._show_groups()

    def reset(self) -> None:
        self._kept = set()
        self.offer([name for name, place in self.places.items() if place.usual])
        for group in self._groups.values():
            group.tabs.setCurrentIndex(0)
        for splitter, shares in self._splitters.items():
            splitter.setSizes([100 * share for share in shares])
        self._lent = None
        self._show_groups()

    def arrangement(self) -> Arrangement:
        fronts = [group.tabs.currentIndex() for group in self._groups.values()]
        splits = [
            self._lent if each is self._middle and self._lent else each.saveState()
            for each in self._splitters
        ]
        return Arrangement(self.offered, fronts, splits)

    def restore(self, arrangement: Arrangement) -> None:
        self.offer(arrangement.offered)
        for group, front in zip(self._groups.values(), arrangement.fronts, strict=True):
            group.tabs.setCurrentIndex(front)
        for splitter, state in zip(self._splitters, arrangement.splits, strict=True):
            splitter.restoreState(state)
        self._lent, self._kept = None, set()
        self._show_groups()

    def make_room(self, height: int) -> None:
        """Grow the groups under the canvas to so many pixels, if they can."""
        if self._middle.orientation() == Qt.Orientation.Vertical:
            above, below = self._middle.sizes()
            if (gain := min(height, (above + below) * 11 // 20) - below) > 0:
                self._middle.setSizes([above - gain, below + gain])

    def remember(self, settings: QSettings) -> None:
        if "lesson" not in self.offered and not self._enlarged:  # those layouts are passing
            settings.setValue("layout/hidden", ",".join(self.places.keys() - self.offered))
            for number, state in enumerate(self.arrangement().splits):
                settings.setValue(f"layout/splitter{number}", state)

    def recall(self, settings: QSettings) -> None:
        if settings.contains("layout/hidden"):
            self.offer(self.places.keys() - str(settings.value("layout/hidden")).split(","))
        for number, splitter in enumerate(self._splitters):
            if isinstance(state := settings.value(f"layout/splitter{number}"), QByteArray):
                splitter.restoreState(state)

    def fit_theme(self) -> None:
        self._sidebar.setFixedWidth(theme.current().px(SIDEBAR_WIDTH))
        self._groups["lesson"].setFixedWidth(theme.current().px(LESSON_WIDTH))
        QTimer.singleShot(0, self, self._show_groups)  # once every control has its new font

    def minimumSizeHint(self) -> QSize:
        """Groups that are about to give way must not push the window off the screen first."""
        hint = super().minimumSizeHint()
        return QSize(min(hint.width(), WIDEST_MINIMUM), hint.height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._lent or theme.is_presenting() or "lesson" in self.offered:
            self._show_groups()

    def _make_sidebar(self) -> QFrame:
        sections = [
            self.panel(name) for name, place in self.places.items() if place.group == SIDEBAR
        ]
        sidebar = QFrame()
        sidebar.setProperty("look", "panel")
        layout = column(*sections, spacing=9, margin=9)
        layout.addStretch(0)
        layout.setStretchFactor(self.panel("data"), 1)  # until its list shows every column
        sidebar.setLayout(column(scroller(layout)))
        return sidebar

    @property
    def _is_stepping(self) -> bool:
        return self._groups["below"].front == ROOMY and ROOMY in self.offered

    @property
    def _is_low(self) -> bool:
        return self.height() < theme.current().px(STACKED_FROM_HEIGHT)

    @property
    def _is_canvas_short(self) -> bool:
        """Whether its network is too tall for its usual share of the height."""
        wanted = self.panel("network").wanted_height
        return theme.current().px(wanted) > CANVAS_SHARE * self.height()

    def _giving_way(self) -> set[str]:
        groups: set[str] = set()
        if self._is_low and self._is_stepping:
            groups = SECONDARY | {"upper"}
        elif self._is_low and theme.is_presenting():
            groups = SECONDARY
        elif self._is_stepping and self.width() < theme.current().px(SHARED_FROM_WIDTH):
            groups = {"beside"}
        if theme.is_presenting() and self._is_canvas_short and not self._is_stepping:
            groups = groups | UNDER_CANVAS
        if "lesson" in self.offered and self.width() < theme.current().px(BOTH_SIDEBARS_FROM_WIDTH):
            groups = groups | {SIDEBAR}
        if (
            groups != self._crowding and "lesson" not in self.offered
        ):  # a lesson wants all its groups
            is_by_hand = self._groups["beside"].front == "by hand" and not self._is_stepping
            self._kept = {"beside"} if is_by_hand else set()
        self._crowding = groups
        return groups - self._kept

    def _lend_height(self, shown: set[str]) -> None:
        middle = self._middle
        sideways = self._is_stepping and self._is_low and "beside" not in shown
        fronts = [self._groups[name].front for name in shown & UNDER_CANVAS]
        height = max(
            (self._panels[n].wanted_height for n in fronts if n in self._panels), default=0
        )
        if sideways and middle.orientation() == Qt.Orientation.Horizontal:
            return
        height, above = theme.current().px(height), self._groups["centre"].front
        if above != "network" and above in self._panels and not self._is_stepping:
            spare = middle.height() - theme.current().px(self._panels[above].wanted_height)
            height = min(height, max(spare, 0))
        if self._lent and (height != self._loan or middle.orientation() != Qt.Orientation.Vertical):
            middle.restoreState(self._lent)
        self._loan = height
        self._lent = (self._lent or middle.saveState()) if height or sideways else None
        if sideways:
            middle.setOrientation(Qt.Orientation.Horizontal)
            middle.setSizes([self.width()] * 2)
        elif height:
            self.make_room(height)

    def _keep_split(self) -> None:
        """What the user chooses during a loan still holds after it."""
        if self._lent and self._middle.orientation() == Qt.Orientation.Vertical:
            self._lent = self._middle.saveState()

    def restore_enlarged(self) -> bool:
        """Whether there was an enlarged group to put back."""
        if group := self._enlarged:
            self._enlarge(group)
        return group is not None

    def _enlarge(self, group: TabGroup) -> None:
        if group is not self._groups["lesson"]:
            self._enlarged = None if self._enlarged else group
            self._arrange()

    def _arrange(self) -> None:
        focus = self.window().focusWidget()
        for name, place in self.places.items():
            if place.group == SIDEBAR:
                self.panel(name).setVisible(name in self.offered)
        for group in self._groups.values():
            group.offer(self.offered)
        self._show_groups()
        self._rescue(focus)
        self.rearranged.emit()

    def _show_groups(self) -> None:
        wanted = {self.places[name].group for name in self.offered}
        if self._enlarged:  # a lesson stays, so that its words can still be followed
            wanted &= {"lesson", self.places[self._enlarged.front].group}
        else:
            wanted -= self._giving_way()
        focus = self.window().focusWidget()
        self._sidebar.setVisible(SIDEBAR in wanted)
        for name, group in self._groups.items():
            group.setVisible(name in wanted)
            group.show_enlarged(group is self._enlarged)
        for splitter in self._splitters:  # the inner ones come first
            parts = (splitter.widget(place) for place in range(splitter.count()))
            splitter.setHidden(all(part is None or part.isHidden() for part in parts))
        if not self._enlarged:
            self._lend_height(wanted)
        self._rescue(focus)

    def _rescue(self, focus: QWidget | None) -> None:
        """If it has just been hidden, the focus would go to whichever button comes next."""
        if focus and self.isAncestorOf(focus) and not focus.isVisibleTo(self):
            (self._enlarged or self._groups["centre"]).take_focus()


def _split(orientation: Qt.Orientation, *parts: QWidget) -> QSplitter:
    splitter = QSplitter(orientation, handleWidth=GAP, childrenCollapsible=False)
    for part in parts:
        splitter.addWidget(part)
    return splitter


def reveal(name: str, near: QWidget) -> None:
    """Bring that panel to the front of the window that holds `near`."""
    if workspace := near.window().findChild(Workspace):
        workspace.reveal(name)
