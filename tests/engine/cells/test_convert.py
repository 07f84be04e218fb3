import warnings
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from neuropad.engine.api.tables import new_rows, read_table
from neuropad.engine.cells.categories import match_categories
from neuropad.engine.cells.columns import Column, ColumnKind
from neuropad.engine.cells.convert import (
    as_categories,
    as_dates,
    as_numbers,
    tidy,
)
from neuropad.engine.cells.notation import Notation

PLAIN = Column("v", ColumnKind.NUMBER)


def test_tidy_takes_any_frame_and_leaves_it_alone():
    frame = pd.DataFrame(
        {
            0: [True, False],
            "nullable": pd.array([1, None], dtype="Int8"),
            "small": np.array([1, 2], dtype=np.uint8),
            "levels": pd.Categorical([1, None]),
            "zoned": pd.to_datetime(["2024-01-31 10:00", None]).tz_localize("Asia/Tokyo"),
            "mixed": [1.0, "a"],
            "money": [Decimal("1.5"), None],
            "lists": [[1], [2]],
            "wait": pd.to_timedelta(["90s", None]),
            "text": pd.array(["a", None], dtype="string"),
        },
        index=["r", "r"],
    ).rename(columns={"small": "nullable"})
    before, table = frame.copy(), tidy(frame)
    assert list(table)[:3] == ["0", "nullable", "nullable (2)"]
    assert "".join(dtype.kind for dtype in table.dtypes) == "OfifMOfOfO"
    ten = pd.Timestamp("2024-01-31 10:00")
    assert table.loc[0].tolist() == ["True", 1, 1, 1, ten, "1", 1.5, "[1]", 1.5, "a"]
    assert table.loc[1].isna().sum() == 6
    assert tidy(table) is table
    assert frame.equals(before)


@pytest.mark.parametrize(
    ("cells", "notation", "numbers"),
    [
        ([1, np.inf, -200], {"missing": ("-200",)}, [1, np.nan, np.nan]),
        (["$1,200", "?", None, "True"], {}, [1200, np.nan, np.nan, 1]),
        (["1.234", 1.234, "-200,0"], {"decimal": ",", "missing": ("-200",)}, [1234, 1.234, np.nan]),
        (["1h 30m", "45"], {"unit": "duration"}, [90, 45]),
        (["5 kg", "5 g"], {"unit": "kg"}, [5, np.nan]),
        (["12:30"], {}, [np.nan]),
    ],
)
def test_as_numbers(cells, notation, numbers):
    found = as_numbers(
        pd.Series(cells), Column("v", ColumnKind.NUMBER, notation=Notation(**notation))
    )
    np.testing.assert_array_equal(found, numbers)


def test_dates_follow_the_training_file(tmp_path):
    day_first = Column("v", ColumnKind.DATE, notation=Notation(day_first=True))
    february = pd.Timestamp("2024-02-01")
    assert as_dates(pd.Series(["01/02/2024", "today"]), day_first).tolist() == [february, pd.NaT]
    for written in ("01/02/2024", "2024-02-01"):  # the reader takes the first for 2 January
        (tmp_path / "t.csv").write_text(f"v,n\n{written},1\n")
        with warnings.catch_warnings(action="ignore"):
            table = read_table(tmp_path / "t.csv")
        assert new_rows(table, [day_first], ["v"]).table["v"].tolist() == [february]


def test_two_digit_years_follow_the_training_file():
    born = Column("v", ColumnKind.DATE, notation=Notation(day_first=True, first_year=1927))
    assert as_dates(pd.Series(["23-10-44", "01-02-26"]), born).dt.year.tolist() == [1944, 2026]


def test_as_categories():
    assert list(as_categories(pd.Series([1.0, 2.5, np.nan]), PLAIN)) == ["1", "2.5", ""]
    assert list(as_categories(pd.Series([" a", "a", "NA", "?"]), PLAIN)) == ["a", "a", "NA", ""]
    marked = Column("v", ColumnKind.CATEGORY, notation=Notation(missing=("NA",)))
    assert list(as_categories(pd.Series(["NA"]), marked)) == [""]


def test_match_categories():
    known = ["a", "A", "1", "True", "New York", ""]
    found = ["A", " new  york", "1.0", "01", "TRUE", "10", "b", ""]
    assert match_categories(found, known).tolist() == [1, 4, 2, 2, 3, -1, -1, 5]
