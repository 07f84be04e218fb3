"""The tables that people really hand to the API."""

import datetime as dt
import io
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

import neuropad
from neuropad import TableWarning

pytestmark = pytest.mark.filterwarnings("error::neuropad.TableWarning")

SIZE = np.linspace(-3, 3, 60)
PLAIN = pd.DataFrame({" Size ": SIZE, "wave": np.sin(5 * SIZE), "y": 2 * SIZE})


@pytest.fixture(scope="module")
def model():
    return neuropad.train(PLAIN, "y", hidden=[])


@pytest.mark.parametrize(
    "labels",
    [
        pd.Categorical(np.digitize(SIZE, [-1, 1]) * 10),
        pd.Categorical(np.where(SIZE > 0, 1.5, 0.5)),
        pd.Categorical(np.where(SIZE > 0, "1", "0")),
        pd.Categorical(SIZE > 0),
        pd.array(SIZE > 0, "boolean"),
        pd.array(SIZE > 0, "Int8"),
        (SIZE > 0).astype(object),
    ],
    ids=lambda labels: f"{labels.dtype} {labels[0]!r}",
)
def test_classes_come_back_as_they_were_given(labels):
    table = PLAIN.assign(y=labels).set_axis([7] * 60)
    model = neuropad.train(table, "y", hidden=[], decay=1e-4)
    assert model.project.predictor.classes
    assert (model.predict(table) == np.array(list(labels))).mean() > 0.9
    assert model.answers(table)["predicted y"].tolist() == model.predict(table).tolist()
    assert model.answers(table[:0]).empty


def test_columns_are_found_as_they_are_in_a_file(model):
    renamed = PLAIN.set_axis(["SIZE", "Wave ", "y"], axis=1)
    assert model.predict(renamed) == pytest.approx(2 * SIZE)
    for name in (" Size ", "size"):
        assert neuropad.train(PLAIN, name, hidden=[]).project.predictor.targets == (" Size ",)


def test_a_column_called_0_can_have_any_role():
    table = PLAIN.assign(**{" Size ": SIZE + 4}).set_axis(range(3), axis=1)
    for role in ("row_weights", "ignore"):
        assert neuropad.train(table, 2, hidden=[], **{role: 0}).project.predictor.columns == ("1",)


@pytest.mark.parametrize(
    "rows",
    [
        {"size": 2, "wave": 0},
        [{"size": 2, "wave": 0}],
        {"size": [2], "wave": [0]},
        pd.Series({"size": 2, "wave": 0}),
    ],
)
def test_one_row_in_any_usual_form(model, rows):
    assert model.predict(rows) == pytest.approx([4])


def test_what_is_no_table_or_no_name_is_refused(model):
    for wrong in (None, 3, np.zeros((2, 2, 2))):
        with pytest.raises(neuropad.NeuropadError, match="is not a table"):
            model.predict(wrong)
    with pytest.raises(neuropad.NeuropadError, match="by its name"):
        neuropad.train(PLAIN, "y", ignore=PLAIN["wave"])


def test_text_among_numbers_is_not_passed_over(model):
    with pytest.warns(TableWarning, match="“wave” has 1 cell with no readable number.*: “tbc”"):
        model.predict({"size": [1, 2, 3], "wave": ["0.5", "tbc", "n/a"]})


def assert_alike(model, other):
    assert model.project.data.table.equals(other.project.data.table)
    assert model.weights.equals(other.weights)


def test_a_frames_cells_are_read_as_a_files_are():
    frame = pd.DataFrame(
        {
            "price": [f"${1000 * size + 4000:,.2f}" for size in SIZE],
            "share": [f"{size:.1f}%".replace(".", ",") for size in np.cos(SIZE)],
            "depth": np.where(np.arange(60) % 9, np.cos(7 * SIZE) + 2, -999),
            "date": np.arange(60) % 28 + 20240101,
            "sold": pd.date_range("2024-01-01", periods=60).strftime("%d/%m/%Y"),
            "sex": ["Male", "male ", "FEMALE", "Female", "Female", "?"] * 10,
            "mixed": [1.234, "2.5", "n/a", 7, Decimal("3.5"), None] * 10,
            "y": ["Yes", "yes", "Y", "No", "no", "N"] * 10,
        }
    ).round(6)
    with pytest.warns(TableWarning) as from_frame:
        model = neuropad.train(frame, "y", epochs=2)
    with pytest.warns(TableWarning) as from_file:
        assert_alike(model, neuropad.train(io.StringIO(frame.to_csv(index=False)), "y", epochs=2))
    assert [str(each.message) for each in from_frame] == [str(each.message) for each in from_file]
    assert "".join(dtype.kind for dtype in model.project.data.table.dtypes) == "fffMMOfO"
    assert model.project.data.table["depth"].isna().sum() == 7
    assert model.project.predictor.classes == ("No", "Yes")
    assert {each.filename for each in from_frame} == {__file__}


