import csv
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook
from xlsxwriter import Workbook

from neuropad.engine.base.errors import FileError, TableError
from neuropad.engine.base.progress import Cancelled
from neuropad.engine.data.roles import suggest_columns
from neuropad.engine.export import export
from neuropad.engine.export.json_file import open_model
from neuropad.engine.project.project import Project
from neuropad.engine.reading import ReadOptions, read, read_text
from neuropad.engine.scoring.score_file import score_file
from neuropad.engine.scoring.spreadsheets import answer_formats
from support.pixels import on_digits

SHOP = "size,colour,bought\n1.5,red,=yes\n2.5,blue,no\n3.5,red,no\n4.5,blue,=yes\n"


def project_on(text, target):
    """An untrained network will do: its answers still depend on every input."""
    return project_of(read_text(text), target)


def project_of(reading, target):
    columns = suggest_columns(reading.table, [target], notations=reading.notations)
    return Project().with_table(reading.table, columns, "t").built([2])


@pytest.fixture
def score(tmp_path):
    def scored(text, project=None, name="out.csv", **keywords):
        (tmp_path / "in.csv").write_text(text, "utf-8")
        project = project or project_on(SHOP, "bought")
        return score_file(project, tmp_path / "in.csv", tmp_path / name, **keywords)

    return scored


def rows(scored, separator=","):
    with scored.path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=separator))


def test_rows_order_and_cells_are_kept(score):
    project = project_on(SHOP, "bought")
    scored = score("zip,Colour,size\n00123,blue,2.50\n7,green,1.5\n8,RED,900\n9,red,big\n", project)
    found = rows(scored)
    assert list(found[0]) == [
        *("zip", "Colour", "size"),
        *("predicted bought", "probability =yes", "probability no", "warning"),
    ]
    assert [list(row.values())[:3] for row in found[::2]] == [
        ["00123", "blue", "2.50"],
        ["8", "RED", "900"],
    ]
    assert (
        float(found[0]["probability no"]) == project.predictor.estimates(project.data.table)[1, 1]
    )
    warnings = [row["warning"] for row in found]
    assert warnings[0] == ""
    assert "colour" in warnings[1]
    assert all("size" in warning and "colour" not in warning for warning in warnings[2:])
    assert (scored.rows, scored.warned) == (4, 3)


ODD = "size,colour,=1+1\n-2,red,=SUM(A1)\n2,red,@home\n2,red,-5%\n2,red,+x\n2,red,é\n2,red,007\n"


def test_text_stays_text_in_a_csv(score):
    scored = score(ODD)
    found = rows(scored)
    assert [row["'=1+1"] for row in found] == ["'=SUM(A1)", "'@home", "-5%", "'+x", "é", "007"]
    assert found[0]["size"] == "-2"
    assert {row["predicted bought"] for row in found} <= {"'=yes", "no"}
    assert scored.path.read_bytes().startswith(b"\xef\xbb\xbf")


def test_text_stays_text_in_a_workbook(score, tmp_path):
    first = score(ODD, name="out.xlsx").path
    again = score_file(project_on(SHOP, "bought"), first, tmp_path / "again.xlsx")
    cells = sheet_rows(again.path)
    assert [row[2] for row in cells] == ["=1+1", "=SUM(A1)", "@home", "-5%", "+x", "é", "007"]
    assert cells[1][0] == -2
    assert cells[0][-1] == "warning (2)"
    assert cells[1][3:7] == cells[1][7:]


def sheet_rows(path):
    book = CalamineWorkbook.from_path(path)
    return book.get_sheet_by_index(0, load_merged_cells=False).to_python()


def test_markup_stays_text_in_a_workbook(score):
    assert sheet_rows(score("size,colour\n1,<r>&</r>\n", name="out.xlsx").path)[1][1] == "<r>&</r>"


