"""Text files as people save them. Each must equal the clean one, or say what is unclear."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from neuropad.engine.base.errors import TableError
from neuropad.engine.base.progress import Cancelled
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.reading import ReadOptions, limits, read, read_table, read_text
from support.cells import column, doubts, notes, table

HEADER = "city,price,count\n"
ROWS = "Zürich,1234.5,12\nNew York,-20.25,3500\nRome,0.5,7\nRome,17,40\n"
CLEAN = pd.DataFrame(
    {
        "city": ["Zürich", "New York", "Rome", "Rome"],
        "price": [1234.5, -20.25, 0.5, 17],
        "count": [12, 3500, 7, 40],
    }
)


SAME = {
    "tabs": (HEADER + ROWS).replace(",", "\t"),
    "bars": (HEADER + ROWS).replace(",", "|"),
    "decimal commas": (HEADER + ROWS).replace(",", ";").replace(".", ","),
    "windows": (HEADER + ROWS).replace("\n", "\r\n"),
    "old mac": (HEADER + ROWS).replace("\n", "\r"),
    "padding": (HEADER + ROWS).replace(",", " ,  "),
    "padded quotes": HEADER + ROWS.replace("-20.25,3500", ' "-20.25", "3,500"'),
    "trailing separators on data only": HEADER + ROWS.replace("\n", ",\n"),
    "blank columns": "".join(f",{line},,\n" for line in (HEADER + ROWS).splitlines()),
    "blank rows": "\n\n" + HEADER + "\n" + ROWS.replace("7\n", "7\n,,\n  \n") + ",,\n\n",
    "sep line": "sep=;\n" + (HEADER + ROWS).replace(",", ";"),
    "title": "Sales by city\n\n" + HEADER + ROWS,
    "padded title": "Sales; 2024,,\n2/16/2024,,\n,,\n" + HEADER + ROWS,
    "export details": "Report,Sales\nExported,2024-01-31\nRows,4\n\n" + HEADER + ROWS,
    "labels": "Report:,Sales\nRows:,4\n" + HEADER + ROWS,
    "comments": "# by hand, in 2024, roughly\n" + HEADER + ROWS.replace("7\n", "7\n# checked\n"),
    "commented header": "# " + HEADER + ROWS,
    "group names": ",Figures,\n" + HEADER + ROWS,
    "units": HEADER + ",EUR,pcs\n" + ROWS,
    "no units": HEADER + ",-,-\n" + ROWS,
    "subtotals": HEADER + ROWS + "Rome Total,17.5,47\nGrand Total,1231.75,3559\n",
    "each line in quotes": "".join(f'"{line}"\n' for line in (HEADER + ROWS).splitlines()),
    "bracketed units": HEADER + "[-],[€/kg],[1]\n" + ROWS,
    "repeated header": HEADER + ROWS.replace("Rome,0.5", HEADER + "Rome,0.5"),
    "total": HEADER + ROWS + "Total,1231.75,3559\n",
    "unlabelled total": HEADER + ROWS + ",1231.75,3559\n",
    "footnote": HEADER + ROWS + "\nSource: our own survey\n",
    "code fence": "```csv\n" + HEADER + ROWS + "```\n",
    "markdown": "".join(
        f"| {line.replace(',', ' | ')} |\n"
        for line in (HEADER + "---,---,---\n" + ROWS).splitlines()
    ),
    "aligned": "city      price    count\nZürich    1234.5   12\nNew York  -20.25   3500\n"
    "Rome      0.5      7\nRome      17       40\n",
    "savetxt": "# " + (HEADER + ROWS).replace("New York", '"New York"').replace(",", " "),
    "spaces and quotes": (HEADER + ROWS).replace("New York", '"New York"').replace(",", " "),
    "accents apart": HEADER + ROWS.replace("ü", "u\u0308"),
    "letter case": HEADER + ROWS.replace("Rome,17", "ROME,17"),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_a_file_as_saved_equals_the_clean_one(text):
    assert_frame_equal(table(text), CLEAN)


@pytest.mark.parametrize("name", ["title", "units", "total", "footnote", "repeated header"])
def test_what_is_skipped_is_told(name):
    assert "kipped" in notes(SAME[name])


def test_a_clean_file_has_no_notes():
    assert notes(HEADER + ROWS) == ""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_usual_encodings(tmp_path, encoding):
    (tmp_path / "t.csv").write_bytes((HEADER + ROWS).encode(encoding))
    assert_frame_equal(read_table(tmp_path / "t.csv"), CLEAN)


def test_an_accent_far_down_a_file(tmp_path):
    (tmp_path / "t.csv").write_bytes(("a,b\n" + "x,1\n" * 80_000 + "café,2\n").encode("cp1252"))
    assert read_table(tmp_path / "t.csv")["a"].iloc[-1] == "café"


def test_other_encodings_are_chosen(tmp_path):
    (tmp_path / "t.csv").write_bytes("город,n\nМосква,1\n".encode("cp1251"))
    assert list(read_table(tmp_path / "t.csv", ReadOptions(encoding="cp1251"))) == ["город", "n"]
    with pytest.raises(TableError, match="not utf-8"):
        read(tmp_path / "t.csv", ReadOptions(encoding="utf-8"))


def test_a_guess_at_an_old_code_page_is_a_warning():
    data = "Částka,n\n5,1\n".encode("cp1250")
    assert "(cp1252), which gives “Èástka”" in doubts(read(io.BytesIO(data)))
    reading = read(io.BytesIO(data), ReadOptions(encoding="cp1250"))
    assert (list(reading.table), reading.notes) == (["Částka", "n"], ())


def test_open_files(tmp_path):
    (tmp_path / "t.csv").write_bytes((HEADER + ROWS).encode("utf-16"))
    assert_frame_equal(read_table(io.StringIO(HEADER + ROWS)), CLEAN)
    assert_frame_equal(read_table(io.BytesIO(gzip.compress((HEADER + ROWS).encode()))), CLEAN)
    with (tmp_path / "t.csv").open("rb") as file:
        assert_frame_equal(read_table(file), CLEAN)
    with pytest.raises(TableError, match=r"“t.csv”. It is not open"):
        read(file)
    with (
        (tmp_path / "t.csv").open(encoding="utf-8") as file,
        pytest.raises(TableError, match="wrong encoding"),
    ):
        read(file)
    with pytest.raises(TableError, match="is empty"):
        read(io.StringIO())


def test_gzip(tmp_path):
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress((HEADER + ROWS).encode()))
    assert_frame_equal(read_table(tmp_path / "t.csv.gz"), CLEAN)


@pytest.mark.parametrize("times", [1, 500])
@pytest.mark.parametrize(
    ("header", "rows", "expected"),
    [
        (
            "area;price",
            "41,5;120,25\n60;199,9\n-0,75;3",
            {"area": [41.5, 60, -0.75], "price": [120.25, 199.9, 3]},
        ),
        ("hp,mpg", "90,30\n?,25\n110,20", {"hp": [90, np.nan, 110], "mpg": [30, 25, 20]}),
        (
            "region,sales",
            "EU,1\nNA,2\nAS,3\nNA,4",
            {"region": ["EU", "NA", "AS", "NA"], "sales": [1, 2, 3, 4]},
        ),
        ("region,sales", "EU,NA\nNA,2", {"region": ["EU", "NA"], "sales": [np.nan, 2]}),
        (
            "sex,mass",
            "male,3\nNA,NA\nfemale,4",
            {"sex": ["male", None, "female"], "mass": [3, np.nan, 4]},
        ),
        ("a,b", "1,2\nNA,NA\n3,4", {"a": [1, np.nan, 3], "b": [2, np.nan, 4]}),
        ("band,n", "None,1\nLow,2\nN/A,3", {"band": ["None", "Low", None], "n": [1, 2, 3]}),
        (
            "\ufeffage,room #2,y",
            "30,1,0\n40,2,1",
            {"age": [30, 40], "room #2": [1, 2], "y": [0, 1]},
        ),
        ("a,y,,", "1,2,,\n3,4,,\n,,,", {"a": [1, 3], "y": [2, 4]}),
        ('R&D,=1+1,"it\'s ""x"""', "1,2,<=50K", {"R&D": [1], "=1+1": [2], 'it\'s "x"': ["<=50K"]}),
        ("a,a,", "1,2,3", {"a": [1], "a (2)": [2], "column 3": [3]}),
        ("zip,n", "01234,1\n98765,2", {"zip": ["01234", "98765"], "n": [1, 2]}),
        ("n,x", "12345678901234567890,1", {"n": ["12345678901234567890"], "x": [1]}),
        ("a;b", "1.234;0,5\n950;1,25", {"a": [1234, 950], "b": [0.5, 1.25]}),
        ("a,b", "1.234,1\n950,2", {"a": [1.234, 950], "b": [1, 2]}),
        ("a,b", "inf,1\n2.5,2", {"a": [np.nan, 2.5], "b": [1, 2]}),
        ("a,b", "True,1\nFalse,2", {"a": ["True", "False"], "b": [1, 2]}),
        ("a,b", '"two\nlines",1\nx;y,2', {"a": ["two\nlines", "x;y"], "b": [1, 2]}),
        ("price", "1,5\n2,25", {"price": [1.5, 2.25]}),
        (
            "home town",
            "New York\nRome\nRio de Janeiro",
            {"home town": ["New York", "Rome", "Rio de Janeiro"]},
        ),
        ("colour,size", "red,big\nblue,big", {"colour": ["red", "blue"], "size": ["big", "big"]}),
        (
            "land,2019,2020",
            "Peru,5,7\nChad,3,9",
            {"land": ["Peru", "Chad"], "2019": [5, 3], "2020": [7, 9]},
        ),
        ("t x", "1,5 2\n2,5 3", {"t": [1.5, 2.5], "x": [2, 3]}),
        (
            "at,n",
            "2024-01-31 10:00,1",
            {"at": pd.to_datetime(["2024-01-31 10:00"]).as_unit("us"), "n": [1]},
        ),
    ],
)
def test_small_cases_read_alike_at_any_size(header, rows, expected, times):
    wanted = pd.concat([pd.DataFrame(expected)] * times, ignore_index=True)
    assert_frame_equal(table(header + f"\n{rows}" * times), wanted)


