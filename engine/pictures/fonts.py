"""The typeface of exported pictures, which needs no display and no installed font."""

from contextlib import suppress
from functools import lru_cache

from PIL import ImageFont

from neuropad.engine.pictures.shapes import Text
from neuropad.resources import FOLDER

# For the scripts that Inter lacks, as Linux, Windows and macOS name them.
OTHER_SCRIPTS = (
    *("DejaVuSans.ttf", "NotoSansCJK-Regular.ttc", "wqy-microhei.ttc", "arial.ttf", "msyh.ttc"),
    *("malgun.ttf", "Nirmala.ttf", "Arial Unicode.ttf"),
)


def font_file(text: Text) -> str:
    own = str(FOLDER / "fonts" / f"Inter-{'SemiBold' if text.bold else 'Regular'}.otf")
    for name in () if text.words.isascii() else (own, *OTHER_SCRIPTS):
        if all(_draws(name, letter) for letter in text.words if not letter.isascii()):
            return str(font(name, 16).path)
    return own


@lru_cache(maxsize=64)
def font(file: str, size: float) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(file, max(size, 1))


def width_of(text: Text) -> float:
    return font(font_file(text), 64).getlength(text.words) * text.size / 64


@lru_cache(maxsize=4096)
def _draws(file: str, letter: str) -> bool:
    """Whether the font is there, and draws the letter unlike one that no font has."""
    with suppress(OSError):
        own, unknown = (bytes(font(file, 16).getmask(each)) for each in (letter, "\uffff"))
        return own != unknown
    return False
