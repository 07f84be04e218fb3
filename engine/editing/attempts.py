"""What can be done with a project's attempts. `search/keeping.py` makes them."""

from collections.abc import Collection
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from neuropad.engine.base.arrays import Flags
from neuropad.engine.base.errors import NeuropadError, TableError
from neuropad.engine.base.formatting import counted, well_formed
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.text import quoted
from neuropad.engine.data.carry_over import arrivals, fit_to_test, rule_for
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.encoding import Coding, Encoding
from neuropad.engine.data.fingerprints import among, recognised
from neuropad.engine.project.attempt import Attempt, Basis
from neuropad.engine.project.project import Project

Attempts = tuple[Attempt[Project], ...]

MOST_ATTEMPTS = 40  # beside those that the user has chosen
INKS = 7  # how many can be overlaid at once

_digests: WeakKeyDictionary[Dataset, int] = WeakKeyDictionary()


def basis_of(project: Project) -> Basis:
    """What its score is taken on: its test rows, or with none its training rows."""
    data, costs = project.tested.data, project.predictor.costs
    if data not in _digests:
        rows = data.test_rows if len(data.test_rows) else data.training_rows
        _digests[data] = (
            int(data.contents[rows].sum()) + bool(len(data.test_rows)) if len(rows) else 0
        )
    targets = project.predictor.targets
    kinds = " ".join(kind for _, kind in data.task)
    return Basis(targets, f"{kinds} {costs.words if costs else ''}", _digests[data])


def is_of(attempt: Attempt[Project], project: Project) -> bool:
    """Whether the project has this very network, with these weights."""
    kept = attempt.project
    return np.array_equal(kept.weights, project.weights) and kept.network == project.network


def named(attempts: Attempts, name: str) -> Attempt[Project]:
    for attempt in attempts:
        if attempt.name == name:
            return attempt
    others = quoted((each.name for each in attempts), most=8)
    raise NeuropadError(
        f"There is no attempt called “{name}”." + f" There are {others}." * bool(others)
    )


def added(attempts: Attempts, attempt: Attempt[Project]) -> Attempts:
    """At the end of the list, or in the place of the same run at an earlier epoch."""
    for old in attempts:
        if old.basis == attempt.basis and _gives_way(old, attempt):
            is_renamed = attempt.is_chosen and not old.is_chosen
            name = _unused(attempt.name, attempts, old) if is_renamed else old.name
            chosen = old.is_chosen or attempt.is_chosen
            return _with(attempts, old, replace(attempt, name=name, ink=old.ink, is_chosen=chosen))
    spare = [each for each in attempts if not each.is_chosen and each.ink is None]
    if len(spare) >= MOST_ATTEMPTS:
        best = min(spare, key=lambda each: (each.basis != attempt.basis, each.score.badness))
        attempts = removed(attempts, [next(each.name for each in spare if each is not best)])
    return (*attempts, replace(attempt, name=_unused(attempt.name, attempts)))


def _gives_way(old: Attempt[Project], new: Attempt[Project]) -> bool:
    """Whether `new` is the same network, or has only been trained further and was not asked for."""
    if is_of(old, new.project):
        return old.name == new.name or not (old.is_chosen and new.is_chosen)
    was, now = old.project.tested, new.project.tested
    if old.is_chosen or new.is_chosen or old.ink is not None:
        return False
    if was.run.stop or was.run.epoch > now.run.epoch:  # going on from its end may only overfit
        return is_of(replace(old, project=was), now)
    is_alike = (was.settings, was.network) == (now.settings, now.network)
    return is_alike and np.array_equal(was.start, now.start)


def renamed(attempts: Attempts, name: str, new: str) -> Attempts:
    old, new = named(attempts, name), " ".join(well_formed(new).split())
    if not new or new == name:
        return attempts
    return _with(attempts, old, replace(old, name=_unused(new, attempts, old), is_chosen=True))


def removed(attempts: Attempts, names: Collection[str]) -> Attempts:
    return tuple(each for each in attempts if each.name not in names)


def overlaid(attempts: Attempts, name: str, shown: bool = True) -> Attempts:
    """When the colours have run out, the earliest of the others gives up its own."""
    attempt = named(attempts, name)
    if shown == (attempt.ink is not None):
        return attempts
    inked = [each for each in attempts if each.ink is not None]
    if shown and len(inked) >= INKS:
        return overlaid(overlaid(attempts, inked[0].name, False), name)
    ink = min({*range(INKS)} - {each.ink for each in inked}) if shown else None
    return _with(attempts, attempt, replace(attempt, ink=ink))


