"""The header is the row that best fits the body, and a table ends where another begins."""

import pytest

from neuropad.engine.base.errors import TableError
from neuropad.engine.reading import read_text
from support.cells import doubts, notes, table

WEATHER = {"year": [2000, 2001, 2002], "temp": [10, 11.5, 9], "rain": [50, 61.5, 40]}


@pytest.mark.parametrize("gap", [" ", "  "])
@pytest.mark.parametrize(
    "title", ["Hill Farm readings", "Readings for 2024", "Hill Farm readings\nas we kept them"]
)
def test_a_title_with_a_word_for_each_column(title, gap):
    text = "year temp rain\n2000 10.0 50.0\n2001 11.5 61.5\n2002 9.0 40.0\n".replace(" ", gap)
    assert table(f"{title}\n{text}").to_dict("list") == WEATHER


@pytest.mark.parametrize("rows", ["North  a  50\n", "North  a  50\nSouth  b  4\nEast  b  5\n"])
def test_a_title_over_few_rows_of_mostly_words(rows):
    assert list(table(f"Hill Farm readings\nsite  kind  rain\n{rows}")) == ["site", "kind", "rain"]


def test_sentences_units_flags_and_remarks_around_aligned_columns():
    text = (
        "Hill Farm (upper field)\n"
        "Location 5078E 1767N, Lat 51.4 Lon -0.4, 25m amsl\n"
        "A * marks estimates.\n"
        "  year   temp    rain\n"
        "         degC      mm\n"
        "  2000   10.0    50.0\n"
        "  2001   11.5*   61.5\n"
        "  2002    9.0    40.0#  Provisional\n"
    )
    assert table(text).to_dict("list") == WEATHER
    assert "“Provisional”" in notes(text)


def test_a_long_preface_in_which_some_lines_have_a_word_for_each_column():
    preface = (
        "Our study\n\nData:  6 rows in all\n\nSpread  0.88\nModel:  a line from 0\nSee below\n"
    )
    rows = "".join(f"  {n}.5   {n}\n" for n in range(6))
    found = table(f"{preface}for all the rows\n  y     x\n{rows}")
    assert found.to_dict("list") == {"y": [n + 0.5 for n in range(6)], "x": list(range(6))}


@pytest.mark.parametrize("under", ["\n", "--------\n", "cm    kg\n\n"])
def test_names_apart_from_their_aligned_rows(under):
    rows = "".join(f"{n}.5   {n}\n" for n in range(6))
    assert list(table(f"Our study so far\n\ny     x\n{under}{rows}")) == ["y", "x"]


def test_a_header_that_is_the_last_of_the_comments():
    rows = "2000\t10\t50\n2001\t11.5\t61.5\n2002\t9\t40\n"
    text = f";Logger 4\n;Version=1.05\n;year\ttemp\train\n{rows};Received 3 record(s)\n"
    assert table(text).to_dict("list") == WEATHER


@pytest.mark.parametrize("start", ["2024-01-31", "R_x"])
def test_a_surveys_three_header_rows(start):
    text = (
        "Start,Q1,Q1,Age\nStart Date,Do you cycle?,Do you walk?,How old are you?\n"
        '"{""Id"":""start""}","{""Id"":""QID1""}","{""Id"":""QID2""}","{""Id"":""QID3""}"\n'
        f"{start},yes,no,30\n{start},no,no,41\n{start},no,yes,52\n"
    )
    found = table(text)
    assert list(found) == ["Start", "Q1", "Q1 (2)", "Age"]
    assert found["Age"].tolist() == [30, 41, 52]


@pytest.mark.parametrize("choices", ["", ",Car,Bike,Boat,Van,\n", ",Car,Bike,Boat,Van,Response\n"])
@pytest.mark.parametrize(
    "rows",
    [
        "1,Car,Bike,Boat,Van,30\n2,,Bike,,,41\n3,Car,,,Van,52\n",
        "1,1,0,0,1,30\n2,0,1,0,0,41\n3,1,1,1,0,52\n",
        "1,Car,,,,30\n2,,Bike,Boat,,41\n3,,,,Van,52\n",
    ],
)
def test_one_question_over_several_boxes(rows, choices):
    found = table(f"id,Which do you own?,,,,Age\n{choices}{rows}")
    assert found[["id", "Age"]].to_numpy().tolist() == [[1, 30], [2, 41], [3, 52]]
    assert found.columns[2].endswith("Bike" if choices else "column 3")