def test_read_table_takes_corrections_for_a_frame_too():
    frame = pd.DataFrame({"a": [-999, 1, 2], "b": ["1,234", "2,5", "x"], "c": 7}, index=[5, 6, 7])
    table = neuropad.read_table(frame, missing=["x"], decimal=",", kinds={"c": "category"})
    assert table.loc[5].tolist() == [-999, 1.234, "7"]


@pytest.mark.parametrize("labels", [("1.5", "2.5"), ("-1", "1"), ("01", "02"), ("$5", "$10")])
def test_classes_given_as_text_stay_text(labels):
    table = PLAIN.assign(y=np.where(SIZE > 0, *labels))
    model = neuropad.train(table, "y", hidden=[], holdout=0, decay=0)
    assert model.predict(table).tolist() == table["y"].tolist()


TRUTHS = [(True, False), (1, 0), (1.0, 0.0), ("Yes", "No"), ("TRUE", "FALSE"), ("y", "n")]


@pytest.mark.parametrize("trained", [TRUTHS[0], *TRUTHS[3:]], ids=str)
def test_every_spelling_of_yes_and_no_gives_the_same_answers(trained):
    def rows(words):
        return pd.DataFrame({"member": words * 10, "y": [10.0, 20.0] * 10})

    model = neuropad.train(rows(trained), "y", task="regression", hidden=[], decay=0)
    for words in TRUTHS:
        for table in (rows(words), io.StringIO(rows(words).to_csv(index=False))):
            assert model.predict(table)[:2] == pytest.approx([10, 20], abs=0.01), words


def test_bools_are_ones_and_zeros():
    model = neuropad.train({"x": [1, 0] * 10, "y": [1.5, 2.5] * 10}, "y", hidden=[])
    for rows in ({"x": [True, False]}, {"x": ["true", "false"]}, io.StringIO("x\nTRUE\nFALSE\n")):
        assert model.predict(rows).tolist() == [1.5, 2.5]


EVERY_TYPE = pd.DataFrame(
    {
        "whole": pd.array([*np.arange(59) % 7, None], "Int16"),
        "small": SIZE.astype(np.float32),
        "flag": pd.array([True, False, None] * 20, "boolean"),
        "word": ["a", "b", None, "é"] * 15,
        "level": pd.Categorical([str(n % 15) for n in range(60)]),
        "on": [dt.date(2024, 1 + n % 12, 1 + n % 28) for n in range(59)] + [None],
        "at": pd.date_range("2024-03-09", periods=60, freq="5h", tz="America/New_York"),
        "wait": pd.to_timedelta(np.arange(60) % 11, "min"),
        "clock": [dt.time(n % 24, 30) for n in range(60)],
        "money": [Decimal(n % 13) / 4 for n in range(60)],
        "y": SIZE > 0,
    }
)


def in_arrow(frame):
    return pytest.importorskip("pyarrow").Table.from_pandas(frame)


def in_polars(frame):
    cells = {name: [None if pd.isna(c) else c for c in frame[name].tolist()] for name in frame}
    return pl.DataFrame(cells, schema_overrides={"level": pl.Categorical, "whole": pl.Int16})


@pytest.mark.parametrize(
    "converted",
    [
        in_arrow,
        lambda frame: in_arrow(frame).to_pandas(types_mapper=pd.ArrowDtype),
        in_polars,
        lambda frame: in_polars(frame).lazy(),
        pd.DataFrame.convert_dtypes,
        lambda frame: frame.astype({"small": "Sparse[float32]"}),
        lambda frame: frame.astype(object).astype({"level": "category"}),
    ],
    ids=["arrow", "arrow-backed", "polars", "lazy", "nullable", "sparse", "objects"],
)
def test_every_kind_of_frame_gives_the_same_model(converted, tmp_path):
    frame, plain = converted(EVERY_TYPE), neuropad.train(EVERY_TYPE, "y", epochs=2, holdout=0)
    kinds = [column.kind[0] for column in plain.project.data.columns]
    assert "".join(kinds) == "nncccddnnnc"
    model = neuropad.train(frame, "y", epochs=2, holdout=0)
    assert_alike(model, plain)
    model.save(tmp_path / "m.neuropad")
    assert neuropad.load(tmp_path / "m.neuropad").answers(frame).equals(plain.answers(EVERY_TYPE))


@pytest.mark.parametrize("zone", ["America/New_York", "UTC", "+05:30", "dateutil/Asia/Tokyo"])
def test_the_same_instants_in_another_zone_get_the_same_answers(zone):
    instants = pd.date_range("2024-10-20", periods=600, freq="h", tz="UTC")
    table = pd.DataFrame({"when": instants.tz_convert(zone)})
    table["load"] = table["when"].dt.hour * 10.0
    model = pickle.loads(pickle.dumps(neuropad.train(table, "load", hidden=[])))
    expected = model.predict(table).tolist()
    for other in ("UTC", "Asia/Kolkata"):
        rows = pd.DataFrame({"When": instants.tz_convert(other)})
        for given in (rows, neuropad.read_table(rows), rows.to_dict("records")):
            assert model.predict(given).tolist() == expected


