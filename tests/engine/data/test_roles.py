import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad.engine.base.errors import TableError
from neuropad.engine.cells.columns import Role
from neuropad.engine.data.cautions import cautions
from neuropad.engine.data.roles import likely_target, suggest_columns
from neuropad.engine.reading import read_table, read_text
from neuropad.engine.reading.frames import read_frame
from support.shared import shared_table

ROWS = 200
SCATTERED = np.random.default_rng(0).permutation(3 * ROWS)[:ROWS]


def random(seed):
    return np.random.default_rng(seed).normal(size=ROWS)


def suggested(name, cells, target="out", task=None):
    table = pd.DataFrame({name: cells, "a": random(1), "b": random(2), "out": random(3)})
    reading = read_frame(table)
    return suggest_columns(reading.table, [target], task, reading.notations)[0]


@pytest.mark.parametrize(
    ("name", "cells", "words"),
    [
        ("CustomerID", np.arange(ROWS)[::-1] * 7, "identifier"),
        ("record", np.arange(ROWS) + 1, "identifier"),
        ("ref", [f"A{n}" for n in range(ROWS)], "identifier"),
        ("comment", [f"remark number {n}" if n < 30 else None for n in range(ROWS)], "free text"),
        ("Name", [f"Smith{n}, Mrs. Ann Mary" for n in range(ROWS)], "identifier"),
        ("PID", 526_301_100 + SCATTERED * 1013, "identifier"),
        ("caseid", SCATTERED, "identifier"),
        ("district", 61_000 + 31 * SCATTERED, "identifier"),
        ("Parcel Number", 4_100_000 + 977 * SCATTERED[np.arange(ROWS) % 150], "identifier"),
        ("parcelid", 4_100_000 + 977 * (np.arange(ROWS) % 80), "identifier"),
        ("plot", 526_301_100 + SCATTERED, "identifier"),  # close together, yet never equal
        ("pupil", np.sort(SCATTERED), "identifier"),
        ("konto", np.random.default_rng(1).integers(10**9, 10**10, ROWS), "identifier"),
        ("k", [5] * ROWS, "constant: always “5”"),
        ("gone", [np.nan] * ROWS, "empty"),
    ],
)
def test_left_out(name, cells, words):
    column = suggested(name, cells)
    assert column.role is Role.IGNORED
    assert words in column.reason


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("x", np.arange(ROWS), "number"),
        ("built", np.arange(ROWS) + 1800, "number"),
        ("paid", np.arange(ROWS)[::-1] * 7, "number"),
        ("amountpaid", SCATTERED * 1013, "number"),
        ("people", np.exp(12 + random(0)).round(), "number"),
        ("gross", 50_000 + (100 * random(0)).round(), "number"),
        ("price index", SCATTERED, "number"),
        ("timestamp", 1_700_000_000 + np.sort(SCATTERED), "number"),
        ("comment", [f"this is remark number {n}" for n in range(ROWS)], "category"),
        ("Parcel Number", 4_100_000 + 977 * (np.arange(ROWS) % 20), "category"),
        ("pipe ID", random(0), "number"),
        ("store_id", np.arange(ROWS) % 5, "category"),
        ("ticked", ["x", None] * (ROWS // 2), "category"),
        ("hp", ["?", *map(str, range(50, ROWS + 49))], "number"),
        ("day", pd.date_range("2024-01-01", periods=ROWS).strftime("%d/%m/%Y"), "date"),
        ("declared", pd.Categorical(np.arange(ROWS) % 20), "category"),
    ],
)
def test_inputs(name, cells, kind):
    column = suggested(name, cells)
    assert (column.role, column.kind) == (Role.INPUT, kind)
    assert column.reason


@pytest.mark.parametrize(
    ("name", "values", "task", "kind"),
    [
        ("won", [0, 1], None, "category"),
        ("won", [0, 1], "regression", "number"),
        ("stars", [3, 4, 5, 6], None, "number"),
        ("stars", [3, 4, 5, 6], "classification", "category"),
        ("label", [0, 1, 2, 3], None, "category"),
    ],
)
def test_the_kind_of_target(name, values, task, kind):
    assert suggested(name, np.resize(values, ROWS), name, task).kind == kind


def test_a_target_of_digits_that_were_made_text_is_classes():
    table = pd.DataFrame({"a": random(1), "digit text": np.resize(range(20), ROWS).astype(str)})
    model = neuropad.train(table, "digit text", hidden=[], epochs=1)
    assert len(model.project.predictor.classes) == 20


