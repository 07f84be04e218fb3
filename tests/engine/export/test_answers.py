"""Every predicting format, run by its real consumer, answers as the model does."""

import json
from functools import cache

import jsonschema
import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.convert import tidy
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.export import excel, export
from neuropad.engine.export.description import describe
from neuropad.engine.export.json_file import schema
from neuropad.engine.project.project import Project
from neuropad.engine.settings.declarations import Settings
from neuropad.resources import FOLDER
from support import awkward, consumers, json_model
from support.projects import project_on

CONSUMERS = {
    "json": (".json", consumers.by_json),
    "python": (".py", consumers.by_python),
    "onnx": (".onnx", consumers.by_onnx),
    "sqlite": (".sql", consumers.by_sqlite),
    "duckdb": (".sql", consumers.by_duckdb),
}
case = cache(awkward.case)


def answers(consumer, project, rows, folder, **options):
    suffix, run = CONSUMERS[consumer]
    export(project, folder / f"model{suffix}", **options)
    return run(folder / f"model{suffix}", rows)


@pytest.mark.parametrize("seed", range(16))
@pytest.mark.parametrize("consumer", CONSUMERS)
def test_random_graphs_on_awkward_tables(consumer, seed, tmp_path):
    project, rows = case(seed)
    consumers.assert_answers(answers(consumer, project, rows, tmp_path), project, rows)


def test_workbooks_recalculated_after_their_inputs_change(tmp_path, monkeypatch):
    monkeypatch.setattr(excel, "MOST_ROWS", excel.FEWEST_ROWS)
    cases = {tmp_path / f"{seed}.xlsx": case(seed) for seed in range(16)}
    cases[tmp_path / "worked.xlsx"] = worked_example()
    cases |= {tmp_path / f"{kind}.xlsx": of_one_kind(kind) for kind in ("formula", "codes")}
    for path, (project, rows) in cases.items():
        export(project, path)
        consumers.type_into(path, rows[list(project.predictor.columns)])
    consumers.recalculate(cases, tmp_path / "out")
    for path, (project, rows) in cases.items():
        found = consumers.predict_sheet(tmp_path / "out" / path.name, len(rows))
        typed = rows[list(project.predictor.columns)].notna().any(axis=1)
        consumers.assert_answers(found[typed], project, rows[typed])


def worked_example():
    drawing = neuropad.Drawing()
    x, y = drawing.input("x"), drawing.input("y")
    for name, (bias, first, second) in {"a": (1, 2, 0), "b": (-1, 0, 1), "c": (0, 0, 0)}.items():
        output = drawing.output("t", name, bias=float(bias))
        drawing.connect(x, output, first)
        drawing.connect(y, output, second)
    table = pd.DataFrame({"x": [1.0, 2, 4], "y": [3.0, 1, 0], "t": list("abc")})
    return neuropad.train(table, network=drawing, epochs=0).project, table[:1].assign(x=2.0)


@pytest.mark.parametrize("consumer", CONSUMERS)
def test_the_worked_softmax_example(consumer, tmp_path):
    found = answers(consumer, *worked_example(), tmp_path)
    chances = found[["probability a", "probability b", "probability c"]].to_numpy()[0]
    assert chances == pytest.approx([0.946499, 0.047123, 0.006377], abs=1e-6)


@pytest.mark.parametrize("consumer", CONSUMERS)
@pytest.mark.parametrize("hidden", [(3,) * 40, (1100,)], ids=["deep", "wide"])
def test_deep_and_wide_networks_stay_within_each_engines_limits(consumer, hidden, tmp_path):
    table = pd.DataFrame({"x": np.linspace(0, 1, 9), "y": np.linspace(5, 7.1, 9)})
    project = project_on(table, "y").built(hidden, skip=True)
    consumers.assert_answers(answers(consumer, project, table, tmp_path), project, table)


def of_one_kind(kind):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"a": random.normal(size=3000), "y": random.normal(size=3000)})
    columns = [Column("a", ColumnKind.CATEGORY), Column("y", ColumnKind.NUMBER, Role.TARGET)]
    if kind == "formula":
        columns[:1] = Column("a", ColumnKind.NUMBER, Role.IGNORED), Column("a²", ColumnKind.FORMULA)
    elif kind == "truth":
        table["a"] = table["a"] > 0
    elif kind == "codes":
        table["a"] = table["a"].round().mask(table.index == 1)
    else:
        table["a"] = [f"Town {n if n % 2 else n % 6}" for n in range(3000)]
    return Project(data=Dataset.of(tidy(table), columns, Settings())).built([2]), table[:20]