def converted(folder, kind, *names):
    """By LibreOffice. A CSV gets each cell as the sheet shows it."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", kind, *names]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def test_a_spreadsheet_works_out_the_formula_in_the_input_but_not_in_the_scores(score, tmp_path):
    score("size,colour,note\n-2,red,=1+1\n")
    converted(tmp_path, "xlsx", "in.csv", "out.csv")
    assert sheet_rows(tmp_path / "in.xlsx")[1] == [-2, "red", 2]
    assert sheet_rows(tmp_path / "out.xlsx")[1][:3] == [-2, "red", "'=1+1"]


def test_a_scored_workbook_shows_money_and_percentages_as_the_file_did(tmp_path):
    shown = [["12.5%", "red", "$1,234.50", "3"], ["8%", "blue", "$20", "4"]]
    with Workbook(tmp_path / "in.xlsx") as book:
        book.add_worksheet("Cover").write(0, 0, 1, book.add_format({"num_format": "0.000"}))
        sheet = book.add_worksheet("R&D")
        sheet.write(0, 1, "A title")
        sheet.write_row(2, 1, ["size", "colour", "", "price", "count"])
        for row, cells, patterns in (
            (3, [0.125, "red", "", 1234.5, 3], ["0.0%", "", "", '"$"#,##0.00', ""]),
            (5, [0.08, "blue", "", 20, 4], [9, "", "", '"$"0', ""]),
        ):
            for column, (cell, pattern) in enumerate(zip(cells, patterns, strict=True), 1):
                sheet.write(row, column, cell, book.add_format({"num_format": pattern or 0}))
    converted(tmp_path, "ods", "in.xlsx")
    with (tmp_path / "in.csv").open("w") as file:
        csv.writer(file).writerows([["size", "colour", "price", "count"], *shown])
    kinds = ("xlsx", "ods", "csv")
    for kind in kinds:
        score_file(project_on(SHOP, "bought"), tmp_path / f"in.{kind}", tmp_path / f"{kind}.xlsx")
        assert sheet_rows(tmp_path / f"{kind}.xlsx")[1][:4] == [0.125, "red", 1234.5, 3]
    converted(tmp_path, "csv:Text - txt - csv (StarCalc):44,34,76", *(f"{k}.xlsx" for k in kinds))
    for kind in kinds:
        with (tmp_path / f"{kind}.csv").open() as file:
            assert [cells[:4] for cells in csv.reader(file)][1:] == shown


def test_the_sheet_with_the_models_columns_is_scored(tmp_path):
    with Workbook(tmp_path / "in.xlsx") as book:
        for names in (["a", "b"], ["size", "colour"]):
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, names)
            sheet.write_row(1, 0, [2, "red"])
    scored = score_file(project_on(SHOP, "bought"), tmp_path / "in.xlsx", tmp_path / "out.csv")
    assert rows(scored)[0]["size"] == "2"


def test_a_chosen_encoding_is_remembered(tmp_path):
    (tmp_path / "in.csv").write_bytes("город,y\nТула,1\nОмск,2\nТула,4\n".encode("cp1251"))
    project = project_of(read(tmp_path / "in.csv", ReadOptions(encoding="cp1251")), "y")
    scored = score_file(project, tmp_path / "in.csv", tmp_path / "out.csv")
    assert (rows(scored)[0]["город"], scored.warned) == ("Тула", 0)


def test_a_second_file_is_read_as_the_first_was(score):
    first = "day;a;b;c;y\n" + "".join(
        f"{day};{a};{b};{b};{y}\n"
        for day, a, b, y in [
            ("25/01/2024", "1.200", "0,5", 1),
            ("01/02/2024", "-200", "-200", 2),
            ("03/05/2024", "1.500,5", "2,5", 4),
        ]
    )
    project = project_on(first, "y")
    expected = project.predictor.estimates(project.data.table)[:, 0]
    for line, place in [("01/02/2024\t-200\t-200\t-200", 1), ("25/01/2024\t1.200\t0.5\t0.5", 0)]:
        text = "day\ta\tb\tc\n" + line.replace("0.5", "5e-1")
        assert float(rows(score(text, project))[0]["predicted y"]) == pytest.approx(expected[place])
    found = rows(score(first, project), ";")
    assert found[2]["a"] == "1.500,5"
    assert float(found[2]["predicted y"].replace(",", ".")) == pytest.approx(expected[2])


def test_names_match_however_they_are_spaced(score):
    project = project_on("tree_size,y\n1,2\n2,5\n3,6\n", "y")
    assert rows(score("Tree Size\n2\n", project))[0]["warning"] == ""


def test_a_file_with_no_header_may_lack_the_target(score):
    project = project_on("9,1,5\n7,2,3\n4,3,8\n", "column 1")
    expected = project.predictor.estimates(project.data.table)[:, 0]
    found = [float(row["predicted column 1"]) for row in rows(score("1,5\n2,3\n3,8\n", project))]
    np.testing.assert_allclose(found, expected)
    with pytest.raises(TableError, match="no header and 1 column"):
        score("1\n2\n", project)


def test_a_wholly_different_table_gets_a_short_refusal():
    with pytest.raises(TableError, match=r"more, and the table has none of them"):
        on_digits().predictor.require_columns(pd.DataFrame({"price": [1]}))


def test_refusals_write_nothing(score, tmp_path):
    def cancel(share, words):
        if words.startswith("Wrote"):
            raise Cancelled

    with pytest.raises(TableError, match=r"needs “colour”, which “in.csv” does not have"):
        score("size,color\n1,red\n")
    with pytest.raises(FileError, match="being read"):
        score(SHOP, name="in.csv")
    with pytest.raises(FileError, match=r"\.xlsx"):
        score(SHOP, name="out.pdf")
    for name in ("out.csv", "out.xlsx"):
        with pytest.raises(Cancelled):
            score(SHOP, name=name, report=cancel)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("in.csv", SHOP)]


def test_a_gap_is_unusual_only_where_training_had_none(score, tmp_path):
    project = project_on("a,b,y\n1,,2\n2,5,3\n3,7,9\n4,6,1\n", "y")
    export(project, tmp_path / "model.json")
    for each in (project, open_model(tmp_path / "model.json")):
        text = "a,b\n1,\n,5\n2,tbc\n2,NA\n2,-200.0\n2,\n"
        scored = score(text, each, options=ReadOptions(missing=("-200",)))
        warnings = [row["warning"] for row in rows(scored)]
        assert warnings == ["", "No value for a", "Unreadable value in b", "", "", ""]
        assert "2 rows have a note" in scored.headlines()[1]


@pytest.mark.parametrize(
    ("size", "pattern"),
    [(1e5, "#,##0"), (10, "#,##0.00"), (0.01, "#,##0.00000"), (1e-12, "0.000E+00")],
)
def test_a_sheet_shows_predictions_to_a_sensible_number_of_places(size, pattern):
    project = project_on("x,y\n" + "".join(f"{n},{n * size:e}\n" for n in (1, 2, 4)), "y")
    assert answer_formats(project.predictor) == [pattern]


@pytest.mark.parametrize(
    ("written", "pattern"),
    [
        ("{}%", "#,##0.00%"),
        ("£{}", '"£"#,##0.00'),
        ("{} kg", '#,##0.00" kg"'),
        ("{}:15", "#,##0.00"),
    ],
)
def test_a_sheet_shows_predictions_in_the_targets_unit(written, pattern):
    project = project_on("x,y\n" + "".join(f"{n},{written.format(n)}\n" for n in (1, 9, 34)), "y")
    assert answer_formats(project.predictor) == [pattern]


def test_a_number_with_a_mark_is_kept_as_it_was_written(score):
    text = "sales,y\n$1.2m,1\n$850k,2\n$3.4m,4\n$900,3\n"
    scored = score(text, project_on(text, "y"), "out.xlsx")
    assert read(scored.path).verbatim()["sales"].tolist() == ["$1.2m", "$850k", "$3.4m", 900]
