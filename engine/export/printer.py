"""What the printers of expressions share. Each adds only its language's spellings."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from string import Formatter
from typing import Any

from neuropad.engine.expressions.tree import (
    SPACES,
    Call,
    Expression,
    F,
    Function,
    Number,
    Text,
    Variable,
    call,
    replaced,
    walk,
)

Spelling = str | Callable[..., str]
"""A template with `{0}` for the first argument, or a method that takes the arguments as trees."""

# How tightly each sign binds. A template for any other function must stand by itself.
_BINDING = {
    **dict.fromkeys((F.AND, F.OR, F.LESS, F.AT_MOST, F.EQUAL, F.IS_MISSING, F.IN_SET, F.LIKE), 1),
    **dict.fromkeys((F.ADD, F.SUBTRACT, F.NEGATIVE), 2),
    **dict.fromkeys((F.MULTIPLY, F.DIVIDE), 3),
}
_ATOM = 4
_NAME = re.compile(r"\w+(\[.*\])?")


class Printer:
    """Prints each part once. One that is needed again is given a name."""

    def __init__(self, spellings: Mapping[Function, Spelling]) -> None:
        self.spellings = spellings
        self._bound: Mapping[Variable, str] = {}
        self._uses = Counter[int]()
        self._names: dict[int, str] = {}
        self._kept: list[Expression] = []  # an id is only unique while its object lives

    def print_all(self, roots: Sequence[Expression], bound: Mapping[Variable, str]) -> list[str]:
        """`bound` has the text of each variable."""
        parts = walk(roots)
        arguments = (each for part in parts if isinstance(part, Call) for each in part.arguments)
        self._uses = Counter(map(id, [*roots, *arguments]))
        self._bound, self._names, self._kept = bound, {}, parts
        return [self.print(root) for root in roots]

    def print(self, part: Expression) -> str:
        return self.named(part) if self.is_shared(part) else self._spelled(part)

    def is_shared(self, part: Expression) -> bool:
        return id(part) in self._names or self._uses[id(part)] > 1

    def named(self, part: Expression) -> str:
        """As `print`, for a part that will be used more than once."""
        if id(part) not in self._names:
            text = self._spelled(part)
            self._kept.append(part)
            is_short = not isinstance(part, Call) and self.is_short(text, part)
            self._names[id(part)] = text if is_short else self.name(text, part)
        return self._names[id(part)]

    def operand(self, part: Expression, binding: int = _ATOM) -> str:
        """As `print`, with brackets unless it binds that tightly."""
        text, own = self.print(part), _ATOM
        if id(part) not in self._names:
            own = (
                _BINDING.get(part.function, _ATOM)
                if isinstance(part, Call)
                else _ATOM * self.is_short(text, part)
            )
        return f"({text})" if own < binding or text.startswith("-") else text

    def is_short(self, text: str, part: Expression) -> bool:
        """Whether a constant or a variable stands by itself, and can be repeated as it is."""
        return not isinstance(part, Variable) or bool(_NAME.fullmatch(text))

    def number(self, number: Number) -> str:
        raise NotImplementedError

    def text(self, text: str) -> str:
        raise NotImplementedError

    def name(self, text: str, part: Expression) -> str:
        """Keep this value, and say how to refer to it."""
        raise NotImplementedError

    def _spelled(self, part: Expression) -> str:
        if isinstance(part, Variable):
            return self._bound[part]
        if isinstance(part, Number | Text):
            return self.number(part) if isinstance(part, Number) else self.text(part.value)
        if not isinstance(part, Call) or part.function not in self.spellings:
            what = part.function if isinstance(part, Call) else type(part).__name__
            raise NotImplementedError(f"{type(self).__name__} cannot print {what}")
        spelling = self.spellings[part.function]
        if not isinstance(spelling, str):
            return spelling(*part.arguments)
        uses = Counter(field for _, field, _, _ in Formatter().parse(spelling))
        binding = _BINDING.get(part.function, 0)
        printed = []
        for place, each in enumerate(part.arguments):
            if uses[str(place)] > 1:
                self.named(each)
            # Sums keep their order, since rounding depends on it. Only a chain goes unbracketed.
            is_chain = (
                place == 0 and len(part.arguments) > 1 and (binding > 1 or _is_call_of(each, part))
            )
            if binding or uses[str(place)] > 1:
                printed.append(self.operand(each, binding + (not is_chain)))
            else:
                printed.append(self.print(each))
        return spelling.format(*printed)


def _is_call_of(part: Expression, other: Call) -> bool:
    return isinstance(part, Call) and part.function is other.function


def trimmed_by_squeezing(text: Expression) -> Expression:
    """TRIM, for a language that can trim only plain spaces."""
    return call(F.SQUEEZE, replaced(text, dict.fromkeys(SPACES[1:], " ")))


def constant(part: Expression) -> Any:
    """The value of an argument that must be a constant."""
    assert isinstance(part, Number | Text)
    return part.value
