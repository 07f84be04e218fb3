"""What a lesson's actions do to the project."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from neuropad.engine.base.errors import FileError, NetworkError, TableError
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.cells.columns import Role
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.roles import suggest_columns
from neuropad.engine.data.split import SplitKind, SplitRule
from neuropad.engine.data.split_choice import choose_split
from neuropad.engine.editing import operations
from neuropad.engine.editing.column_roles import with_role
from neuropad.engine.lessons.format import Actions, Lesson
from neuropad.engine.lessons.names import ends_named, key_named, neuron_named
from neuropad.engine.network import layout
from neuropad.engine.network.activation import Activation, activation_named
from neuropad.engine.network.filter_shapes import filter_shapes
from neuropad.engine.network.graph import BIAS
from neuropad.engine.network.layered import layered
from neuropad.engine.network.neuron import Kind
from neuropad.engine.project.builtin import EXAMPLES, example_table
from neuropad.engine.project.manual_steps import descended
from neuropad.engine.project.project import Project
from neuropad.engine.project.provenance import Provenance
from neuropad.engine.reading import read
from neuropad.engine.settings.declarations import Settings
from neuropad.resources import FOLDER


def table_file(lesson: Lesson, name: str) -> Path:
    """A bundled table, or a file in the lesson's own folder. Links cannot lead out of it."""
    if name in EXAMPLES and (bundled := FOLDER / "data" / f"{name}.csv").is_file():
        return bundled
    folder = lesson.path.resolve().parent
    try:
        path = (folder / name).resolve()
        if path.is_relative_to(folder) and path.is_file():
            return path
    except (OSError, RuntimeError, ValueError):  # a name that no file could have
        pass
    raise FileError(f"The table “{name}” is not in the lesson’s own folder. Put it there.")


def _title(name: str) -> str:
    return EXAMPLES[name].title if name in EXAMPLES else Path(name).name


def table_names(lesson: Lesson) -> set[str]:
    """Of the tables that its setups need."""
    setups = [step.setup for step in lesson.script.steps]
    return {name for each in setups for name in (each.table, each.open) if name}


def table_titles(lesson: Lesson) -> set[str]:
    """The name of a project's data whenever it is on one of the lesson's tables."""
    actions = [each for step in lesson.script.steps for each in (step.setup, step.show_me)]
    return {_title(each.table) for each in actions if each.table}


def settings_in(actions: Actions) -> dict[str, object]:
    return {name: None if value == "auto" else value for name, value in actions.settings.items()}


def applied(project: Project, actions: Actions, lesson: Lesson, report: Report = silent) -> Project:
    project = project.tested
    if actions.table:
        project = _on_table(project.settings.changed(**settings_in(actions)), actions, lesson)
    if lesson.script.format == 1 and not project.names_by_id:
        project = replace(project, names_by_id=True)
    _require_columns(project.data.table.columns, actions.ignore + actions.use + actions.targets)
    for name in () if actions.table else actions.targets:
        also = name != actions.targets[0]
        project = project.with_columns(with_role(project, name, Role.TARGET, also))
    for name in actions.ignore:
        project = project.with_columns(with_role(project, name, Role.IGNORED))
    for name in actions.use:
        network = project.network
        if all(f.column != name for f in network.input_features + network.output_features):
            project = operations.with_column(project, name)
    project = project.with_settings(**settings_in(actions))
    if actions.split:
        project = project.with_split(_rule(project.data, actions.split, actions.split_by))
    if actions.hidden is not None:
        project = _built(project, actions)
    project = _rewired(project, actions)
    if actions.restart:
        project = replace(project, draw=0).reset()
    if actions.weights:
        values = {key_named(project.network, name): w for name, w in actions.weights.items()}
        project = project.with_weights(values, original=True)
    if actions.freeze:
        keys = [key_named(project.network, name) for name in actions.freeze]
        project = operations.frozen(project, keys, True)
    return descended(project, actions.descend, report) if actions.descend else project


def _on_table(settings: Settings, actions: Actions, lesson: Lesson) -> Project:
    name = actions.table
    reading = None if name in EXAMPLES else read(table_file(lesson, name))
    table = reading.table if reading else example_table(name)
    task = "regression" if actions.regression else None
    targets = actions.targets or (table.columns[-1],)
    _require_columns(table.columns, targets)
    # The lesson's author has chosen the columns, so even a constant one is an input, as it is.
    columns = [
        column
        if column.name in targets
        else replace(column, role=Role.INPUT, reason="", plain=True)
        for column in suggest_columns(table, targets, task, reading.notations if reading else None)
    ]
    data = Dataset.of(table, columns, settings, _title(name))
    # A lesson that has a table opened means its network to go along.
    opens = any(step.setup.open or step.show_me.open for step in lesson.script.steps)
    return Project(data=data, settings=settings, provenance=Provenance(is_lesson=not opens))


def _rule(data: Dataset, kind: SplitKind, column: str) -> SplitRule:
    _require_columns(data.table.columns, [column] * bool(column))
    named = (column or None, None) if kind == "group" else (None, column or None)
    return choose_split(data.table, data.columns, kind, *named)


def _require_columns(columns: Collection[str], names: Collection[str]) -> None:
    for name in set(names).difference(columns):
        raise TableError(f"The lesson needs a column called “{name}”, and the table has none.")


def _built(project: Project, actions: Actions) -> Project:
    activation = activation_named(actions.activation or Activation.TANH)
    project = replace(project, draw=0).built(
        actions.hidden, activation, filters=filter_shapes(actions.filters)
    )
    network, encoding = project.network, project.data.encoding
    if actions.outputs:
        offered = {feature.detail or feature.column: feature for feature in encoding.outputs}
        for name in set(actions.outputs) - offered.keys():
            raise TableError(f"The lesson needs an output for “{name}”, which is not a class.")
        outputs = [offered[name] for name in dict.fromkeys(actions.outputs)]
        network = project.named(layered(encoding.inputs, actions.hidden or (), outputs, activation))
    return replace(project, network=network, positions=layout.tidy(network)).reset()


def _rewired(project: Project, actions: Actions) -> Project:
    network = project.network
    for old, name in actions.names.items():
        network = network.change([neuron_named(network, old)], name=name)
    for name, activation in actions.activations.items():
        neuron = network[neuron_named(network, name)]
        if neuron.kind is Kind.INPUT:
            raise NetworkError(f"“{name}” is an input, which has no activation.")
        network = network.change([neuron.id], activation=activation_named(activation))
    for names, wanted in ((actions.connect, True), (actions.cut, False)):
        for source, target in [ends_named(network, name) for name in names]:
            if source == BIAS:
                network = network.change([target], has_bias=wanted)
            elif wanted:
                network = network.connect([(source, target)])
            else:
                network = network.remove(connections=[(source, target)])
    return project if network == project.network else project.with_network(network)
