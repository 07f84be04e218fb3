"""Expressions over whole columns. The engine evaluates them, and each export prints them.

A value is a number, a text or a truth. Only a number can be missing: arithmetic passes that on,
and a comparison with it is false. Parts are shared by being the same object.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property, reduce
from math import nan


class Function(StrEnum):
    """The values are the names that the JSON export and a typed formula use."""

    ADD = "+"
    SUBTRACT = "-"
    MULTIPLY = "*"
    DIVIDE = "/"
    POWER = "^"
    NEGATIVE = "negative"
    SIN = "sin"
    COS = "cos"
    TAN = "tan"
    TANH = "tanh"
    ASINH = "asinh"
    SIGMOID = "sigmoid"
    EXP = "exp"
    LOG = "log"  # natural
    LOG10 = "log10"
    SQRT = "sqrt"
    ABS = "abs"
    FLOOR = "floor"
    MAX = "max"  # of two numbers that are not missing
    CLIP = "clip"  # (number, a constant lowest, a constant highest)
    FINITE = "finite"  # missing in place of infinity

    LESS = "<"
    AT_MOST = "<="
    EQUAL = "="  # of numbers
    AND = "and"
    OR = "or"
    IS_MISSING = "is_missing"
    IN_SET = "in_set"  # (value, table)
    LIKE = "like"  # (text, pattern), in which ? is any character and * is any run of them
    CONTAINS = "contains"  # (text, a constant)

    INDICATOR = "indicator"  # 1 if a truth holds, else 0
    CHOOSE = "choose"  # (truth, if so, if not)
    FIRST_PRESENT = "first_present"  # of two numbers
    LOOK_UP = "look_up"  # (key, table, otherwise)
    ARG_MAX = "arg_max"  # the place, from 0, of the first that is largest
    DATE_PART = "date_part"  # (whole hours since 1970, a key of `DATE_PARTS`)

    TRIM = "trim"  # without `SPACES` at its ends; a language may also squeeze it
    SQUEEZE = "squeeze"  # with single spaces, and none at its ends
    LOWER = "lower"  # some languages lower only A to Z
    REPLACE = "replace"  # (text, a constant, another), wherever it occurs
    JOIN = "join"
    WORD = "word"  # (squeezed text of under 60 characters, a constant place from 0), or ""
    NUMBER = "number"  # the value of a text such as -1.5e3, or missing
    DIGITS = "digits"  # the value of a text of up to nine digits, or missing


F = Function
SPACES = " \t\r\n\xa0\u2009\u200b\u202f\u3000\ufeff"
LONGEST_WORDS = 60
NUMBER_PATTERN = r"[-+]?([0-9]{1,40}\.?[0-9]*|\.[0-9]+)([eE][-+]?([0-9]{1,2}|[01][0-9]{2}))?"
DIGITS_PATTERN = r"[0-9]{1,9}"
# Each part, and pandas' name for it. Monday is weekday 0.
DATE_PARTS = {
    "year": "year",
    "month": "month",
    "day": "day",
    "weekday": "day_of_week",
    "hour": "hour",
}
_TRUTHS = {F.LESS, F.AT_MOST, F.EQUAL, F.AND, F.OR, F.IS_MISSING, F.IN_SET, F.LIKE, F.CONTAINS}
_TEXTS = {F.TRIM, F.SQUEEZE, F.LOWER, F.REPLACE, F.JOIN, F.WORD}


class Expression:
    """Arithmetic signs, `<`, `<=`, `&` and `|` build calls. `==` compares the trees themselves."""

    @property
    def type(self) -> type:
        """`float`, `str` or `bool`."""
        raise NotImplementedError

    @cached_property
    def parts(self) -> list["Expression"]:
        return walk([self])

    def __add__(self, other: "Operand") -> "Call":
        return call(F.ADD, self, other)

    def __radd__(self, other: float) -> "Call":
        return call(F.ADD, other, self)

    def __sub__(self, other: "Operand") -> "Call":
        return call(F.SUBTRACT, self, other)

    def __rsub__(self, other: float) -> "Call":
        return call(F.SUBTRACT, other, self)

    def __mul__(self, other: "Operand") -> "Call":
        return call(F.MULTIPLY, self, other)

    def __rmul__(self, other: float) -> "Call":
        return call(F.MULTIPLY, other, self)

    def __truediv__(self, other: "Operand") -> "Call":
        return call(F.DIVIDE, self, other)

    def __floordiv__(self, other: float) -> "Call":
        return call(F.FLOOR, self / other)

    def __mod__(self, other: float) -> "Call":
        return self - self // other * other

    def __lt__(self, other: "Operand") -> "Call":
        return call(F.LESS, self, other)

    def __le__(self, other: "Operand") -> "Call":
        return call(F.AT_MOST, self, other)

    def __gt__(self, other: "Operand") -> "Call":
        return call(F.LESS, other, self)

    def __ge__(self, other: "Operand") -> "Call":
        return call(F.AT_MOST, other, self)

    def __and__(self, other: "Expression") -> "Call":
        return call(F.AND, self, other)

    def __or__(self, other: "Expression") -> "Call":
        return call(F.OR, self, other)


@dataclass(frozen=True)
class Number(Expression):
    value: float
    name: tuple[str, str] | None = None  # (whose, what), if it is learned or set by the user

    @property
    def type(self) -> type:
        return float


@dataclass(frozen=True)
class Text(Expression):
    value: str

    @property
    def type(self) -> type:
        return str


@dataclass(frozen=True, eq=False)
class Table(Expression):
    """Its keys are all texts or all numbers, and so are its values. It is never empty."""

    entries: Mapping[str, float | str] | Mapping[float, float | str]

    @property
    def type(self) -> type:
        return str if isinstance(next(iter(self.entries.values())), str) else float


@dataclass(frozen=True)
class Variable(Expression):
    """A value from outside the tree, such as a column or a neuron."""

    name: str
    read_as: str = "number"  # "text", or a kind of number such as "date" or "output"

    @property
    def type(self) -> type:
        return str if self.read_as == "text" else float


@dataclass(frozen=True)
class Call(Expression):
    function: Function
    arguments: tuple[Expression, ...]
    label: str = field(default="", compare=False)  # what a reader may call its result

    @cached_property
    def type(self) -> type:
        if self.function in (F.CHOOSE, F.LOOK_UP):
            return self.arguments[1].type
        return bool if self.function in _TRUTHS else str if self.function in _TEXTS else float


Operand = Expression | float | str
MISSING = Number(nan)


def node(operand: Operand) -> Expression:
    if isinstance(operand, Expression):
        return operand
    return Text(operand) if isinstance(operand, str) else Number(float(operand))


def call(function: Function, *arguments: Operand) -> Call:
    return Call(function, tuple(map(node, arguments)))


def labelled(label: str, expression: Expression) -> Expression:
    return replace(expression, label=label) if isinstance(expression, Call) else expression


def equal(first: Operand, second: Operand) -> Call:
    return call(F.EQUAL, first, second)


def is_missing(number: Expression) -> Call:
    return call(F.IS_MISSING, number)


def indicator(truth: Expression) -> Call:
    return call(F.INDICATOR, truth)


def choose(truth: Expression, if_so: Operand, if_not: Operand = MISSING) -> Call:
    return call(F.CHOOSE, truth, if_so, if_not)


def first_present(*numbers: Operand) -> Expression:
    """Those that are plainly missing are left out."""
    given = [node(each) for each in numbers if each is not MISSING] or [MISSING]
    return reduce(lambda rest, each: call(F.FIRST_PRESENT, each, rest), reversed(given))


def in_set(value: Expression, members: Iterable[str] | Iterable[float]) -> Call:
    return call(F.IN_SET, value, Table(dict.fromkeys(members, 1.0)))  # type: ignore[arg-type]


def look_up(
    key: Expression,
    entries: Mapping[str, float | str] | Mapping[float, float | str],
    otherwise: Operand = MISSING,
) -> Expression:
    return call(F.LOOK_UP, key, Table(entries), otherwise) if entries else node(otherwise)


def like(text: Expression, *patterns: str) -> Expression:
    """Whether it fits any of them. A pattern is never users' text, and has no capital letter."""
    return reduce(Expression.__or__, (call(F.LIKE, text, each) for each in patterns))


