"""An input or an answer is defined once, and every export follows or says that it cannot."""

import json

import numpy as np
import pandas as pd
import pytest

from neuropad.engine.data import encoding, fitting
from neuropad.engine.export import export
from neuropad.engine.export.excel_printer import ExcelPrinter
from neuropad.engine.export.onnx_printer import Graph, OnnxPrinter
from neuropad.engine.export.python_printer import PythonPrinter
from neuropad.engine.export.sql_printer import SqlPrinter
from neuropad.engine.expressions.tree import F, Variable, call, choose, is_missing
from neuropad.engine.project.answers import Answer, Answering
from support import consumers, json_model
from support.projects import project_on

PRINTERS = {
    "python": PythonPrinter,
    "sql": lambda: SqlPrinter(lambda text, stem: text, spark=False),
    "excel": lambda: ExcelPrinter(lambda text, part: text),
    "onnx": lambda: OnnxPrinter(Graph(set())),
}
TABLE = pd.DataFrame({"x": [1.5, -40, np.nan, 900, 7], "y": [3.0, 1.5, 4, 9, 2]})


@pytest.mark.parametrize("language", PRINTERS)
def test_a_printer_knows_every_function_and_fails_on_any_other(language):
    printer, x = PRINTERS[language](), Variable("x")
    assert set(F) - printer.spellings.keys() == {F.DATE_PART}  # which becomes arithmetic first
    with pytest.raises(NotImplementedError, match="cannot print date_part"):
        printer.print_all([call(F.DATE_PART, x, "year") + 1], {x: "x"})


@pytest.fixture
def changed(monkeypatch):
    """A project in which numbers are bent and gaps flagged, and which has one more answer."""
    answers = Answering.answers

    def bent(column, features, treatment):
        cell = Variable(column.name)
        new = choose(is_missing(cell), -9, call(F.TANH, cell / 50))
        return dict.fromkeys(features, cell if cell.name == "y" else new)

    def with_a_floor(self, estimates):
        floor = Answer("low y", call(F.MAX, estimates[0] - 2, 0), self.features[0])
        return [*answers(self, estimates), floor]

    for module in (encoding, fitting):
        monkeypatch.setattr(module, "define", bent)
    monkeypatch.setattr(Answering, "answers", with_a_floor)
    project = project_on(TABLE, "y")
    assert project.predictor.answer_names == ["predicted y", "low y"]
    assert project.data.encoding["x"].summaries[0].low == -9
    return project


def test_a_new_input_and_a_new_answer_reach_every_export(changed, tmp_path):
    for suffix, run in (
        (".json", consumers.by_json),
        (".py", consumers.by_python),
        (".sql", consumers.by_sqlite),
        (".onnx", consumers.by_onnx),
    ):
        export(changed, tmp_path / f"model{suffix}")
        consumers.assert_answers(run(tmp_path / f"model{suffix}", TABLE), changed, TABLE)
    export(changed, path := tmp_path / "model.xlsx")
    consumers.type_into(path, TABLE[["x"]].astype(object).fillna("?"))
    consumers.recalculate([path], tmp_path / "out")
    found = consumers.predict_sheet(tmp_path / "out" / path.name, len(TABLE))
    consumers.assert_answers(found, changed, TABLE)


def test_a_program_for_the_first_json_format_fails_loudly_on_a_new_input(changed, tmp_path):
    export(changed, tmp_path / "model.json")
    with pytest.raises(KeyError, match="column"):
        json_model.predict(
            json.loads((tmp_path / "model.json").read_bytes()), TABLE.to_dict("records")
        )
