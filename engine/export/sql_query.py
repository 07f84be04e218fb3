"""A query as a chain of steps, in which each value is worked out once and named."""

import re
from collections.abc import Sequence
from itertools import count

from neuropad.engine.export.description import require_within

MAX_COLUMNS = 1_600  # PostgreSQL's limit; SQLite's is 2,000
MAX_STEPS = 180
MAX_SPARK_STEPS = 90  # its analyser gives up after 100 passes, and takes one for each step
# Without it, SQLite and PostgreSQL paste each step into the next, which grows exponentially.
FENCE = "LIMIT 9223372036854775807 OFFSET 0"
PREAMBLE = """\
-- Runs as it is on SQLite 3.35 or later, DuckDB and PostgreSQL 12 or later.
-- For Spark, export it again with the option "spark".
-- A row with a cell that cannot be read gets NULL answers.
-- The LIMIT lines drop no rows: they make the database work each value out only once.
"""
IN_SPARK = {
    "TRIM": "BTRIM",
    "VARCHAR": "STRING",
    "DOUBLE PRECISION": "DOUBLE",
    f"\n  {FENCE}": "",
}


class Query:
    """Named expressions, each in the first step that comes after all that it uses."""

    def __init__(self, spark: bool) -> None:
        self._spark = spark
        self._steps: list[dict[str, str]] = [{}]
        self._names: dict[str, str] = {}  # by expression
        self._step_of: dict[str, int] = {}
        self._last_use: dict[str, int] = {}
        self._numbers = count(1)

    def let(self, expression: str, stem: str = "v") -> str:
        if expression in self._step_of or expression in self._names:
            return self._names.get(expression, expression)
        used = self._used(expression)
        step = 1 + max((self._step_of[name] for name in used), default=-1)
        self._last_use |= {name: max(self._last_use.get(name, 0), step) for name in used}
        name = self._names[expression] = f"{stem}{next(self._numbers)}"
        self._steps += [{} for _ in range(step + 1 - len(self._steps))]
        self._steps[step][name], self._step_of[name] = expression, step
        return name

    def text(self, table: str, results: Sequence[tuple[str, str]]) -> str:
        """`results` are expressions, each with the name of its column."""
        last = len(self._steps)
        limit, where = (MAX_SPARK_STEPS, "Spark") if self._spark else (MAX_STEPS, "SQL")
        require_within(last, limit, "steps", where)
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
        final = ",\n  ".join(f"{each} AS {identifier(name)}" for each, name in results)
        query = f"WITH {steps}\nSELECT\n  {final}\nFROM {source};\n"
        return _for_spark(query) if self._spark else PREAMBLE + query

    def _used(self, expression: str) -> set[str]:
        unquoted = re.sub(r"""'[^']*'|"[^"]*\"""", " ", expression)
        return self._step_of.keys() & re.findall(r"\w+", unquoted)


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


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
    return re.sub("|".join([quoted, "(?<![LR])" + "|".join(IN_SPARK)]), translated, query)