@pytest.mark.parametrize(
    ("late", "value"),
    [("1 234,5", 1234.5), ("1.234", 1234), ("n/a", None), ("oops", None), ("inf", None)],
)
def test_a_surprise_far_down_a_number_column(late, value):
    found = table("a;b\n" + "12;0,5\n" * 1000 + f"{late};1\n")["a"]
    assert found.dtype.kind in "if"
    assert pd.isna(found.iloc[-1]) if value is None else found.iloc[-1] == value


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("1,2,a\n3,4,b\n", 2),
        ("0,0,0\n0,1,1\n1,0,1\n1,1,0\n", 4),
        ("0,1,2\n5,3,8\n2,2,1\n", 3),
        ("41,5;120,25\n60;199,9\n", 2),
        ("low,big,no\nhigh,big,yes\nlow,small,no\n", 3),
        ("My little data set\n\n1 2\n3 4\n", 2),
        ("?,2,a\n3,4,b\n5,6,c\n", 3),
        ("5\n6\n", 2),
        ("about 5,3,1\n4,3,2\n6,2,1\n", 3),
    ],
)
def test_no_header(text, rows):
    found = table(text)
    assert list(found) == [f"column {n + 1}" for n in range(found.shape[1])]
    assert len(found) == rows
    assert "No row holds names" in notes(text)


