"""The .sql export: one SELECT, in which each value is worked out once and named."""

import re
from collections.abc import Sequence
from itertools import count

from neuropad.engine.base.errors import FileError
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.export.categories import UNSEEN, by_code, code_of, codes
from neuropad.engine.export.description import (
    Description,
    Input,
    Source,
    Step,
    describe,
    require_within,
)
from neuropad.engine.export.formats import Options
from neuropad.engine.export.spellings import DATE_PARTS, SPELLINGS
from neuropad.engine.network.activation import Activation
from neuropad.engine.project.project import Project

MAX_COLUMNS = 1_600  # PostgreSQL's limit; SQLite's is 2,000
MAX_STEPS = 150
MAX_CONNECTIONS = 200_000
LONGEST_SUM = 50  # longer ones are bracketed, as parsers limit an expression's depth
# Without it, SQLite and PostgreSQL paste each step into the next, which grows exponentially.
FENCE = "LIMIT 9223372036854775807 OFFSET 0"
PREAMBLE = """\
-- Runs as it is on SQLite 3.35 or later, DuckDB and PostgreSQL 12 or later.
-- For Spark, export it again with the option "spark".
-- The LIMIT lines drop no rows: they make the database work each value out only once.
"""
IN_SPARK = {"TRIM": "BTRIM", "VARCHAR": "STRING", "DOUBLE PRECISION": "DOUBLE", f"\n  {FENCE}": ""}


class _Query:
    """Named expressions, each in the first step that comes after all that it uses."""

    def __init__(self) -> None:
        self._steps: list[dict[str, str]] = [{}]
        self._step_of: dict[str, int] = {}
        self._last_use: dict[str, int] = {}
        self._numbers = count(1)
        self.strays: list[str] = []  # each is true where a cell cannot be read with certainty

    def let(self, expression: str, stem: str = "v") -> str:
        if expression in self._step_of:
            return expression
        used = self._used(expression)
        step = 1 + max((self._step_of[name] for name in used), default=-1)
        self._last_use |= {name: max(self._last_use.get(name, 0), step) for name in used}
        name = f"{stem}{next(self._numbers)}"
        self._steps += [{} for _ in range(step + 1 - len(self._steps))]
        self._steps[step][name], self._step_of[name] = expression, step
        return name

    def apply(self, function: str, *arguments: str) -> str:
        """An argument that is needed twice gets a name first."""
        form = SPELLINGS[function].sql
        once = all(form.count(f"{{{place}}}") == 1 for place in range(len(arguments)))
        return form.format(*(f"({each})" if once else self.let(each) for each in arguments))

    def text(self, table: str, results: Sequence[tuple[str, str]]) -> str:
        last = len(self._steps)
        require_within(last, MAX_STEPS, "steps", "SQL")
        self._last_use |= {name: last for each, _ in results for name in self._used(each)}
        source, parts, alive = f"{table} AS t", [], list[str]()
        for step, named in enumerate(self._steps):
            alive = [name for name in alive if self._last_use.get(name, 0) > step]
            require_within(len(alive) + len(named), MAX_COLUMNS, "columns in one step", "SQL")
            lines = [", ".join(alive)] * bool(alive) + [f"{e} AS {n}" for n, e in named.items()]
            selected = ",\n    ".join(lines)
            parts.append(
                f"neuropad_{step + 1} AS (\n  SELECT\n    {selected}\n  FROM {source}\n  {FENCE}\n)"
            )
            source, alive = f"neuropad_{step + 1}", [*alive, *named]
        steps = ",\n".join(parts)
        final = ",\n  ".join(f"{each} AS {_identifier(name)}" for each, name in results)
        return f"WITH {steps}\nSELECT\n  {final}\nFROM {source};\n"

    def _used(self, expression: str) -> set[str]:
        unquoted = re.sub(r"""'[^']*'|"[^"]*\"""", " ", expression)
        return {word for word in re.findall(r"\w+", unquoted) if word in self._step_of}


