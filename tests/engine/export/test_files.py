"""What exported files hold, what they leave out, and what is refused."""

import re
import shutil
import subprocess
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import neuropad
from neuropad.engine.base.colours import NEGATIVE, POSITIVE
from neuropad.engine.base.errors import FileError, NetworkError, SettingError
from neuropad.engine.evaluation.verdict import judge
from neuropad.engine.export import animation, excel, export, python
from neuropad.engine.export.formats import FORMATS
from neuropad.engine.export.json_file import open_model
from neuropad.engine.pictures.shapes import channels
from neuropad.engine.project.builtin import example
from neuropad.engine.project.project import Project
from support import awkward, consumers
from support.projects import after, project_on

SUFFIXES = list(dict.fromkeys(each.suffix for each in FORMATS))


@pytest.fixture(autouse=True)
def _small_files(monkeypatch):
    monkeypatch.setattr(animation, "MOST_FRAMES", 3)
    monkeypatch.setattr(excel, "MOST_ROWS", excel.FEWEST_ROWS)


@pytest.fixture(scope="module")
def rings():
    return after(example("rings"), 60)


def written(project, folder, suffix, **options):
    export(project, folder / f"model{suffix}", **options)
    return folder / f"model{suffix}"


def all_text(path):
    if path.suffix in (".xlsx", ".npz"):
        with ZipFile(path) as archive:
            return b"".join(map(archive.read, archive.namelist())).decode(errors="replace")
    return path.read_bytes().decode(errors="replace")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_no_export_holds_a_row(suffix, tmp_path):
    x = np.linspace(0, 100, 40).round(1)
    x[0], x[5] = 0, 12.345678
    table = pd.DataFrame({"name": [f"Patient {n}" for n in range(40)], "x": x, "y": x**2 % 7})
    text = all_text(written(after(project_on(table, "y"), 3), tmp_path, suffix))
    assert "Patient" not in text
    assert "12.345678" not in text


def test_rows_are_there_when_asked_for(rings, tmp_path):
    found = consumers.predict_sheet(written(rings, tmp_path, ".xlsx", rows=True), 20)
    np.testing.assert_allclose(found["x"].to_numpy(float), rings.data.table["x"][:20])
    consumers.assert_answers(found, rings, rings.data.table[:20])  # the stored results


def test_a_workbook_opens_on_its_answer_its_verdict_and_a_likely_row(tmp_path):
    table = pd.DataFrame({"rooms": [1, 2, 2, None] * 8, "rent": np.linspace(500, 900, 32)})
    project = after(project_on(table, "rent"), 3)
    path = written(project, tmp_path, ".xlsx")
    found = consumers.predict_sheet(path, 1)
    assert list(found.columns[:2]) == ["predicted rent", "rooms"]
    assert found["rooms"][0] == 2
    assert judge(project).verdict in all_text(path)


@pytest.mark.parametrize("suffix", [".html", ".gif"])
def test_pictures_show_points_only_when_asked(suffix, rings, tmp_path, monkeypatch):
    from neuropad.engine.pictures import charts

    drawn, box = [], charts.Box
    monkeypatch.setattr(charts, "Box", lambda *a, **k: drawn.append(a[2]) or box(*a, **k))
    written(rings, tmp_path, suffix)
    assert drawn.count(7) == 0
    written(rings, tmp_path, suffix, rows=True)
    assert drawn.count(7) >= len(rings.data.table)


@pytest.mark.parametrize("suffix", [s for s in SUFFIXES if s not in (".gif", ".png", ".pdf")])
def test_an_untrained_model_says_so(suffix, rings, tmp_path):
    assert "untrained" in all_text(written(example("rings"), tmp_path, suffix)).lower()
    assert "untrained" not in all_text(written(rings, tmp_path, suffix)).lower()


@pytest.mark.parametrize(("suffix", "seed"), [(".png", 0), (".pdf", 1), (".gif", 2), (".gif", 3)])
def test_any_graph_can_be_drawn(suffix, seed, tmp_path):
    project = after(awkward.case(seed)[0].with_settings(optimizer="sgd", rate=1e-9), 1)
    assert written(project, tmp_path, suffix).read_bytes()[:4] in (b"\x89PNG", b"%PDF", b"GIF8")


def all_names_project():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 15)), columns=awkward.NAMES)
    return after(project_on(table.assign(**{"<b>t": ["<=50K", "=A1"] * 20}), "<b>t"), 2)


def test_names_stay_text_in_the_report_and_the_svg(tmp_path):
    class Page(HTMLParser):
        tags, text = set(), ""

        def handle_starttag(self, tag, attributes):
            self.tags.add(tag)
            assert all(v.startswith("data:") for name, v in attributes if name in ("src", "href"))

        def handle_data(self, data):
            self.text += data

    project, page = all_names_project(), Page()
    page.feed(written(project, tmp_path, ".html").read_text("utf-8"))
    assert page.tags.isdisjoint({"script", "r", "t", "b"})
    assert all(name in page.text for name in (*awkward.NAMES, "<=50K", judge(project).verdict))
    drawn = set(ElementTree.parse(written(project, tmp_path, ".svg")).getroot().itertext())
    assert {" ".join(name.split()) for name in awkward.NAMES} <= drawn


