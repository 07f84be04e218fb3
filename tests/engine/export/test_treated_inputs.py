"""Curves, ramps, gap flags, effects, cycles and words give the same answers in every export."""

import json
import re
from pathlib import Path

import jsonschema
import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad.engine.data.features import FeatureKind
from neuropad.engine.export import export
from neuropad.engine.network.layered import layered
from neuropad.engine.project.project import Project
from support import consumers
from support.projects import assert_same, project_on

ROOT = Path(__file__).parents[3]
NEW = pd.DataFrame(
    [
        (51.5, 20.0, 1.0, "shop 3", "2022-03-05 13:00", "Refund, PLEASE: it's broken!"),
        (999_999.0, 1e9, np.nan, "shop 69", "2031-12-31 23:00", "ÜBER late (£5) order"),
        (-30.0, -1e9, 50.0, "never seen", "1969-07-20 20:00", "refunds are no word of ours"),
        (np.nan, np.nan, -50.0, None, None, None),
        (120.0, 0.0, 0.0, "SHOP 7", "2023-02-28 00:00", "über\tbroken…£ <b>'; --"),
    ],
    columns=["wild", "skewed", "gappy", "shop", "when", "note"],
)


@pytest.fixture(scope="module")
def project():
    random, rows = np.random.default_rng(0), 900
    words = [
        *["refund", "broken", "über", "£", "order", "late", "the", "a", "my", "is", "was", "it"]
    ]
    table = pd.DataFrame(
        {
            "wild": random.normal(50, 10, rows),
            "skewed": random.lognormal(3, 1.3, rows),
            "gappy": np.where(random.random(rows) < 0.2, np.nan, random.normal(size=rows)),
            "shop": [f"shop {k}" for k in random.integers(0, 70, rows)],
            "when": pd.Timestamp("2021-01-01") + pd.to_timedelta(np.arange(rows) * 23, "h"),
            "note": [" ".join(random.choice(words, 5)) for _ in range(rows)],
        }
    )
    table["y"] = table["gappy"].isna() * 2 + table["shop"].str[5:].astype(int) % 3
    table["y"] += sum(table["note"].str.contains(word) for word in words[:4])
    table.loc[[1, 2, 3, 4], "wild"] = 999_999
    data = project_on(table, "y").data
    inputs = [*data.encoding.inputs, *data.encoding["skewed"].ramps, *data.encoding["when"].ramps]
    plain = {FeatureKind.NUMBER, FeatureKind.DATE_PART, FeatureKind.FORMULA}
    assert {each.kind for each in inputs} >= set(FeatureKind) - plain - {"rare", "category"}
    assert {"über", "£"} < set(data.encoding["note"].words)
    return Project(data=data).with_network(layered(inputs, [3], data.encoding.outputs))


@pytest.fixture(scope="module")
def rows(project):
    known = project.data.table[list(NEW)].head(20).astype({"when": "str"})
    return pd.concat([NEW, known.assign(when=known["when"].str[:16])], ignore_index=True)


@pytest.mark.parametrize(
    ("suffix", "run"),
    [
        (".json", consumers.by_json),
        (".py", consumers.by_python),
        (".sql", consumers.by_sqlite),
        (".sql", consumers.by_duckdb),
        (".onnx", consumers.by_onnx),
    ],
)
def test_every_program_agrees(project, rows, suffix, run, tmp_path):
    export(project, path := tmp_path / f"model{suffix}")
    consumers.assert_answers(run(path, rows), project, rows)


def test_a_workbook_agrees(project, rows, tmp_path):
    export(project, path := tmp_path / "model.xlsx")
    consumers.type_into(path, rows)
    consumers.recalculate([path], tmp_path / "out")
    found = consumers.predict_sheet(tmp_path / "out" / path.name, len(rows))
    consumers.assert_answers(found, project, rows)


def test_json_fits_its_schema_and_the_manuals_recipe(project, rows, tmp_path):
    export(project, path := tmp_path / "model.json")
    manual = (ROOT / "docs" / "exports.md").read_text("utf-8")
    (recipe,) = (b for b in re.findall(r"```python\n(.*?)```", manual, re.S) if "def inputs" in b)
    exec(recipe[: recipe.index("saved = ")], names := {})
    saved, network = json.loads(path.read_bytes()), project.network
    jsonschema.validate(saved, json.loads((ROOT / "resources" / "model.schema.json").read_bytes()))
    typed = rows.assign(when=pd.to_datetime(rows["when"]), shop=rows["shop"].str.lower())
    found = [list(names["inputs"](saved, row).values()) for row in typed.to_dict("records")]
    values = project.data.encoding.values(rows, network.input_features)
    np.testing.assert_allclose(found, project.scaling.scaled(network.inputs, values), atol=1e-9)


def test_a_project_file_keeps_the_treatments(project, tmp_path):
    neuropad.Model(project).save(path := tmp_path / "model.neuropad")
    assert_same(neuropad.load(path).project, project)
