"""Each activation, formula function and operator, spelled once in each language.

`{0}` and `{1}` are the arguments. Outside its domain, a function gives NULL in SQL, an error in a
workbook and NaN elsewhere. Databases raise on overflow and underflow, so their EXP is bounded.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from neuropad.engine.network.activation import LEAK

Node = Callable[..., str]
"""Adds an ONNX operator, given its name and inputs (names or numbers), and names its result."""


@dataclass(frozen=True)
class Spelling:
    python: str
    sql: str
    excel: str
    onnx: Callable[..., str]  # takes a `Node`, then the arguments


def _call(python: str, sql: str, excel: str, onnx: str) -> Spelling:
    return Spelling(python, sql, excel, lambda node, *arguments: node(onnx, *arguments))


def _cosine(node: Node, x: str) -> str:
    """Older runtimes have a sine but no cosine in float64."""
    half = node("Sin", node("Mul", x, 0.5))
    return node("Sub", 1.0, node("Mul", 2.0, node("Mul", half, half)))


def _sigmoid(node: Node, x: str) -> str:
    return node("Div", 1.0, node("Add", 1.0, node("Exp", node("Neg", x))))


_SINE = _call("np.sin({0})", "SIN({0})", "SIN({0})", "Sin")
SPELLINGS: Mapping[str, Spelling] = {
    "linear": _call("{0}", "{0}", "{0}", "Identity"),
    "sigmoid": Spelling(
        "np.exp(-np.logaddexp(0, -{0}))",
        "CASE WHEN {0} > 300 THEN 1e0 WHEN {0} < -300 THEN 0e0 ELSE 1 / (1 + EXP(-{0})) END",
        "1/(1+EXP(MIN(-{0},700)))",
        _sigmoid,
    ),
    "tanh": _call("np.tanh({0})", "TANH({0})", "TANH({0})", "Tanh"),
    "relu": _call(
        "np.maximum({0}, 0)", "CASE WHEN {0} > 0 THEN {0} ELSE 0e0 END", "MAX({0},0)", "Relu"
    ),
    "leaky_relu": Spelling(
        f"np.maximum({{0}}, {LEAK} * {{0}})",
        f"CASE WHEN {{0}} > 0 THEN {{0}} ELSE {LEAK}e0 * {{0}} END",
        f"MAX({{0}},{LEAK}*{{0}})",
        lambda node, x: node("Max", x, node("Mul", x, LEAK)),
    ),
    "sine": _SINE,
    "threshold": Spelling(
        "1.0 * ({0} > 0)",
        "CASE WHEN {0} > 0 THEN 1e0 ELSE 0e0 END",
        "IF({0}>0,1,0)",
        lambda node, x: node("Where", node("Greater", x, 0.0), 1.0, 0.0),
    ),
    "sin": _SINE,
    "cos": Spelling("np.cos({0})", "COS({0})", "COS({0})", _cosine),
    "tan": Spelling(
        "np.tan({0})",
        "TAN({0})",
        "TAN({0})",
        lambda node, x: node("Div", node("Sin", x), _cosine(node, x)),
    ),
    "exp": _call(
        "np.exp({0})",
        "CASE WHEN {0} < -700 THEN 0e0 WHEN {0} < 709.78 THEN EXP({0}) END",
        "EXP({0})",
        "Exp",
    ),
    "log": _call("np.log({0})", "CASE WHEN {0} > 0 THEN LN({0}) END", "LN({0})", "Log"),
    "log10": Spelling(
        "np.log10({0})",
        "CASE WHEN {0} > 0 THEN LOG10({0}) END",
        "LOG10({0})",
        lambda node, x: node("Div", node("Log", x), node("Log", 10.0)),
    ),
    "sqrt": _call("np.sqrt({0})", "CASE WHEN {0} >= 0 THEN SQRT({0}) END", "SQRT({0})", "Sqrt"),
    "abs": _call("np.abs({0})", "ABS({0})", "ABS({0})", "Abs"),
    "negative": _call("-{0}", "-{0}", "-{0}", "Neg"),
    "+": _call("{0} + {1}", "{0} + {1}", "{0}+{1}", "Add"),
    "-": _call("{0} - {1}", "{0} - {1}", "{0}-{1}", "Sub"),
    "*": _call("{0} * {1}", "{0} * {1}", "{0}*{1}", "Mul"),
    "/": _call("np.divide({0}, {1})", "{0} / NULLIF({1}, 0)", "{0}/{1}", "Div"),
    # NumPy and ONNX take a missing number to the power 0 as 1, so 0 × each argument is added.
    "^": Spelling(
        "power({0}, {1})",
        "CASE WHEN {0} > 0 OR ({0} = 0 AND {1} >= 0) OR ({0} < 0 AND {1} = FLOOR({1})) "
        "THEN POWER({0}, {1}) END",
        "IF(AND({0}<0,{1}<>INT({1})),NA(),IF({1}=0,1,POWER({0},{1})))",
        lambda node, a, b: node(
            "Add", node("Pow", a, b), node("Add", node("Mul", a, 0.0), node("Mul", b, 0.0))
        ),
    ),
}


@dataclass(frozen=True)
class DatePart:
    python: str  # of a datetime
    sql: str  # of text that starts 2024-01-31 13
    excel: str  # of a serial number


DATE_PARTS: Mapping[str, DatePart] = {
    "year": DatePart("year", "CAST(SUBSTR({0}, 1, 4) AS INTEGER)", "YEAR({0})"),
    "month": DatePart("month", "CAST(SUBSTR({0}, 6, 2) AS INTEGER)", "MONTH({0})"),
    "day": DatePart("day", "CAST(SUBSTR({0}, 9, 2) AS INTEGER)", "DAY({0})"),
    "hour": DatePart("hour", "CAST(SUBSTR({0} || ' 00', 12, 2) AS INTEGER)", "HOUR({0})"),
    "weekday": DatePart("weekday()", "", "WEEKDAY({0},3)"),  # SQL counts it from the other parts
}