@pytest.mark.parametrize("start", ["2024-01-01", "2024-10-20"], ids=["winter", "clocks change"])
def test_times_that_are_written_with_offsets_are_instants_too(start):
    when = pd.date_range(start, periods=600, freq="h", tz="America/New_York")

    def forms(zone):
        table = pd.DataFrame({"when": when.tz_convert(zone), "hour": when.hour})
        yield table
        yield table.assign(when=[dt.datetime.fromisoformat(str(t)) for t in table["when"]])
        yield table.assign(when=table["when"].dt.strftime("%Y-%m-%dT%H:%M:%S%z"))
        yield io.StringIO(table.to_csv(index=False).replace("+00:00", "Z"))
        yield neuropad.read_table(io.StringIO(table.to_csv(index=False)))

    for table in forms("America/New_York"):
        model = neuropad.train(table, "hour", hidden=[], decay=0, plain="when")
        for rows in (*forms("UTC"), *forms("Asia/Kolkata")):
            assert model.predict(rows) == pytest.approx(when.hour, abs=0.01)


def test_times_with_no_zone_are_on_the_training_tables_clocks():
    when = pd.date_range("2024-01-01", periods=200, freq="h", tz="America/New_York")
    table = {"when": when, "hour": when.hour}
    model = neuropad.train(table, "hour", hidden=[], decay=0, plain="when")
    assert model.predict({"when": "2024-01-03 09:00"}) == pytest.approx([9], abs=0.01)


def test_durations_are_the_same_as_text_and_as_timedeltas():
    texts = ["58:20", "1:02:10", "45:00", "50:30"]
    spans = pd.to_timedelta([3500, 3730, 2700, 3030], "s")
    for trained, given in ((texts, spans), (spans, ["0h 58m 20s"])):
        model = neuropad.train({"t": trained, "y": spans.seconds}, "y", hidden=[], decay=0)
        assert model.predict({"t": given})[0] == pytest.approx(3500)


def test_odd_rows_get_one_warning_that_counts_them():
    table = PLAIN.assign(town=["a", "b"] * 30, y=SIZE > 0)
    model = neuropad.train(table, "y", hidden=[])
    rows = table[:5].assign(town=["a", "z", "z", "b", "b"], wave=[0, 0, 90, 90, 0])
    for method in (model.predict, model.probabilities):
        with pytest.warns(TableWarning) as caught:
            method(rows)
        (warning,) = caught
        assert str(warning.message).startswith("3 of 5 rows are unlike the training rows")
        assert "Unseen category in town: 2 rows" in str(warning.message)
        assert warning.filename == __file__
    assert (model.answers(rows)["warning"] != "").sum() == 3


@pytest.mark.parametrize("y", [SIZE > 0, np.digitize(SIZE, [-1, 1]), SIZE], ids=lambda y: y.dtype)
def test_the_map_keeps_the_index_and_the_type_of_the_classes(y):
    table = PLAIN.assign(more=np.cos(9 * SIZE)).drop(columns="y").set_axis(range(100, 160))
    model = neuropad.train(table, y, hidden=[4], holdout=0)
    places = model.map(table)
    assert (list(places), list(places.index)) == (["x", "y", "shown"], list(table.index))
    assert places["shown"].dtype == y.dtype
    np.testing.assert_allclose(places["shown"], model.predict(table), atol=0.05)


@pytest.mark.parametrize("cells", [["a\udce9", "b"], [10**400, 1, 2], [b"\xff", b"b"], [[1], {}]])
def test_odd_cells_are_trained_on_and_saved(cells):
    table = PLAIN.assign(odd=pd.Series(cells * (60 // len(cells)), dtype=object))
    model = neuropad.train(table, "y", epochs=1)
    assert pickle.loads(pickle.dumps(model)).answers(table).equals(model.answers(table))


def test_open_files_are_tables(tmp_path):
    text = PLAIN.to_csv(index=False)
    assert neuropad.read_table(io.StringIO(text)).shape == PLAIN.shape
    model = neuropad.train(io.BytesIO(text.encode()), ["y"], hidden=[])
    (tmp_path / "t.csv").write_text(text)
    with (tmp_path / "t.csv").open() as file:
        assert model.predict(file) == pytest.approx(2 * SIZE)


@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_spellings_of_one_class_are_one_class(dtype):
    spelled = np.where(SIZE > 0, ["Yes", "yes", "Y"] * 20, ["No", "no", "N"] * 20)
    model = neuropad.train(PLAIN.assign(y=pd.Series(spelled, dtype=dtype)), "y", epochs=1)
    assert len(model.probabilities(PLAIN).columns) == 2
