"""A whole model as the exports that predict print it: cells, inputs, layers and answers."""

from dataclasses import dataclass
from functools import cache

from neuropad.engine.data.encoding import Coding
from neuropad.engine.export.cells.dates import date_parts
from neuropad.engine.export.description import Description, describe, exported_predictor
from neuropad.engine.expressions.tree import (
    Call,
    Expression,
    F,
    Number,
    Text,
    Variable,
    rewritten,
    variables,
)
from neuropad.engine.network.scaling import scaled
from neuropad.engine.project.answers import Answer, value_of
from neuropad.engine.project.project import Project

SUM = Variable("sum")  # of a neuron, for its activation


@dataclass(frozen=True, eq=False)
class Definition:
    model: Description  # which has the layers
    columns: dict[Variable, Coding]  # what the inputs are worked out from, in the table's order
    inputs: list[Expression]  # the value of each of `model.inputs`
    outputs: list[Variable]  # what stands for each of `model.outputs` in the answers
    answers: list[Answer]


def define(project: Project) -> Definition:
    model, predictor = describe(project), exported_predictor(project)
    encoding, answering = predictor.encoding, predictor.answering
    inputs = []
    for neuron in model.inputs:
        value = encoding[neuron.feature.column].filled[neuron.feature]
        if not neuron.feature.is_flag:
            centre = Number(neuron.centre, (neuron.feature.label, "centre"))
            value = scaled(value, centre, Number(neuron.scale, (neuron.feature.label, "scale")))
        inputs.append(value)
    order = {name: place for place, name in enumerate(predictor.columns)}
    used = sorted(variables(*inputs), key=lambda each: order[each.name])
    parts_of = cache(date_parts)

    def by_arithmetic(step: Expression) -> Expression:
        match step:
            case Call(F.DATE_PART, (date, Text(part))):
                return parts_of(date)[part]
        return step

    return Definition(
        model,
        {each: encoding[each.name] for each in used},
        rewritten(inputs, by_arithmetic),
        [value_of(model.ids[each.neuron]) for each in model.outputs],
        answering.answers(answering.estimates),
    )