def replaced(text: Expression, changes: Mapping[str, str]) -> Expression:
    """With each change made in turn."""
    return reduce(lambda so_far, change: call(F.REPLACE, so_far, *change), changes.items(), text)


def walk(roots: Iterable[Expression]) -> list[Expression]:
    """Every part once, each after the parts that it uses."""
    found: dict[int, Expression] = {}

    def visit(part: Expression) -> None:
        if id(part) not in found:
            for argument in part.arguments if isinstance(part, Call) else ():
                visit(argument)
            found[id(part)] = part

    for root in roots:
        visit(root)
    return list(found.values())


def rewritten(
    roots: Iterable[Expression], rule: Callable[[Expression], Expression]
) -> list[Expression]:
    """With `rule` applied to each part, after the parts that it uses."""
    roots, new = list(roots), dict[int, Expression]()
    for part in walk(roots):
        rebuilt = part
        if isinstance(part, Call):
            rebuilt = replace(part, arguments=tuple(new[id(each)] for each in part.arguments))
        new[id(part)] = rule(rebuilt)
    return [new[id(root)] for root in roots]


def variables(*roots: Expression) -> list[Variable]:
    """Each once, from left to right."""
    return list(dict.fromkeys(part for part in walk(roots) if isinstance(part, Variable)))