def test_targets_that_cannot_be():
    with pytest.raises(TableError, match="holds text"):
        suggested("t", ["p", "q"] * (ROWS // 2), "t", "regression")
    with pytest.raises(TableError, match="no column “nope”"):
        suggested("t", random(0), "nope")


def test_tiny_tables_get_inputs():
    for text in ("p,q,y\n1,2,3\n", "p,q,y\n1,red,2\n1,blue,4\n"):
        columns = suggest_columns(read_text(text).table, ["y"])
        assert [column.role for column in columns] == ["input", "input", "target"]
        assert columns[2].kind == "number"
    k, x, _ = suggest_columns(read_text("k,x,y\n5,1,2\n5,2,4\n5,3,6\n5,4,8").table, ["y"])
    assert ("constant" in k.reason, k.role, x.role) == (True, Role.IGNORED, Role.INPUT)


def test_likely_target():
    assert likely_target(read_text("a,Outcome,b\n1,2,3\n4,5,6\n7,8,0\n").table) == "Outcome"
    assert likely_target(read_text("a,b,k\n1,2,3\n4,5,3\n7,8,3\n").table) == "b"


@pytest.mark.parametrize(
    ("names", "target"),
    [
        ("area,price,MS.SubClass,Sale.Condition", "price"),
        ("airline,class,price,days", "price"),
        ("price,size,class", "class"),
        ("Survived,Class,age", "Survived"),
        ("price,landValue,rooms", "price"),
        ("saleprice,rooms,age", "saleprice"),
        ("type,Min.Price,Price,Max.Price,weight", "Price"),
        ("rooms,price (USD),building class", "price (USD)"),
        ("carat,price,x,y", "price"),
        ("age,default,loan,y", "y"),
        ("rooms,rent,zipcode", "rent"),
        ("depth,catch,townid,year,longitude", "catch"),
    ],
)
def test_a_code_is_not_taken_for_the_target(names, target):
    table = pd.DataFrame({name: np.arange(ROWS) % 7 for name in names.split(",")})
    assert likely_target(table) == target


def test_hundreds_of_stores_are_an_input():
    table = pd.DataFrame({"store": [f"S{n % 900}" for n in range(4500)], "out": np.arange(4500)})
    assert suggest_columns(table, ["out"])[0].role is Role.INPUT


def warned(**columns):
    table = pd.DataFrame({"a": random(1), "b": random(2), "c": random(3), **columns})
    return " ".join(cautions(table, suggest_columns(table, ["out"])))


def test_cautions():
    amount = random(4)
    classes = np.where(amount > 0, "yes", "no")
    assert warned(out=amount) == warned(out=classes, hint=amount + random(5) / 2) == ""
    assert "“score” gives “out” away" in warned(out=classes, score=amount)
    assert "“boat” gives" in warned(out=classes, boat=np.where(amount > 0, random(5), np.nan))
    assert "“said” gives" in warned(out=classes, said=np.where(amount > 0, "p", "q"))
    assert "“log” gives" in warned(out=np.exp(amount), log=amount)
    assert "“a” and “b” give “out” away" in warned(out=random(1) - random(2))
    assert "“odd” has only 3 rows" in warned(out=["odd"] * 3 + list(classes[3:]))
    assert "4 rows with no value" in warned(out=[np.nan] * 4 + list(amount[4:]))


def test_a_passenger_list_loses_only_what_tells_its_rows_apart():
    rows = (
        f'{n + 1},{int(random(6)[n] > 0)},{n % 3 + 1},"Name{n}, Mr. A",'
        f"{20 + n % 41 if n % 5 else ''},"
        f"T {n * 7 // 9},{f'C{n // 6}' if n % 4 == 0 else ''},{'SCQ'[n * n % 3]},{1947 + n % 16}\n"
        for n in range(ROWS)
    )
    reading = read_text(
        "PassengerId,Survived,Class,Name,Age,Ticket,Cabin,Port,Year\n" + "".join(rows)
    )
    columns = suggest_columns(reading.table, ["Survived"], notations=reading.notations)
    left_out = [column.name for column in columns if column.role is Role.IGNORED]
    assert left_out == ["PassengerId", "Name", "Ticket", "Cabin"]
    assert cautions(reading.table, columns) == []


@pytest.mark.parametrize(
    ("name", "target", "left_out"),
    [
        ("titanic_train.csv", "Survived", ["PassengerId", "Name", "Ticket", "Cabin"]),
        ("auto-mpg.data", "column 1", ["column 9"]),
        ("iris.data", "column 5", []),
        ("flight_fares_Data_Train.xlsx", "Price", []),
    ],
)
def test_real_tables(name, target, left_out):
    table = read_table(shared_table(name))
    columns = suggest_columns(table, [target])
    assert [column.name for column in columns if column.role is Role.IGNORED] == left_out
    assert cautions(table, columns) == []
