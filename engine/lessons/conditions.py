"""A lesson's live figures: in its sentences, as {formula}, and in its conditions."""

import operator
import re
from collections.abc import Callable, Iterable, Mapping
from math import isclose, isnan

import numpy as np

from neuropad.engine.base.errors import NeuropadError
from neuropad.engine.base.formatting import number
from neuropad.engine.data import formula
from neuropad.engine.lessons.format import Question, Script, Step
from neuropad.engine.lessons.measures import MEASURES, PLAIN, Scene, Value

PLACEHOLDER = re.compile(r"\{([^{}:]+)(?::(%|\d{1,2}))?\}")
CONDITION = re.compile(r"(.+?)(?: (is not|is|<=|>=|<|>|=) (.+))?", re.DOTALL)
COMPARISONS: Mapping[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": lambda one, other: isclose(one, other, rel_tol=1e-6, abs_tol=1e-9),
}
UNKNOWN = "–"


class Figures:
    """Each is measured once, when it is first needed."""

    def __init__(self, script: Script, scene: Scene, known: Mapping[str, Value]) -> None:
        self._script, self._scene = script, scene
        self._known = {name: _plain(value) for name, value in known.items()}

    def filled(self, text: str) -> str:
        return PLACEHOLDER.sub(lambda found: written(self.value(found[1]), found[2]), text)

    def holds(self, condition: str) -> bool:
        left, sign, right = parts_of(condition)
        value = self.value(left)
        if value is None or sign is None:
            return bool(value)
        if sign not in COMPARISONS:
            return (value == right) == (sign == "is")
        other = self.value(right)
        return (
            isinstance(value, float)
            and isinstance(other, float)
            and COMPARISONS[sign](value, other)
        )

    def value(self, source: str) -> Value:
        """Of a number, a figure's name, or a formula over figures."""
        if (constant := _constant(source)) is not None:
            return constant
        expression = formula.parse(source)
        values = {name: self._measured(name) for name in expression.columns}
        if expression.is_column:
            return values[expression.columns[0]]
        numbers = {n: np.array(v if isinstance(v, float) else np.nan) for n, v in values.items()}
        result = float(expression.evaluate(numbers))
        return None if isnan(result) else result

    def _measured(self, name: str) -> Value:
        if name not in self._known:
            figure = self._script.figures.get(name)
            try:
                if figure:
                    value = MEASURES[figure.measure](self._scene, figure)
                else:
                    value = PLAIN[name](self._scene) if name in PLAIN else None
            except NeuropadError:  # the learner has not made it yet, or has removed it
                value = None
            self._known[name] = _plain(value)
        return self._known[name]


def without_figures(text: str) -> str:
    """For the moment before they have been worked out."""
    return PLACEHOLDER.sub("…", text)


def parts_of(condition: str) -> tuple[str, str | None, str]:
    found = CONDITION.fullmatch(condition.strip())
    return (found[1], found[2], found[3]) if found else ("", None, "")


def names_in(step: Step) -> set[str]:
    """The figures that a step uses. A formula that cannot be read raises a NeuropadError."""
    texts = [step.text, step.task, step.then, *(slip.say for slip in step.slips)]
    conditions = [*step.until, *(each for slip in step.slips for each in slip.when)]
    return (
        _names([*step.remember.values(), *_placeholders(texts)])
        | names_in_conditions(conditions)
        | (names_in_question(step.question) if step.question else set())
    )


def names_in_conditions(conditions: Iterable[str]) -> set[str]:
    sources = []
    for left, sign, right in map(parts_of, conditions):
        sources += [left, right] if sign in COMPARISONS else [left]
    return _names(sources)


def names_in_question(question: Question) -> set[str]:
    answers = [each for each in (str(question.answer), *question.hints) if each]
    texts = [question.ask, question.hint, question.because, *question.hints.values()]
    if question.choices:
        return _names(_placeholders([*texts, *question.choices, *answers]))
    return _names([*_placeholders(texts), *answers])


def _placeholders(texts: Iterable[str]) -> list[str]:
    return [found[1] for text in texts for found in PLACEHOLDER.finditer(text)]


def _names(sources: Iterable[str]) -> set[str]:
    return {n for each in sources if _constant(each) is None for n in formula.parse(each).columns}


def _plain(value: Value) -> Value:
    return value if value is None or isinstance(value, str) else float(value)


def _constant(source: str) -> float | None:
    return float(source) if re.fullmatch(r"\s*-?\d+(\.\d+)?(e[-+]?\d{1,2})?\s*", source) else None


def written(value: Value, style: str | None) -> str:
    """`style` is % for a percentage, or a number of decimal places."""
    if value is None or isinstance(value, str):
        return UNKNOWN if value is None else value
    if style == "%":
        return f"{number(100 * value)}%"
    if style is None or abs(value) >= 1e12:
        return number(value)
    return f"{value:z,.{style}f}".replace("-", "−")
