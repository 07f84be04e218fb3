"""A column has one notation, and a number with a mark is still a number unless it is a code."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest

from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.cells.numbers import PER_DAY, STOPWATCH, read_numbers, time_text
from neuropad.engine.data.roles import suggest_columns
from neuropad.engine.data.typed_cells import typed_cell
from neuropad.engine.reading import read_text
from support.cells import column, doubts, notes, table

MARKED = {
    "limits": (["<0.01", "0.03", "< 0.02", "≤0.04", ">2"], [0.005, 0.03, 0.01, 0.02, 2]),
    "limits with units": (["<5 mg/l", "7 mg/l", "12 mg/l"], [2.5, 7, 12]),
    "limits with decimal commas": (["<0,5", "1,25", "<-3"], [0.25, 1.25, -3]),
    "an open end": (["18", "40", "65+", "~30"], [18, 40, 65, 30]),
    "flags": (["10.5 p", "11.5*", ":", ": c"], [10.5, 11.5, None, None]),
    "more flags": (["1,204 ep", "7.5#", "3(P)", "4.5r", "5%**"], [1204, 7.5, 3, 4.5, 0.05]),
    "multiples": (["1.38M", "610.66K", "-", "950"], [1_380_000, 610_660, None, 950]),
    "spaced multiples": (["1.38 M", "610.66 K", "2 billion"], [1_380_000, 610_660, 2e9]),
    "small multiples": (["1.2m", "850k", "-3bn"], [1_200_000, 850_000, -3e9]),
    "money": (["$1.2M", "$850K", "($2.5B)", "$900"], [1_200_000, 850_000, -2.5e9, 900]),
    "money in millions": (["£1.2m", "£30m"], [1_200_000, 30_000_000]),
    "metres": (["1.2m", "30m", "<5 m"], [1.2, 30, 2.5]),
    "kelvins": (["273 K", "300.5 K"], [273, 300.5]),
    "padded": (["00414", "00421", "01003"], [414, 421, 1003]),
    "a race": (["58:20", "1:02:10"], [3500, 3730]),
    "a short race": (["19:20", "1:02:10", "21:05"], [1160, 3730, 1265]),
    "laps": (["1:23.5", "59.25", "1:01.75"], [83.5, 59.25, 61.75]),
    "hours worked": (["58:15", "43:30"], [58.25, 43.5]),
    "a morning": (["9:30", "10:15", "11:00:36"], [9.5, 10.25, 11.01]),
    "a clock's times": (["22:15", "06:30:36", "18:45:18"], [22.25, 6.51, 18.755]),
}


@pytest.mark.parametrize(("cells", "values"), MARKED.values(), ids=MARKED)
def test_a_marked_number_is_a_number_that_its_notation_reads_again(cells, values):
    reading = read_text("v\tw\n" + "".join(f"{cell}\tx\n" for cell in cells))
    expected, notation = np.array(values, dtype=float), reading.notations["v"]
    np.testing.assert_allclose(reading.table["v"], expected, rtol=1e-15)
    np.testing.assert_allclose(read_numbers(cells, notation.decimal, notation.unit), expected)
    assert not np.isnan(read_numbers(notation.forms, notation.decimal, notation.unit)).any()
    assert any(note.column == "v" for note in reading.notes)


@pytest.mark.parametrize(
    "cells",
    [
        ["<=50K", ">50K"],
        ["<18", "18-65", ">65"],
        ["<0.5", ">0.5"],
        ["3*", "4*", "5*"],
        ["14K", "18K", "24K"],
        ["1", "2", "3", ">3"],
        [*map(str, range(1, 90, 3)), "12B"],
        ["720p", "1080p"],
        ["001", "002", "010"],
    ],
)
def test_marks_that_name_levels_leave_text(cells):
    assert column(*cells * 10)[0] == cells * 10


def test_the_note_gives_a_real_cell_and_its_value():
    cells = "".join(f"{n / 100},x\n" for n in range(2, 3000))
    assert "“<0.01” was read as 0.005" in notes(f"v,w\n{cells}<0.01,x\n")


def test_a_first_row_of_limits_is_data_but_a_header_of_them_is_not():
    assert table("site,lead,zinc\nA,<0.01,<0.5\nB,0.02,0.7\nC,0.04,0.9\n").shape == (3, 3)
    assert list(table("land,<18,>65\nPeru,5,7\nChad,3,9\n")) == ["land", "<18", ">65"]


def test_zeros_in_front_make_a_code_only_with_other_evidence():
    cells = [f"{n:05}" for n in range(414, 514)]
    assert column(*cells, name="CO2")[0] == list(range(414, 514))
    assert column(*cells[:3] * 9, name="CO2")[0] == [414, 415, 416] * 9
    assert column(*cells, name="StoreCode")[0] == cells
    assert column("01234", "98765", "10115", name="place")[0] == ["01234", "98765", "10115"]
    assert table("a,b\n" + "0000,043.4\n0004,043.5\n" * 9)["a"].tolist() == [0, 4] * 9


@pytest.mark.parametrize("times", [1, 200])
def test_ticked_boxes_are_no_decimals(times):
    reading = read_text("own,size\n" + '1,0.5\n"1,3",1.5\n"2,5",2.25\n' * times)
    assert reading.table["own"].tolist() == ["1", "1,3", "2,5"] * times
    assert "“own” holds lists" in doubts(reading)
    assert column(*["1", "1,3", "2,4,5"] * times)[0] == ["1", "1,3", "2,4,5"] * times
    assert "may be lists" in column("1", "1,3", "2,5")[1]


@pytest.mark.parametrize("times", [1, 200])
def test_a_column_with_the_other_decimal_mark_is_doubted(times):
    reading = read_text("a;b;c\n" + "0,5;3.1;7,25\n1,25;2.5;8\n" * times)
    assert [note.column for note in reading.notes if note.doubt] == ["b"]


@pytest.mark.parametrize("times", [1, 200])
@pytest.mark.parametrize("separator", ",;\t")
def test_points_between_thousands(separator, times):
    rows = "".join(f"{cell}{separator}x\n" for cell in ("1.234", "12.345", "987", "45.000"))
    reading = read_text(f"v{separator}w\n" + rows * times)
    assert reading.table["v"].tolist() == [1234, 12345, 987, 45000] * times
    assert "may mean 1.234" in doubts(reading)
    like = suggest_columns(reading.table, notations=reading.notations)
    assert table("v,w\n" + "2.500,x\n" * times * 2, like=like)["v"][0] == 2500


def test_three_decimals_beside_a_marker_or_a_zero_stay_decimals():
    reading = read_text("v,w\n1.230,x\n12.345,x\n999,x\n0,x\n")
    assert (reading.table["v"].tolist(), doubts(reading)) == ([1.23, 12.345, 999, 0], "")


@pytest.mark.parametrize("bare", [["1.2", "0.8"], [str(n / 1000) for n in range(1, 2000)]])
def test_a_unit_among_bare_numbers_is_doubted(bare):
    assert "“500 g” was read as 500" in column(bare[0], "500 g", *bare[1:])[1]
    assert column(*bare, "$5")[1] == ""


def test_small_nines_are_missing_where_they_repeat_and_stand_apart():
    assert column("0.1", "-9.99", "0.7", "-9.99")[0] == [0.1, None, 0.7, None]
    assert column("0", "-9", "40", "-9")[0] == [0, None, 40, None]
    assert column("0.1", "-9.99", "0.7")[0] == [0.1, -9.99, 0.7]
    assert column("-3", "-9.9", "20", "-9.9") == ([-3, -9.9, 20, -9.9], "")


def test_a_long_column_with_decimal_commas_has_its_forms():
    assert read_text("a;b\n" + "1,5;2\n-2,5;3\n" * 500).notations["a"].forms == ("1,1", "-1,1")


@pytest.mark.parametrize("unit", PER_DAY)
def test_a_time_is_shown_as_it_can_be_typed(unit):
    values = [0, 5, 59, 61, 170] + [3730] * (unit == STOPWATCH)
    assert read_numbers([time_text(value, unit) for value in values], "", unit).tolist() == values
    assert time_text(0.001, unit) == ""


@pytest.mark.parametrize(
    ("name", "cells", "years"),
    [
        ("birth date", ["23-10-44"], [1944]),
        ("DOB", ["23-Oct-35", "14-Jan-05"], [1935, 2005]),
        ("taken", ["23-10-44", "23-10-51", "23-10-63"], [1944, 1951, 1963]),
        ("taken", ["23-10-99", "23-10-24"], [1999, 2024]),
        ("maturity", ["23-10-30", "23-10-45", "23-10-52"], [2030, 2045, 2052]),
        ("due", ["23-10-44"], [2044]),
    ],
)
def test_two_digit_years(name, cells, years):
    assert [date.year for date in column(*cells, name=name)[0]] == years


def test_a_second_file_and_a_typed_cell_keep_the_century():
    reading = read_text("taken,y\n23-10-31,1\n23-10-51,2\n23-10-63,3\n")
    like = suggest_columns(reading.table, notations=reading.notations)
    assert table("taken,y\n23-10-32,1\n", like=like)["taken"][0].year == 1932
    assert typed_cell(reading.table["taken"], like[0], [], "1-2-32") == pd.Timestamp("1932-02-01")


def test_a_few_dates_among_other_cells_show_their_order():
    assert column("13/03/2024", "soon", kinds={"v": ColumnKind.DATE})[0] == [
        dt.datetime(2024, 3, 13),
        None,
    ]


MARCH = [dt.datetime(2024, 3, day) for day in range(1, 32)]


def as_a_spreadsheet_left_them(dates):
    return [f"{date:%Y-%d-%m}" if date.day <= 12 else f"{date:%d/%m/%Y}" for date in dates]


def test_dates_that_a_spreadsheet_swapped_are_put_back():
    year = list(pd.date_range("2023-01-01", "2023-12-31").to_series().sample(60, random_state=0))
    for dates in (MARCH, year):
        values, doubt = column(*as_a_spreadsheet_left_them(dates))
        assert values == dates
        assert "swapped" in doubt


def test_swapped_dates_in_one_notation_are_doubted():
    cells = [f"{date:%Y-%d-%m}" if date.day <= 12 else f"{date:%Y-%m-%d}" for date in MARCH]
    assert "swapped" in column(*cells)[1]
    assert column(*(f"{date:%d/%m/%Y}" for date in MARCH)) == (MARCH, "")


@pytest.mark.parametrize(
    ("cells", "count"),
    [
        (["Yes", "yes", "Y", "No", "no", "N"], 2),
        (["TRUE", "T", "1", "false", "0", "F"], 2),
        (["F", "N", "T"], 3),
        (["Yes", "No", "N", "Maybe"], 4),
    ],
)
def test_words_for_yes_and_no_are_two_classes(cells, count):
    values = column(*cells)[0]
    assert len(set(values)) == count
    assert values[0] != values[-1]