def write(project: Project, options: Options) -> bytes:
    model, query = describe(project), _Query()
    connections = sum(len(unit.weights) for unit in model.neurons)
    require_within(connections, MAX_CONNECTIONS, "connections", "SQL")
    returned = list(dict.fromkeys([*options.keep, *(each.name for each in model.sources)]))
    _require_distinct(returned)
    cells = {name: query.let(f"t.{_identifier(name)}", "column") for name in returned}
    columns = {column.name: column for column in model.sources}
    read = {name: _read(query, model, column, cells[name]) for name, column in columns.items()}

    values = {
        each.name: query.let(_input(query, each, columns, read), "input") for each in model.inputs
    }
    for unit in model.neurons:
        terms = [f"{_number(weight)} * {values[name]}" for name, weight in unit.weights.items()]
        total = _sum([_number(unit.bias or 0.0), *terms])
        plain = unit.activation in (Activation.LINEAR, Activation.SOFTMAX)
        value = total if plain else query.apply(unit.activation, total)
        values[unit.name] = query.let(value, "neuron")

    answers = _answers(query, model, [values[each.neuron] for each in model.outputs])
    if query.strays:
        strays = query.let(_sum([f"CASE WHEN {each} THEN 1 ELSE 0 END" for each in query.strays]))
        answers = [f"CASE WHEN {strays} = 0 THEN {each} END" for each in answers]
    results = [(cells[name], name) for name in returned]
    results += zip(answers, model.answers, strict=True)
    table = ".".join(map(_identifier, options.table.split(".")))
    text = query.text(table, results)
    text = f"-- {model.about}\n" + (_for_spark(text) if options.spark else PREAMBLE + text)
    if "\0" in text:
        raise FileError("A name holds a null character, which SQL cannot. Rename it in the table.")
    return text.encode()


def _for_spark(query: str) -> str:
    """Spark has its own type names and quoting, and needs no fences."""

    def translated(found: re.Match[str]) -> str:
        if found["text"] is not None:
            escapes = {ord(each): f"\\u{ord(each):04x}" for each in "\\'$"}
            return "'" + found["text"].replace("''", "'").translate(escapes) + "'"
        if found["name"] is not None:
            return "`" + found["name"].replace('""', '"').replace("`", "``") + "`"
        return IN_SPARK[found[0]]

    quoted = r"""'(?P<text>(?:[^']|'')*)'|"(?P<name>(?:[^"]|"")*)\""""
    return re.sub("|".join([quoted, *IN_SPARK]), translated, query)


def _read(query: _Query, model: Description, column: Source, cell: str) -> str:
    """A category's code, a number, or a date as text. NULL where there is no number or date."""
    text = query.let(f"COALESCE(TRIM(CAST({cell} AS VARCHAR)), '')", "text")
    if column.kind is ColumnKind.CATEGORY:
        exact, loose = codes(model, column)
        for word, digit in (("true", "1"), ("false", "0")):  # as SQLite stores them
            if word in loose:
                loose.setdefault(digit, loose[word])
        cases = [
            f"\n      WHEN {subject} IN ({', '.join(map(_literal, texts))}) THEN {code}"
            for subject, spelled in ((text, exact), (f"LOWER({text})", loose))
            for code, texts in by_code(spelled).items()
        ]
        return query.let(f"CASE{''.join(cases)}\n      ELSE {UNSEEN} END", "category")
    if column.kind is ColumnKind.DATE:
        markers = "".join(f" AND {text} <> {_literal(each)}" for each in column.missing)
        return query.let(f"CASE WHEN {text} LIKE '____-__-__%'{markers} THEN {text} END", "date")
    return _number_in(query, column, cell, text)


def _number_in(query: _Query, column: Source, cell: str, text: str) -> str:
    """Text is read in the training file's notation. SQLite would cast "?" to 0, "1:30" to 1."""
    plain = text
    if column.unit:
        suffix = "e-2" if column.unit == "%" else ""
        plain = f"REPLACE(REPLACE({text}, ' ', ''), {_literal(column.unit)}, '{suffix}')"
    if column.decimal == ",":
        pointed = f"REPLACE(REPLACE({plain}, '.', ''), ',', '.')"
        plain = f"CASE WHEN {text} LIKE '%,%' THEN {pointed} ELSE {plain} END"
    elif column.decimal:
        plain = f"REPLACE({plain}, ',', '')"
    plain = query.let(plain, "text")
    rewritten = f"WHEN {plain} <> {text} THEN {_double(plain)} " * (plain != text)
    bare = f"TRIM({plain}, '()$% ')"
    no_digits = f"TRIM({bare}, '0123456789') = {bare}"
    unsigned = f"REPLACE(REPLACE('e' || LOWER({plain}), 'e-', ''), 'e+', '')"
    is_odd = f"TRIM({unsigned}, '0123456789.e') <> '' OR {plain} LIKE '%.%.%'"
    form = query.let(f"CASE WHEN {no_digits} THEN 0 WHEN {is_odd} THEN 2 ELSE 1 END", "form")
    query.strays.append(f"{form} = 2")
    number = f"CASE WHEN {form} <> 1 THEN NULL {rewritten}ELSE {_double(cell)} END"
    for marker in column.missing_numbers:
        number = f"NULLIF({number}, {_number(marker)})"
    return query.let(number, "number")


