"""A table on its way into a project: as it was read, with the user's choices so far."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from neuropad.engine.base.errors import NeuropadError, TableError
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.data import formula
from neuropad.engine.data.cautions import cautions
from neuropad.engine.data.derived import formula_sources
from neuropad.engine.data.pixels import find_pixels, told_shape
from neuropad.engine.data.roles import likely_target, suggest_columns
from neuropad.engine.data.split import SplitKind, SplitRule
from neuropad.engine.data.split_choice import choose_split, with_subjects_as_labels
from neuropad.engine.reading import Note, Reading, ReadOptions


@dataclass(frozen=True)
class Choices:
    options: ReadOptions = field(default_factory=ReadOptions)
    target: str = ""  # if the table has no such column, a likely one is taken
    roles: Mapping[str, Role] = field(default_factory=dict)
    split: SplitKind | None = None  # what is left open of these three is found from the cells
    group: str | None = None
    time: str | None = None
    image: str = ""  # a picture's size as it was typed; left empty, pixels are recognised

    def with_options(self, **changes: object) -> "Choices":
        """Another sheet or header has other columns, so the kinds set for these are dropped."""
        if changes.keys() & {"sheet", "header", "separator", "encoding"}:
            changes["kinds"] = {}
        return replace(self, options=replace(self.options, **changes))  # type: ignore[arg-type]

    def with_split(self, kind: SplitKind, column: str | None = None) -> "Choices":
        named = {"group": None, "time": None} | ({} if kind == "random" else {kind: column})
        return replace(self, split=kind, group=named["group"], time=named["time"])

    def with_kind(self, name: str, kind: ColumnKind) -> "Choices":
        return self.with_options(kinds={**self.options.kinds, name: kind})

    def with_role(self, name: str, role: Role) -> "Choices":
        roles = {
            other: each
            for other, each in self.roles.items()
            if other != name and not (each is role is Role.WEIGHT)
        }
        if role is Role.TARGET:
            return replace(self, target=name, roles=roles)
        return replace(self, roles={**roles, name: role})


@dataclass(frozen=True, eq=False)
class Draft:
    reading: Reading
    choices: Choices
    columns: tuple[Column, ...]
    notes: tuple[Note, ...]  # what deserves a look comes first
    rule: SplitRule

    @classmethod
    def of(cls, reading: Reading, choices: Choices) -> "Draft":
        table, kinds = reading.table, choices.options.kinds
        target = (
            choices.target
            if choices.target in table.columns
            else likely_target(table, reading.notations)
        )
        task = "regression" if kinds.get(target) is ColumnKind.NUMBER else None
        columns, doubts = [], []
        others = {target, *(name for name, role in choices.roles.items() if role is not Role.INPUT)}
        try:
            pixels = find_pixels(table, told_shape(choices.image or None), others)
        except NeuropadError as error:
            pixels, doubts = {}, [str(error)]
        for column in suggest_columns(table, [target], task, reading.notations, pixels):
            role = (
                column.role
                if column.name == target
                else choices.roles.get(column.name, column.role)
            )
            reason = column.reason if role is column.role else "You chose this."
            kind = kinds.get(column.name, column.kind)
            columns.append(replace(column, kind=kind, role=role, reason=reason))
        if {choices.group, choices.time} - {None, "", *table.columns.drop(target)}:
            choices = replace(choices, group=None, time=None)  # it has gone, or is the target now
        try:
            rule = choose_split(table, columns, choices.split, choices.group, choices.time)
        except TableError as error:
            rule, doubts = choose_split(table, columns), [*doubts, str(error)]
        if rule.group not in kinds:
            columns = with_subjects_as_labels(columns, rule)
        warnings = [Note(text, doubt=True) for text in (*doubts, *cautions(table, columns))]
        notes = sorted([*warnings, *reading.notes], key=lambda note: not note.doubt)
        return cls(reading, replace(choices, target=target), tuple(columns), tuple(notes), rule)

    def with_formulas_of(self, earlier: Sequence[Column]) -> tuple[Column, ...]:
        """Its columns, and the derived inputs of an earlier table that still make sense."""
        numbers = set(formula_sources(self.columns))
        return self.columns + tuple(
            column
            for column in earlier
            if column.kind is ColumnKind.FORMULA
            and column.name not in self.reading.table.columns
            and numbers.issuperset(formula.parse(column.name).columns)
        )
