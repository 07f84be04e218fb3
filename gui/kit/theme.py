"""Light and dark colours, the stylesheet and the presentation size."""

from dataclasses import asdict, dataclass, replace
from functools import cache
from string import Template

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from neuropad.engine.base.colours import (
    GREEN,
    GRID,
    INK,
    MUTED,
    NEGATIVE,
    PAPER,
    POSITIVE,
    RULE,
    VIOLET,
)
from neuropad.resources import FOLDER

TEXT_PIXELS = 13
PRESENTATION_SCALE = 1.4


@dataclass(frozen=True)
class Theme:
    backdrop: str  # behind the panels
    panel: str
    field: str  # buttons and fields on a panel
    hover: str
    line: str
    grid: str
    text: str
    muted: str
    accent: str  # the primary button
    link: str
    positive: str
    negative: str
    neutral: str  # halfway between negative and positive
    selection: str
    good: str
    danger: str
    scale: float = 1.0

    def px(self, size: float) -> int:
        """A length in pixels, enlarged in presentation mode."""
        return round(size * self.scale)


LIGHT = Theme(
    backdrop="#f2f3f6",
    panel=PAPER,
    field="#f8f9fb",
    hover="#eaf1f8",
    line=RULE,
    grid=GRID,
    text=INK,
    muted=MUTED,
    accent=POSITIVE,
    link="#1a66a6",
    positive=POSITIVE,
    negative=NEGATIVE,
    neutral="#f7f7f7",
    selection=VIOLET,
    good=GREEN,
    danger="#c62f3b",
)
DARK = Theme(
    backdrop="#14171d",
    panel="#1e222b",
    field="#272c37",
    hover="#2f3847",
    line="#383f4d",
    grid="#2a2f3a",
    text="#e6e9ef",
    muted="#9aa3b4",
    accent="#2b7fc4",
    link="#6cb4f0",
    positive="#4a9fe3",
    negative="#f0913a",
    neutral="#262a33",
    selection="#b794ff",
    good="#3ecf9f",
    danger="#ff7b85",
)

_current = LIGHT


def current() -> Theme:
    return _current


def is_presenting() -> bool:
    return _current.scale > 1


def preferences() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "neuropad", "neuropad")


def apply(presenting: bool = False) -> None:
    """Dress the application in the user's choice of theme, or else the system's."""
    if choose(presenting):
        style_widgets()


def choose(presenting: bool = False) -> bool:
    """Set the font and the colours. True if the widgets must now be styled."""
    global _current
    app = _application()
    system = DARK if app.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT
    chosen = {"light": LIGHT, "dark": DARK}.get(str(preferences().value("theme")), system)
    theme = replace(chosen, scale=PRESENTATION_SCALE if presenting else 1.0)
    if theme == _current and app.styleSheet():
        return False
    _current = theme

    _load_fonts()
    font = QFont()
    font.setFamilies(
        ["Inter", QFontDatabase.systemFont(QFontDatabase.SystemFont.GeneralFont).family()]
    )
    font.setPixelSize(theme.px(TEXT_PIXELS))
    app.setFont(font)
    app.setPalette(_palette(theme))
    return True


def style_widgets() -> None:
    sizes = {f"px{size}": f"{_current.px(size)}px" for size in range(1, 41)}
    stylesheet = Template((FOLDER / "style.qss").read_text("utf-8"))
    _application().setStyleSheet(
        stylesheet.substitute(asdict(_current) | sizes, icons=(FOLDER / "icons").as_posix())
    )


def _application() -> QApplication:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    return app


@cache
def _load_fonts() -> None:
    for path in (FOLDER / "fonts").glob("*.otf"):
        QFontDatabase.addApplicationFont(str(path))


def _palette(theme: Theme) -> QPalette:
    palette, role = QPalette(QColor(theme.field), QColor(theme.panel)), QPalette.ColorRole
    colours = {
        theme.text: (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
        theme.panel: (role.Base, role.ToolTipBase),
        theme.field: (role.AlternateBase,),
        theme.muted: (role.PlaceholderText,),
        theme.accent: (role.Highlight, role.Accent),
        theme.link: (role.Link,),
    }
    for colour, roles in colours.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    palette.setColor(role.HighlightedText, QColor("white"))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.muted))
    return palette
