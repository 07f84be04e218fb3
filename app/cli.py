"""The command line. Each command imports what it needs, so that `--help` is instant."""

import atexit
import gc
import io
import sys
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from neuropad.engine.base.errors import NeuropadError, SettingError
from neuropad.engine.network.activation import HIDDEN_ACTIVATIONS
from neuropad.options import (
    FILE,
    FilePath,
    answer_options,
    as_json,
    given,
    reading_options,
    setting_options,
    take_answering,
    take_reading,
)
from neuropad.terminal import progress, say, say_json, say_table

if TYPE_CHECKING:
    from neuropad.engine.project.check import Check


BAD_INPUT, INTERRUPTED = 2, 130


class Commands(click.Group):
    """With no command named, the arguments are the window's."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or args[0] not in (*self.commands, "--help", "-h", "--version"):
            args = ["open", *args]
        return super().parse_args(ctx, args)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="neuropad")
def neuropad() -> None:
    """Draw a neural network, train it on your own table and watch it learn.

    With no command, `neuropad [FILE] [--example NAME]` opens the window.
    """


@neuropad.command("open")
@click.argument("file", type=FILE, required=False)
@click.option(
    "--example", metavar="NAME", help="Built-in data, such as iris, xor, rings or spiral."
)
def open_window(file: Path | None, example: str | None) -> None:
    """Open the window on a project, a table or an example."""
    from neuropad.gui.shell.display import require_display

    if file and not file.exists():
        raise NeuropadError(f"There is no file or command “{file}”. See “neuropad --help”.")
    gc.disable()  # it would only slow the imports; the window collects on a timer of its own
    require_display()
    from neuropad.gui.shell.launch import launch

    sys.exit(launch(file, example))


@neuropad.command()
@click.argument("table", type=FILE)
@as_json
@reading_options
def inspect(table: Path, as_json: bool, **options: Any) -> None:
    """Show how each column of TABLE is read."""
    from neuropad.engine.api.summaries import describe_table
    from neuropad.engine.api.tables import read_options
    from neuropad.engine.reading import read

    with progress("Reading") as report:
        found = describe_table(read(table, read_options(**take_reading(options)), report))
    if as_json:
        say_json(asdict(found))
        return
    say(f"{found.rows:,} rows, {len(found.columns):,} columns")
    say_table(
        ("column", "kind", "missing", "values", "use"),
        ((c.name, c.kind, f"{c.missing:,}", c.words, c.use) for c in found.columns),
    )
    for note in found.notes:
        say(note)


@neuropad.command()
@click.argument("source", type=FILE, metavar="TABLE_OR_PROJECT")
@click.option("-o", "--output", type=FILE, required=True, help="The .neuropad file to write.")
@click.option("--target", multiple=True, help="The column to predict. Repeat for several numbers.")
@click.option("--task", type=click.Choice(["classification", "regression"]))
@click.option("--ignore", multiple=True, help="A column to leave out. Repeat for several.")
@click.option("--plain", multiple=True, help="A column to read as it is. Repeat for several.")
@click.option("--derive", multiple=True, help="A derived input, such as x^2 or log(x).")
@click.option("--row-weights", help="The column that says how much each row counts.")
@click.option("--image", metavar="ROWSxCOLUMNS", help="The size of a picture, or none.")
@click.option(
    "--split",
    type=click.Choice(["random", "group", "time"]),
    help="Test on rows like these, new subjects or later dates. Left out, it follows the table.",
)
@click.option("--group", metavar="COLUMN", help="The column that names each row's subject.")
@click.option("--time", metavar="COLUMN", help="The column that says when each row happened.")
@click.option("--filters", help="Filters in each layer on a picture: 8,16, or COUNT:SIZE:STRIDE.")
@click.option("--hidden", help="The hidden layers' sizes, such as 8,4; 0 for none.")
@click.option("--activation", type=click.Choice([each.value for each in HIDDEN_ACTIVATIONS]))
@click.option("--skip", is_flag=True, help="Also connect the inputs straight to the outputs.")
@click.option("--autoencoder", is_flag=True, help="Use the inputs as the targets.")
@click.option("--auto", is_flag=True, help="Search for a good network by cross-validation.")
@as_json
@answer_options
@setting_options
@reading_options
def train(source: Path, output: Path, hidden: str | None, as_json: bool, **options: Any) -> None:
    """Train on a table, or train the network of a project further."""
    from neuropad.engine.api.model import require_project_name
    from neuropad.engine.api.summaries import describe_training
    from neuropad.engine.api.tables import read_table
    from neuropad.engine.api.train import train as train_model
    from neuropad.engine.base.atomic import require_folder, require_other_file
    from neuropad.engine.storage import is_project_file

    reading, answering = take_reading(options), take_answering(options)
    if not is_project_file(source):
        require_other_file(output, source)
    require_project_name(output)
    require_folder(output)
    with progress("Reading") as report:
        table = source if is_project_file(source) else read_table(source, **reading)
        model = train_model(table, hidden=_sizes(hidden), report=report, **given(options))
        model = answering(model)
        found = describe_training(model.project, report)
        model.save(output)
    if as_json:
        say_json(asdict(found))
    else:
        say("\n".join([*found.lines(), f"Saved {output}"]))


def _sizes(hidden: str | None) -> list[int] | None:
    if hidden is None:
        return None
    try:
        return [] if hidden.strip() in ("", "0", "none", "[]") else [*map(int, hidden.split(","))]
    except ValueError:
        raise SettingError(f"--hidden takes sizes such as 8,4, not “{hidden}”.") from None


@neuropad.command()
@click.argument("model", type=FILE)
@click.argument("table", type=FILE)
@click.option("-o", "--output", type=FILE, required=True, help="A .csv, .tsv or .xlsx to write.")
@click.option("--reasons", default=0, metavar="COUNT", help="Add so many top reasons to each row.")
@answer_options
@reading_options
def predict(model: Path, table: Path, output: Path, reasons: int, **options: Any) -> None:
    """Write TABLE again with MODEL's predictions beside its rows."""
    from neuropad.engine.api.model import load
    from neuropad.engine.api.tables import read_options
    from neuropad.engine.evaluation.checking import check_of_new_rows
    from neuropad.engine.scoring.score_file import score_file

    reading = read_options(**take_reading(options))
    with progress("Reading") as report:
        project = take_answering(options)(load(model)).project
        scored = score_file(project, table, output, reading, report, reasons)
        found = check_of_new_rows(project, scored.table, report)
    say("\n".join(scored.headlines() + scored.details()))
    if found:
        _say_check(found)


