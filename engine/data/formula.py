"""Derived inputs: short formulas over number columns, parsed into a tree and never `eval`ed."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import NoReturn

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.errors import TableError

MAX_LENGTH = 500
MAX_DEPTH = 24

FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "tanh": np.tanh,
    "exp": np.exp,
    "log": np.log,
    "log10": np.log10,
    "sqrt": np.sqrt,
    "abs": np.abs,
}
OPERATORS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
}

_FUNCTION_ALIASES = {"ln": "log", "√": "sqrt"}
_SIGN_ALIASES = {"**": "^", "·": "*", "⋅": "*", "×": "*", "÷": "/", "−": "-", "–": "-"}
_CONSTANTS = {"pi": math.pi, "π": math.pi}
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_WORD = rf"(?![\d{_RAISED}])[^\W{_RAISED}]+"
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<raised>⁻?[{_RAISED}]+)
    |(?P<word>{_WORD}|√)
    |\[(?P<bracketed>(?:[^\]]|\]\])+)\]
    |"(?P<quoted>[^"]+)"
    |(?P<sign>\*\*|[-+*/^()·⋅×÷−–])""",
    re.VERBOSE,
)
_SUM, _PRODUCT, _NEGATION, _POWER, _ATOM = range(5)
_BINDING = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "^": _POWER}


