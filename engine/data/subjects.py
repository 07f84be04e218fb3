"""Finding the column whose values are subjects with several rows each, such as patients."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from neuropad.engine.base.arrays import Ints
from neuropad.engine.cells.columns import Column, ColumnKind
from neuropad.engine.cells.text import name_words, quoted
from neuropad.engine.data.clues import Clues, group_means, pairs
from neuropad.engine.data.identifiers import ID_WORDS, TIME_WORDS, has_word, last_word
from neuropad.engine.data.telling import evidence

# Names only add to what the cells show.
_SUBJECT_WORDS = set(
    "subject subj patient participant person individual respondent customer client user student "  # noqa: SIM905
    "child employee worker player speaker household family animal firm company store shop branch "
    "school hospital clinic site station machine device sensor engine batch country".split()
)
FEWEST_SUBJECTS = 5
FEWEST_UNNAMED = 10  # fewer are as likely the levels of an experiment, or a table's sort key
LARGEST_SHARE = 0.12  # of the rows; a value with more, and far more than others, is a category
LEAST_ALIKE = 0.05  # of the target's variance, between subjects


@dataclass(frozen=True)
class Subjects:
    name: str
    weight: tuple[int, int]  # how many signs there are, and then how many columns it fixes
    reason: str


def find_subjects(clues: Clues, times: Collection[str], surely: bool = True) -> Subjects | None:
    """The likeliest column. Unless `surely`, one sign is enough, whatever the target does."""
    found = (
        _as_subjects(clues, column, surely)
        for column in clues.columns
        if column.name not in times and column.kind is not ColumnKind.DATE
    )
    return max(filter(None, found), key=lambda each: each.weight, default=None)


def _as_subjects(clues: Clues, column: Column, surely: bool) -> Subjects | None:
    name, cells = column.name, clues.table[column.name]
    is_number = cells.dtype.kind in "if"
    if column.pixel or (is_number and _has_fractions(cells.to_numpy())):
        return None
    if cells.isna().mean() > 0.2:
        return None
    codes = clues.codes[name]
    sizes = np.bincount(codes)
    count, is_named = len(sizes), _is_named(name)
    is_uneven = sizes.max() > max(LARGEST_SHARE * len(codes), 3 * sizes.mean())
    if count < (FEWEST_SUBJECTS if surely else 2) or (is_uneven and surely and not is_named):
        return None
    if sizes[sizes > 1].sum() < (0.2 if is_named else 0.6) * len(codes):
        return None
    if _is_time(name) and not is_named:
        return None

    runs = np.count_nonzero(np.diff(codes)) + 1
    in_runs = bool(runs - count <= 0.1 * (len(codes) - count) * (1 - 1 / count))
    alike = clues.alike_within(codes)
    if surely and not (is_named or in_runs) and alike < LEAST_ALIKE:
        return None  # before it is compared with every other column
    fixed, crossed = _relations(clues, name)
    signs = sum(map(bool, (is_named, in_runs, fixed, crossed)))
    if surely:
        if is_named:
            is_sure = signs > 1 or bool(alike and (last_word(name) in ID_WORDS or not is_uneven))
        elif in_runs and _is_time(crossed) and not has_word(name, {"x", "y"}):
            is_sure = True
        elif alike < LEAST_ALIKE or (
            is_number and not fixed[1:] and _is_measure(clues, name, bool(crossed or fixed))
        ):
            is_sure = False
        elif count < FEWEST_UNNAMED:
            is_sure = in_runs and bool(crossed) and int(sizes.min()) >= FEWEST_SUBJECTS
        else:
            is_sure = in_runs or bool(crossed) or len(fixed) > 1
        if not is_sure:
            return None
    if fixed:
        seen = f"rows with the same “{name}” share their {quoted(fixed, 2)}"
    elif crossed:
        seen = f"each “{name}” has a row for one “{crossed}” after another"
    else:
        seen = f"the rows of each “{name}” come together" if in_runs else f"“{name}” repeats"
    return Subjects(name, (signs + is_named, len(fixed)), seen) if signs else None


def _has_fractions(numbers: np.ndarray) -> bool:
    return any((part > np.floor(part)).any() for part in (numbers[:100], numbers))


def _is_time(name: str) -> bool:
    return has_word(name, TIME_WORDS | {"age", "visit", "wave", "occasion", "session"})


def _is_named(name: str) -> bool:
    words = [w for w in name_words(name) if w not in ("#", "no", "nr", "number", "name", "code")]
    word = "".join(words[-1:])
    return last_word(name) in ID_WORDS or word.removesuffix("id") in _SUBJECT_WORDS


def _relations(clues: Clues, name: str) -> tuple[list[str], str]:
    """The columns that hold one value for each subject, and one that each subject runs through."""
    codes, rows = clues.codes[name], len(clues)
    count, fixed, crossed = codes.max() + 1, [], ""
    for other in (column.name for column in clues.columns if column.name != name):
        theirs = clues.codes[other]
        sizes, both = np.bincount(theirs), pairs(codes, theirs)
        if both == count and sizes.max() < 0.95 * rows and not _is_recoding(clues, name, other):
            fixed.append(other)
        elif both >= 0.99 * rows and count * len(sizes) <= 2 * rows:
            # Of two columns that cross, the subject is the one that changes less often.
            is_faster = np.count_nonzero(np.diff(theirs)) > np.count_nonzero(np.diff(codes))
            is_time = _is_time(other) or clues.table[other].dtype.kind == "M"
            crossed = other if is_time or (is_faster and not crossed) else crossed
    return fixed, crossed


def _is_recoding(clues: Clues, name: str, other: str) -> bool:
    """Whether `other` only restates a number, as its square or its band does."""
    if clues.table[name].dtype.kind not in "if":
        return False
    theirs = clues.table[other].iloc[_first_rows_in_order(clues, name)]
    if theirs.dtype.kind in "if":
        return bool(theirs.is_monotonic_increasing or theirs.is_monotonic_decreasing)
    return bool(theirs.ne(theirs.shift()).sum() == theirs.nunique() < len(theirs))


def _first_rows_in_order(clues: Clues, name: str) -> Ints:
    return np.unique(clues.table[name].to_numpy(), return_index=True)[1]


def _is_measure(clues: Clues, name: str, may_be_ranked: bool) -> bool:
    """Whether the target follows these numbers smoothly or steadily, as it would not labels."""
    codes = clues.codes[name]
    order = codes[_first_rows_in_order(clues, name)]
    means = group_means(clues.answers, codes)
    noise = np.square(clues.answers - means[codes]).mean() * len(codes) / (len(codes) - len(means))
    chance = noise * (1 / np.bincount(codes)).mean()
    bends = np.square(np.diff(means[order], 2, axis=0)).mean() / 6 - chance
    if (
        not may_be_ranked
        and evidence(np.arange(float(len(order))), means[order]) ** 2 > len(order) / 2
    ):
        return True
    return bool(bends < 0.15 * (means.var(axis=0).mean() - chance))
