"""The one description of a model that every export prints. As JSON, it is the .json export."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.errors import FileError
from neuropad.engine.base.formatting import layer_sizes
from neuropad.engine.cells.columns import ColumnKind, Role
from neuropad.engine.cells.convert import unique_names
from neuropad.engine.cells.notation import FIRST_SHORT_YEAR, Notation
from neuropad.engine.cells.numbers import read_numbers
from neuropad.engine.cells.text import MISSING
from neuropad.engine.data.encoding import Coding
from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.data.treatment import Treatment
from neuropad.engine.export.steps import Operand, input_steps, plain_input, steps_of
from neuropad.engine.expressions.tree import Variable
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import BIAS, Network
from neuropad.engine.network.neuron import Kind, Neuron
from neuropad.engine.network.scaling import UNSCALED
from neuropad.engine.project.answers import value_of
from neuropad.engine.project.conformal import ranged
from neuropad.engine.project.costs import Costs
from neuropad.engine.project.predictor import Predictor
from neuropad.engine.project.problems import network_problem, require_none
from neuropad.engine.project.project import Project
from neuropad.engine.project.ranges import Ranges
from neuropad.engine.project.state import State, state_of, training_words

FORMAT, VERSION = "neuropad-model", 2
MAX_MATRIX_CELLS = 50_000_000

Name = Annotated[str, Meta(description="Unique among the inputs and neurons.")]
Position = Annotated[tuple[float, float], Meta(description="Where it stands on the canvas.")]
Place = Annotated[int, Meta(ge=0, le=10_000)]
Scale = Annotated[float, Meta(gt=0)]


class Statistics(Struct):
    """One of a column's features on the training rows. Predicting does not need it."""

    kind: FeatureKind
    detail: Annotated[str, Meta(description="The category, or the part of the date.")]
    mean: float
    spread: float
    low: float
    high: float
    has_gaps: Annotated[bool, Meta(description="Whether any training row had no value.")] = False


class Source(Struct, omit_defaults=True, kw_only=True):
    """A column that the model reads, derives or predicts."""

    name: str
    kind: ColumnKind
    role: Role
    missing: Annotated[tuple[str, ...], Meta(description="Cells that mean no value.")] = ()
    missing_numbers: Annotated[tuple[float, ...], Meta(description="The same, as numbers.")] = ()
    decimal: Annotated[str, Meta(description="The training file's decimal mark.")] = ""
    day_first: Annotated[bool | None, Meta(description="Whether 01/02 is in February.")] = None
    unit: Annotated[str, Meta(description="What the cells carried beside the number.")] = ""
    forms: Annotated[tuple[str, ...], Meta(description="How numbers were written, in 1s.")] = ()
    first_year: Annotated[int, Meta(description="The earliest that two digits can mean.")] = (
        FIRST_SHORT_YEAR
    )
    time_zone: Annotated[str, Meta(description="Whose clocks the dates show.")] = ""
    offsets: Annotated[tuple[int, ...], Meta(description="Of its dates from UTC, in minutes.")] = ()
    pixel: Annotated[
        tuple[int, int] | None, Meta(description="Its row and column in a picture, from 0.")
    ] = None
    rebuilt: Annotated[bool, Meta(description="Whether this input is predicted too.")] = False
    rare: Annotated[tuple[str, ...], Meta(description="Categories with no flag of their own.")] = ()
    features: tuple[Statistics, ...] = ()
    treatment: Annotated[
        Treatment | None, Meta(description="What its formulas were made from. They suffice.")
    ] = None

    @property
    def groups(self) -> list[tuple[str, ...]]:
        """Each category that has a flag, then the others together."""
        return [*((f.detail,) for f in self.features if f.kind is FeatureKind.CATEGORY), self.rare]


# The fields that a source shares with its column's notation.
NOTATION = [each.name for each in fields(Notation) if each.name in Source.__struct_fields__]


class Input(Struct, omit_defaults=True, kw_only=True):
    """An input neuron. Its value is (number - centre) / scale."""

    id: int
    name: Name
    kind: FeatureKind
    feature: Annotated[
        Feature, Meta(description="What it stands for. Predicting does not need it.")
    ]
    column: Annotated[
        str, Meta(description="Left out if its number is worked out from that column by a formula.")
    ] = ""
    categories: Annotated[
        tuple[str, ...],
        Meta(description='The number is 1 if the cell is one of these, else 0. "" is empty.'),
    ] = ()
    part: Annotated[str, Meta(description="Of a date. Monday is weekday 0.")] = ""
    formula: Annotated[
        Operand | None,
        Meta(description="It has no value wherever a step has none, or is not finite."),
    ] = None
    fill: Annotated[float, Meta(description="The number where there is no value.")]
    centre: float
    scale: Scale
    position: Position


