"""Reads one column as numbers, dates or categories, and notes what that took."""

import re
from dataclasses import replace
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Flags, Floats
from neuropad.engine.base.formatting import counted
from neuropad.engine.cells import dates as date_text
from neuropad.engine.cells.columns import Column, ColumnKind
from neuropad.engine.cells.convert import TRUTH_VALUES, marked, text_array
from neuropad.engine.cells.forms import forms_of, offsets_of
from neuropad.engine.cells.notation import Notation
from neuropad.engine.cells.numbers import (
    EITHER,
    FLAG_LETTERS,
    PER_DAY,
    WrittenNumber,
    marked_number,
    written_number,
)
from neuropad.engine.cells.text import MISSING, MISSING_NUMBER, cell_text, name_words, quoted
from neuropad.engine.reading.codes import PADDED, are_levels, code_among, is_varied, lists_among
from neuropad.engine.reading.conventions import (
    Habits,
    guess_day_first,
    mend_swapped,
    settle_decimal,
    settle_first_year,
    short_years,
    shown_decimal,
)
from neuropad.engine.reading.grid import Cells, Numbers
from neuropad.engine.reading.offsets import in_zone, zone_shown
from neuropad.engine.reading.options import Note, ReadOptions
from neuropad.engine.reading.spellings import respellings
from neuropad.engine.reading.units import settle_unit, unit_remarks

_UNTRAINED = Column("", ColumnKind.NUMBER)
_SAMPLE = 400  # different texts that are looked at to tell how a column is written
_GAPS = MISSING_NUMBER | {f": {flag}" for flag in FLAG_LETTERS}
_PADDED_READING = re.compile(r"[-+]0[0-9]+|[-+]?0[0-9]{2,}[.,][0-9]{1,2}|[-+]0[0-9][.,][0-9]+")
_DATE_WORD = re.compile("date|datum|fecha|dob|day|when", re.IGNORECASE)
_DEBIT_OR_CREDIT = re.compile(r"[-$€£]*[0-9][0-9.,]* ?(CR|DR|Cr|Dr)")

Values = np.ndarray | pd.api.extensions.ExtensionArray


