"""Numbers, names and lists as people like to read them."""

import re
from collections.abc import Iterable, Sequence, Sized
from contextlib import suppress
from math import floor, isfinite, log10

from neuropad.engine.base.errors import SettingError


def number(value: float, digits: int = 3, signed: bool = False) -> str:
    """About `digits` significant digits, with thousands marks and a real minus sign."""
    size = abs(value)
    if size == 0:
        return "0"
    sign = "+" if signed else ""
    if 1e-4 <= size < 1e12:
        text = f"{value:{sign},.{max(digits - 1 - floor(log10(size)), 0)}f}"
        text = text.rstrip("0").rstrip(".") if "." in text else text
    else:
        text = f"{value:{sign}.{digits}g}"
    return text.replace("-", "−")


def counted(count: int, noun: str, plural: str = "") -> str:
    """“1 row”, “2,500 rows”."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def typed_number(text: str) -> float:
    """The number in a field: 1,500 and −2.5 as `number` writes them, and 0,03 or $5 as typed."""
    plain = text.replace("−", "-").strip().strip("$€£¥₹ ")
    grouped = re.fullmatch(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", plain)
    with suppress(ValueError):
        if isfinite(value := float(plain.replace(",", "" if grouped else "."))):
            return value
    raise SettingError(f"“{text}” is not a number.")


def percent(share: float | None) -> str:
    """Short of the whole, a share is never rounded up to 100%."""
    if share is None:
        return "–"
    return f"{share:.0%}" if share in (0, 1) else f"{min(share, 0.999):.1%}"


def decimal(score: float | None) -> str:
    """R² or AUC."""
    if score is None:
        return "–"
    return number(score) if abs(score) >= 10 else f"{score:z.3f}".replace("-", "−")


def shortened(text: str, most: int) -> str:
    """At most so many characters, the last of them … if any were cut."""
    return text if len(text) <= most else f"{text[: most - 1]}…"


def briefly(names: Sequence[str], most: int = 8) -> str:
    """“a, b, c”, or of many “a, b, … z”."""
    return ", ".join(names if len(names) <= most else [*names[:2], f"… {names[-1]}"])


def listed(parts: Iterable[str]) -> str:
    """“a, b and c”."""
    every = list(parts)
    return " and ".join(filter(None, [", ".join(every[:-1]), *every[-1:]]))


def layer_sizes(layers: Iterable[Sized]) -> str:
    """“2-5-1”."""
    return "-".join(str(len(layer)) for layer in layers)


def well_formed(text: str) -> str:
    """With � for each lone surrogate: how Python holds the bytes of a name that is not UTF-8."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)