def test_the_header_can_be_corrected():
    assert list(table("1,2\n3,4\n", header=1)) == ["1", "2"]
    assert table("a,b\nc,d\n", header=0).shape == (2, 2)
    assert list(table("x,y\n\np,q\nr,s\n", header=3)) == ["p", "q"]
    with pytest.raises(TableError, match="Row 9 is empty"):
        table("a,b\n1,2\n", header=9)


def test_group_names_tell_repeated_names_apart():
    found = table(",Height,,Mass,\nname,min,max,min,max\nfir,1,2,3,4\n")
    assert list(found) == ["name", "Height min", "Height max", "Mass min", "Mass max"]


def test_row_names_from_r():
    found = table('"x" "y"\n"1" 5.5 3\n"2" 6.5 4\n')
    assert found.to_dict("list") == {"column 1": [1, 2], "x": [5.5, 6.5], "y": [3, 4]}


def test_a_blank_cell_in_aligned_text():
    found = table("a   b   c\n1   2   3\n4       6\n7   8   9\n")
    assert found["c"].tolist() == [3, 6, 9]
    assert found["b"].isna().tolist() == [False, True, False]


def test_rows_that_only_resemble_totals_or_remarks_stay():
    assert len(table("brand,sales\nShell,5\nEsso,9\nAral,3\nTotal,4\n")) == 4
    assert len(table("name,age\nAl,30\nBo,41\nCy,\n")) == 3
    assert len(table("name,age\nBob,twelve\nAl,3\nCy,4\nDi,5\nEd,6\n")) == 5


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["$32,370.00 ", "($4,533.75)", " $-   ", "-$5", "$(6)"], [32370, -4533.75, 0, -5, -6]),
        (["1.234,5 €", "-0,5 €", "12,- €"], [1234.5, -0.5, 12]),
        (["1\u00a0234,5", "1\u202f000\u202f000"], [1234.5, 1e6]),
        (["1'234.5", "1’000"], [1234.5, 1000]),
        (["12,34,567", "1,000"], [1234567, 1000]),
        (["−5", "7-", "+3", "１２", "1e3", ".5", "3."], [-5, -7, 3, 12, 1000, 0.5, 3]),
        (["1,5E+03", "2,25"], [1500, 2.25]),
        (["12.3%", "-5 %", "100%"], [0.123, -0.05, 1]),
        (["12 kg", "3.5kg"], [12, 3.5]),
        (["1 day", "3 days"], [1, 3]),
        (["2h 50m", "19h", "5m", "1d 2h"], [170, 1140, 5, 1560]),
        (["22:15", "06:30:00", "5 pm", "12:30 AM"], [22.25, 6.5, 17, 0.5]),
        (["01", "02", "12"], [1, 2, 12]),
        (["1", "NA", "n/a", "-", "#DIV/0!", "null", "", "."], [1] + [None] * 7),
        (["1st", "2nd", "3rd"], ["1st", "2nd", "3rd"]),
        (["12A", "14A"], ["12A", "14A"]),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
        (["0", "1", "2", "3+"] * 9, ["0", "1", "2", "3+"] * 9),
        (["Yes", "yes", "Yes", "NO", "No", "No."], ["Yes"] * 3 + ["No"] * 3),
    ],
)
def test_spellings_of_values(cells, values):
    assert column(*cells) == (values, "")


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-01-31", "2024/1/31", "31/01/2024", "1/31/2024", "31.01.2024", "31-01-24"),
        *("31 Jan 2024", "31-Jan-24", "January 31st, 2024", "Wed, 31 Jan 2024", "31JAN2024"),
        *("31. Januar 2024", "2024年1月31日", "2024-01-31T00:00:00Z", "1/31/2024 12:00 AM"),
        "2024-01-31 00:00:00.000+05:30",
    ],
)
def test_spellings_of_dates(cell):
    assert column(cell, "n/a") == ([pd.Timestamp("2024-01-31"), None], "")


