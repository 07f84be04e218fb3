"""The quick ways for large tables give what the plain ways give."""

import io
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad.engine.cells.convert import NARROW, NARROW_FROM
from neuropad.engine.data.definitions import WORDS, spaced_words
from neuropad.engine.data.fingerprints import among
from neuropad.engine.data.words import spaced
from neuropad.engine.expressions.evaluate import evaluate
from neuropad.engine.expressions.phrases import Phrases
from neuropad.engine.expressions.tree import Variable
from neuropad.engine.project import train as training
from neuropad.engine.project.contributions import contributions
from neuropad.engine.project.summed_rows import SummedRows
from neuropad.engine.reading import delimited, read

GIVEN = {"optimizer": "adam", "rate": 0.01, "batch": 64, "decay": 0, "epochs": 1}


def shops(rows=600):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, 70))).add_prefix("x")
    table.loc[::7, "x1"] = np.nan
    table["shop"] = [f"shop {number}" for number in random.integers(30, size=rows)]
    return table.assign(y=table.x0 + table.shop.str.len() + random.normal(size=rows))


@pytest.mark.parametrize("more", [{}, {"shuffle": False}, {"group": "shop", "validation": 0.2}])
def test_rows_that_are_encoded_late_train_to_the_same_weights(monkeypatch, more):
    def weights():
        return neuropad.train(shops(), "y", hidden=[8], **GIVEN, **more).project.weights

    early = weights()
    monkeypatch.setattr(training, "MANY_CELLS", 0)
    np.testing.assert_array_equal(weights(), early)


def test_pixels_reach_the_trainer_without_a_copy_in_float64(monkeypatch):
    monkeypatch.setattr(training, "MANY_CELLS", 0)
    pixels = np.random.default_rng(0).integers(256, size=(NARROW_FROM, 144), dtype=np.uint8)
    table = pd.DataFrame(pixels).add_prefix("pixel").assign(label=pixels[:, 0] % 2)
    neuropad.train(table[:600], "label", hidden=[4], **GIVEN)
    tracemalloc.start()
    neuropad.train(table, "label", hidden=[4], holdout=0, **GIVEN)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 9 * pixels.nbytes  # two bytes in the table, and four in the trainer


def test_only_columns_of_bytes_are_narrow_and_never_for_the_caller(monkeypatch):
    monkeypatch.setattr(delimited, "_CHUNK_CELLS", 1)
    small = np.arange(NARROW_FROM) % 256
    table = pd.DataFrame({"byte": small, "more": small, "less": small, "part": small * 1.0})
    table.iloc[-1, 1:] = [256, -1, 0.5]
    text = table.to_csv(index=False, float_format="%g")
    held = read(io.StringIO(text)).table
    assert list(held.dtypes) == [NARROW, np.int64, np.int64, np.float64]
    for given in (io.StringIO(text), table.astype({"byte": np.uint8})):
        pd.testing.assert_frame_equal(pd.DataFrame(neuropad.read_table(given)), table)


@pytest.mark.parametrize("skip", [False, True])
def test_reasons_are_the_same_from_the_first_sums(monkeypatch, skip):
    project = neuropad.train(shops(), "y", hidden=[5, 3], skip=skip, **GIVEN).project
    rows = project.data.table[:9]
    assert SummedRows.of(project.predictor, rows)
    quick = contributions(project, rows, 16).pushes
    monkeypatch.setattr(SummedRows, "of", lambda *_: None)
    np.testing.assert_allclose(quick, contributions(project, rows, 16).pushes, atol=1e-12)


@pytest.mark.parametrize("last", ["plain", "a \0 NUL"])
def test_texts_that_are_done_together_hold_the_words_of_each_alone(last):
    texts, words = (
        ["Free!", "", "it's FREE,free", "carefree É", "£5  now", last],
        ["free", "é", "£"],
    )
    cell = Variable("cell", WORDS)
    alone = evaluate(spaced_words(cell, words), {cell: np.array(texts, dtype=object)})
    together = spaced(texts, words).view(Phrases)
    assert together.tolist() == alone.tolist()
    for word in [*words, "absent"]:
        assert together.holding(word).tolist() == [f" {word} " in text for text in alone]


def test_many_hashes_are_found_among_few():
    hashes = np.random.default_rng(0).integers(-(2**63), 2**63 - 1, 60_000)
    known = np.append(hashes[::500], hashes[1:100] ^ 1)
    np.testing.assert_array_equal(among(hashes, known), np.isin(hashes, known))


@pytest.mark.parametrize("form", ["csv", "parquet", "frame"])
def test_a_table_that_was_read_without_copies_can_be_edited(tmp_path, form):
    given = pd.DataFrame({"whole": [1, 2, 300], "part": [0.5, 1.5, 2.5]})
    if form != "frame":
        getattr(given, f"to_{form}")(tmp_path / "table", index=False)
    table = neuropad.read_table(given if form == "frame" else tmp_path / "table")
    table.iloc[0] = 7
    assert (table.iloc[0].tolist(), given.iloc[0].tolist()) == ([7, 7], [1, 0.5])
