"""What `read_table` learned of a file reaches the model, through whatever pandas does between."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad.engine.scoring.score_file import score_file

TEXT = "shop,x,y\n" + "".join(f"{n % 3},{500 * n},{n}\n" for n in range(1, 41)) + "1,-999,20\n"
SHOPS = pd.DataFrame({"shop": [0, 1, 2], "town": ["a", "b", "a"]})
NEW = "shop,town,x\n1,b,-999\n1,b,\n"


def read(text=TEXT, missing=(-999,)):
    return neuropad.read_table(io.StringIO(text), missing=missing)


@pytest.mark.parametrize(
    "change",
    [
        lambda t: t.merge(SHOPS),
        lambda t: pd.merge(t, SHOPS, how="left"),
        lambda t: neuropad.read_table(SHOPS).merge(t),
        lambda t: t.join(SHOPS.set_index("shop"), on="shop"),
        lambda t: pd.concat([t, t]),
        lambda t: pd.concat([t, pd.DataFrame(t[:3])]),
        lambda t: pd.concat([read(missing=[-1])[:3], t]),
        lambda t: pd.concat([t["y"], t[["x"]]], axis=1),
        lambda t: t.sample(frac=1, random_state=0).query("y > 1").reset_index(drop=True),
        lambda t: t.assign(shop=t["shop"].astype("category")).drop_duplicates().copy(),
        lambda t: t.astype({"x": "Float64"}).sort_values("y").loc[:, ["x", "y"]],
        lambda t: t.groupby("shop").head(20),
        lambda t: t.rename(columns=str.upper),
        lambda t: pickle.loads(pickle.dumps(t)),
    ],
)
def test_a_marker_stays_a_gap(change):
    model = neuropad.train(change(read()), "y", hidden=[])
    marked, empty = model.answers(io.StringIO(NEW)).iloc[:, 0]
    assert marked == empty


@pytest.mark.parametrize("plain", [pd.DataFrame, SHOPS.merge], ids=["copied", "merged into"])
def test_a_marker_that_training_never_knew_gets_a_warning(plain, tmp_path):
    model = neuropad.train(plain(read()), "y", hidden=[])
    (tmp_path / "new.csv").write_text(NEW)
    for table in (tmp_path / "new.csv", {"shop": 1, "town": "b", "x": -999}):
        with pytest.warns(neuropad.TableWarning, match="-999 in “x” was used as a number"):
            model.predict(table)
    scored = score_file(model.project, tmp_path / "new.csv", tmp_path / "scored.csv")
    assert "-999 in “x”" in scored.headlines()[-1]


@pytest.mark.filterwarnings("error")
def test_a_number_that_was_said_to_be_real_is_not_guessed_to_be_a_marker():
    model = neuropad.train(read(missing=[]).merge(SHOPS), "y", hidden=[])
    assert model.project.data.table["x"].min() == -999


def test_a_column_that_was_replaced_is_read_afresh():
    table = read().assign(x=[f"${n:,}" for n in range(1000, 1041)])
    model = neuropad.train(table, "y", hidden=[])
    np.testing.assert_array_equal(model.project.data.table["x"], range(1000, 1041))