class Unit(Struct):
    """A hidden or output neuron. Its value is activation(bias + sum of weight * value)."""

    id: int
    name: Name
    layer: Annotated[int, Meta(ge=1, description="It reads only from lower layers.")]
    activation: Activation
    bias: Annotated[float | None, Meta(description="Null if it has none.")]
    weights: Annotated[dict[str, float], Meta(description="By the name of their source.")]
    position: Position
    cell: Annotated[
        tuple[Place, Place, Place] | None,
        Meta(description="In a filter layer: its filter, and its row and column in that map."),
    ] = None


class Output(Struct):
    """An answer: its neuron's value * scale + centre. With a category, that is a probability."""

    neuron: str
    target: str
    category: str | None
    centre: float
    scale: Scale


@dataclass(frozen=True, eq=False)
class Layer:
    """Neurons as a matrix. Its columns are all the neurons of the layers that it `reads`."""

    units: list[Unit]
    reads: list[int]  # 0 is the inputs
    sources: list[str]
    weight: Floats  # (units, sources), with 0 where there is no connection
    bias: Floats


class Description(Struct, dict=True):
    """A Neuropad model, with all that is needed to predict from raw values."""

    format: Literal["neuropad-model"]
    version: int
    about: str
    state: Annotated[State, Meta(description="Given weights were typed in or imported.")]
    classes: Annotated[tuple[str, ...], Meta(description="Empty if the targets are numbers.")]
    positive: Annotated[
        str | None,
        Meta(description="Of two classes, the one chosen when its probability reaches the cutoff."),
    ]
    cutoff: Annotated[float, Meta(ge=0, le=1)]
    answers: Annotated[tuple[str, ...], Meta(description="The names of the predicted columns.")]
    inputs: tuple[Input, ...]
    neurons: Annotated[tuple[Unit, ...], Meta(description="In the order to work them out.")]
    outputs: Annotated[tuple[Output, ...], Meta(description="The last neurons, in their order.")]
    columns: tuple[Source, ...]
    empty_words: Annotated[
        tuple[str, ...], Meta(description="A category that is one of these, in any case, is empty.")
    ]
    answer_formulas: Annotated[
        tuple[Operand, ...],
        Meta(description="Each of the answers, from the values of output and input neurons."),
    ] = ()
    ranges: Annotated[
        Ranges | None, Meta(description="For other levels. The answer formulas do not need it.")
    ] = None
    costs: Annotated[Costs | None, Meta(description="Of a miss and of a false alarm.")] = None
    balanced: Annotated[bool, Meta(description="Whether all classes counted alike.")] = False
    ties: Annotated[
        tuple[tuple[tuple[int, int], ...], ...],
        Meta(description="Pairs of ids, from and to, that share a weight. A bias is from 0."),
    ] = ()

    @cached_property
    def ids(self) -> dict[str, int]:
        """Each input's and neuron's id, by its name."""
        return {n.name: n.id for n in self.inputs} | {n.name: n.id for n in self.neurons}

    @property
    def input_variables(self) -> list[Variable]:
        """What stands for each of `inputs` in the answers."""
        return [value_of(each.id) for each in self.inputs]

    @cached_property
    def sources(self) -> list[Source]:
        """The columns that a row must have."""
        given = (column for column in self.columns if column.role is not Role.TARGET)
        return [column for column in given if column.kind is not ColumnKind.FORMULA]

    def layers(self) -> list[Layer]:
        grouped: dict[int, list[Unit]] = {}
        for unit in self.neurons:
            grouped.setdefault(unit.layer, []).append(unit)
        names = [[each.name for each in self.inputs]]
        names += [[unit.name for unit in units] for units in grouped.values()]
        depths = {name: depth for depth, group in enumerate(names) for name in group}
        layers, cells = [], 0
        for units in grouped.values():
            reads = sorted({depths[name] for unit in units for name in unit.weights}) or [0]
            sources = [name for depth in reads for name in names[depth]]
            cells += len(units) * len(sources)
            require_within(cells, MAX_MATRIX_CELLS, "matrix cells", "this format")
            places = {name: place for place, name in enumerate(sources)}
            weight = np.zeros((len(units), len(sources)))
            for row, unit in zip(weight, units, strict=True):
                row[[places[name] for name in unit.weights]] = list(unit.weights.values())
            bias = np.array([unit.bias or 0.0 for unit in units])
            layers.append(Layer(units, reads, sources, weight, bias))
        return layers


def require_within(needed: int, limit: int, things: str, where: str) -> None:
    if needed > limit:
        raise FileError(
            f"This model needs {needed:,} {things}, and the limit for {where} is {limit:,}. "
            "Make the network smaller, or export it as JSON, which has no limit."
        )