@neuropad.command()
@click.argument("model", type=FILE)
@click.argument("table", type=FILE)
@as_json
@answer_options
@reading_options
def check(model: Path, table: Path, as_json: bool, **options: Any) -> None:
    """Compare MODEL's test score with its score on TABLE, which holds the true answers."""
    from neuropad.engine.api.model import load
    from neuropad.engine.api.tables import read_options
    from neuropad.engine.api.upkeep import checked_reading
    from neuropad.engine.reading import read

    with progress("Reading") as report:
        project = take_answering(options)(load(model)).project
        reading = read_options(like=project.data.columns, **take_reading(options))
        found = checked_reading(project, read(table, reading, report), report)
        figures = found.figures(report) if as_json else None
    if figures:
        say_json(figures)
    else:
        _say_check(found.check)


def _say_check(found: "Check") -> None:
    say("\n".join(found.lines()))
    if found.table:
        say_table(("", "then", "now"), found.table)


@neuropad.command()
@click.argument("project", type=FILE)
@click.argument("table", type=FILE, required=False)
@click.option("-o", "--output", type=FILE, required=True, help="The .neuropad file to write.")
@click.option("--add", is_flag=True, help="Add TABLE's new rows to those that PROJECT has.")
def reload(project: Path, table: Path | None, output: Path, add: bool) -> None:
    """Read PROJECT's table again, from its file or from TABLE, and score the new rows."""
    from neuropad.engine.api.model import Model, load
    from neuropad.engine.api.upkeep import reloaded

    with progress("Reading") as report:
        taken, lines = reloaded(load(project).project, table, add, report)
        Model(taken).save(output)
    say("\n".join([*lines, f"Saved {output}"]))


@neuropad.command()
@click.argument("project", type=FILE)
@click.option("--use", metavar="NAME", help="The attempt to go back to.")
@click.option("-o", "--output", type=FILE, help="The .neuropad file to write it to.")
def attempts(project: Path, use: str | None, output: Path | None) -> None:
    """List the networks that PROJECT has kept, or go back to one."""
    from neuropad.engine.api.model import load

    if (use is None) != (output is None):
        raise SettingError("To go back to an attempt, give both --use NAME and -o FILE.")
    model = load(project)
    if use is not None and output:
        model.attempt(use).save(output)
        say(f"Saved {output}")
    elif model.project.attempts:
        say_table(("attempt", "score", "on"), model.attempts[["score", "scored on"]].itertuples())
    else:
        say("This project has no attempts.")