@pytest.mark.parametrize("kind", ["formula", "truth", "codes", "many rare"])
@pytest.mark.parametrize("consumer", CONSUMERS)
def test_a_model_of_one_column(consumer, kind, tmp_path):
    project, rows = of_one_kind(kind)
    consumers.assert_answers(answers(consumer, project, rows, tmp_path), project, tidy(rows))


@pytest.mark.parametrize("consumer", ["python", "onnx", "sqlite"])
def test_no_rows_give_no_answers(consumer, tmp_path):
    project, rows = case(0)
    assert answers(consumer, project, rows[:0], tmp_path).empty


def test_the_query_reads_a_named_table_and_returns_a_key(tmp_path):
    project, rows = worked_example()
    export(project, tmp_path / "q.sql", table='main.my "rows"', keep="key")
    with consumers.duckdb.connect() as database:
        database.sql('CREATE TABLE "my ""rows""" AS SELECT 7 AS key, 2 AS x, 3 AS y')
        found = database.sql((tmp_path / "q.sql").read_text()).df()
    assert list(found.columns[:4]) == ["key", "x", "y", "predicted t"]
    consumers.assert_answers(found, project, rows)


def test_the_query_for_spark_quotes_as_spark_does(tmp_path):
    table = pd.DataFrame({'VARCHAR `"': [1, 2.5, 4, 3], "y": ["it's TRIM", "${x}\\"] * 2})
    export(project_on(table, "y"), tmp_path / "q.sql", spark=True)
    query = (tmp_path / "q.sql").read_text()
    for part in (
        't.`VARCHAR ``"`',
        r"'it\u0027s TRIM'",
        r"'\u0024{x}\u005c'",
        "AS STRING",
        "BTRIM",
    ):
        assert part in query
    assert "LIMIT" not in query
    assert "PRECISION" not in query


def test_a_column_that_the_table_lacks_is_an_error_in_sqlite(tmp_path):
    project, rows = worked_example()
    with pytest.raises(pd.errors.DatabaseError, match="no such column"):
        answers("sqlite", project, rows.drop(columns="y"), tmp_path)


def test_twenty_lines_of_numpy_predict_from_the_json(tmp_path):
    table = neuropad.read_table(FOLDER / "data" / "penguins.csv")
    project = project_on(table, "species").built((4, 3), skip=True)
    export(project, tmp_path / "model.json")
    model = json.loads((tmp_path / "model.json").read_text())
    found = json_model.predict(model, table.to_dict("records"))
    np.testing.assert_allclose(found, project.predictor.estimates(table), atol=1e-9)


def test_the_published_schema_is_current_and_accepts_the_exports(tmp_path):
    published = json.loads((FOLDER / "model.schema.json").read_text())
    assert published == json.loads(json.dumps(schema()))
    for seed in range(4):
        export(case(seed)[0], tmp_path / "model.json")
        model = json.loads((tmp_path / "model.json").read_bytes())
        jsonschema.validate(model, published)
    model["neurons"][0]["activation"] = "swish"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(model, published)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("suffix", [".npz", ".safetensors"])
def test_the_matrices_give_the_networks_outputs(suffix, seed, tmp_path):
    from safetensors.numpy import load_file

    project, rows = case(seed)
    path, trimmed = tmp_path / f"model{suffix}", project.predictor.trimmed
    export(project, path)
    arrays = dict(np.load(path)) if suffix == ".npz" else load_file(path)
    raw = trimmed.encoding.values(rows, trimmed.network.input_features, fill=False)
    raw = np.where(np.isnan(raw), arrays["inputs.fill"], raw)
    values, model = [(raw - arrays["inputs.centre"]) / arrays["inputs.scale"]], describe(project)
    for place, layer in enumerate(model.layers()):
        heard = np.hstack([values[depth] for depth in arrays[f"reads.{place}"]])
        sums = heard @ arrays[f"layers.{place}.weight"].T + arrays[f"layers.{place}.bias"]
        functions = (json_model.FUNCTIONS[unit.activation] for unit in layer.units)
        values.append(np.column_stack([f(each) for f, each in zip(functions, sums.T, strict=True)]))
    found = values[-1] * arrays["outputs.scale"] + arrays["outputs.centre"]
    expected = project.predictor.estimates(rows)
    if len(model.outputs) == 1:
        expected = expected[:, [project.predictor.positive]]
    elif model.classes:
        found = np.exp(found - found.max(axis=1, keepdims=True))
        found /= found.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-9)
