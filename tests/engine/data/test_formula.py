import random

import numpy as np
import pytest

from neuropad.engine.base.errors import TableError
from neuropad.engine.data.formula import parse

VALUES = {"x": 2.0, "y": 3.0, "room #2": 8.0, "room": 1.0, "a-b": 5.0, "log": 4.0, "T [K]": 6.0}


@pytest.mark.parametrize(
    ("typed", "text", "value"),
    [
        ("x^2", "x²", 4),
        ("X**2", "x²", 4),
        ("=x*y", "x·y", 6),
        ("2x y", "2·x·y", 12),
        ("sin x", "sin(x)", np.sin(2)),
        ("sin 2x", "sin(2·x)", np.sin(4)),
        ("sin x²", "sin(x²)", np.sin(4)),
        ("SIN(x)²", "sin(x)²", np.sin(2) ** 2),
        ("ln(y)", "log(y)", np.log(3)),
        ("log(log)", "log([log])", np.log(4)),
        ("√x × pi", "sqrt(x)·π", np.sqrt(2) * np.pi),
        ("room #2/2", "[room #2]/2", 4),
        ('"room #2" - room', "[room #2] − room", 7),
        ("a-b+T [K]", "[a-b] + [T [K]]]", 11),
        ("-x^2", "−x²", -4),
        ("(-x)^2", "(−x)²", 4),
        ("x^y^2", "x^(y²)", 512),
        ("x⁻¹", "x^(−1)", 0.5),
        ("x-(y-1)", "x − (y − 1)", 0),
        ("x/(y*2)", "x/(y·2)", 1 / 3),
        ("x - y - 1e-3", "x − y − 0.001", -1.001),
    ],
)
def test_formulas(typed, text, value):
    expression = parse(typed, VALUES)
    assert expression.text == text
    assert parse(text) == expression
    columns = {name: np.array([VALUES[name]]) for name in expression.columns}
    np.testing.assert_allclose(expression.evaluate(columns), [value])


@pytest.mark.parametrize("text", ["log(x)", "1/x", "1/(1/x)", "sqrt(x - 1)", "exp(999 + x)"])
def test_no_finite_result_is_a_gap(text):
    assert np.isnan(parse(text).evaluate({"x": np.array([0.0, np.nan])})).all()


def test_a_gap_stays_a_gap():
    assert np.isnan(parse("x^0").evaluate({"x": np.array([np.nan])})).all()


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("", "empty"),
        ("1+2", "uses no column"),
        ("rooms", "Did you mean “room”"),
        ("x+", "ends too soon"),
        ("(x", "never closed"),
        ("[x", "never closed"),
        ("x)", "no “\\(”"),
        ("x*/y", "missing before “/”"),
        ("x 2", "no sign between"),
        ("1/2x", "Add brackets"),
        ("0,5*x", "a point for decimals"),
        ("1e999*x", "too large"),
        ("__import__('os')", "no number column or function"),
        ("(" * 200 + "x" + ")" * 200, "too many steps"),
        ("-" * 400 + "x", "too many steps"),
        ("x+" * 240 + "x", "too many steps"),
        ("x" * 501, "at most 500"),
    ],
)
def test_mistakes_are_named(typed, words):
    with pytest.raises(TableError, match=words):
        parse(typed, VALUES)


def test_jumbled_formulas_are_refused_or_spell_themselves():
    pieces = [*'xxyy+-*/^()²⁻· []"2.π√', "sin", "log", "room #2", "1e5", "0.5", "T [K]"]
    chance, accepted = random.Random(0), 0
    for _ in range(5000):
        try:
            expression = parse("".join(chance.choices(pieces, k=chance.randint(1, 8))), VALUES)
        except TableError:
            continue
        accepted += 1
        assert parse(expression.text) == expression
        assert not np.isinf(expression.evaluate(dict.fromkeys(VALUES, np.arange(-1.0, 2)))).any()
    assert accepted > 200