def test_names_stay_text_in_spreadsheets(tmp_path):
    project = all_names_project()
    path = written(project, tmp_path, ".xlsx")
    assert list(consumers.predict_sheet(path, 1).columns[3:18]) == awkward.NAMES
    assert not any("1+1" in each for each in re.findall("<f>(.*?)</f>", all_text(path)))
    weights = pd.read_csv(written(project, tmp_path, ".csv"))
    assert "'=1+1" in set(weights["from"])
    assert not weights["from"].str.startswith("=").any()


def test_the_weights_table_has_both_units(tmp_path):
    table = pd.DataFrame({"x": [1.0, 2, 3, 4.5], "y": [5.0, 7, 9, 12.2]})
    project = project_on(table, "y", hidden=()).with_weights({(1, 2): 2, (0, 2): 3}, original=True)
    found = pd.read_csv(written(project, tmp_path, ".csv"), keep_default_na=False)
    assert found.iloc[:, :3].values.tolist() == [["connection", "x", "y"], ["bias", "", "y"]]
    assert found["original units"].tolist() == pytest.approx([2, 3])
    assert found["weight"].tolist() == pytest.approx(project.weights)


def test_the_loss_history(rings, tmp_path):
    found = pd.read_csv(written(rings, tmp_path, ".csv", history=True))
    assert found["epoch"].tolist() == list(range(61))
    np.testing.assert_allclose(found["test loss"], rings.run.history.test_loss)


def test_connections_are_coloured_by_sign(tmp_path):
    project = project_on(pd.DataFrame({"x": [1.0, 2.5, 3], "y": [5.5, 7, 9]}), "y", hidden=())

    def counts(weight):
        image = Image.open(written(project.with_weights({(1, 2): weight}), tmp_path, ".png"))
        return [(np.asarray(image) == channels(c)).all(axis=2).sum() for c in (NEGATIVE, POSITIVE)]

    (orange, blue), (less_orange, more_blue) = counts(-2), counts(2)
    assert orange > less_orange + 1000
    assert more_blue > blue + 1000


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="Poppler is not installed")
def test_the_pdf_is_vector_with_real_text(tmp_path):
    table = pd.DataFrame({"Größе α": [1.0, 2.5, 3], "(y)\\": [5.5, 7, 9]})
    path = written(project_on(table, "(y)\\"), tmp_path, ".pdf")
    text = subprocess.run(["pdftotext", path, "-"], capture_output=True, check=True).stdout.decode()
    assert all(words in text for words in (*table.columns, "Untrained"))
    assert b"/Subtype /Image" not in path.read_bytes()


def test_the_animation_moves_on_a_white_page(rings, tmp_path):
    with Image.open(written(rings, tmp_path, ".gif")) as film:
        assert film.n_frames == 3
        first = np.asarray(film.convert("RGB"))
        film.seek(2)
        last = np.asarray(film.convert("RGB"))
    assert (first != last).any(axis=2).mean() > 0.1
    assert last[0, 0].tolist() == [255, 255, 255]


@pytest.mark.parametrize("suffix", [s for s in SUFFIXES if s != ".gif"])
def test_a_model_with_no_rows_exports_again(suffix, rings, tmp_path):
    reopened = open_model(written(rings, tmp_path, ".json"))
    assert written(reopened, tmp_path, suffix).stat().st_size > 500


@pytest.mark.parametrize("seed", [0, 3])
def test_a_report_on_an_awkward_model_with_no_rows(seed, tmp_path):
    reopened = open_model(written(awkward.case(seed)[0], tmp_path, ".json"))
    assert "came with no rows" in written(reopened, tmp_path, ".html").read_text("utf-8")


def test_refusals_name_the_cause_and_leave_the_old_file(rings, tmp_path, monkeypatch):
    monkeypatch.setattr(python, "MAX_WEIGHTS", 10)
    twins = project_on(pd.DataFrame({"a": [1, 2.5, 4], "A": [3.5, 1, 2], "y": [1, 5.5, 2]}), "y")
    loose = replace(rings, network=rings.network.remove(connections=rings.network.connections))
    refusals = [
        (rings, ".docx", {}, FileError, r"Use: \.xlsx"),
        (rings, ".json", {"rows": True}, SettingError, r"It is for \.xlsx"),
        (rings, ".json", {"colour": "red"}, SettingError, "no option “colour”"),
        (rings, ".py", {}, FileError, "limit for Python is 10"),
        (rings.built([1700]), ".sql", {}, FileError, "limit for SQL is 1,600"),
        (rings.built([1] * 200), ".sql", {}, FileError, "steps, and the limit for SQL"),
        (twins, ".sql", {}, FileError, "cannot tell the columns “a” and “A”"),
        (loose, ".onnx", {}, NetworkError, "No path"),
        (Project(), ".svg", {}, NetworkError, "canvas is empty"),
        (example("rings"), ".gif", {}, NetworkError, "Train the network first"),
        (example("rings"), ".csv", {"history": True}, NetworkError, "Train the network first"),
    ]
    for project, suffix, options, error, words in refusals:
        (tmp_path / f"model{suffix}").write_text("old")
        with pytest.raises(error, match=words):
            written(project, tmp_path, suffix, **options)
        assert (tmp_path / f"model{suffix}").read_text() == "old"


@pytest.mark.parametrize("scaling", [True, False])
def test_the_diagram_says_when_its_weights_are_for_scaled_numbers(scaling, tmp_path):
    table = pd.DataFrame({"x": [1, 2, 4], "y": [3, 5, 6]})
    neuropad.train(table, "y", hidden=[], scaling=scaling).export(tmp_path / "d.svg")
    assert ("scaled numbers" in (tmp_path / "d.svg").read_text()) == scaling
