"""A lesson's live figures: in its sentences, as {formula}, and in its conditions."""

import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import isclose, isnan

import numpy as np

from neuropad.engine.base.errors import NeuropadError
from neuropad.engine.base.formatting import number
from neuropad.engine.data import formula
from neuropad.engine.lessons.format import Script, Step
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


@dataclass(frozen=True)
class Status:
    """A step as the learner sees it at one moment."""

    text: str
    task: str
    done: bool
    then: str = ""
    remembered: Mapping[str, Value] = field(default_factory=dict)


class Figures:
    """Each is measured once, when it is first needed."""

    def __init__(self, script: Script, scene: Scene, remembered: Mapping[str, Value]) -> None:
        self._script, self._scene = script, scene
        self._known = dict(remembered)

    def status(self, step: Step) -> Status:
        text, task = self.filled(step.text), self.filled(step.task)
        if not all(map(self.holds, step.until)):
            return Status(text, task, False)
        remembered = {name: self.value(source) for name, source in step.remember.items()}
        return Status(text, task, True, self.filled(step.then), remembered)

    def filled(self, text: str) -> str:
        return PLACEHOLDER.sub(lambda found: _written(self.value(found[1]), found[2]), text)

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
            self._known[name] = value if value is None or isinstance(value, str) else float(value)
        return self._known[name]


def without_figures(text: str) -> str:
    """For the moment before they have been worked out."""
    return PLACEHOLDER.sub("…", text)


def parts_of(condition: str) -> tuple[str, str | None, str]:
    found = CONDITION.fullmatch(condition.strip())
    return (found[1], found[2], found[3]) if found else ("", None, "")


def names_in(step: Step) -> set[str]:
    """The figures that a step uses. A formula that cannot be read raises a NeuropadError."""
    texts = f"{step.text}\n{step.task}\n{step.then}"
    sources = [found[1] for found in PLACEHOLDER.finditer(texts)] + list(step.remember.values())
    for left, sign, right in map(parts_of, step.until):
        sources += [left, right] if sign in COMPARISONS else [left]
    return {n for each in sources if _constant(each) is None for n in formula.parse(each).columns}


def _constant(source: str) -> float | None:
    return float(source) if re.fullmatch(r"\s*-?\d+(\.\d+)?(e-?\d{1,2})?\s*", source) else None


def _written(value: Value, style: str | None) -> str:
    """`style` is % for a percentage, or a number of decimal places."""
    if value is None or isinstance(value, str):
        return UNKNOWN if value is None else value
    if style == "%":
        return f"{number(100 * value)}%"
    if style is None or abs(value) >= 1e12:
        return number(value)
    return f"{value:z,.{style}f}".replace("-", "−")