def _input(query: _Query, neuron: Input, columns: dict[str, Source], read: dict[str, str]) -> str:
    if neuron.categories:
        code = code_of(columns[neuron.column], neuron)
        return f"CASE WHEN {read[neuron.column]} = {code} THEN 1e0 ELSE 0e0 END"
    if neuron.formula is not None:
        number = _formula(query, neuron.formula, read)
    elif neuron.part == "weekday":
        number = _weekday(query, read[neuron.column])
    elif neuron.part:
        number = _double(DATE_PARTS[neuron.part].sql.format(read[neuron.column]))
    else:
        number = read[neuron.column]
    filled = f"COALESCE({number}, {_number(neuron.fill)})"
    return f"({filled} - {_number(neuron.centre)}) / {_number(neuron.scale)}"


def _formula(query: _Query, step: float | str | Step, read: dict[str, str]) -> str:
    if not isinstance(step, Step):
        return read[step] if isinstance(step, str) else _double(_number(step))
    value = query.let(query.apply(step.apply, *(_formula(query, part, read) for part in step.to)))
    return f"CASE WHEN ABS({value}) < 1.797e308 THEN {value} END"


def _weekday(query: _Query, date: str) -> str:
    """Zeller's congruence, since no two databases share a date function."""
    year, month, day = (
        query.let(DATE_PARTS[part].sql.format(date)) for part in ("year", "month", "day")
    )
    y = query.let(f"CASE WHEN {month} < 3 THEN {year} - 1 ELSE {year} END")
    m = f"CASE WHEN {month} < 3 THEN {month} + 13 ELSE {month} + 1 END"
    leaps = f"FLOOR({y} / 4e0) - FLOOR({y} / 100e0) + FLOOR({y} / 400e0)"
    return _double(f"CAST({day} + FLOOR(13 * {m} / 5e0) + {y} + {leaps} + 5 AS INTEGER) % 7")


def _answers(query: _Query, model: Description, ends: list[str]) -> list[str]:
    if not model.classes:
        return [
            f"{end} * {_number(each.scale)} + {_number(each.centre)}"
            for end, each in zip(ends, model.outputs, strict=True)
        ]
    if len(ends) == 1:
        own = _double(ends[0])
        chances = [own if name == model.positive else f"1 - {own}" for name in model.classes]
    else:
        top = _largest(query, ends)
        powers = [query.let(query.apply("exp", f"{end} - {top}")) for end in ends]
        total = query.let(_sum(powers))
        chances = [f"{power} / {total}" for power in powers]
    names = list(map(_literal, model.classes))
    if model.positive is not None:
        place = model.classes.index(model.positive)
        cases = f"WHEN {chances[place]} >= {_number(model.cutoff)} THEN {names[place]}"
        return [f"CASE {cases} ELSE {names[1 - place]} END", *chances]
    cases = " ".join(f"WHEN {end} THEN {name}" for end, name in zip(ends, names, strict=True))
    return [f"CASE {top} {cases} END", *chances]


def _largest(query: _Query, names: list[str]) -> str:
    """By rounds of pairs: SQLite has no GREATEST."""
    while len(names) > 1:
        pairs = zip(names[::2], names[1::2], strict=False)
        winners = [query.let(f"CASE WHEN {a} >= {b} THEN {a} ELSE {b} END") for a, b in pairs]
        names = winners + names[2 * len(winners) :]
    return names[0]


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


def _double(expression: str) -> str:
    return f"CAST({expression} AS DOUBLE PRECISION)"


def _number(value: float) -> str:
    """With an exponent, or DuckDB would take it for a fixed-point decimal."""
    text = repr(value)
    return text if "e" in text else f"{text}e0"


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