@neuropad.command()
@click.argument("model", type=FILE)
@click.option("-o", "--output", type=FILE, help="A project file for the simplified model.")
@click.option("--neurons", default=16, show_default=True, help="Its hidden neurons, at most.")
def simplify(model: Path, output: Path | None, neurons: int) -> None:
    """Show what small networks that imitate MODEL cost in score, and save one."""
    from neuropad.engine.api.model import Model, load, require_project_name
    from neuropad.engine.base.atomic import require_folder, require_other_file
    from neuropad.engine.search.simplify import in_place_of
    from neuropad.engine.search.size_costs import SIZES, headings, size_costs

    if output:
        require_other_file(output, model)
        require_project_name(output)
        require_folder(output)
    with progress("Reading") as report:
        project = load(model).project
        found = size_costs(project, [*SIZES, neurons], report)
    say_table(headings(project), [each.cells for each in found])
    if output:
        chosen = next(each for each in found if each.size <= neurons)
        with progress("Simplifying") as report:
            small = in_place_of(project, chosen.project, chosen.size, report)
        Model(small).save(output)
        say(f"Saved {output} (hidden neurons: {chosen.neurons:,})")


@neuropad.command()
@click.argument("model", type=FILE)
@click.argument("file", type=FILE)
@click.option("--rows", is_flag=True, help="Put the table's rows in a .xlsx, .html or .gif.")
@click.option("--history", is_flag=True, help="Make a .csv hold the loss history, not the weights.")
@click.option("--table", metavar="NAME", help="The table that a .sql reads, if not “data”.")
@click.option("--keep", metavar="COLUMN", multiple=True, help="A column that a .sql passes on.")
@click.option("--spark", is_flag=True, help="Write a .sql in Spark's dialect.")
@click.option("--torch", is_flag=True, help="Write a .py as PyTorch code, with a training loop.")
@answer_options
def export(model: Path, file: Path, **options: Any) -> None:
    """Write MODEL in the format that FILE's extension names."""
    from neuropad.engine.api.model import load
    from neuropad.engine.base.atomic import require_other_file

    require_other_file(file, model)
    with progress("Writing") as report:
        take_answering(options)(load(model)).export(file, report=report, **options)
    say(f"Wrote {file}")


@neuropad.command("hand-out")
@click.argument("lesson", type=FILE)
@click.option("-o", "--output", type=FILE, required=True, help="The .toml file to write.")
def hand_out(lesson: Path, output: Path) -> None:
    """Write the students' copy of the homework LESSON, without its solutions."""
    from neuropad.engine.api import homework

    say(f"Give your students: {', '.join(map(str, homework.hand_out(lesson, output)))}")


@neuropad.command()
@click.argument("lesson", type=FILE)
@click.argument("files", type=FilePath(readable=False), nargs=-1, required=True, metavar="FILE...")
@click.option("-o", "--output", type=FILE, help="A .csv to write the table to.")
@as_json
def mark(lesson: Path, files: tuple[Path, ...], output: Path | None, as_json: bool) -> None:
    """Show who did which step of the homework LESSON. A FILE is a project, or a folder of them."""
    from neuropad.engine.api import homework
    from neuropad.engine.lessons.marking import save_marks

    with progress("Marking") as report:
        table = homework.mark(lesson, files, report)
    if output:
        save_marks(table, output)
    if as_json:
        say_json(table.to_dict("records"))
    else:
        say_table(list(table.columns), table.astype(str).to_numpy().tolist())


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows gives a pipe an encoding with no “−”
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Imports make many objects and little garbage, and at the end nothing needs collecting.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    warnings.showwarning = lambda message, *_, **__: say(f"Note: {message}", err=True)
    try:
        # On Windows, Click would turn the * of `--missing "*"` into the names of files.
        neuropad(prog_name="neuropad", standalone_mode=False, windows_expand_args=False)
    except (NeuropadError, click.ClickException) as error:
        say(error.format_message() if isinstance(error, click.ClickException) else str(error), True)
        sys.exit(BAD_INPUT)
    except click.Abort:
        say("Stopped. No file was changed.", err=True)
        sys.exit(INTERRUPTED)
