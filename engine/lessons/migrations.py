"""Bringing a lesson that was written in an earlier format up to the present one."""

import re

from msgspec.structs import replace

from neuropad.engine.lessons.format import Actions, Measurement, Script, Step
from neuropad.engine.lessons.straying import ANYTHING

LOSS_GOAL = re.compile(r"^(training|test)_loss(?= [<=>]+ [\d.e-]+\s*$)")
# The controls that have other names now.
RENAMED = {
    "Freeze or thaw": "Freeze or unfreeze",
    "pin run": "show attempts",
    "setting split": "predict for",
}


def migrated(script: Script) -> Script:
    """Format 1 said “blame” for a neuron's delta, and for the stage that works it out,
    and had the split among its settings.

    Its steps let the learner change anything, and their authors may have counted on that.
    Its losses were of the scaled numbers, and the goals that it set for them still are.
    The script keeps its format's number, by which its hidden neurons keep their names.
    """
    if script.format > 1:
        return script
    figures = {name: _figure(figure) for name, figure in script.figures.items()}
    return replace(script, figures=figures, steps=tuple(map(_step, script.steps)))


def _figure(figure: Measurement) -> Measurement:
    if figure.measure == "control":
        return replace(figure, of=RENAMED.get(figure.of, figure.of))
    return replace(figure, measure="delta") if figure.measure == "blame" else figure


def _step(step: Step) -> Step:
    return replace(
        step,
        text=_retitled(step.text),
        task=_retitled(step.task),
        then=_retitled(step.then),
        until=tuple(LOSS_GOAL.sub(r"scaled_\g<0>", _retitled(each)) for each in step.until),
        may_change=(ANYTHING,) if step.may_change is None else step.may_change,
        point_at=tuple(RENAMED.get(name, name) for name in step.point_at),
        setup=_actions(step.setup),
        show_me=_actions(step.show_me),
    )


def _actions(actions: Actions) -> Actions:
    actions = replace(actions, press=RENAMED.get(actions.press, actions.press))
    if (split := actions.settings.get("split")) in ("random", "time"):
        settings = {name: value for name, value in actions.settings.items() if name != "split"}
        actions = replace(actions, settings=settings, split=split)
    if isinstance(stage := actions.controls.get("stage"), str):
        return replace(actions, controls={**actions.controls, "stage": _retitled(stage)})
    return actions


def _retitled(text: str) -> str:
    return text.replace("Blame: ", "Backward: ")