def test_dates_written_as_numbers():
    found = table("OrderDate,due date,n\n45322,20240131,45322\n")
    assert found.iloc[0].tolist() == [pd.Timestamp("2024-01-31")] * 2 + [45322]


@pytest.mark.parametrize(
    ("cells", "values", "words"),
    [
        (["1,234", "950"], [1234, 950], "1,234 was read as 1234, but may mean 1.234"),
        (["01/02/2024"], [pd.Timestamp("2024-01-02")], "may mean 1 February 2024"),
        (["1.5", "2,5"], [1.5, 2.5], "mixes decimal points and commas"),
        (["50%", "20"], [0.5, 20], "no % sign"),
        (["AA", "Aa", "aa"], ["AA", "Aa", "aa"], "differ only in case"),
        (["1", "2", "3", "4", "about 5"], [1, 2, 3, 4, None], "“about 5” (first in data row 5)"),
        (["1 kg", "2 kg", "3 kg", "4 kg", "500 g"], [1, 2, 3, 4, None], "“500 g”"),
        (["$1", "€2", "$3", "€4", "$5"], ["$1", "€2", "$3", "€4", "$5"], "read as text"),
    ],
)
def test_doubts_name_the_column_and_the_cell(cells, values, words):
    found, doubt = column(*cells)
    assert found == values
    assert doubt.startswith("“v”")
    assert words in doubt


def test_a_column_that_contradicts_the_others_is_doubted():
    reading = read_text("a;b\n0,5;1,360\n1,25;955\n")
    assert reading.table["b"].tolist() == [1360, 955]
    assert [(note.column, note.doubt) for note in reading.notes] == [("b", True)]


def test_corrections_settle_doubts():
    assert column("1,234", decimal=",") == ([1.234], "")
    assert column("01/02/2024", day_first=True) == ([pd.Timestamp("2024-02-01")], "")
    assert column("7", "007", kinds={"v": ColumnKind.NUMBER}) == ([7, 7], "")
    assert column("1", "2", kinds={"v": ColumnKind.CATEGORY}) == (["1", "2"], "")
    assert column("1", "0,0", "skipped", missing=("0", "Skipped")) == ([1, None, None], "")
    with pytest.raises(TableError, match="no column “w”"):
        column("1", kinds={"w": ColumnKind.DATE})


def test_one_column_settles_anothers_dates():
    reading = read_text("start,end\n01/02/2024,25/02/2024\n")
    assert reading.table["start"][0] == pd.Timestamp("2024-02-01")
    assert not reading.notes


def test_numbers_that_mean_missing():
    assert column("3", "-999", "5")[0] == [3, None, 5]
    assert column("3", "-999", "5", missing=())[0] == [3, -999, 5]
    assert column("-700", "-999", "5") == ([-700, -999, 5], "")
    assert column("3", "-200", "5") == ([3, -200, 5], "")
    assert table("a,b,c\n1,2,3\n-200,-200,-200\n4,5,6\n").iloc[1].isna().all()


