"""Workbooks, ARFF and the real tables."""

import datetime as dt
import shutil
import subprocess
import zipfile

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from xlsxwriter import Workbook

from neuropad.engine.base.errors import TableError
from neuropad.engine.data.roles import likely_target, suggest_columns
from neuropad.engine.reading import ReadOptions, limits, read, read_table, read_text
from support.shared import shared_table

ROWS = [
    ["name", "size", "day", "ok", "at"],
    ["fir", 1.234, dt.date(2024, 2, 1), True, dt.time(6, 30)],
    ["oak", "2,5", "25/02/2024", False, dt.time(18, 0)],
    [7, "=1/0", dt.date(2024, 3, 1), True, dt.time(0, 15)],
]
EXPECTED = pd.DataFrame(
    {
        "name": ["fir", "oak", "7"],
        "size": [1.234, 2.5, np.nan],
        "day": pd.to_datetime(["2024-02-01", "2024-02-25", "2024-03-01"]).as_unit("us"),
        "ok": ["TRUE", "FALSE", "TRUE"],
        "at": [6.5, 18, 0.25],
    }
)


@pytest.fixture
def workbook(tmp_path):
    with Workbook(tmp_path / "trees.xlsx") as book:
        book.add_worksheet("Cover").write_column(0, 0, ["Trees", "by us"])
        sheet = book.add_worksheet("Data")
        book.add_worksheet("Empty")
        sheet.write(1, 1, "Our trees")
        patterns = {dt.date: "yyyy-mm-dd", dt.time: "hh:mm"}
        for row, cells in enumerate(ROWS, start=3):
            for column, cell in enumerate(cells, start=1):
                look = book.add_format({"num_format": patterns.get(type(cell), "General")})
                sheet.write(row, column, cell, look, *["#DIV/0!"] * (cell == "=1/0"))
    return tmp_path / "trees.xlsx"


def test_a_workbook_with_a_cover_a_title_and_mixed_cells(workbook):
    reading = read(workbook)
    assert_frame_equal(reading.table, EXPECTED)
    assert (reading.found.sheet, reading.found.header) == ("Data", 4)
    assert reading.sheets == ("Cover", "Data", "Empty")
    told = " ".join(map(str, reading.notes))
    assert all(words in told for words in ("“Cover”", "“Our trees”", "“#DIV/0!”"))


def test_merged_cells_and_formulas_with_no_result(tmp_path):
    with Workbook(tmp_path / "merged.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("B2", ["region", "sales"])
        sheet.merge_range("B3:B4", "East")
        sheet.write_column("C3", [1, 2, 3])
        sheet.write_formula("B5", "=B3", None, "")
    reading = read(tmp_path / "merged.xlsx")
    assert reading.table["region"].fillna("").tolist() == ["East", "East", ""]
    assert "without their results" in str(reading.notes[-1])


def test_choosing_a_sheet(workbook):
    assert read_table(workbook, ReadOptions(sheet="Cover")).to_dict("list") == {"Trees": ["by us"]}
    with pytest.raises(TableError, match="“Empty” is empty"):
        read(workbook, ReadOptions(sheet="Empty"))
    with pytest.raises(TableError, match=r"no sheet called “data”.*“Data”"):
        read(workbook, ReadOptions(sheet="data"))


def convert(workbook, suffix):
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice")
    profile = f"-env:UserInstallation={(workbook.parent / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", suffix, workbook.name]
    subprocess.run(command, cwd=workbook.parent, check=True, capture_output=True)


@pytest.mark.parametrize("suffix", ["ods", "xls"])
def test_other_workbook_formats(workbook, suffix):
    convert(workbook, suffix)
    table = read_table(workbook.with_suffix(f".{suffix}"))
    # LibreOffice saves a truth value as a number or not, as its format has it.
    assert_frame_equal(table.drop(columns="ok"), EXPECTED.drop(columns="ok"))


@pytest.mark.parametrize("place", ["XFD1048576", "CA1000000", "XFD5000"])
@pytest.mark.parametrize("far_cell", ["stray", None])
def test_a_far_cell_is_refused_only_if_it_holds_something(tmp_path, far_cell, place):
    with Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["x", 1, 2])
        sheet.write(place, far_cell, book.add_format({"bg_color": "red"}))
    if far_cell:
        with pytest.raises(TableError, match="stray cells"):
            read(tmp_path / "far.xlsx")
    else:
        assert read_table(tmp_path / "far.xlsx")["x"].tolist() == [1, 2]