class ColumnReader:
    """One column on its way from cells to values."""

    def __init__(
        self,
        name: str,
        source: Cells | Numbers,
        kind: ColumnKind | None,
        trained: Column | None,
        options: ReadOptions,
        declared: Notation | None = None,
    ) -> None:
        if isinstance(source, Numbers) and kind is ColumnKind.CATEGORY:
            source = Cells.of(source.values.astype(object), typed=True)
        self.name, self.source, self.kind, self.options = name, source, kind, options
        self.trained, self.declared = trained or _UNTRAINED, declared or _UNTRAINED.notation
        self.markers = (*(options.missing or ()), *self.trained.notation.missing)
        self.notation = _UNTRAINED.notation
        self.notes: list[Note] = []
        self.values: Values = np.empty(0)

    def read(self, habits: Habits) -> None:
        if isinstance(self.source, Numbers):
            self._read_plain_numbers(self.source, habits)
        elif not (self._read_numbers(self.source, habits) or self._read_dates(self.source, habits)):
            self._read_categories(self.source, habits)

    def blank_out(self, markers: tuple[str, ...]) -> int:
        """Take these numbers to mean "missing", and say how many cells held them."""
        numbers = np.asarray(self.values)
        gaps = marked(numbers, markers, self.notation.decimal)
        self.values = np.where(gaps, np.nan, numbers) if gaps.any() else numbers
        self._remember_markers(*markers)
        return int(gaps.sum())

    # What the column shows by itself

    @cached_property
    def _gaps(self) -> Flags:
        """Which of its different texts would be gaps among numbers."""
        texts = self.source.texts if isinstance(self.source, Cells) else []
        markers = _GAPS | {marker.lower() for marker in self.markers}
        if markers.isdisjoint(map(str.lower, texts)):
            return np.zeros(len(texts), dtype=bool)
        return np.fromiter(map(markers.__contains__, map(str.lower, texts)), bool, len(texts))

    @cached_property
    def _sample(self) -> list[str]:
        """Texts from all over the column that are neither gaps nor a workbook's own numbers."""
        if isinstance(self.source, Numbers):
            return []
        places = np.flatnonzero(~self._gaps & np.isnan(self.source.stored))
        return [self.source.texts[at] for at in places[:: len(places) // _SAMPLE + 1]]

    @cached_property
    def _written(self) -> list[WrittenNumber]:
        return list(filter(None, map(marked_number, self._sample)))

    @cached_property
    def _dates(self) -> list[str]:
        read = date_text.read_date
        return [text for text in self._sample if read(text, True) or read(text, False)]

    @property
    def _looks_numeric(self) -> bool:
        return 2 * len(self._written) > len(self._sample)

    @property
    def shown_decimal(self) -> str | None:
        if isinstance(self.source, Numbers):
            return self.source.decimal or None
        return shown_decimal(self._written) if self._looks_numeric else None

    @property
    def pads_numbers(self) -> bool:
        return self._looks_numeric and any(map(_PADDED_READING.fullmatch, self._sample))

    @cached_property
    def shown_day_first(self) -> bool | None:
        if isinstance(self.source, Numbers) or 2 * len(self._dates) <= len(self._sample):
            return None
        if not date_text.open_order(self._dates):
            return None
        shown = date_text.shown_day_first(self._dates)
        return date_text.shown_day_first(self.source.texts) if shown is None else shown

    @property
    def has_na_among_numbers(self) -> bool:
        if isinstance(self.source, Numbers):
            return "NA" in self.source.markers
        return self._looks_numeric and "NA" in self.source.texts

    # The three ways to read it

    def _read_plain_numbers(self, numbers: Numbers, habits: Habits) -> None:
        self._check_decimal(numbers.decimal, habits)
        self._keep_numbers(numbers.values, numbers.markers, numbers.decimal)
        if numbers.decimal == ",":
            written = ["1,1", "-1,1"] if (numbers.values < 0).any() else ["1,1"]
            self.notation = replace(self.notation, forms=forms_of(written, ",", ""))

    def _read_numbers(self, cells: Cells, habits: Habits) -> bool:
        if self.kind not in (None, ColumnKind.NUMBER) and not self._is_numbered_dates():
            return False
        trained = self.trained.notation
        unit = settle_unit(self._sample, self._written, len(self._dates), trained.unit)
        if self.kind is None and not self._may_be_numbers(cells, unit, habits):
            return False
        decimal, is_guess = (
            (self.options.decimal, False)
            if self.options.decimal
            else settle_decimal(self._written, habits, trained)
        )
        numbers = cells.numbers(decimal, unit)
        if self.kind is ColumnKind.NUMBER:  # other programs save ones and zeros as TRUE and FALSE
            for at in np.flatnonzero(np.isnan(numbers)).tolist():
                numbers[at] = TRUTH_VALUES.get(cells.texts[at].lower(), np.nan)
        unread = np.isnan(numbers) & ~self._gaps
        if not self._accepts(cells, unread, "number"):
            return False
        if is_guess:
            number = next(each for each in self._written if each.decimal == EITHER)
            taken, other = number.value(decimal), number.value("," if decimal == "." else ".")
            self._note(
                f"is ambiguous: {number.digits} was read as {abs(taken):g}, but may mean "
                f"{abs(other):g}. If so, choose the other decimal mark",
                doubt=True,
            )
        elif {".", ","} <= {each.decimal for each in self._written}:
            self._note("mixes decimal points and commas; both were read as such", doubt=True)
        else:
            self._check_decimal(self.shown_decimal or "", habits)
        numbers[self._gaps] = np.nan
        written = list(compress(cells.texts, np.isnan(cells.stored) & ~np.isnan(numbers)))
        forms = forms_of(written, decimal, unit)
        has_bare = (unit != "%" and np.nan_to_num(cells.stored).any()) or any(
            not each.unit and each.value(decimal) for each in self._written
        )
        for remark, doubt in unit_remarks(unit, decimal, forms, written, bool(has_bare)):
            self._note(remark, doubt)
        if self.kind is None and any(map(PADDED.fullmatch, self._sample)):
            self._note("has zeros in front of its numbers. If they are codes, read it as category")
        self._keep_numbers(numbers[cells.codes], self._spelled(cells, self._gaps), decimal, unit)
        self.notation = replace(self.notation, forms=forms)
        return True

    def _is_numbered_dates(self) -> bool:
        return self.kind is ColumnKind.DATE and self._looks_numeric

    def _check_decimal(self, shown: str, habits: Habits) -> None:
        if not shown or self.kind is not None or self.options.decimal:
            return
        is_alone = habits.decimals[","] == 1 and habits.separator != ";"
        if habits.contradict(shown):
            own, others = ("1.234,5", "1,234.5") if shown == "," else ("1,234.5", "1.234,5")
            doubt = f"writes its numbers like {own}, though other columns write them like {others}"
        elif shown == "," and is_alone and (lists := lists_among(self._sample)):
            doubt = f"has cells such as “{lists[0]}”, which were read as decimals but may be lists"
        else:
            return
        self._note(f"{doubt}. If it holds no numbers, read it as category", doubt=True)

    def _may_be_numbers(self, cells: Cells, unit: str, habits: Habits) -> bool:
        if self._gaps.all():  # a column of nothing but "None" is text, and an empty one is not
            return all(text.lower() in MISSING for text in cells.texts)
        if unit in PER_DAY:
            return True
        has_stored = not np.isnan(cells.stored).all()
        lists = [] if self.options.decimal == "," else lists_among(self._sample)
        is_foreign = habits.contradict(",") and not (cells.stored % 1 > 0).any()
        if lists and (is_foreign or not all(map(written_number, lists))):
            self._note(f"holds lists such as “{lists[0]}”, so it was kept as text", is_foreign)
            return False
        if not has_stored and 2 * len(self._written) < len(self._sample):
            return False
        filled = int(np.count_nonzero(~self._gaps[cells.codes]))
        is_whole = self._looks_numeric and all(each.digits.isdigit() for each in self._written)
        if is_whole and (code := code_among(self.name, self._sample, filled, habits.pads_numbers)):
            self._note(f"holds codes such as {code}, so it was kept as text")
            return False
        stored = (cells.texts[at] for at in np.flatnonzero(~np.isnan(cells.stored))[:_SAMPLE])
        return not are_levels([*self._written, *filter(None, map(written_number, stored))], filled)

    def _keep_numbers(
        self, numbers: Floats, markers: tuple[str, ...], decimal: str, unit: str = ""
    ) -> None:
        self.values, self.notation = numbers, Notation(markers, decimal, unit=unit)
        held = self.blank_out(self.markers) if self.markers else 0
        if markers or held:
            numeric = tuple(marker for marker in self.markers if held and written_number(marker))
            self._note_gaps(int(np.isnan(self.values).sum()), markers + numeric)
        if self.kind is ColumnKind.DATE or (self.kind is None and _is_date_name(self.name)):
            numbers = np.asarray(self.values, np.float64)
            dates = date_text.dates_from_numbers(numbers)
            unread = np.isnat(dates) & ~np.isnan(numbers)
            if self.kind is None and (unread.any() or np.isnat(dates).all()):
                return
            self.values = dates
            if not np.isnat(dates).all():
                at = int(np.argmin(np.isnat(dates)))
                example = f"{cell_text(numbers[at])} is {dates[at].astype('datetime64[D]')}"
                self._note(f"holds dates written as numbers: {example}")
            if unread.any():
                count = counted(int(unread.sum()), "number")
                self._note(f"has {count} with no readable date, taken as missing", doubt=True)

    def _read_dates(self, cells: Cells, habits: Habits) -> bool:
        looks_dated = bool(self._dates) and 2 * len(self._dates) >= len(self._sample)
        if not (self.kind is ColumnKind.DATE or (self.kind is None and looks_dated)):
            return False
        known = (
            self.declared.day_first,
            self.options.day_first,
            self.shown_day_first,
            date_text.shown_day_first(self._dates),  # even where its dates are few
            habits.day_first,
            self.trained.notation.day_first,
        )
        day_first = next((answer for answer in known if answer is not None), None)
        open_dates = date_text.open_order(self._dates)
        is_guess = day_first is None and bool(open_dates)
        if is_guess:
            day_first = guess_day_first(self._dates, habits)
        years = short_years(self._dates, bool(day_first))
        first_year = (
            self.trained.notation.first_year
            if self.trained.kind is ColumnKind.DATE
            else settle_first_year(self.name, years)
        )
        dates = date_text.read_dates(cells.texts, bool(day_first), first_year)
        dates[self._gaps] = np.datetime64("NaT")
        if not self._accepts(cells, np.isnat(dates) & ~self._gaps, "date"):
            return False
        unclear = [
            text
            for text in self._dates
            if date_text.read_date(text, True) != date_text.read_date(text, False)
        ]
        if is_guess and unclear:
            taken, other = (
                f"{date_text.read_date(unclear[0], order, first_year):%d %B %Y}".lstrip("0")
                for order in (bool(day_first), not day_first)
            )
            self._note(
                f"is ambiguous: {unclear[0]} was read as {taken}, but may mean {other}. "
                f"If so, choose {'month' if day_first else 'day'} first",
                doubt=True,
            )
        if years:
            self._note(f"has two-digit years, read as {first_year} to {first_year + 99}")
        dates, zone = self._unswapped(cells, dates), self.trained.notation.time_zone
        if zone:
            dates = in_zone(zone, cells.texts, dates)
        self.values = dates[cells.codes]
        markers = self._spelled(cells, self._gaps)
        self.notation = Notation(
            markers,
            day_first=day_first if open_dates else self.declared.day_first,
            first_year=first_year,
            time_zone=zone or zone_shown(cells.texts, dates),
            order_guessed=is_guess,
            offsets=offsets_of(self._dates),
        )
        if markers:
            self._note_gaps(int(np.isnat(self.values).sum()), markers)
        return True

    def _unswapped(self, cells: Cells, dates: date_text.Dates) -> date_text.Dates:
        if self.declared.day_first is not None:
            return dates
        mended, at = mend_swapped(cells.texts, dates)
        if at is not None:
            outcome = (
                "Check them in the file"
                if mended is dates
                else f"It was read as {mended[at].astype('datetime64[D]')}, and the others likewise"
            )
            self._note(
                f"has dates such as {cells.texts[at]} whose day and month a spreadsheet seems to "
                f"have swapped. {outcome}",
                doubt=True,
            )
        return mended

    def _read_categories(self, cells: Cells, habits: Habits) -> None:
        texts = np.array(cells.texts, dtype=object)
        markers = {marker.lower() for marker in self.markers} | MISSING
        gaps = self._gaps.copy()
        gaps[gaps] = [text.lower() in markers for text in texts[gaps]]
        na = np.flatnonzero(self._gaps & ~gaps)
        na = na[texts[na] == "NA"]
        if len(na) and not self.options.like:
            # Beside EU and AS it is a code, even in a file that writes NA for missing numbers.
            among_codes = any(re.fullmatch(r"[A-Z]{2,5}", text) for text in self._sample)
            gaps[na] = habits.gaps_as_na and not among_codes
            if not gaps[na].all():
                self._note(
                    "holds NA, which was kept as a category. "
                    "If it means “missing”, add it to the missing markers"
                )
        spelled = self._spelled(cells, gaps)
        self._remember_markers(*spelled, *self.markers)
        texts[gaps] = ""
        counts = np.bincount(cells.codes, minlength=len(texts))
        if spelled:
            self._note_gaps(int(counts[gaps].sum()), spelled)
        # A model matches spellings to its own categories, which may keep them apart.
        joined, apart = ({}, []) if self.options.like else respellings(texts.tolist(), counts)
        if joined:
            texts[:] = [joined.get(text, text) for text in texts]
            rare, usual = next(iter(joined.items()))
            self._note(
                f"spells some categories in several ways, which were joined: “{rare}” is “{usual}”"
            )
        if apart:
            self._note(
                f"has codes that differ only in case ({quoted(apart)}), which were kept apart",
                doubt=True,
            )
        amounts = list(filter(_DEBIT_OR_CREDIT.fullmatch, self._sample))
        if self.kind is None and 2 * len(amounts) > len(self._sample):
            self._note(
                f"holds amounts such as “{amounts[0]}”, which were read as text. "
                "To use them as numbers, write them with a minus sign where due",
                doubt=True,
            )
        self.values = text_array(texts.tolist(), cells.codes)

    def _accepts(self, cells: Cells, unread: Flags, kind: str) -> bool:
        """Whether few enough cells are not of this kind, saying so either way."""
        if not unread.any():
            return True
        counts = np.bincount(cells.codes, minlength=len(unread))
        share = counts[unread].sum() / counts[~self._gaps].sum()
        strays = self._spelled(cells, unread)
        # Among a few levels, as in 0, 1, 2 and 3+, the odd one is a level too.
        levels = int((~self._gaps & ~unread).sum())
        varies = is_varied(levels, counts[~self._gaps & ~unread].sum())
        is_one_word = len(strays) == 1 and not any(map(str.isdigit, strays[0]))
        allowed = 0.02 if not varies else 0.5 if is_one_word else 0.2
        if self.kind is None and share > allowed:
            if share <= 0.5:
                self._note(
                    f"mixes {kind}s with {quoted(strays)}, so it was read as text",
                    doubt=varies and len(strays) <= 20,
                )
            return False
        row = int(np.argmax(unread[cells.codes])) + 1
        self._note(
            f"has {counted(int(counts[unread].sum()), 'cell')} with no readable {kind}, taken as "
            f"missing: {quoted(strays)} (first in data row {row:,})",
            doubt=True,
        )
        return True

    # Notes

    def _spelled(self, cells: Cells, which: Flags) -> tuple[str, ...]:
        texts = dict.fromkeys(cells.texts[at] for at in np.flatnonzero(which))
        return tuple(filter(None, texts))

    def _remember_markers(self, *markers: str) -> None:
        missing = tuple(dict.fromkeys((*self.notation.missing, *markers)))
        self.notation = replace(self.notation, missing=missing)

    def _note_gaps(self, count: int, markers: tuple[str, ...]) -> None:
        self._note(
            f"has {counted(count, 'missing value')}, written as {quoted(dict.fromkeys(markers))}"
        )

    def _note(self, rest: str, doubt: bool = False) -> None:
        self.notes.append(Note(f"“{self.name}” {rest}.", self.name, doubt))


def _is_date_name(name: str) -> bool:
    return bool(_DATE_WORD.search(name)) and any(map(_DATE_WORD.fullmatch, name_words(name)))
