"""The .sql export: one SELECT that reads raw cells, runs the network and names its answers."""

from collections import defaultdict

from neuropad.engine.base.errors import FileError
from neuropad.engine.export.cells import NUMBER, cell_reading
from neuropad.engine.export.definition import SUM, define
from neuropad.engine.export.description import Description, require_within
from neuropad.engine.export.formats import Options
from neuropad.engine.export.sql_cells import cell_of
from neuropad.engine.export.sql_printer import SqlPrinter, literal
from neuropad.engine.export.sql_query import Query, identifier
from neuropad.engine.expressions.tree import MISSING, F, call
from neuropad.engine.network.activation import Activation
from neuropad.engine.project.project import Project

MAX_CONNECTIONS = 200_000
LONGEST_SUM = 50  # longer ones are bracketed, as parsers limit an expression's depth


def write(project: Project, options: Options) -> bytes:
    definition, query = define(project), Query(options.spark)
    model, printer = definition.model, SqlPrinter(query.let, options.spark)
    connections = sum(len(unit.weights) for unit in model.neurons)
    require_within(connections, MAX_CONNECTIONS, "connections", "SQL")
    returned = list(dict.fromkeys([*options.keep, *(each.name for each in definition.columns)]))
    _require_distinct(returned)
    cells = {name: query.let(f"t.{identifier(name)}", "column") for name in returned}

    columns, flags = {}, defaultdict[str, list[str]](list)
    for column, coding in definition.columns.items():
        cell = cell_of(query, cells[column.name], coding.column, column.read_as, project.data.table)
        reading = cell_reading(coding, column.read_as, NUMBER if NUMBER in cell else MISSING)
        value, *flag = printer.print_all(reading.parts, cell)
        columns[column] = query.let(value, column.read_as)
        flags[column.read_as] += flag
    inputs = [query.let(each, "input") for each in printer.print_all(definition.inputs, columns)]
    ends = _network(query, printer, model, inputs)
    neurons = dict(zip(model.input_variables + definition.outputs, inputs + ends, strict=True))
    answers = printer.print_all([each.definition for each in definition.answers], neurons | columns)
    # Each kind is counted apart, so that the steps for dates need not carry the numbers' texts.
    if counts := [query.let(_sum(each), "unreadable") for each in flags.values() if each]:
        answers = [f"CASE WHEN {_sum(counts)} = 0 THEN {each} END" for each in answers]

    results = [(cells[name], name) for name in returned]
    results += zip(answers, model.answers, strict=True)
    table = ".".join(map(identifier, options.table.split(".")))
    text = f"-- {model.about}\n{query.text(table, results)}"
    if "\0" in text:
        raise FileError("A name holds a null character, which SQL cannot. Rename it in the table.")
    return text.encode()


def _network(query: Query, printer: SqlPrinter, model: Description, inputs: list[str]) -> list[str]:
    """The names of the outputs' values."""
    values = {each.name: name for each, name in zip(model.inputs, inputs, strict=True)}
    for unit in model.neurons:
        terms = [f"{literal(weight)} * {values[name]}" for name, weight in unit.weights.items()]
        total = _sum([literal(unit.bias or 0.0), *terms])
        (value,) = printer.print_all([unit.activation.facts.formula(SUM)], {SUM: total})
        values[unit.name] = query.let(value, "neuron")
    ends = [values[each.neuron] for each in model.outputs]
    if model.neurons[-1].activation is not Activation.SOFTMAX:
        return ends
    top, power = printer.largest(ends), call(F.EXP, SUM)
    shifted = (f"{end} - {top}" for end in ends)
    powers = [query.let(printer.print_all([power], {SUM: each})[0], "power") for each in shifted]
    total = query.let(_sum(powers), "total")
    return [query.let(f"{each} / {total}", "probability") for each in powers]


def _sum(terms: list[str]) -> str:
    if len(terms) > LONGEST_SUM:
        starts = range(0, len(terms), LONGEST_SUM)
        return _sum([f"({_sum(terms[start : start + LONGEST_SUM])})" for start in starts])
    lines = (" + ".join(terms[start : start + 3]) for start in range(0, len(terms), 3))
    return "\n      + ".join(lines)


def _require_distinct(names: list[str]) -> None:
    seen: dict[bytes, str] = {}
    for name in names:
        if (other := seen.setdefault(name.encode().lower(), name)) != name:
            raise FileError(
                f"SQL cannot tell the columns “{other}” and “{name}” apart, as it ignores case. "
                "Rename one of them in the table."
            )