@pytest.mark.parametrize("suffix", ["ods", "xls"])
def test_a_far_cell_in_other_workbook_formats(tmp_path, suffix):
    with Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet("R&D")
        sheet.write_column(0, 0, ["x", 1, 2])
        sheet.write("BZ60000", "stray")
    convert(tmp_path / "far.xlsx", suffix)
    with pytest.raises(TableError, match="row 60,000 and column 78"):
        read(tmp_path / f"far.{suffix}")


def test_the_size_limit_is_on_the_unpacked_workbook(workbook, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    with zipfile.ZipFile(workbook, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/media/picture", b"0" * 200_000)
    with pytest.raises(TableError, match="the most that Neuropad reads"):
        read(workbook)


def test_damaged_workbooks_are_refused_or_read(workbook):
    whole, random = workbook.read_bytes(), np.random.default_rng(0)
    refusals = 0
    for _ in range(150):
        damaged = np.frombuffer(whole, np.uint8).copy()
        damaged[random.integers(len(whole), size=2)] = random.integers(256)
        workbook.write_bytes(damaged.tobytes())
        try:
            assert len(read_table(workbook))
        except TableError:
            refusals += 1
    assert refusals > 50


ARFF = """% A comment
@RELATION trees
@attribute 'tree name' string
@attribute grade {1, 2, 'a, b'}
@attribute size REAL
@attribute day date "yyyy-MM-dd"
@data
'it\\'s', 2, 1.234, 2024-01-31 % fine
"Müller",'a, b',?,"2024-02-01"
{0 elm, 3 2024-02-02}
"""


def test_arff():
    assert read_text(ARFF).table.fillna({"size": -1}).to_dict("list") == {
        "tree name": ["it's", "Müller", "elm"],
        "grade": ["2", "a, b", "1"],
        "size": [1.234, -1, 0],
        "day": list(pd.date_range("2024-01-31", periods=3)),
    }
    with pytest.raises(TableError, match="Line 11 has 2 values"):
        read_text(ARFF + "oak,1\n")


@pytest.mark.parametrize(
    ("pattern", "cell", "date"),
    [
        ("dd/MM/yyyy", "01/02/2020", "2020-02-01"),
        ("MM.dd.yyyy", "01.02.2020", "2020-01-02"),
        ("yy-MM-dd", "20-02-01", "2020-02-01"),
        ("ddMMyyyy'T'HHmm", "01022020T0630", "2020-02-01 06:30"),
    ],
)
def test_arffs_date_pattern_is_believed(pattern, cell, date):
    reading = read_text(f'@relation r\n@attribute at date "{pattern}"\n@data\n{cell}\n?\n')
    assert reading.table["at"][0] == pd.Timestamp(date)
    assert not any(note.doubt for note in reading.notes)
    assert reading.verbatim()["at"][0] == cell


def test_arff_rows_as_weka_reads_them():
    top = (
        "@relation r\n@attribute a real\n@attribute b {x y '5%'} % 1, 2\n@attribute c real\n@data\n"
    )
    rows = "1 y 2\n3  '5%', 4 % fine\n{0 5} % was 2 99, 1 y\n{0 6 2 7}, {2} % weighed\n"
    assert read_text(top + rows).table.to_dict("list") == {
        "a": [1, 3, 5, 6],
        "b": ["y", "5%", "x", "x"],
        "c": [2, 4, 0, 7],
    }


# Each is awkward in all the ways of one of the real tables below.
MINIATURES = {
    "no header, runs of spaces and a tab": (
        b'18.0   8   130.0\t"ford one"\n25.5   4   ?    \t"fiat two"\n30.0   4   70.00\t"vw"\n\n',
        [[18, 8, 130, "ford one"], [25.5, 4, None, "fiat two"], [30, 4, 70, "vw"]],
    ),
    "a logger with decimal commas": (
        b"Date;Time;CO;NO;T;;\n13/03/2004;18.00.00;2,6;166;13,6;;\n"
        b"13/03/2004;19.30.00;-200,0;-200;-200;;\n01/04/2004;20.00.00;2;103;-1,5;;\n;;;;;;\n",
        [
            [dt.datetime(2004, 3, 13), 18, 2.6, 166, 13.6],
            [dt.datetime(2004, 3, 13), 19.5, None, None, None],
            [dt.datetime(2004, 4, 1), 20, 2, 103, -1.5],
        ],
    ),
    "accounts under a title": (
        b'Our accounts,,\n,,\nLand, Profit ,Date\nPeru," $32,370.00 ",1/15/2023\n'
        b'Chad," ($4,533.75)",6/1/2023\nFiji, $-   ,6/1/2023\n',
        [
            ["Peru", 32370, dt.datetime(2023, 1, 15)],
            ["Chad", -4533.75, dt.datetime(2023, 6, 1)],
            ["Fiji", 0, dt.datetime(2023, 6, 1)],
        ],
    ),
    "UTF-16 with no mark, years for names and a source": (
        (
            "Land\t2018\t2019\t\r\nPeru\t1,225.5\t0.843\t\r\nCuraçao\tn/a\t3.100\t\r\n"
            "\r\nOur Fund, Outlook Database, April 2021"
        ).encode("utf-16-le"),
        [["Peru", 1225.5, 0.843], ["Curaçao", None, 3.1]],
    ),
    "fares, in an old code page": (
        "Día,Duration,Stops,°C\n24/03/2019,2h 50m,non-stop,-5.2\n1/05/2019,19h,2 stops, \n".encode(
            "cp1252"
        ),
        [
            [dt.datetime(2019, 3, 24), 170, "non-stop", -5.2],
            [dt.datetime(2019, 5, 1), 1140, "2 stops", None],
        ],
    ),
    "ARFF whose categories hold signs": (
        b"@relation r\n@attribute a {'<0','0<=X<200',none}\n@attribute b {'<1','>=7',4}\n@data\n"
        b"'<0','<1'\n'0<=X<200','>=7'\nnone,4\n",
        [["<0", "<1"], ["0<=X<200", ">=7"], ["none", "4"]],
    ),
}


@pytest.mark.parametrize(("content", "rows"), MINIATURES.values(), ids=MINIATURES)
def test_miniatures_of_real_tables(tmp_path, content, rows):
    (tmp_path / "table.xls").write_bytes(content)  # what it holds counts, and not its name
    table = read_table(tmp_path / "table.xls").astype(object)
    assert table.where(table.notna(), None).to_numpy().tolist() == rows


@pytest.mark.parametrize(
    ("name", "shape", "text_columns", "gaps", "column", "row", "value"),
    [
        ("iris.data", (150, 5), 1, 0, "column 1", 0, 5.1),
        ("penguins.csv", (344, 8), 3, 19, "body_mass_g", 1, 3800),
        ("titanic_train.csv", (891, 12), 5, 866, "Name", 0, "Braund, Mr. Owen Harris"),
        ("winequality-red.csv", (1599, 12), 0, 0, "density", 0, 0.9978),
        ("credit-g.arff", (1000, 21), 14, 0, "other_parties", 0, "none"),
        ("auto-mpg.data", (398, 9), 1, 6, "column 9", 1, "buick skylark 320"),
        ("Concrete_Data.xls", (1030, 9), 0, 0, "Age (day)", 0, 28),
        ("flight_fares_Data_Train.xlsx", (10683, 11), 6, 2, "Duration", 0, 170),
        ("california_housing.csv", (20640, 10), 1, 207, "longitude", 0, -122.23),
        ("diamonds.csv", (53940, 10), 3, 0, "price", 0, 326),
        ("SeoulBikeData.csv", (8760, 14), 3, 0, "Temperature(°C)", 0, -5.2),
        ("SeoulBikeData.csv", (8760, 14), 3, 0, "Date", 0, pd.Timestamp("2017-12-01")),
        ("AirQualityUCI.csv", (9357, 15), 0, 16701, "C6H6(GT)", 0, 11.9),
        ("Financial Sample.csv", (1514, 14), 5, 0, "Summary Date", 2, pd.Timestamp("2023-06-01")),
        ("sms.tsv", (5574, 2), 2, 0, "column 1", 2, "spam"),
    ],
)
def test_real_tables(name, shape, text_columns, gaps, column, row, value):
    table = read_table(shared_table(name))
    assert table.shape == shape
    assert (table.dtypes == "str").sum() == text_columns
    assert table.isna().sum().sum() == gaps
    assert table[column][row] == value


@pytest.mark.parametrize(
    ("name", "rows", "column", "total"),
    [
        ("WEO_Data.xls", 195, "2019", 87_345.3),
        ("heathrowdata.txt", 877, "rain", 44_366.6),
        ("F-F_Research_Data_Factors.CSV", 1174, "Mkt-RF", 797.28),
        ("egm4.dat", 483, "CO2 Ref", 218_060),
        ("bitcoin.csv", 3468, "Vol.", 858_568_060),
        ("auto.dta", 74, "price", 456_229),
    ],
)
def test_real_sums(name, rows, column, total):
    table = read_table(shared_table(name))
    assert (len(table), table[column].sum()) == (rows, pytest.approx(total, rel=1e-12))


def test_real_accounts_add_up():
    table = read_table(shared_table("Financial Sample.csv"))
    assert table["Profit"].min() < 0
    gaps = (table["Sales"] - table["COGS"] - table["Profit"]).abs()
    assert gaps[gaps > 0.011].index.tolist() == [602, 704]  # the file's own two slips


def test_merged_cells_of_an_ods_sheet_are_filled(tmp_path):
    with Workbook(tmp_path / "merged.xlsx") as book:
        book.add_worksheet("Cover").merge_range("C6:C9", "Sales")
        sheet = book.add_worksheet()
        sheet.write_row("C4", ["region", "sales", "year"])
        sheet.merge_range("C5:C6", "East")
        sheet.merge_range("C7:C9", "West")
        sheet.write_column("D5", [1, 2, 3, 4, 5])
        sheet.merge_range("E5:E9", "last")
        book.add_worksheet("After").merge_range("D5:D8", "Notes")
    convert(tmp_path / "merged.xlsx", "ods")
    assert read_table(tmp_path / "merged.ods").to_dict("list") == {
        "region": ["East"] * 2 + ["West"] * 3,
        "sales": [1, 2, 3, 4, 5],
        "year": ["last"] * 5,
    }


SHOPS = [[f"S{n % 4}", 10 + n * 3 % 17, 20 + n * 7 % 13, 5 + n % 9, n * n % 11] for n in range(30)]


def sheets(tmp_path, **rows_by_name):
    with Workbook(tmp_path / "book.xlsx") as book:
        for name, rows in rows_by_name.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    return read_table(tmp_path / "book.xlsx")


def test_a_header_of_two_levels_gives_every_column_a_name(tmp_path):
    top = [["Shop", "Spring", "", "Autumn", ""], ["", "Units", "Price", "Units", "Price"]]
    table = sheets(tmp_path, Data=top + SHOPS)
    assert list(table) == ["Shop", "Spring Units", "Spring Price", "Autumn Units", "Autumn Price"]
    assert table.to_numpy().tolist() == SHOPS


def test_a_long_sheet_of_notes_is_not_taken_for_the_table(tmp_path):
    notes = [[f"field {letter}", "what it means", "kg", "us"] for letter in "abcdefghijkl"]
    table = sheets(tmp_path, Notes=notes, Data=[list("abcde"), *SHOPS])
    assert table.to_numpy().tolist() == SHOPS


@pytest.mark.parametrize("foot", ["Average", "Total Average", "Average Total"])
def test_averages_at_the_foot_are_skipped(tmp_path, foot):
    numbers = np.array([row[1:] for row in SHOPS])
    figures = {"Total": numbers.sum(axis=0), "Average": numbers.mean(axis=0).round(2)}
    last = [[name, *figures[name].tolist()] for name in foot.split()]
    assert sheets(tmp_path, Data=[list("abcde"), *SHOPS, *last]).to_numpy().tolist() == SHOPS


def test_a_last_row_that_is_merely_rated_average_is_kept(tmp_path):
    assert len(sheets(tmp_path, Data=[list("abcde"), *SHOPS, ["Average", 1, 2, 3, 4]])) == 31


def test_remarks_beside_the_table_are_neither_inputs_nor_the_target(tmp_path):
    rows = [[*SHOPS[0], "", "Mean", 12.5], [*SHOPS[1], "", "Checked"], *SHOPS[2:]]
    table = sheets(tmp_path, Data=[list("abcde"), *rows])
    assert [c.name for c in suggest_columns(table) if c.role == "input"] == list("abcde")
    assert likely_target(table) == "e"
