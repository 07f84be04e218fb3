"""Derived inputs: short formulas over number columns, parsed into a tree and never `eval`ed."""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import NoReturn

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.errors import TableError
from neuropad.engine.expressions.evaluate import evaluate
from neuropad.engine.expressions.tree import (
    Call,
    Expression,
    F,
    Function,
    Number,
    Variable,
    call,
    rewritten,
    variables,
)

MAX_LENGTH = 500
MAX_DEPTH = 24

FUNCTIONS = ("sin", "cos", "tan", "tanh", "exp", "log", "log10", "sqrt", "abs")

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


@dataclass(frozen=True)
class Formula:
    tree: Expression  # as it was typed; its numbers are finite and never negative

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that it uses, each once, from left to right."""
        return tuple(each.name for each in variables(self.tree))

    @property
    def is_column(self) -> bool:
        return isinstance(self.tree, Variable)

    @property
    def text(self) -> str:
        """One readable spelling, which parses back to the same tree."""
        return _spell(self.tree)[0]

    @cached_property
    def definition(self) -> Expression:
        """Missing wherever any step is missing or not finite."""
        return rewritten([self.tree], lambda p: call(F.FINITE, p) if isinstance(p, Call) else p)[0]

    def evaluate(self, values: Mapping[str, Floats]) -> Floats:
        given = {each: np.asarray(values[each.name], np.float64) for each in variables(self.tree)}
        return evaluate(self.definition, given)


def parse(text: str, columns: Collection[str] | None = None) -> Formula:
    """Read a formula. Given `columns`, names are checked and need no brackets."""
    if len(text) > MAX_LENGTH:
        raise TableError(f"A formula can have at most {MAX_LENGTH} characters. Shorten it.")
    found = Formula(_Parser(_tokens(text.strip().removeprefix("="), columns)).formula())
    if not found.columns:
        raise TableError("This formula uses no column, so it is the same in every row. Name one.")
    # Whatever is accepted must be accepted again in its own spelling.
    if _depth(found.tree) > MAX_DEPTH or len(found.text) > MAX_LENGTH:
        _too_deep()
    return found


def spelled_name(column: str) -> str:
    """A column's name as a formula writes it."""
    is_bare = re.fullmatch(_WORD, column) and _built_in(column) is None
    return column if is_bare else f"[{column.replace(']', ']]')}]"


def _depth(node: Expression) -> int:
    return 1 + (max(map(_depth, node.arguments)) if isinstance(node, Call) else 0)


def _too_deep() -> NoReturn:
    raise TableError("This formula has too many steps. Split it into several derived inputs.")


def _spell(node: Expression) -> tuple[str, int]:
    """The text of a node, and how tightly it binds."""

    def at_least(part: Expression, binding: int) -> str:
        text, own = _spell(part)
        return text if own >= binding else f"({text})"

    match node:
        case Number(value):
            return "π" if value == math.pi else repr(value).removesuffix(".0"), _ATOM
        case Variable(name):
            return spelled_name(name), _ATOM
        case Call(F.NEGATIVE, (operand,)):
            return f"−{at_least(operand, _POWER)}", _NEGATION
        case Call(function, (argument,)):
            return f"{function}({_spell(argument)[0]})", _ATOM
        case Call(F.POWER, (left, Number(power))) if power in range(2, 10):
            return at_least(left, _ATOM) + _RAISED[int(power)], _POWER
        case Call(F.POWER, (left, right)):
            return f"{at_least(left, _ATOM)}^{at_least(right, _ATOM)}", _POWER
    assert isinstance(node, Call)
    (left, right), binding = node.arguments, _BINDING[node.function]
    sign = {"+": " + ", "-": " − ", "*": "·", "/": "/"}[node.function]
    return at_least(left, binding) + sign + at_least(right, binding + 1), binding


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
        return bool(self._ahead) and self._ahead[-1] not in (*_BINDING, ")", "raised")

    def _sum(self) -> Expression:
        left = self._product()
        while sign := self._take("+", "-"):
            left = call(Function(sign), left, self._product())
        return left

    def _product(self) -> Expression:
        left = self._signed()
        while (sign := self._take("*", "/")) or self._value_is_next():
            if not sign and isinstance(self._ahead[-1], Number) and not isinstance(left, Number):
                raise TableError("A number follows a value with no sign between them. Add one.")
            if not sign and isinstance(left, Call) and left.function is F.DIVIDE:
                raise TableError("It is unclear how much lies below the “/”. Add brackets.")
            left = call(Function(sign or "*"), left, self._signed())
        return left

    def _signed(self) -> Expression:
        self._nesting += 1
        if self._nesting > 3 * MAX_DEPTH:
            _too_deep()
        self._take("+")
        expression = call(F.NEGATIVE, self._signed()) if self._take("-") else self._power()
        self._nesting -= 1
        return expression

    def _power(self) -> Expression:
        base = self._atom()
        while self._take("raised"):
            base = call(
                F.POWER, base, call(F.NEGATIVE, self._atom()) if self._take("-") else self._atom()
            )
        return call(F.POWER, base, self._signed()) if self._take("^") else base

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
                return call(Function(token), self._atom())
            argument = self._signed()
            if isinstance(argument, Number) and self._value_is_next():  # sin 2x
                argument = call(F.MULTIPLY, argument, self._signed())
            return call(Function(token), argument)
        sign = "the power" if token == "raised" else f"“{token}”"
        raise TableError(f"A column or a number is missing before {sign}. Add one.")