def without_overlays(attempts: Attempts) -> Attempts:
    return tuple(replace(each, ink=None) for each in attempts)


def without_table(project: Project) -> Project:
    return replace(project, attempts=(), handin=None).with_each_dataset(
        lambda each: Dataset(encoding=each.data.encoding, rule=each.data.rule)
    )


def restored(project: Project, attempt: Attempt[Project]) -> Project:
    """The attempt's network, settings and column choices, on the table as it is now.

    A row that its weights may have seen is never a test row.
    """
    kept, present = attempt.project, project.data
    hashes = attempt.rows.of_rows_in(present.table)
    if hashes is None:
        absent = (c.name for c in attempt.rows.columns if c.name not in present.table)
        raise TableError(f"“{attempt.name}” needs {quoted(absent)}, which the table no longer has.")

    def dataset(of: Project, is_test: Flags) -> Dataset:
        rule = rule_for(of.data.rule, present.table)
        return replace(present, encoding=_covering(of.data, present), is_test=is_test, rule=rule)

    if np.array_equal(hashes, attempt.rows.hashes):
        learned = attempt.is_test & (not kept.is_refitted)
        back = kept.with_each_dataset(
            lambda each: dataset(each, learned if each is kept else attempt.is_test)
        )
        return _in_place_of(project, back)

    seen = attempt.rows.hashes[attempt.was_seen]
    gone = seen[~among(seen, hashes)]
    is_new = ~among(hashes, attempt.rows.hashes) & ~recognised(
        present.table, kept.provenance.departed
    )
    is_new &= not len(gone)  # or else a row that seems new could be a corrected one
    was_test = among(hashes, attempt.rows.hashes[attempt.is_test]) & ~among(hashes, seen)
    data = dataset(kept, is_new | was_test)
    data = replace(data, is_test=fit_to_test(data, data.is_test))
    departed = (replace(attempt.rows, hashes=gone),) if len(gone) else ()
    if data.encoding.classes and (data.labels[data.usable] < 0).any():
        raise TableError(
            f"The table has gained a class since “{attempt.name}”, which cannot tell it."
        )
    provenance = kept.provenance.leaving(departed).carried(arrivals(data, is_new))
    back = replace(kept, data=data, run=kept.run.disturbed("Data"), refit=None)
    return _in_place_of(project, replace(back, provenance=provenance))


def _in_place_of(project: Project, back: Project) -> Project:
    """What mistakes cost, and whose work it is, do not belong to any one network."""
    back = replace(back, attempts=project.attempts, handin=project.handin, level=project.level)
    is_repriced = back.costs != project.costs and back.data.task == project.data.task
    return back.with_costs(project.costs) if is_repriced else back


def basis_words(attempt: Attempt[Project], present: Basis) -> str:
    """The rows of its score, and whatever keeps it from being compared with the present one."""
    ours, kind = attempt.basis, "test" if attempt.score.are_unseen else "training"
    words = counted(attempt.score.rows, f"{'other ' * (ours.rows != present.rows)}{kind} row")
    if ours.targets != present.targets:
        return f"{quoted(ours.targets)}, on {words}"
    if ours.costs != present.costs:
        costs = attempt.project.predictor.costs
        return f"{words}, {f'with {costs.words}' if costs else 'with no costs'}"
    return words


def _covering(kept: Dataset, present: Dataset) -> Encoding:
    """Its own encoding, less the columns that have gone, and leaving out those that have come."""

    def is_stored(column: Column) -> bool:
        return column.kind is not ColumnKind.FORMULA

    names = {column.name for column in kept.columns}
    own = (
        c
        for c in kept.encoding.codings
        if not is_stored(c.column) or c.column.name in present.table
    )
    come = (c for c in present.columns if is_stored(c) and c.name not in names)
    return Encoding((*own, *(Coding(replace(column, role=Role.IGNORED)) for column in come)))


def _with(attempts: Attempts, old: Attempt[Project], new: Attempt[Project]) -> Attempts:
    return tuple(new if each is old else each for each in attempts)


def _unused(name: str, attempts: Attempts, own: Attempt[Project] | None = None) -> str:
    taken = {each.name for each in attempts if each is not own}
    numbered = (f"{name} ({count})" for count in range(2, len(taken) + 3))
    return name if name not in taken else next(each for each in numbered if each not in taken)
