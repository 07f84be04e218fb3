"""The options that several commands share, and how they are read."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from neuropad.engine.base.errors import SettingError
from neuropad.engine.settings.declarations import DECLARATIONS

if TYPE_CHECKING:
    from neuropad.engine.api.model import Model


class FilePath(click.Path):
    """Windows' shells leave ~ to the program."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        is_at_home = Path(value).parts[:1] == ("~",)
        return super().convert(Path(value).expanduser() if is_at_home else value, param, ctx)


Command = Callable[..., None]
FILE = FilePath(path_type=Path)

as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
READING = {
    "sheet": click.option("--sheet", help="The workbook's sheet to read."),
    "header": click.option("--header", type=int, help="The row that holds the names; 0 for none."),
    "encoding": click.option("--encoding", help="The text's encoding, such as cp1251."),
    "separator": click.option("--separator", help="The character between cells."),
    "decimal": click.option("--decimal", help="The decimal mark: . or ,"),
    "day_first": click.option(
        "--day-first/--month-first", default=None, help="The order in dates."
    ),
    "missing": click.option("--missing", multiple=True, help="A cell that means no value."),
    "kinds": click.option(
        "--kind", "kinds", multiple=True, metavar="COLUMN=KIND", help="number, category or date."
    ),
}
ANSWERING = {
    "miss": click.option("--miss", type=float, help="What a miss costs; sets the cut-off."),
    "false_alarm": click.option("--false-alarm", type=float, help="What a false alarm costs."),
    "positive": click.option("--positive", help="The class that can be missed, if not the second."),
    "level": click.option("--level", type=float, help="The share that ranges hold, if not 0.9."),
}


def reading_options(command: Command) -> Command:
    for option in reversed(READING.values()):
        command = option(command)
    return command


def answer_options(command: Command) -> Command:
    for option in reversed(ANSWERING.values()):
        command = option(command)
    return command


def setting_options(command: Command) -> Command:
    for name, declared in reversed(list(DECLARATIONS.items())):
        flag = name.replace("_", "-")
        spelling = f"--{flag}/--no-{flag}" if declared.type is bool else f"--{flag}"
        kind = click.Choice(list(declared.choices)) if declared.choices else declared.type
        command = click.option(spelling, type=kind, default=None, help=declared.help)(command)
    return command


def given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, ())}


def take_reading(options: dict[str, Any]) -> dict[str, Any]:
    reading = given({name: options.pop(name) for name in READING})
    if "kinds" in reading:
        reading["kinds"] = dict(each.rpartition("=")[::2] for each in reading["kinds"])
    return reading


def take_answering(options: dict[str, Any]) -> Callable[["Model"], "Model"]:
    """What gives a model the costs and the level that were asked for."""
    costs = given({name: options.pop(name) for name in ANSWERING})
    level = costs.pop("level", None)
    if costs and not {"miss", "false_alarm"} <= costs.keys():
        raise SettingError("Give both costs, such as --miss 5 --false-alarm 1.")

    def change(model: "Model") -> "Model":
        model = model.with_costs(**costs) if costs else model
        return model if level is None else model.with_level(level)

    return change
