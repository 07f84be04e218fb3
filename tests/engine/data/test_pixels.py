"""Telling a table of pixels from other wide tables."""

import numpy as np
import pandas as pd
import pytest

from neuropad.engine.base.errors import SettingError, TableError
from neuropad.engine.cells.columns import ColumnKind, Role
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.import_draft import Choices, Draft
from neuropad.engine.data.pixels import find_pixels, told_shape
from neuropad.engine.project.builtin import example_table
from neuropad.engine.reading import read_text
from neuropad.engine.settings.declarations import Settings

DIGITS = example_table("digits").iloc[:200]
SMALL, LABELS = DIGITS.to_numpy()[:, :64], DIGITS.digit.to_numpy()
LARGE = np.pad(np.kron(SMALL.reshape(-1, 8, 8), np.full((3, 3), 15)), ((0, 0), (2, 2), (2, 2)))
LARGE = LARGE.reshape(-1, 784)


def opened(table, header=True, **choices):
    draft = Draft.of(read_text(table.to_csv(index=False, header=header)), Choices(**choices))
    return draft, Dataset.of(draft.reading.table, draft.columns, Settings())


@pytest.mark.parametrize(
    ("cells", "names", "at"),
    [
        (SMALL, None, 64),
        (SMALL, None, 0),
        (SMALL, [*range(65)], 64),
        (SMALL, ["kind", *(f"V{k}" for k in range(64))], 0),
        (LARGE, None, 0),
        (LARGE, ["label", *(f"{r + 1}x{c + 1}" for r, c in np.ndindex(28, 28))], 0),
        (LARGE, [*(f"pixel{k + 1}" for k in range(784)), "class"], 784),
    ],
)
def test_the_usual_files_open_as_pictures_with_their_label(cells, names, at):
    table = pd.DataFrame(np.insert(cells, at, LABELS, axis=1), columns=names)
    draft, data = opened(table, header=bool(names))
    image = data.encoding.image
    assert data.task == [(draft.columns[at].name, ColumnKind.CATEGORY)]
    assert len(data.encoding.offered) == cells.shape[1]  # blank ones too, and no curves or ramps
    shown = image.pictures(data.table, range(len(cells)))
    np.testing.assert_allclose(shown.reshape(len(cells), -1), cells / cells.max())
    assert not [note for note in draft.notes if "wild" in str(note)]


def test_columns_sorted_as_text_find_their_places():
    table = pd.DataFrame(SMALL).add_prefix("pixel").sort_index(axis=1)
    assert find_pixels(table)["pixel10"] == (1, 2)


@pytest.mark.parametrize("width", [64, 784])
def test_other_wide_tables_are_not_pictures(width):
    random, along = np.random.default_rng(0), np.arange(width)
    noise, trait = random.normal(size=(300, width)), random.normal(size=(300, 1))
    side = int(width**0.5)
    for cells in (
        noise,
        random.integers(0, 256, noise.shape),
        noise.cumsum(axis=1),  # series
        np.exp(-np.square((along - width * random.random((300, 1))) / (width / 6))),  # spectra
        (3 + trait + noise).round().clip(1, 5),  # a survey
        np.sin(along * 2 * np.pi / side + 6 * trait) + noise / 5,  # a season as long as a row
    ):
        assert find_pixels(pd.DataFrame(cells).add_prefix("x")) == {}


def test_a_size_can_be_told_or_denied():
    table = pd.DataFrame(SMALL[:, :24], columns=[f"{c}{c}" for c in "abcdefghijklmnopqrstuvwx"])
    table["digit"] = LABELS
    assert opened(table)[1].encoding.image is None
    assert opened(table, image="3 × 8")[1].encoding.image.shape == (3, 8)
    assert opened(DIGITS, image="none")[1].encoding.image is None
    for typed, words in (("5x5", "has 25 pixels"), ("big", "such as 28x28")):
        draft, data = opened(table, image=typed)
        assert data.encoding.image is None
        assert any(words in str(note) for note in draft.notes)
    with pytest.raises(TableError, match="has 81 pixels"):
        find_pixels(DIGITS, (9, 9))
    for wrong in (True, (8, 8, 3), (8, -8), 2.5):
        with pytest.raises(SettingError):
            told_shape(wrong)


def test_dark_ink_on_white_paper_and_a_pixel_that_is_left_out():
    table = (16 - DIGITS).assign(digit=LABELS)
    data = opened(table, roles={"pixel_3_3": Role.IGNORED})[1]
    expected = SMALL[:5].reshape(-1, 8, 8) / 16
    expected[:, 3, 3] = 0
    np.testing.assert_allclose(data.encoding.image.pictures(data.table, range(5)), expected)
