"""Bringing a lesson that was written in an earlier format up to the present one."""

import re

from msgspec.structs import replace

from neuropad.engine.lessons.format import Actions, Script, Step

LOSS_GOAL = re.compile(r"^(training|test)_loss(?= [<=>]+ [\d.e-]+\s*$)")


def migrated(script: Script) -> Script:
    """Format 1 said “blame” for a neuron's delta, and for the stage that works it out,
    and “thaw” for unfreeze.

    Its losses were of the scaled numbers, and the goals that it set for them still are.
    The script keeps its format's number, by which its hidden neurons keep their names.
    """
    if script.format > 1:
        return script
    figures = {
        name: replace(figure, measure="delta") if figure.measure == "blame" else figure
        for name, figure in script.figures.items()
    }
    return replace(script, figures=figures, steps=tuple(map(_step, script.steps)))


def _step(step: Step) -> Step:
    return replace(
        step,
        text=_retitled(step.text),
        task=_retitled(step.task),
        then=_retitled(step.then),
        until=tuple(LOSS_GOAL.sub(r"scaled_\g<0>", _retitled(each)) for each in step.until),
        setup=_actions(step.setup),
        show_me=_actions(step.show_me),
    )


def _actions(actions: Actions) -> Actions:
    if actions.press == "Freeze or thaw":
        actions = replace(actions, press="Freeze or unfreeze")
    if isinstance(stage := actions.controls.get("stage"), str):
        return replace(actions, controls={**actions.controls, "stage": _retitled(stage)})
    return actions


def _retitled(text: str) -> str:
    return text.replace("Blame: ", "Backward: ")
