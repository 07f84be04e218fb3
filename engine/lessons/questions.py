"""A step's question: whether an answer is right, and the hint for one that is not."""

from dataclasses import dataclass
from math import inf, isfinite

from neuropad.engine.base.errors import NeuropadError
from neuropad.engine.base.formatting import typed_number
from neuropad.engine.lessons.conditions import Figures, written
from neuropad.engine.lessons.format import Question

USUAL_TOLERANCE = 0.01  # of the right answer
LONGEST_ANSWER = 40  # characters of a typed number
TOO_ROUGH = "That is close. Keep more digits."
NOT_A_NUMBER = "Type a number, such as 0.25."


@dataclass(frozen=True)
class Asked:
    """A question as the learner sees it."""

    words: str
    choices: tuple[str, ...]
    solution: str  # as a learner would give it; empty where it is hidden
    is_accepted: bool = False
    feedback: str = ""


def asked(question: Question, figures: Figures, answer: str, is_hidden: bool = False) -> Asked:
    """If the solution `is_hidden`, any answer of the right kind is accepted."""
    choices = tuple(map(figures.filled, question.choices))
    solution = "" if is_hidden else _solution(question, figures)
    shown = (figures.filled(question.ask), choices, solution)
    if not answer:
        return Asked(*shown)
    if not (answer in choices if choices else _readings(answer)):
        return Asked(*shown, feedback="Choose an answer." if choices else NOT_A_NUMBER)
    if is_hidden:
        return Asked(*shown, True, "Your answer is kept for your teacher. You can still change it.")
    if _miss(question, question.answer, answer, figures) < inf:
        return Asked(*shown, True, f"Right. {figures.filled(question.because)}".strip())
    hint = _hint(question, answer, figures)
    return Asked(*shown, feedback=f"Not quite. {figures.filled(hint)}".strip())


def _hint(question: Question, answer: str, figures: Figures) -> str:
    misses = {wrong: _miss(question, wrong, answer, figures) for wrong in question.hints}
    if min(misses.values(), default=inf) < inf:
        return question.hints[min(misses, key=misses.__getitem__)]
    value = None if question.choices else figures.value(str(question.answer))
    rounded = {float(f"{value:.{n}g}") for n in range(2, 9)} if isinstance(value, float) else set()
    return question.hint if rounded.isdisjoint(_readings(answer)) else TOO_ROUGH


def _miss(question: Question, expected: str | float, answer: str, figures: Figures) -> float:
    """How far the answer is from the one expected, or infinity if it is not that one."""
    if question.choices:
        return 0 if answer == figures.filled(str(expected)) else inf
    value = figures.value(str(expected))
    if not isinstance(value, float) or not isfinite(value):
        return inf
    miss = min(abs(each - value) for each in _readings(answer))
    return miss if miss <= _tolerance(question, value) else inf


def _tolerance(question: Question, value: float) -> float:
    """Never quite 0, since the figures themselves are rounded in their last digits."""
    within = USUAL_TOLERANCE * abs(value) if question.within is None else question.within
    return within + 1e-9 * abs(value) + 1e-14


def _readings(answer: str) -> list[float]:
    """What a typed answer may mean: 50% is 50 or 0.5, and 1,500 is 1500 or 1.5."""
    text = "".join(answer.split()).strip("$£€¥")
    if len(text) > LONGEST_ANSWER:
        return []
    digits = text.removesuffix("%")
    try:
        values = [typed_number(digits)]
    except NeuropadError:
        return []
    if digits.count(",") == 1 and "." not in digits:
        values.append(typed_number(digits.replace(",", ".")))
    return values + [each / 100 for each in values if digits != text]


def _solution(question: Question, figures: Figures) -> str:
    """A number has as few digits as leave it well inside the tolerance."""
    if question.choices:
        return figures.filled(str(question.answer))
    value = figures.value(str(question.answer))
    if not isinstance(value, float):
        return ""
    reach = _tolerance(question, value)
    places = next((n for n in range(15) if abs(round(value, n) - value) <= reach / 10), 15)
    return written(value, str(places))