MONTHS = "month,gain,cost\n" + "".join(f"{202400 + n},{n / 2},3\n" for n in range(1, 13))


@pytest.mark.parametrize(
    "second",
    [
        "\nYearly figures\nmonth,gain,cost\n2023,5,6\n2024,7,8\n",
        ",,\nYearly figures,,\n,,\nmonth,gain,cost\n2023,5,6\n2024,7,8\n",
        "Yearly figures\nmonth,gain,cost\n2023,5,6\n2024,7,8\n",
        "\nTable 2,(thousands),\nmonth,gain,cost\n2023,5,6\n2024,7,8\n",
        "\nyear,staff,shops\n2023,5,6\n2024,7,8\n",
        "\n\nShops\ntown,staff\nOslo,5\nRome,7\n",
        "\nyear,a,b,c,d\n2023,5,6,1,1\n2024,7,8,1,1\n",
    ],
)
@pytest.mark.parametrize("times", [1, 30])
def test_a_table_ends_where_another_begins(second, times):
    text = MONTHS + MONTHS.partition("\n")[2] * (times - 1) + second
    reading = read_text(text)
    assert reading.table.shape == (12 * times, 3)
    assert reading.table["gain"].sum() == 39 * times
    (doubt,) = [note.text for note in reading.notes if note.doubt]
    row = int(doubt.split("choose row ")[1].split()[0])
    assert len(table(text, header=row)) == 2


@pytest.mark.parametrize("caption", ["Yearly", "Yearly figures too", "Figures up to 2024"])
def test_a_second_table_in_aligned_text(caption):
    text = f"{MONTHS}\n{caption}\nmonth,gain,cost\n2023,5,6\n2024,7,8\n".replace(",", " ")
    assert table(text).shape == (12, 3)


def test_a_short_first_table_is_not_taken_for_a_title():
    assert list(table("city,n\nOslo,1\nRome,2\n\ntown,staff\nA,5\nB,7\n")) == ["city", "n"]


def test_a_summary_under_the_table_is_skipped():
    reading = read_text(f"{MONTHS}\nSummary,,\nMean,3.25,3\nMax,6,3\n")
    assert len(reading.table) == 12
    assert "summary" in doubts(reading)


def test_two_rows_that_could_each_be_the_header_are_doubted():
    assert "Row 2" in doubts(read_text("Hill,Farm,readings\nyear,temp,rain\n2000,10,50\n"))


@pytest.mark.parametrize("between", ["\n", "\nPage 2\n", "\nOur figures\n\n", "# next file\n"])
def test_pages_of_one_table_are_joined(between):
    reading = read_text(f"Our figures\n{MONTHS}{between}{MONTHS}")
    assert (len(reading.table), doubts(reading)) == (24, "")


def test_a_row_of_words_after_a_blank_row_is_no_new_table():
    assert len(table("name,a,b\nAl,1,2\nBo,3,4\n\nCy,absent,absent\nDi,5,6\nEd,7,8\n")) == 5


@pytest.mark.parametrize("before", [2, 300])
@pytest.mark.parametrize(
    "texts", [['"Never closed', "plain"], ['"Opens here', "plain", 'and closes here"']]
)
def test_quotation_marks_that_are_only_text(texts, before):
    texts = ["hello"] * before + texts + ['"Hi" she said']
    found = table("kind\ttext\n" + "".join(f"ham\t{text}\n" for text in texts))
    assert found["text"].tolist() == texts


def test_quotation_marks_that_enclose_cells_still_do():
    assert table('a\tb\n"two\nlines"\t1\n5" pipe\t2\n')["a"].tolist() == ["two\nlines", '5" pipe']
    with pytest.raises(TableError, match="line 3 is never closed"):
        table('"a";"b"\n"x";"1"\n"y";"2\n"z";"3"\n')
