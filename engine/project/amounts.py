"""A target's answers and their differences in words, with the unit that its cells carry."""

from math import floor, log10

from neuropad.engine.cells.numbers import written_number
from neuropad.engine.data.encoding import Encoding


def decimals(encoding: Encoding, target: str) -> int:
    """How many are worth showing, in the unit that the target was written in."""
    coding = encoding[target]
    summary, is_percent = coding.summaries[0], coding.column.notation.unit == "%"
    return 3 - floor(log10(summary.spread or abs(summary.mean) or 1)) - 2 * is_percent


def amount(encoding: Encoding, target: str, value: float, signed: bool = False) -> str:
    """Such as “$1,250”, “+3.5%” or “12.5 kg”. Each of a target's has as many decimals."""
    unit, places = encoding[target].column.notation.unit, max(decimals(encoding, target) - 1, 0)
    size = abs(value) * (100 if unit == "%" else 1)
    digits = f"{size:,.{places}f}" if places <= 6 and size < 1e15 else f"{size:.3g}"
    sign = "" if not digits.strip("0.") else "−" if value < 0 else "+" * signed
    if unit == "%":
        return f"{sign}{digits}%"
    written = written_number(f"0 {unit}")
    if written and written.is_money:
        return f"{sign}{unit}{' ' * unit.isalpha()}{digits}"
    return f"{sign}{digits} {unit}" if written and written.unit else sign + digits


def points(difference: float) -> str:
    """Between two probabilities, in percentage points."""
    return f"{100 * difference:+z.1f}".replace("-", "−")


def class_name(encoding: Encoding, place: int) -> str:
    """A class such as 1 or True means nothing without its column: “Survived = 1”."""
    name = encoding.classes[place]
    is_bare = name in ("True", "False") or name.lstrip("-").isdigit()
    return encoding.outputs[place].label if is_bare else name
