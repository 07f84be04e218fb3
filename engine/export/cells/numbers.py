"""A cell's number. What each of the file's forms is worth is found by asking the app's reader."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from math import isnan

import numpy as np

from neuropad.engine.cells.convert import TRUTH_VALUES
from neuropad.engine.cells.notation import Notation
from neuropad.engine.cells.numbers import PER_DAY, read_numbers
from neuropad.engine.expressions.evaluate import evaluate
from neuropad.engine.expressions.tree import (
    MISSING,
    Expression,
    F,
    Variable,
    call,
    choose,
    equal,
    first_present,
    in_set,
    is_missing,
    labelled,
    like,
    look_up,
    replaced,
    rewritten,
)

# Forms that a later file may use, though the training file did not. `{}` is the unit.
USUAL_FORMS = ("1", "1{}", "1 {}", "{}1", "({}1)", "−1", "{}-", "{} -", "- {}")
USUAL_TIMES = (
    *("1", "11:11", "11:11:11", "11:11 am", "11:11 pm", "11:11:11 am", "11:11:11 pm"),
    *("1h", "1m", "1h 1m", "1h 1m 1s", "1 min"),
)
ODD_SPACES = {"\xa0": " ", "\u202f": " "}
_AMOUNT = re.compile(r"[.,]?[0-9](?:[0-9.,'’\s]*[0-9])?(?:[eE][-+]?[0-9]+)?")
_PART_OF_A_TIME = re.compile(r"[0-9]+(?:[.,][0-9]+)?")
_FORM = Variable("form", "text")


def is_plain(notation: Notation) -> bool:
    """Whether the file wrote its numbers as programs do."""
    return notation.decimal != "," and not _forms(notation)


def written_number(notation: Notation, text: Expression) -> Expression:
    if is_plain(notation):
        return first_present(call(F.NUMBER, text), look_up(call(F.LOWER, text), TRUTH_VALUES))
    spaced = replaced(text, ODD_SPACES)
    if notation.unit in PER_DAY:
        return first_present(call(F.NUMBER, text), _time(notation, spaced))
    return _amount(notation, labelled("spaced", call(F.SQUEEZE, spaced)))


def unmarked(notation: Notation, number: Expression) -> Expression:
    """Missing in place of a marker such as -200."""
    markers = sorted(set(filter(np.isfinite, read_numbers(notation.missing, notation.decimal))))
    return choose(in_set(number, map(float, markers)), MISSING, number) if markers else number


def group_marks(notation: Notation) -> set[str]:
    """What the file put between thousands."""
    amounts = "".join(found[0] for found in map(_AMOUNT.search, notation.forms) if found)
    return set(amounts) - set("0123456789eE+-") - {notation.decimal or "."}


def _forms(notation: Notation) -> list[str]:
    """Those of the file, and those that are usual for its unit."""
    usual = USUAL_TIMES if notation.unit in PER_DAY else USUAL_FORMS
    forms = [each.format(notation.unit).strip() for each in usual]
    # Such as the unit of a column of true and false, which no cell carries.
    if not notation.unit or (notation.unit not in PER_DAY and isnan(_value(notation, forms[2]))):
        forms = []
    forms = [" ".join(each.split(" ")) for each in (*forms, *notation.forms)]
    return [each for each in dict.fromkeys(forms) if not isnan(_value(notation, each))]


def _value(notation: Notation, text: str) -> float:
    return float(read_numbers([text], notation.decimal, notation.unit)[0])


def _amount(notation: Notation, text: Expression) -> Expression:
    """A number between signs and words, such as ($1,200.50) or 1.38M."""
    factors, constants, affixes = {"1": 1.0}, dict(TRUTH_VALUES), set[str]()
    for form in _forms(notation):
        if found := _AMOUNT.search(form):
            before, after = form[: found.start()], form[found.end() :]
            factors[form] = _value(notation, f"{before}1{after}")
            affixes |= set(re.findall(r"[-()]|[^-() ]+", f"{before} {after}"))
        else:
            constants[form.lower()] = _value(notation, form)
    # A minus sign in front stays with the digits, unless the file also puts it behind them.
    if not any("-" in _AMOUNT.split(form, 1)[1] for form in factors):
        affixes.discard("-")
        factors = {f: -x if "-" in _AMOUNT.split(f)[0] else x for f, x in factors.items()}
    else:
        factors |= {f"-{f}": -x for f, x in factors.items() if x > 0}

    digits = replaced(_without(text, affixes), {"- ": "-"}) if affixes else text
    if marks := group_marks(notation) - {".", ","}:
        digits = replaced(digits, dict.fromkeys(sorted(marks), ""))
    number: Expression = call(F.NUMBER, _pointed(labelled("digits", digits), notation.decimal))
    if set(factors.values()) != {1}:
        ignored = "0123456789.,'’ \u2009eE+" + "-" * ("-" not in affixes)
        skeleton = replaced(_FORM, dict.fromkeys(ignored, ""))
        number = number * _by_form(skeleton, text)(factors)
    return first_present(number, look_up(call(F.LOWER, text), constants))


def _pointed(digits: Expression, decimal: str) -> Expression:
    """With a decimal point and no other mark. A mark is for thousands only where it can be."""
    decimal, group = ",." if decimal == "," else ".,"
    ended = labelled("ended", call(F.JOIN, replaced(call(F.LOWER, digits), {"-": ""}), decimal))
    starts = ("?", "??", "???", f"*{group}??", f"*{group}???")
    is_grouped = like(ended, *(f"{start}{group}???{decimal}*" for start in starts))
    ungrouped = choose(is_grouped, replaced(digits, {group: ""}), digits)
    return replaced(choose(like(ended, "0*", "*e*"), digits, ungrouped), {",": "."})


def _time(notation: Notation, text: Expression) -> Expression:
    """Several numbers, each worth so much: 2h 50m, 22:15 or 10.15.00."""
    forms = _forms(notation)
    plain: Expression = call(F.LOWER, _FORM)
    if any(re.search(r"[0-9]\.[0-9]+\.[0-9]", form) for form in forms):
        plain = choose(like(plain, "*.*.*"), replaced(plain, {".": ":"}), plain)
    plains = dict(zip(forms, _applied(plain, forms), strict=True))
    spans = {f: [each.span() for each in _PART_OF_A_TIME.finditer(p)] for f, p in plains.items()}
    words = {word for each in plains.values() for word in _PART_OF_A_TIME.sub(" ", each).split()}

    def value(form: str, place: int = 0, number: int = 0) -> float:
        """With `number` in one place, and 0 in the others."""
        for at, (start, end) in reversed(list(enumerate(spans[form]))):
            form = f"{form[:start]}{number * (at == place):02}{form[end:]}"
        return _value(notation, form)

    cell = labelled("plain", _on(plain, text))
    skeleton = replaced(_FORM, dict.fromkeys("0123456789., ", ""))
    by_form = _by_form(skeleton, cell, plains)
    has_commas = notation.decimal == "," or any("1,1" in form for form in forms)
    parts = labelled("parts", replaced(_without(cell, words), {",": "."} if has_commas else {}))
    total = by_form({form: value(form) for form in forms})
    # One place more than any form has, so that a number too many is noticed.
    for place in range(max(map(len, spans.values())) + 1):
        having = [form for form in forms if place < len(spans[form])]
        word = call(F.WORD, parts, place)
        factor = by_form({form: value(form, place, 1) - value(form) for form in having})
        number: Expression = choose(
            like(word, ".*"), MISSING, call(F.NUMBER, word)
        )  # the point of “2 h. 6 m”
        limits = {f: n for f in having for n in (60, 25, 13) if isnan(value(f, place, n))}
        if limits:
            number = choose(by_form(limits) <= number, MISSING, number)
        if clocks := [f for f in having if limits.get(f) == 13]:  # 12:30 pm comes before 1 pm
            number = choose(equal(by_form(dict.fromkeys(clocks, 12)), number), 0, number)
        total += choose(in_set(word, [""]), choose(is_missing(factor), 0), factor * number)
    return total


def _without(text: Expression, words: Iterable[str]) -> Expression:
    longest_first = sorted(words, key=lambda word: (-len(word), word))
    return call(F.SQUEEZE, replaced(text, dict.fromkeys(longest_first, " ")))


def _by_form(
    skeleton: Expression, text: Expression, spelled: Mapping[str, str] | None = None
) -> "partial[Expression]":
    """Looks a cell up among forms, by what is left of both without their digits."""

    def found(key: Expression, values: Mapping[str, float]) -> Expression:
        keys = _applied(skeleton, [(spelled or {}).get(form, form) for form in values])
        return look_up(key, dict(zip(keys, map(float, values.values()), strict=True)))

    return partial(found, labelled("form", _on(skeleton, text)))


def _applied(steps: Expression, forms: Sequence[str]) -> list[str]:
    return list(evaluate(steps, {_FORM: np.array(forms, dtype=object)}))


def _on(steps: Expression, text: Expression) -> Expression:
    return rewritten([steps], lambda part: text if part is _FORM else part)[0]
