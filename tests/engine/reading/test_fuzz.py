"""Any text is read or refused in plain words, and any table survives being saved."""

import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from neuropad.engine.base.errors import TableError
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.cells.convert import tidy
from neuropad.engine.cells.numbers import read_numbers
from neuropad.engine.data.cautions import cautions
from neuropad.engine.data.roles import likely_target, suggest_columns
from neuropad.engine.reading import ReadOptions, read_text
from neuropad.engine.reading.bulk_numbers import read_many

PIECES = [
    *",,,;;\t|  \n\n\n\r\"'#-.%$()\0²٣é",
    *("1", "0", "007", "2,5", "1.234", "1e999", "-999", "NA", "Total", "a", "date", "kg", "---"),
    *("2024-01-31", "1/2/24", "9999-12-31", "12:30", "2h", "True", "sep=;\n", "9" * 30, "Note:"),
    *("@relation r\n@attribute a real\n@data\n", "{0 1}"),
]
CELLS = [piece for piece in PIECES if piece.strip(',;\t|\r\n"')] + [""] * 3
OPTIONS = [
    *[ReadOptions()] * 6,
    *(ReadOptions(header=row) for row in (0, 1, 3)),
    *(ReadOptions(separator=" "), ReadOptions(decimal=",", missing=("0", "a"))),
    *(ReadOptions(header=0, kinds={"column 1": kind}) for kind in list(ColumnKind)[:3]),
]


def jumble(chance):
    if chance.random() < 0.4:
        return "".join(chance.choices(PIECES, k=chance.randint(1, 30)))
    separator = chance.choice(",;\t ")
    pools = [chance.choices(CELLS, k=chance.randint(1, 3)) for _ in range(chance.randint(1, 4))]
    rows = [separator.join(map(chance.choice, pools)) for _ in range(chance.choice([2, 6, 210]))]
    for _ in range(chance.randint(0, 2)):
        rows.insert(chance.choice([0, 1, -1, len(rows)]), "".join(chance.choices(PIECES, k=4)))
    return "\n".join(rows)


def read_or_refuse(seed):
    chance = random.Random(seed)
    try:
        reading = read_text(jumble(chance), chance.choice(OPTIONS))
    except TableError:
        return False
    table = reading.table
    assert tidy(table) is table
    assert reading.verbatim().shape == table.shape
    cautions(table, suggest_columns(table, [likely_target(table)]))
    return True


def test_jumbled_text_is_read_or_refused():
    assert 250 < sum(map(read_or_refuse, range(500))) < 500


@given(
    st.lists(
        st.tuples(
            st.floats(-90, 1e12).map(lambda number: round(number, 2)),
            st.integers(-90, 10**14),
            st.sampled_from(["plain", "two words", "a,b", "x;y", 'say "hi"', "two\nlines", "é"]),
            st.dates(pd.Timestamp("1900-01-01").date(), pd.Timestamp("2100-01-01").date()),
        ),
        min_size=1,
        max_size=8,
    ),
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), ("|", ".")]),
    st.sampled_from([1, 250]),
)
def test_a_saved_table_comes_back(rows, marks, times):
    table = pd.DataFrame(rows * times, columns=["amount", "count", "label", "day"])
    table["day"] = pd.to_datetime(table["day"])
    text = table.to_csv(sep=marks[0], decimal=marks[1], index=False)
    assert_frame_equal(read_text(text).table, table, check_dtype=False, check_exact=True)


@pytest.mark.parametrize(("decimal", "unit"), [(".", "$"), (",", "€"), (".", "%"), ("", "")])
def test_a_long_column_is_read_just_as_its_cells_are(decimal, unit):
    forms = ["$#,###.##", "($##.#)", "#.###,# €", "-#,## €", "#.#%", "-##%", "#e#", "#-", "$ -"]
    forms += ["#,###", "#.###", "## m2", "#.#.#", "", "n/a", "−##", "# ###", "#,##,###", "#e-#%"]
    chance = np.random.default_rng(0)
    texts = [
        form.replace("#", "{}").format(*chance.integers(10, size=6))
        for form in chance.choice(forms, 8_000)
    ]
    expected = read_numbers(texts, decimal, unit)
    np.testing.assert_array_equal(read_many(texts, decimal, unit), expected)
