"""Numbers that differ from student to student, drawn from a seed that their name gives."""

import unicodedata
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from neuropad.engine.base.errors import FileError
from neuropad.engine.lessons.format import Range

LONGEST_NAME = 80


def seed_of(title: str, student: str) -> int:
    """Capitals and spacing make no difference."""
    name = " ".join(unicodedata.normalize("NFKC", student).casefold().split())
    return _hashed(f"{title}\n{name}") % 2**31


def drawn(ranges: Mapping[str, Range], seed: int) -> dict[str, float]:
    """By hash, so that neither a library's version nor another number can change one."""
    numbers = {}
    for name, each in ranges.items():
        steps = (each.high - each.low) / each.step
        if not 0 <= steps < 1e12:
            raise FileError(f"The number “{name}” must run from a lower value to a higher one.")
        value = round(each.low + _hashed(f"{seed} {name}") % int(steps + 1 + 1e-9) * each.step, 10)
        numbers[name] = int(value) if value.is_integer() else value
    return numbers


def with_numbers(part: Any, numbers: Mapping[str, float]) -> Any:
    """A part of a lesson file, with its number in the place of each value such as "{rate}"."""
    if isinstance(part, dict):
        return {name: with_numbers(each, numbers) for name, each in part.items()}
    if isinstance(part, list):
        return [with_numbers(each, numbers) for each in part]
    is_placeholder = isinstance(part, str) and part[:1] + part[-1:] == "{}"
    return numbers.get(part[1:-1], part) if is_placeholder else part


def _hashed(text: str) -> int:
    return int.from_bytes(sha256(text.encode(errors="replace")).digest()[:8])
