"""`train`: from a table and a few keywords to a model."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from numbers import Integral
from pathlib import Path
from typing import Any

import pandas as pd

from neuropad.engine.api.drawing import Drawing
from neuropad.engine.api.model import Model
from neuropad.engine.api.row_labels import with_index_as_columns
from neuropad.engine.api.tables import GivenTable, Table, training_table, warn
from neuropad.engine.api.targets import labelled
from neuropad.engine.base.errors import SettingError, TableError, TrainingError
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.convert import match_names
from neuropad.engine.cells.text import quoted
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.derived import derived_column
from neuropad.engine.data.encoding import MAX_CLASSES
from neuropad.engine.data.pixels import Told, find_pixels, told_shape
from neuropad.engine.data.rebuilding import with_inputs_as_targets
from neuropad.engine.data.roles import suggest_columns
from neuropad.engine.data.split import SplitRule
from neuropad.engine.data.split_choice import choose_split, with_subjects_as_labels
from neuropad.engine.network.activation import activation_named
from neuropad.engine.network.filter_shapes import Asked, filter_shapes
from neuropad.engine.project.autoencoder import as_autoencoder
from neuropad.engine.project.problems import data_problem, require_none
from neuropad.engine.project.project import Project
from neuropad.engine.project.refit import refitted
from neuropad.engine.project.train import trained
from neuropad.engine.reading.frames import are_codes
from neuropad.engine.search.adoption import SPOILS
from neuropad.engine.search.search import search
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.storage import is_project_file, project_file

Names = str | Sequence[str]
MOST_LISTED = 30
TASKS = ("classification", "regression")


class DivergedError(TrainingError):
    """Training ran away. `model` holds the last finite weights."""

    def __init__(self, message: str, model: Model) -> None:
        super().__init__(message)
        self.model = model

    def __reduce__(self) -> tuple[type["DivergedError"], tuple[str, Model]]:
        """A pool of processes pickles the errors of its workers."""
        return type(self), (str(self), self.model)


def train(
    table: Table | Model,
    target: Names | Table = (),
    *,
    task: str | None = None,
    ignore: Names = (),
    plain: Names = (),
    derive: Names = (),
    row_weights: str | None = None,
    image: tuple[int, int] | int | str | bool | None = None,
    split: str | None = None,
    group: str | None = None,
    time: str | None = None,
    network: Drawing | None = None,
    filters: Asked = None,
    hidden: int | Sequence[int] | None = None,
    activation: str | None = None,
    skip: bool = False,
    autoencoder: bool = False,
    auto: bool = False,
    report: Report = silent,
    **settings: Any,
) -> Model:
    """Train a network to predict `target`. What is left out is chosen from the training rows.

    `target` is a column's name, a list of names, or a value for each row.
    Given a model or a project file in place of a table, train its network further.
    docs/api.md lists the keywords and settings.
    """
    shapes = filter_shapes(filters)
    shaped = hidden is not None or activation is not None or skip or shapes
    if shapes and auto:
        raise SettingError("The search tries no filter layers. Give filters or auto, not both.")
    if network and (shaped or auto):
        raise SettingError("A drawn network takes no filters, hidden, activation, skip or auto.")
    if autoencoder and (network or auto):
        raise SettingError("An autoencoder takes its shape from “hidden”, not network or auto.")
    if isinstance(table, str | Path) and is_project_file(table):
        table = Model(project_file.load(table))
    if isinstance(table, Model):
        if network or any(map(_listed, (target, task, ignore, plain, derive, row_weights, image))):
            raise SettingError("A project has its columns chosen. Change them in the window.")
        project = as_autoencoder(table.project) if autoencoder else table.project.tested
        project = project.with_settings(**settings)
        if split or group or time:
            rule = _rule(project.data.table, project.data.columns, split, group, time)
            is_same = replace(rule, reason="") == replace(project.data.rule, reason="")
            project = project if is_same else project.with_split(rule)
    else:
        whole = labelled(table, target)
        indexed, labels = with_index_as_columns(whole.table)
        given, task = training_table(indexed), task or whole.task
        targets = _listed(whole.targets) or (network.targets if network else [])
        ignored = _listed(ignore) + [name for name in labels if name not in targets]
        if not (targets or autoencoder):
            listing = quoted(given.frame.columns, MOST_LISTED)
            raise TableError(f"Name the target, the column to predict. The columns are {listing}.")
        columns = _columns(
            given, targets, task, ignored, _listed(derive), _listed(row_weights), told_shape(image)
        )
        columns = with_inputs_as_targets(columns) if autoencoder else columns
        as_is = {_column_called(name, given.frame) for name in _listed(plain)}
        columns = [replace(each, plain=each.name in as_is) for each in columns]
        columns = network.columns(given.frame, columns) if network else columns
        chosen, frame = Settings().changed(**settings), _with_classes_as_given(given, columns)
        rule = _rule(frame, columns, split, group, time)
        columns = columns if network else with_subjects_as_labels(columns, rule)
        data = Dataset.of(frame, columns, chosen, given.name, rule)
        project = Project(data=replace(data, origin=given.origin), settings=chosen)
    require_none(data_problem(project))

    function = None if activation is None else activation_named(activation)
    if network:
        project = network.onto(project)
    elif not auto and (shaped or not project.network.neurons):
        project = project.built(_sizes(hidden), function, skip, shapes)
    if auto:
        model = Model(
            search(project, report, hidden=_sizes(hidden), activation=function, skip=skip)
        )
    elif project.run.is_final and not settings:
        warn(f"This model is left as it is. {SPOILS} Give “epochs” to train it all the same.")
        model = Model(project)
    else:
        if project.run.is_final:
            warn(f"{SPOILS} Compare its scores with those that it had.")
        model = Model(refitted(trained(_further(project, settings.get("epochs")), report), report))
    if divergence := model.project.run.divergence:
        raise DivergedError(divergence, model)
    return model


def _rule(
    table: pd.DataFrame, columns: Sequence[Column], split: str | None, *names: str | None
) -> SplitRule:
    group, time = (None if n is None else _column_called(_listed(n)[0], table) for n in names)
    return choose_split(table, columns, split, group, time)


def _further(project: Project, epochs: int | None) -> Project:
    """Set to run `epochs` more. The setting itself is a limit that counts from the start."""
    return project.with_settings(epochs=project.run.epoch + epochs) if epochs else project


def _with_classes_as_given(given: GivenTable, columns: Sequence[Column]) -> pd.DataFrame:
    """Classes that were given as text stay text, though they read as numbers."""
    frame = given.frame.copy(deep=False)
    for column in columns:
        is_class = column.role is Role.TARGET and column.kind is ColumnKind.CATEGORY
        if is_class and column.name in given.texts and frame[column.name].dtype.kind != "O":
            frame[column.name] = given.texts[column.name].copy()
    return frame


def _listed(names: object) -> list[str]:
    if isinstance(names, pd.Series | pd.DataFrame):
        raise TableError("Give a column by its name, not its values, and keep it in the table.")
    if isinstance(names, Iterable) and not isinstance(names, str):
        return [str(name) for name in names]
    return [] if names is None else [str(names)]


def _sizes(hidden: int | Sequence[int] | None) -> list[int] | None:
    if hidden is None:
        return None
    sizes = list(hidden) if isinstance(hidden, Iterable) else [hidden]
    if not all(isinstance(size, Integral) and size > 0 for size in sizes):
        raise SettingError(f"“hidden” is a list of layer sizes, such as [8, 4], not {hidden!r}.")
    return sizes


def _columns(
    given: GivenTable,
    targets: list[str],
    task: str | None,
    ignore: list[str],
    derive: list[str],
    row_weights: list[str],
    image: Told,
) -> list[Column]:
    table = given.frame
    targets = [_column_called(name, table) for name in targets]
    roles = {_column_called(name, table): Role.IGNORED for name in ignore}
    roles |= {_column_called(name, table): Role.WEIGHT for name in row_weights}
    for name in roles.keys() & targets:
        raise TableError(f"“{name}” is the target, so it can have no other role.")
    if task not in (None, *TASKS):
        raise SettingError(f"“task” is {' or '.join(TASKS)}, not {task!r}.")
    if len(targets) == 1 and targets[0] in given.texts:
        task = task or (TASKS[0] if are_codes(given.texts[targets[0]], MAX_CLASSES) else None)
    pixels = find_pixels(table, image, {*targets, *roles})
    columns = [
        replace(column, role=roles[column.name], reason="") if column.name in roles else column
        for column in suggest_columns(table, targets, task, given.notations, pixels)
    ]
    asked = iter(
        sorted((c for c in columns if c.name in targets), key=lambda c: targets.index(c.name))
    )
    columns = [next(asked) if column.name in targets else column for column in columns]
    for text in derive:
        columns.append(derived_column(text, columns))
    return columns


def _column_called(name: str, table: pd.DataFrame) -> str:
    for found in match_names(table.columns, [name]):
        return found
    close = get_close_matches(name, table.columns, n=1)
    listing = f"The columns are {quoted(table.columns, MOST_LISTED)}."
    hint = f"Did you mean “{close[0]}”?" if close else listing
    raise TableError(f"The table has no column “{name}”. {hint}")