class _Node:
    """What every part of a formula can do."""

    @property
    def parts(self) -> tuple["Expression", ...]:
        return tuple(part for part in vars(self).values() if isinstance(part, Expression))

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that it uses, each once, from left to right."""
        if isinstance(self, Variable):
            return (self.name,)
        return tuple(dict.fromkeys(name for part in self.parts for name in part.columns))

    @property
    def depth(self) -> int:
        return 1 + max((part.depth for part in self.parts), default=0)

    @property
    def text(self) -> str:
        """One readable spelling, which parses back to the same tree."""
        return _spell(self)[0]

    def evaluate(self, values: Mapping[str, Floats]) -> Floats:
        """Its value in each row: NaN wherever any step is missing or not finite."""
        parts = [part.evaluate(values) for part in self.parts]
        with np.errstate(all="ignore"):
            match self:
                case Number(value):
                    result = np.asarray(value)
                case Variable(name):
                    result = np.asarray(values[name], dtype=np.float64)
                case Negative():
                    result = -parts[0]
                case Call(function):
                    result = FUNCTIONS[function](*parts)
                case Binary(operator):
                    result = OPERATORS[operator](*parts)
        known = np.isfinite(result)
        for part in parts:  # NumPy has NaN⁰ = 1
            known = known & ~np.isnan(part)
        return np.where(known, result, np.nan)


@dataclass(frozen=True)
class Number(_Node):
    value: float  # finite and never negative


@dataclass(frozen=True)
class Variable(_Node):
    name: str  # of a column


@dataclass(frozen=True)
class Negative(_Node):
    operand: "Expression"


@dataclass(frozen=True)
class Call(_Node):
    function: str  # a key of FUNCTIONS; "log" is the natural logarithm
    argument: "Expression"


@dataclass(frozen=True)
class Binary(_Node):
    operator: str  # a key of OPERATORS
    left: "Expression"
    right: "Expression"


Expression = Number | Variable | Negative | Call | Binary


def parse(text: str, columns: Collection[str] | None = None) -> Expression:
    """Read a formula. Given `columns`, names are checked and need no brackets."""
    if len(text) > MAX_LENGTH:
        raise TableError(f"A formula can have at most {MAX_LENGTH} characters. Shorten it.")
    expression = _Parser(_tokens(text.strip().removeprefix("="), columns)).formula()
    if not expression.columns:
        raise TableError("This formula uses no column, so it is the same in every row. Name one.")
    # Whatever is accepted must be accepted again in its own spelling.
    if expression.depth > MAX_DEPTH or len(expression.text) > MAX_LENGTH:
        _too_deep()
    return expression


def _too_deep() -> NoReturn:
    raise TableError("This formula has too many steps. Split it into several derived inputs.")


def _spell(node: _Node) -> tuple[str, int]:
    """The text of a node, and how tightly it binds."""

    def at_least(part: Expression, binding: int) -> str:
        text, own = _spell(part)
        return text if own >= binding else f"({text})"

    match node:
        case Number(value):
            return "π" if value == math.pi else repr(value).removesuffix(".0"), _ATOM
        case Variable(name):
            bare = re.fullmatch(_WORD, name) and _built_in(name) is None
            return name if bare else f"[{name.replace(']', ']]')}]", _ATOM
        case Negative(operand):
            return f"−{at_least(operand, _POWER)}", _NEGATION
        case Call(function, argument):
            return f"{function}({argument.text})", _ATOM
        case Binary("^", left, Number(power)) if power in range(2, 10):
            return at_least(left, _ATOM) + _RAISED[int(power)], _POWER
        case Binary("^", left, right):
            return f"{at_least(left, _ATOM)}^{at_least(right, _ATOM)}", _POWER
    assert isinstance(node, Binary)
    binding = _BINDING[node.operator]
    sign = {"+": " + ", "-": " − ", "*": "·", "/": "/"}[node.operator]
    return at_least(node.left, binding) + sign + at_least(node.right, binding + 1), binding


_Token = Number | Variable | str  # a str is a sign or a function's name


def _built_in(word: str) -> _Token | None:
    word = _FUNCTION_ALIASES.get(word.lower(), word.lower())
    if word in _CONSTANTS:
        return Number(_CONSTANTS[word])
    return word if word in FUNCTIONS else None


def _column(name: str, columns: Collection[str] | None) -> Variable:
    if columns is None or name in columns:
        return Variable(name)
    alike = [column for column in columns if column.casefold() == name.strip().casefold()]
    if len(alike) == 1:
        return Variable(alike[0])
    close = get_close_matches(name, list(columns), n=1)
    hint = f"Did you mean “{close[0]}”?" if close else f"The functions are {', '.join(FUNCTIONS)}."
    raise TableError(f"There is no number column or function called “{name}”. {hint}")


def _tokens(text: str, columns: Collection[str] | None) -> list[_Token]:
    # Longest first, so that "room #2" wins over "room". A column named 2 needs its brackets.
    names = sorted(filter(re.compile(r"[^\W\d_]").search, columns or ()), key=len, reverse=True)
    tokens: list[_Token] = []
    while text := text.lstrip():
        found = _TOKEN.match(text)
        length = found.end() if found else 0
        name = next((name for name in names if text.startswith(name)), "")
        is_call = _built_in(name) in FUNCTIONS and text[length:].lstrip().startswith("(")
        if name and len(name) >= length and not is_call:
            tokens.append(Variable(name))
            length = len(name)
        elif found:
            tokens += _meaning(found, columns)
        elif text[0] in '["':
            raise TableError(f"The name that starts at {text[:20]} is never closed. Close it.")
        else:
            raise TableError(
                f"A formula cannot hold “{text[0]}”. Use + − * / ^, a point for decimals, and "
                "[square brackets] around an unusual column name."
            )
        text = text[length:]
    return tokens


def _meaning(found: re.Match[str], columns: Collection[str] | None) -> list[_Token]:
    text = found[0]
    match found.lastgroup:
        case "number":
            return [_number(text)]
        case "raised":
            digits = text.translate(str.maketrans(_RAISED, "0123456789", "⁻"))
            return ["raised", *(["-"] if text[0] == "⁻" else []), _number(digits)]
        case "word":
            return [_built_in(text) or _column(text, columns)]
        case "bracketed":
            return [_column(text[1:-1].replace("]]", "]"), columns)]
        case "quoted":
            return [_column(text[1:-1], columns)]
    return [_SIGN_ALIASES.get(text, text)]


def _number(text: str) -> Number:
    if math.isinf(float(text)):
        raise TableError(f"The number {text[:20]} is too large for a formula. Use a smaller one.")
    return Number(float(text))


class _Parser:
    """Recursive descent, one method for each strength of binding."""

    def __init__(self, tokens: list[_Token]) -> None:
        self._ahead = tokens[::-1]
        self._nesting = 0

    def formula(self) -> Expression:
        if not self._ahead:
            raise TableError("The formula is empty. Type one such as x², x·y or log(x).")
        expression = self._sum()
        if self._ahead:
            raise TableError("The formula has a “)” with no “(” before it. Remove it or add one.")
        return expression

    def _take(self, *signs: str) -> str:
        return str(self._ahead.pop()) if self._ahead and self._ahead[-1] in signs else ""

    def _value_is_next(self) -> bool:
        return bool(self._ahead) and self._ahead[-1] not in (*OPERATORS, ")", "raised")

    def _sum(self) -> Expression:
        left = self._product()
        while sign := self._take("+", "-"):
            left = Binary(sign, left, self._product())
        return left

    def _product(self) -> Expression:
        left = self._signed()
        while (sign := self._take("*", "/")) or self._value_is_next():
            if not sign and isinstance(self._ahead[-1], Number) and not isinstance(left, Number):
                raise TableError("A number follows a value with no sign between them. Add one.")
            if not sign and isinstance(left, Binary) and left.operator == "/":
                raise TableError("It is unclear how much lies below the “/”. Add brackets.")
            left = Binary(sign or "*", left, self._signed())
        return left

    def _signed(self) -> Expression:
        self._nesting += 1
        if self._nesting > 3 * MAX_DEPTH:
            _too_deep()
        self._take("+")
        expression = Negative(self._signed()) if self._take("-") else self._power()
        self._nesting -= 1
        return expression

    def _power(self) -> Expression:
        base = self._atom()
        while self._take("raised"):
            base = Binary("^", base, Negative(self._atom()) if self._take("-") else self._atom())
        return Binary("^", base, self._signed()) if self._take("^") else base

    def _atom(self) -> Expression:
        if not self._ahead:
            raise TableError("The formula ends too soon. Add a column or a number at its end.")
        token = self._ahead.pop()
        if not isinstance(token, str):
            return token
        if token == "(":
            inner = self._sum()
            if not self._take(")"):
                raise TableError("The formula has a “(” that is never closed. Add a “)”.")
            return inner
        if token in FUNCTIONS:
            if self._ahead[-1:] == ["("]:
                return Call(token, self._atom())
            argument = self._signed()
            if isinstance(argument, Number) and self._value_is_next():  # sin 2x
                argument = Binary("*", argument, self._signed())
            return Call(token, argument)
        sign = "the power" if token == "raised" else f"“{token}”"
        raise TableError(f"A column or a number is missing before {sign}. Add one.")
