"""What the commands print: results on stdout, progress and notes on stderr."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache

import click

from neuropad.engine.base.formatting import well_formed
from neuropad.engine.base.progress import COMPILING, Report, silent

# Control characters in a cell must not reach the terminal as commands.
_VISIBLE = dict.fromkeys((*range(10), *range(11, 32), *range(127, 160)), " ")


def say(text: str, err: bool = False) -> None:
    click.echo(well_formed(text).translate(_VISIBLE), err=err)


def say_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, allow_nan=False))


def say_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(*(each.translate(_VISIBLE) for each in headings), box=None, pad_edge=False)
    for each in table.columns:
        each.overflow = "fold"
    for cells in rows:
        table.add_row(*(cell.translate(_VISIBLE) for cell in cells))
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    with console.capture() as captured:
        console.print(table)
    click.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))


@cache
def _say_once(words: str) -> None:
    print(words, file=sys.stderr, flush=True)  # which the bar, unlike Click, keeps above itself


def _say_compiling(kernel: str) -> None:
    _say_once(COMPILING)


@contextmanager
def progress(first_words: str) -> Iterator[Report]:
    """A bar that goes away when the work is done, and is never drawn into a pipe."""
    from neuropad.engine.kernels.cache import when_missing

    if _say_compiling not in when_missing:
        when_missing.append(_say_compiling)
    if not sys.stderr.isatty():
        yield silent
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task(first_words, total=1)
        yield lambda share, words: bar.update(
            task, completed=share, description=words.translate(_VISIBLE)
        )