def neuron_names(network: Network) -> dict[int, str]:
    """Each neuron's label, numbered where two are the same."""
    labels = unique_names(neuron.label for neuron in network.neurons)
    return dict(zip(network.by_id, labels, strict=True))


def exported_predictor(project: Project) -> Predictor:
    return ranged(project).trimmed


def describe(project: Project) -> Description:
    require_none(network_problem(project))
    predictor = exported_predictor(project)
    network, encoding, classes = predictor.network, predictor.encoding, predictor.classes
    names = neuron_names(project.network)
    weights = dict(zip(network.parameters, predictor.weights.tolist(), strict=True))
    ends = dict(zip(network.output_features, network.outputs, strict=True))
    if classes:
        ends = {feature: ends[feature] for feature in encoding.outputs if feature in ends}

    def scale(neuron: Neuron) -> tuple[float, float]:
        return predictor.scaling.by_neuron.get(neuron.id, UNSCALED)

    def as_input(neuron: Neuron, feature: Feature) -> Input:
        coding = encoding[feature.column]
        definition = coding.definitions[feature]
        plain = plain_input(definition, coding)
        # A program that knows only the plain kinds would read the column, and so must not find it.
        is_column = coding.column.kind is not ColumnKind.FORMULA
        return Input(
            id=neuron.id,
            name=names[neuron.id],
            kind=(feature.untreated if plain else feature).kind,
            feature=feature,
            column="" if is_column and not plain else feature.column,
            categories=plain.categories if plain else (),
            part=plain.part if plain else "",
            formula=None if plain else input_steps(definition, coding),
            fill=0.0 if feature.is_flag else encoding.summaries[feature].mean,
            centre=scale(neuron)[0],
            scale=scale(neuron)[1],
            position=_position(project, neuron),
        )

    def as_unit(neuron: Neuron, layer: int) -> Unit:
        own = neuron.id
        heard = {names[source]: weights[source, own] for source in network.sources[own]}
        bias, position = weights.get((BIAS, own)), _position(project, neuron)
        cell = neuron.cell if neuron.kind is Kind.HIDDEN else None
        return Unit(own, names[own], layer, neuron.activation, bias, heard, position, cell)

    layers: list[Iterable[Neuron]] = [*network.layers[1:-1], ends.values()]
    used = {*predictor.columns, *predictor.targets, *(f.column for f in network.input_features)}
    sizes = layer_sizes(network.layers)
    shape = f"A network of {sizes} neurons"
    if members := project.network.members:
        shape = f"An ensemble of {len(members)} networks, joined as one of {sizes} neurons"
    held = f" Low and high are the ends of a {predictor.ranges.name}." if predictor.ranges else ""
    read = {value_of(n.id): names[n.id] for n in network.inputs + network.outputs}
    answers = predictor.answering.answers(predictor.answering.estimates)
    return Description(
        format="neuropad-model",
        version=VERSION,
        about=f"{shape}, made with Neuropad. {training_words(project)}{held}",
        state=state_of(project),
        classes=classes,
        positive=classes[predictor.positive] if len(classes) == 2 else None,
        cutoff=float(predictor.cutoff),
        answers=tuple(predictor.answer_names),
        inputs=tuple(map(as_input, network.inputs, network.input_features)),
        neurons=tuple(as_unit(n, depth) for depth, layer in enumerate(layers, 1) for n in layer),
        outputs=tuple(
            Output(names[n.id], f.column, f.detail if f.is_flag else None, *scale(n))
            for f, n in ends.items()
        ),
        columns=tuple(_source(each) for each in encoding.codings if each.column.name in used),
        empty_words=tuple(sorted(MISSING)),
        answer_formulas=tuple(steps_of(each.definition, read) for each in answers),
        ranges=predictor.ranges,
        costs=predictor.costs,
        balanced=project.settings.balance,
        ties=tuple(tuple(tie) for tie in network.ties),
    )


def _position(project: Project, neuron: Neuron) -> tuple[float, float]:
    x, y = project.positions[neuron.id]
    return float(x), float(y)


def _source(coding: Coding) -> Source:
    column = coding.column
    numeric = column.notation.missing if column.kind is ColumnKind.NUMBER else ()
    markers = read_numbers(numeric, column.notation.decimal) if numeric else np.zeros(0)
    return Source(
        name=column.name,
        kind=column.kind,
        role=column.role,
        missing_numbers=tuple(np.unique(markers[~np.isnan(markers)]).tolist()),
        **{name: getattr(column.notation, name) for name in NOTATION},
        pixel=column.pixel,
        rebuilt=column.rebuilt,
        rare=coding.rare,
        treatment=None if coding.treatment == Treatment() else coding.treatment,
        features=tuple(
            Statistics(
                s.feature.kind, s.feature.detail, s.mean, s.spread, s.low, s.high, s.has_gaps
            )
            for s in coding.summaries
        ),
    )