@pytest.mark.parametrize("before", [2, 1000])
def test_ragged_rows(before):
    top = "a,b,c\n" + "1,2,3\n" * before
    with pytest.raises(TableError, match=f"Line {before + 2:,} has 4 cells"):
        table(top + "1,2,5,3\n4,5,6\n")
    assert f"first on line {before + 2:,}" in notes(top + "1,2\n4,5,6\n")
    for rest in ('1,"x,3\n4,5,6\n', '1,"x,3\n4,"y,6\n7,8,9\n'):
        with pytest.raises(TableError, match=f"quotation mark on line {before + 2:,}"):
            table(top + rest)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        (b" \n,,\n", "is empty"),
        (b"a,b\n", "no rows"),
        (b"a,b\n,\n", "no rows"),
        (b'[{"a": 1}]', "holds JSON"),
        (b"<html><table>", "web page"),
        (bytes(range(256)) * 9, "neither text nor"),
        (b"PK\x03\x04cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0cut short", "damaged"),
        (b"\x1f\x8bcut\0\0\0\0", "damaged"),
        (b"a b c\n1 2 3\n10 20\n4 5 6\n", "Line 3 has 2 values"),
        (b"name age\nAl Bo Cy 30\nDi 40\nEd 20\n", "Line 2 has 4 values"),
        (b"name age\nAl Bo Cy 30\n" + b"Di 40\n" * 6, "Line 2 has 4 values"),
        (b"city,size\nOslo,1,234\nRome,2,345\n", "Line 2 has 3 cells"),
        (b",".join([b"1"] * 2001), "2,001 columns"),
    ],
)
def test_refusals_name_the_file_and_the_cause(tmp_path, content, words):
    (tmp_path / "bad.csv").write_bytes(content)
    with pytest.raises(TableError, match=f"“bad.csv”.*{words}"):
        read(tmp_path / "bad.csv")


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(TableError, match="no such file"):
        read(tmp_path / "none.csv")
    with pytest.raises(TableError, match="Choose a file"):
        read(tmp_path)


def test_limits_are_checked_before_any_row_is_read(tmp_path):
    reports = []
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(TableError, match="1 GB"):
        read(tmp_path / "huge.csv", report=lambda *told: reports.append(told))
    with pytest.raises(TableError, match="5,000,000 rows"):
        read_text("1,2\n" * 5_001_000, report=lambda *told: reports.append(told))
    assert not reports


def test_spellings_are_joined_across_a_long_file():
    found = table("a,b\n" + "oak,1\nelm,2\n" * 150_000 + "OAK,3\n")["a"]
    assert found.value_counts().to_dict() == {"oak": 150_001, "elm": 150_000}


def test_progress_and_cancel():
    text, shares = "a,b\n" + "1,x\n" * 600_000, []
    read_text(text, report=lambda share, words: shares.append(share))
    assert shares == sorted(shares)
    assert 0 < shares[0] < 0.5 < shares[-1] <= 1

    def cancel(share, words):
        raise Cancelled

    with pytest.raises(Cancelled):
        read_text(text, report=cancel)


@pytest.mark.parametrize("label", ["Total", "Total {}"])
@pytest.mark.parametrize("foot", ["", "Total,21\n"])
def test_the_total_under_each_group_is_skipped_if_it_adds_up(label, foot):
    text = f"shop,sales\na,1\nb,2\n{label.format('East')},3\nc,4\nd,6\ne,8\n{label.format('West')},"
    assert read_text(f"{text}18\n{foot}").table["sales"].tolist() == [1, 2, 4, 6, 8]
    assert len(read_text(f"{text}17\nf,2\n").table) == 8


def test_page_numbers_are_skipped():
    text = "a,b\n1,2\n3,4\nPage 1 of 2,\na,b\n5,6\n7,9\nPage 2 of 2,\n"
    assert read_text(text).table["a"].tolist() == [1, 3, 5, 7]


def test_debits_and_credits_are_not_taken_for_categories_silently():
    cells = ("120.00 CR", "15.00 DR", "1 CR")
    (note,) = read_text("a,y\n" + "".join(f"{cell},1\n" for cell in cells)).notes
    assert note.doubt and f"“a” holds amounts such as “{cells[0]}”" in note.text


def test_a_dotted_date_among_others_is_guessed_day_first():
    table = read_text("day,y\n3 Jan 2024,1\n04.01.2024,2\n").table
    assert table["day"].dt.day.tolist() == [3, 4]
